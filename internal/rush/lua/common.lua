-- What every script starts with. KEYS[1] is the lane's stream, KEYS[2] counts
-- the claims in it, and each later key is one offer's hash:
--
--   version, available, shut   the copy of the offer's row in SQL
--   synced                     the last claim id that the hash knows the end of
--   waiting                    the units of the claims admitted and not yet in SQL
--   newest                     the stream entry of the latest of those
--   <buyer>                    that buyer's waiting claims, 12 bytes each: key and quantity
--   <buyer><key>               how that claim ended: its order's id, or a code
--
-- All of an offer is one key, so that eviction takes all of it or none. Ids do
-- not fit a Lua number: they come as 8 bytes, or as 19 digits where they are compared.
local stream, backlog = KEYS[1], KEYS[2]
local ITEM = 12

local function read(key)
  local f = redis.call('HMGET', key, 'version', 'available', 'shut', 'synced', 'waiting', 'newest')
  return {
    key = key, version = tonumber(f[1]) or 0, available = tonumber(f[2]) or 0, shut = f[3] or '',
    synced = f[4] or '0000000000000000000', waiting = tonumber(f[5]) or 0, newest = f[6],
  }
end

-- Reads an offer, first dropping it if the stream has lost what it waits for.
local function load(key)
  local offer = read(key)
  if offer.waiting > 0 and #redis.call('XRANGE', stream, '-', offer.newest, 'COUNT', 1) == 0 then
    redis.call('UNLINK', key)
    return read(key)
  end
  return offer
end

-- Takes the copy in ARGV[at + 1 ...] if it is newer. The hash must know the end
-- of every claim that the copy counts, or their units would be subtracted twice.
local function adopt(offer, at)
  local version, last, available, shut, life = tonumber(ARGV[at + 1]), unpack(ARGV, at + 2, at + 5)
  if version > offer.version and last <= offer.synced then
    offer.version, offer.available, offer.shut = version, tonumber(available), shut
    redis.call('HSET', offer.key, 'version', ARGV[at + 1], 'available', available, 'shut', shut)
    redis.call('EXPIRE', offer.key, life)
  end
  return offer.version >= version
end
local COPY = 5

-- Returns where a claim is in a buyer's waiting list, if it is.
local function find(list, key)
  for at = 1, #list, ITEM do
    if string.sub(list, at, at + 7) == key then return at end
  end
end
