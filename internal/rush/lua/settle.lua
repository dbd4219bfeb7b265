-- Takes in how claims ended in SQL, together with the offer's copy that counts
-- them, and then removes their stream entries. Safe to repeat, from any node:
-- waiting falls only when this very call takes a claim off its buyer's list.
--
-- For each offer, ARGV has its copy, the range (from, upTo] of claim ids that the
-- endings cover, and the endings. Entry ids follow, each with its number of claims.
-- The reply has three numbers for each offer: the units still waiting, or -1 if the
-- hash lacks endings from before the range; how far it is synced; and its version.
local STRIDE, CHUNK = COPY + 3, 500
local replies, whole = {}, true

local function apply(offer, packed, at)
  local buyers, keys, endings, n = {}, {}, {}, 0
  while at <= #packed and n < CHUNK do
    n = n + 1
    buyers[n], keys[n], endings[n], at = struct.unpack('c8c8Bc0', packed, at)
  end
  local lists, changed, writes = redis.call('HMGET', offer.key, unpack(buyers)), {}, {}
  for i, buyer in ipairs(buyers) do
    local list = changed[buyer] or lists[i] or ''
    local item = find(list, keys[i])
    if item then
      offer.waiting = offer.waiting - struct.unpack('>I4', list, item + 8)
      list = #list == ITEM and '' or string.sub(list, 1, item - 1) .. string.sub(list, item + ITEM)
    end
    changed[buyer] = list
    writes[4 * i - 3], writes[4 * i - 2], writes[4 * i - 1], writes[4 * i] = buyer, list, buyer .. keys[i], endings[i]
  end
  redis.call('HSET', offer.key, 'waiting', offer.waiting, unpack(writes))
  return at
end

for k = 3, #KEYS do
  local at = (k - 3) * STRIDE
  local offer, from, upTo, packed = load(KEYS[k]), unpack(ARGV, at + COPY + 1, at + STRIDE)
  if from > offer.synced then
    offer.waiting, whole = -1, false
  else
    local next = 1
    while next <= #packed do next = apply(offer, packed, next) end
    if upTo > offer.synced then
      offer.synced = upTo
      redis.call('HSET', offer.key, 'synced', upTo)
    end
    if not adopt(offer, at) then redis.call('EXPIRE', offer.key, ARGV[at + COPY]) end
  end
  replies[3 * k - 8], replies[3 * k - 7], replies[3 * k - 6] = offer.waiting, offer.synced, offer.version
end

if whole then
  for at = (#KEYS - 2) * STRIDE + 1, #ARGV, 2 do
    redis.call('XACK', stream, 'writers', ARGV[at])
    if redis.call('XDEL', stream, ARGV[at]) == 1 then redis.call('DECRBY', backlog, ARGV[at + 1]) end
  end
end
return replies
