-- For the reference: asks for each path of a file in turn, and prints one steady rate.
-- Arguments: the file, the number of connections, and the least seconds to time.

local ffi = require("ffi")
ffi.cdef("int clock_gettime(int, long *);")
local time = ffi.new("long[2]")
local function now()
  ffi.C.clock_gettime(1, time)
  return tonumber(time[0]) + tonumber(time[1]) / 1e9
end

local HEADERS = { Connection = "keep-alive", ["User-Agent"] = "Apache-HttpClient/4.5.14 (Java/21)" }
local LEAD_IN_SECONDS = 0.25 -- new connections cost a server more at first
local requests, users, seconds = {}
local sent = -1 -- wrk's first call only checks the script
local released, began, sent_before, done

function init(arguments)
  for path in io.lines(arguments[1]) do
    requests[#requests + 1] = wrk.format("GET", path, HEADERS)
  end
  users, seconds = tonumber(arguments[2]), tonumber(arguments[3])
end

-- Each answer is followed by a request, so the requests count the answers.
function request()
  sent = sent + 1
  if sent == 1 then
    -- Every connection has been asked for. The server accepts them before it is given any work.
    io.stderr:write("connected\n")
    io.read()
    released = now()
  elseif sent > users and sent % users == 0 and not done then
    if not began then
      if now() - released >= LEAD_IN_SECONDS then began, sent_before = now(), sent end
    elseif now() - began >= seconds then
      io.stderr:write((sent - sent_before) / (now() - began), "\n")
      done = true
      wrk.thread:stop()
    end
  end
  return requests[sent % #requests + 1]
end
