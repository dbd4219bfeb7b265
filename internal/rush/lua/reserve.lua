-- Admits the claims that an offer's copy, less what is waiting, still covers,
-- and appends them to the stream as one entry. Safe to repeat.
--
-- ARGV is the bound on the backlog, then for each offer its copy, its limit per
-- buyer, and its claims. The reply is one verdict for each claim.
local CLAIM = 37 -- offer 8, buyer 8, key 8, quantity 4, accepted 8, and a mode
local CHECKED, HOPELESS = string.byte('c'), string.byte('h')

-- The count mends itself whenever the stream is empty.
local queued = redis.call('XLEN', stream) > 0 and tonumber(redis.call('GET', backlog)) or 0
local room = tonumber(ARGV[1]) - queued
local verdicts, admitted, grown = {}, {}, {}

local function judge(offer, limit, list, claim, quantity)
  local mode = string.byte(claim, CLAIM)
  if list then
    if find(list, string.sub(claim, 17, 24)) then return 'queued' end
    if mode ~= CHECKED then
      local ended = redis.call('HGET', offer.key, string.sub(claim, 9, 24))
      if ended then return '=' .. ended end
    end
    local units = quantity
    for at = 1, #list, ITEM do units = units + struct.unpack('>I4', list, at + 8) end
    if #list > 0 and units > limit then return '+' .. string.sub(list, 1, 8) end
    if mode ~= CHECKED then return 'known' end
  end
  if mode == HOPELESS then return 'hopeless' end
  if offer.shut ~= '' then return offer.shut end
  if quantity > offer.available - offer.waiting then return 'sold_out' end
  if #admitted >= room then return 'full' end
end

for k = 3, #KEYS do
  local at = 1 + (k - 3) * (COPY + 2)
  local offer, limit, packed = load(KEYS[k]), tonumber(ARGV[at + COPY + 1]), ARGV[at + COPY + 2]
  local count = #packed / CLAIM
  if adopt(offer, at) then
    local buyers, changed, writes = {}, {}, {}
    for i = 1, count do buyers[i] = string.sub(packed, (i - 1) * CLAIM + 9, (i - 1) * CLAIM + 16) end
    local lists = redis.call('HMGET', offer.key, unpack(buyers))
    for i = 1, count do
      local claim, buyer = string.sub(packed, (i - 1) * CLAIM + 1, i * CLAIM), buyers[i]
      local list, quantity = changed[buyer] or lists[i], struct.unpack('>I4', claim, 25)
      local verdict = judge(offer, limit, list, claim, quantity)
      if not verdict then
        offer.waiting = offer.waiting + quantity
        changed[buyer] = (list or '') .. string.sub(claim, 17, 28)
        writes[#writes + 1] = buyer
        writes[#writes + 1] = changed[buyer]
        admitted[#admitted + 1] = claim
      end
      verdicts[#verdicts + 1] = verdict or 'queued'
    end
    if #writes > 0 then grown[#grown + 1] = { offer, writes } end
  else
    for _ = 1, count do verdicts[#verdicts + 1] = 'stale' end
  end
end

-- The entry comes first: a script that fails halfway keeps its writes, and a
-- claim with no reservation is harmless where the reverse would strand units.
if #admitted > 0 then
  local entry = redis.call('XADD', stream, '*', 'claims', table.concat(admitted))
  redis.call('SET', backlog, queued + #admitted)
  for _, each in ipairs(grown) do
    redis.call('HSET', each[1].key, 'waiting', each[1].waiting, 'newest', entry, unpack(each[2]))
  end
end
return verdicts
