-- Says where the claim of buyer ARGV[1] with key ARGV[2] is: ended, queued or absent.
local offer = load(KEYS[3])
local found = redis.call('HMGET', offer.key, ARGV[1] .. ARGV[2], ARGV[1])
if found[1] then return '=' .. found[1] end
return find(found[2] or '', ARGV[2]) and 'queued' or 'absent'
