-- For the reference: asks for each path of a file in turn without a break, and prints one rate.
-- Arguments: the file, the seconds of load before it counts, and the seconds for which it counts.

local ffi = require("ffi")
ffi.cdef("int clock_gettime(int, long *);")
local time = ffi.new("long[2]")
local function now()
  ffi.C.clock_gettime(1, time)
  return tonumber(time[0]) + tonumber(time[1]) / 1e9
end

local HEADERS = { Connection = "keep-alive", ["User-Agent"] = "Apache-HttpClient/4.5.14 (Java/21)" }
local requests, untimed, timed = {}
local sent = -1 -- wrk's first call only checks the script
local counted = 0
local from, done

function init(arguments)
  for path in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("GET", path, HEADERS)
  end
  untimed, timed = tonumber(arguments[2]), tonumber(arguments[3])
end

-- Each answer is followed by a request, so the requests count the answers.
function request()
  sent = sent + 1
  if sent == 1 then
    -- Every connection has been asked for. The server accepts them before it is given any work.
    io.stderr:write("connected\n")
    io.read()
    from = now() + untimed
  elseif from and not done then
    local seconds = now() - from
    if seconds >= timed then
      io.stderr:write(counted / timed, "\n")
      done = true
      wrk.thread:stop()
    elseif seconds >= 0 then
      counted = counted + 1
    end
  end
  return requests[sent % #requests + 1]
end
