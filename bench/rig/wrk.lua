-- Sends prepared requests. The arguments are a path, to which each thread adds
-- its number to find its requests, and "once" or "loop". With no arguments this
-- is plain wrk, which only reports through done.

local threads = 0

function setup(thread)
  thread:set("number", threads)
  threads = threads + 1
end

local function say(line)
  io.write(line, "\n")
  io.flush()
end

function init(args)
  if not args[1] then
    return
  end
  local requests, count, at, once = {}, 0, 0, args[2] == "once"
  for text in assert(io.open(args[1] .. number, "rb")):read("*a"):gmatch("%Z+") do
    count = count + 1
    requests[count] = text
  end
  collectgarbage()

  local function next_request()
    at = at + 1
    if at > count then
      if once then
        if at == count + 1 then
          say("@sent")
        end
        return "" -- The connection falls silent.
      end
      at = 1
    end
    return requests[at]
  end

  -- wrk starts each thread before it prepares the next, so they wait here for a common start.
  local function first_request()
    say("@ready")
    io.read(1)
    request = next_request
    return next_request()
  end

  request = first_request
  if number == 0 then
    -- wrk asks its first thread for a request that it only inspects.
    request = function()
      request = first_request
      return requests[1]
    end
  end
end

function done(summary, latency)
  local e = summary.errors
  say(string.format("@done %d %d %d %d %d %d", summary.requests, e.status, e.connect + e.read + e.write + e.timeout,
    summary.duration, latency:percentile(50), latency:percentile(99)))
end
