-- Runs in each of wrk's threads: replays requests in turns, and holds still between them.
--
-- wrk's own hooks can neither count requests out nor rest a connection. So this script looks at
-- wrk's connections before each pass of its event loop, through the structures declared below.
-- They are those of the locked build, and `take_over` refuses another. wrk itself still does all
-- the writing, reading, parsing and TLS.
--
-- The driver writes the requests and then one order a line to a pipe for each thread. Each order
-- is answered with one line of JSON on standard output.

local ffi = require("ffi")
local C = ffi.C

ffi.cdef([[
typedef struct { int mask; void *on_readable, *on_writable, *connection; } file_event;
typedef struct { int fd, mask; } fired_event;
typedef struct {
  int highest, size; long long timers; long time; file_event *events; fired_event *fired;
} event_loop;
typedef struct { int flags, family, type, protocol; unsigned length; void *address; } addrinfo;
typedef struct { char *bytes; size_t room; char *end; } buffer;
typedef struct thread thread;
typedef struct {
  thread *thread; char parser[32]; int state, fd; void *ssl; bool delayed; uint64_t start;
  char *request; size_t length, written; uint64_t pending; buffer headers, body; char read[8192];
} connection;
struct thread {
  unsigned long id; event_loop *loop; addrinfo *addr;
  uint64_t connections, complete, requests, bytes, start; void *lua;
  struct { uint32_t connect, read, write, status, timeout; } errors;
  connection *cs;
};
int aeCreateFileEvent(event_loop *, int fd, int mask, void *handler, void *connection);
void aeDeleteFileEvent(event_loop *, int fd, int mask);
long long aeCreateTimeEvent(event_loop *, long long ms, int (*)(void), void *, void *);
void aeSetBeforeSleepProc(event_loop *, void (*)(void));
int ssl_close(connection *);
void ERR_clear_error(void);

typedef struct { long seconds, nanoseconds; } timespec;
int clock_gettime(int clock, timespec *);
int socket(int family, int type, int protocol);
int connect(int fd, void *address, unsigned length);
int setsockopt(int fd, int level, int option, int *value, unsigned length);
int fcntl(int fd, int command, long argument);
char *mmap(void *, size_t length, int protection, int flags, int fd, long offset);
int close(int fd);
int getpid(void);
void _exit(int status);
]])

local READABLE, WRITABLE = 1, 2
local CLOCK_REALTIME, CLOCK_MONOTONIC = 0, 1
local F_SETFL, F_SETOWN, O_ASYNC, SOCK_NONBLOCK = 4, 8, 0x2000, 0x800
local IPPROTO_TCP, TCP_NODELAY, EINPROGRESS = 6, 1, 115
local READ_WRITE, PRIVATE_ANONYMOUS_NORESERVE = 3, 0x4022
local CHECK_SECONDS = 0.1 -- wrk's own timer wakes its loop this often
local STEPS, BUCKETS = 40, 200 -- as in generator.py and process.py
local SAFE_IDLE_SECONDS = 4 -- Node and Apache close an idle connection after 5

-- The driver's end of standard input closes however it dies, and SIGIO then ends this process.
C.fcntl(0, F_SETOWN, C.getpid())
C.fcntl(0, F_SETFL, O_ASYNC)

local orders -- the pipe from the driver
local requests, place = {}, 0
local sizes = {} -- for each status that JMeter accepted, the ranges of its bodies' sizes
local own, users, family, on_connected -- wrk's thread, and what it takes to open a connection
local turn -- the counts of the order in hand
local next_step -- what to do before the loop's next pass
local fired = 0 -- how far this pass of the loop has come through its events
local held_since, keeps_alive, closes_idle = 0, true, false

local timespec = ffi.new("timespec")
local function clock(which)
  C.clock_gettime(which or CLOCK_MONOTONIC, timespec)
  return tonumber(timespec.seconds) + tonumber(timespec.nanoseconds) / 1e9
end

-- Connections. One is busy while `pending` is set, and rests while wrk waits only to read from it.

local function is_open(c)
  local event = own.loop.events[c.fd]
  return event.mask ~= 0 and event.connection == c
end

local function count_open()
  local count = 0
  for i = 0, users - 1 do
    if is_open(own.cs[i]) then count = count + 1 end
  end
  return count
end

-- wrk replaces each connection that closes. An unused one would take up a worker of the server.
local function allow_reconnecting(allowed)
  own.addr.family = allowed and family or -1
end

local function open(c)
  local fd = C.socket(family, own.addr.type + SOCK_NONBLOCK, own.addr.protocol)
  if C.connect(fd, own.addr.address, own.addr.length) == 0 or ffi.errno() == EINPROGRESS then
    C.setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, ffi.new("int[1]", 1), 4)
    if C.aeCreateFileEvent(own.loop, fd, READABLE + WRITABLE, on_connected, c) == 0 then
      c.fd = fd
      return
    end
  end
  C.close(fd)
  own.errors.write = own.errors.write + 1
end

local function close(c)
  C.aeDeleteFileEvent(own.loop, c.fd, READABLE + WRITABLE)
  if c.ssl ~= nil then C.ssl_close(c) end
  C.close(c.fd)
end

local function wake(c)
  c.pending, c.start = 1, clock(CLOCK_REALTIME) * 1e6
  if is_open(c) then
    C.aeCreateFileEvent(own.loop, c.fd, WRITABLE, own.loop.events[c.fd].on_writable, c)
  else
    open(c)
  end
end

-- wrk does not say whose answer it hands over. Only that one's headers end with a terminator.
local function answered()
  while true do
    local c = ffi.cast("connection *", own.loop.events[own.loop.fired[fired].fd].connection)
    if c.headers["end"] > c.headers.bytes and c.headers["end"][-1] == 0 then return c end
    fired = fired + 1
  end
end

-- A turn: some users send for a time, and for at least a number of requests between them. The last
-- answer is waited for.

local function broken()
  return own.errors.read + own.errors.write + turn.unconnected
end

local function ended()
  return tonumber(own.complete) + broken() + turn.timed_out
end

local function stop_sending()
  turn.stopped = true
  allow_reconnecting(false)
end

local function cut_short()
  turn.least, turn.requests = 0, 0
  stop_sending()
end

local function is_ending(now)
  if now - turn.began >= turn.seconds then turn.requests = turn.least end
  return turn.requests == 0 or ended() + turn.users > turn.requests
end

local function close_overdue()
  local now = clock(CLOCK_REALTIME)
  for i = 0, users - 1 do
    local c = own.cs[i]
    local waited = now - tonumber(c.start) / 1e6
    if c.pending > 0 and waited > turn.patience and is_open(c) then
      close(c)
      turn.timed_out = turn.timed_out + 1
      turn.abandoned = turn.abandoned or clock() - turn.last_answer >= waited
    end
  end
end

-- Lets as many users send again as the turn has requests left, and rests the others.
local ready = {}
local function share_out()
  local busy, count = 0, 0
  for i = 0, users - 1 do
    local c = own.cs[i]
    if is_open(c) then
      local event = own.loop.events[c.fd]
      if c.pending > 0 or event.on_writable == on_connected then
        c.pending, busy = 1, busy + 1
      elseif event.mask > READABLE then
        count = count + 1
        ready[count] = i
      end
    end
  end
  local left = math.min(count, math.max(turn.requests - ended() - busy, 0))
  for number = left + 1, count do
    C.aeDeleteFileEvent(own.loop, own.cs[ready[number]].fd, WRITABLE)
  end
  return busy + left
end

local function as_json(counts)
  local entries = {}
  for key, count in pairs(counts) do entries[#entries + 1] = ('"%d":%d'):format(key, count) end
  return "{" .. table.concat(entries, ",") .. "}"
end

local function report()
  local seconds = clock() - turn.began
  io.write((
    '\n{"requests":%d,"good":%d,"broken":%d,"timed_out":%d,"wrong":%s,"abandoned":%s,'
    .. '"began":%.6f,"seconds":%.6f,"steps":%s,"buckets":%s}\n'
  ):format(
    ended(), turn.good, broken(), turn.timed_out, as_json(turn.wrong), tostring(turn.abandoned),
    turn.began, seconds, as_json(turn.steps), as_json(turn.buckets)
  ))
  io.flush()
end

local hold

local function go_on()
  local now = clock()
  if not turn.stopped then turn.unconnected = own.errors.connect end
  if own.complete > turn.answers then
    turn.answers, turn.last_answer, turn.broken_then = tonumber(own.complete), now, broken()
  elseif broken() - turn.broken_then >= math.max(users, 3) then
    turn.abandoned = true -- every user has lost a connection since the last answer
  end
  local check = now - turn.checked >= CHECK_SECONDS
  if check then
    turn.checked = now
    close_overdue()
  end
  if turn.abandoned or now - turn.began > turn.seconds + turn.patience then cut_short() end
  local ending = is_ending(now)
  if ending then stop_sending() end
  if (ending or check) and share_out() == 0 then
    stop_sending()
    if turn.opening and turn.good == users then keeps_alive = count_open() > 0 end
    report()
    held_since = clock()
    hold()
  end
end

local function begin(order, chosen)
  own.complete, own.errors.connect, own.errors.read, own.errors.write = 0, 0, 0, 0
  local now = clock()
  turn = {
    least = order.least or #chosen, opening = not order.least, requests = math.huge,
    seconds = order.seconds, run_in = order.run_in, patience = order.patience, users = #chosen,
    began = now, checked = now, last_answer = now, abandoned = false,
    answers = 0, good = 0, wrong = {}, timed_out = 0, unconnected = 0, broken_then = 0,
    steps = {}, buckets = {}, has_begun = {},
  }
  allow_reconnecting(true)
  for _, c in ipairs(chosen) do wake(c) end
  next_step = go_on
  go_on()
end

local function connections(wanted)
  local chosen = {}
  for i = 0, users - 1 do
    if wanted(own.cs[i]) then chosen[#chosen + 1] = own.cs[i] end
  end
  return chosen
end

local function any() return true end

-- One answer shows that a connection was accepted. Nobody sends a second request meanwhile, since
-- a saturated server is slow to accept.
local function gather(order, were_open)
  closes_idle = closes_idle or count_open() < were_open
  local all = closes_idle or clock() - held_since > SAFE_IDLE_SECONDS
  local chosen = connections(function(c) return keeps_alive and (all or not is_open(c)) end)
  begin(order, chosen)
end

local function next_order()
  local line = orders:read("*l") or C._exit(0)
  local least, seconds, run_in, patience = line:match("(%S+) (%S+) (%S+) (%S+)")
  return {
    least = least ~= "0" and tonumber(least),
    seconds = tonumber(seconds), run_in = tonumber(run_in), patience = tonumber(patience),
  }
end

local at_once = ffi.cast("int (*)(void)", function() return -1 end)

-- An order for no requests gathers the users. Before any order, one pass of the loop that does
-- not wait lets wrk notice the connections that the server has closed.
function hold()
  local order = next_order()
  local were_open = count_open()
  C.aeCreateTimeEvent(own.loop, 0, at_once, nil, nil)
  next_step = function()
    if not order.least then return gather(order, were_open) end
    begin(order, connections(any))
  end
end

-- Only a body's size is looked at, so all connections may write theirs to the same memory. Left
-- alone, wrk would keep a copy of a large file for each.
local function share_bodies()
  local room = 2 ^ 34 -- only what is written to takes up memory
  local bytes = C.mmap(nil, room, READ_WRITE, PRIVATE_ANONYMOUS_NORESERVE, -1, 0)
  if ffi.cast("long", bytes) == -1 then return end
  for i = 0, users - 1 do own.cs[i].body = { bytes, room, bytes } end
end

-- wrk has begun to open every connection by now, and the first order is to gather.
local function take_over()
  local last = own.cs[users - 1]
  assert(last.thread == own and last.pending == 0, "this is not the locked build of wrk")
  local first = connections(is_open)[1] or error("no connection could be opened", 0)
  on_connected = own.loop.events[first.fd].on_writable
  share_bodies()
  begin(next_order(), connections(any))
end

-- wrk's hooks.

local threads = 0
function setup(thread)
  threads = threads + 1
  thread:set("number", threads)
end

function init(pipes)
  orders = assert(io.open("/dev/fd/" .. pipes[number], "rb"))
  C.close(tonumber(pipes[number]))
  local function numbers(...)
    local values = { orders:read(...) }
    orders:read("*l")
    return unpack(values)
  end
  local count, ranges
  users, place, count, ranges = numbers("*n", "*n", "*n", "*n")
  for i = 1, count do requests[i] = orders:read((numbers("*n"))) end
  for _ = 1, ranges do
    local status, least, most = numbers("*n", "*n", "*n")
    sizes[status] = sizes[status] or {}
    table.insert(sizes[status], { least, most })
  end

  own = ffi.cast("thread **", wrk.thread)[0]
  own.connections = users -- wrk would drop those that do not divide among its threads
  family, next_step = own.addr.family, take_over
  C.aeSetBeforeSleepProc(own.loop, function()
    C.ERR_clear_error() -- or OpenSSL blames one connection's error on the next
    next_step()
    fired = 0
  end)
end

function request()
  -- wrk first asks for one that it only parses, and its parser knows few methods.
  if not turn then return "GET / HTTP/1.1\r\n\r\n" end
  place = place % #requests + 1
  return requests[place]
end

local function is_expected(status, headers, size)
  local ranges = sizes[status]
  if not ranges then return false end
  for i = 1, #ranges do
    if size >= ranges[i][1] and size <= ranges[i][2] then return true end
  end
  for name in pairs(headers) do
    if name:lower() == "content-encoding" then return true end -- JMeter's size is the decoded one
  end
  return false
end

local function tally(counts, key)
  counts[key] = (counts[key] or 0) + 1
end

function response(status, headers, body)
  local c, now = answered(), clock()
  local user, since = tonumber(c - own.cs), now - turn.began - turn.run_in
  local step = math.floor(STEPS * since / (turn.seconds - turn.run_in))
  local in_time = step >= 0 and step < STEPS
  if is_expected(status, headers, #body) then
    turn.good = turn.good + 1
    if in_time then tally(turn.steps, step) end
  else
    tally(turn.wrong, status)
  end
  -- A user's first request meets an empty server, as none does under steady load.
  if turn.run_in > 0 and in_time or turn.run_in == 0 and turn.has_begun[user] then
    local microseconds = math.max(clock(CLOCK_REALTIME) * 1e6 - tonumber(c.start), 1)
    tally(turn.buckets, math.floor(BUCKETS * math.log(microseconds) + 0.5))
  end
  turn.has_begun[user] = true
  if is_ending(now) then stop_sending() end
end
