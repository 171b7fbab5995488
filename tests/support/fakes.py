"""A whole run with a fake generator, fake servers and a fake clock. It takes milliseconds.

The scheduler, the runner and the run folder are the real ones. A test describes each target as a
`Behaviour`, and reads what each `FakeServer` was sent as well as what the folder holds.
"""

import heapq
import random
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import closing, nullcontext
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

from stackmeter.bundled import bundled
from stackmeter.config.comparison import ComparisonKeys, LoadKeys
from stackmeter.config.loads import Rate, TimedLevel
from stackmeter.config.sweep import Variant
from stackmeter.config.target import Target
from stackmeter.errors import StackmeterError
from stackmeter.generator import (
    STEPS,
    Answers,
    Counts,
    Exchange,
    GeneratorStoppedError,
    Outcome,
    Slicing,
    SlicingGenerator,
)
from stackmeter.jmeter.data_cycle import data_cycle
from stackmeter.jmeter.jmx import read_plan
from stackmeter.jmeter.plan import Scenario, prepare_plan
from stackmeter.measuring.instruments import Metered
from stackmeter.measuring.lifecycle import LiveRun
from stackmeter.measuring.request import RunRequest
from stackmeter.report.results import analyse
from stackmeter.samples.recorded import read_run_samples
from stackmeter.servers.address import Address
from stackmeter.servers.usage import Consumption
from stackmeter.store.run_folder import RunFolder

HEADER = (
    "timeStamp,elapsed,label,responseCode,responseMessage,threadName,success,failureMessage,"
    "bytes,grpThreads,allThreads,Latency,Connect,stackmeter_arrival,stackmeter_late\n"
)
GENERATOR_PID = 2**22 + 1  # higher than any real one
GAP = 0.002  # seconds after each trial
OK = ("200", "OK")
ERROR = ("500", "Internal Server Error")
_NO_RESPONSE = "Non HTTP response code: "
TIMEOUT = (_NO_RESPONSE + "java.net.SocketTimeoutException", "Read timed out")
REFUSED = (_NO_RESPONSE + "org.apache.http.conn.HttpHostConnectException", "Connection refused")
CLOSED = (_NO_RESPONSE + "org.apache.http.NoHttpResponseException", "failed to respond")
NO_PORTS = (_NO_RESPONSE + "java.net.BindException", "Cannot assign requested address")


@dataclass
class Behaviour:
    """A server that answers `rate` requests a second, one at a time."""

    rate: float = 1000
    scatter: float = 0.01  # from trial to trial
    url: bool = False
    reset: str | None = None
    body: str = "the same"
    # What it answers, given the server and how many requests it has had in this start.
    answer: Callable[["FakeServer", int], tuple[str, str]] = lambda server, count: OK
    closes_idle_after: float | None = None  # seconds
    builds: bool = True
    variant: Variant | None = None
    starts_only: int | None = None  # later starts fail
    log: str = "all is well"
    method: str = "GET"  # of the plan's request to it
    error_page_after: int | None = None  # requests of a start; its status is still 200
    idle_cores: float = 0  # that it keeps busy with no requests
    jit: Callable[["FakeServer"], object] = lambda server: None
    rested_gain: float = 1  # how much faster it is in a slice, after a rest
    busy_share: float = 1  # of the time that it takes, the rest being spent waiting
    threads: int = 1
    # What each label costs, as a multiple of the usual. Each user sends them in turn.
    labels: dict[str, float] = field(default_factory=lambda: {"page": 1})
    stall: tuple[str, int, float] = ("", 1, 0)  # a label, one in how many of it, and the seconds
    waits: tuple[int, float] = (1, 0)  # one in how many requests waits, alone, and the seconds
    pauses: tuple[int, float] = (1, 0)  # after how many requests it stops, and the seconds
    quota: tuple[float, float] = (1, 0)  # the share of time it may work, and the seconds it saves
    defers: tuple[float, float] = (0, 1)  # work left for later, as a multiple; the seconds between
    cache: tuple[int, float] = (0, 1)  # the keys that it holds, and a miss's cost as a multiple
    adds_workers: float = 0  # a second, while it has fewer than users; each serves at `rate`
    megabytes: float = 1
    leak: float = 0  # megabytes for each request


@dataclass
class FakeServer:
    name: str
    behaviour: Behaviour
    pid: int | None
    address: Address
    properties: dict = field(default_factory=dict)
    running: bool = True
    served: int = 0
    resets: int = 0
    under_wrk: bool = False  # in its latest trial
    workers: float = 5
    owed: float = 0  # seconds of deferred work
    last_seen: float = 0
    next_token: float = 0
    cached: dict = field(default_factory=dict)

    stands_in = None
    start_seconds = 1
    watched = nullcontext

    def work(self, now, seconds, key, users):
        """The seconds that its habits make of one request: busy, stopped, and waiting alone."""
        own, count = self.behaviour, self.served + 1
        if own.adds_workers:
            self.workers = min(users + 1, self.workers + own.adds_workers * seconds / self.workers)
            seconds /= min(self.workers, users)
        if own.cache[0]:
            seconds *= 1 if self.cached.pop(key, False) else own.cache[1]
            self.cached[key] = True
            if len(self.cached) > own.cache[0]:
                del self.cached[next(iter(self.cached))]
        busy, (multiple, period) = seconds, own.defers
        if now // period > self.last_seen // period:
            busy += max(0, now // period * period + self.owed - now)
            self.owed = 0
        self.owed, self.last_seen = self.owed + seconds * multiple, now
        share, burst = own.quota
        self.next_token = max(self.next_token, now - burst / share) + seconds / share
        held = max(0, self.next_token - now - busy) if burst else 0
        pause = 0 if count % own.pauses[0] else own.pauses[1]
        return busy, held + pause, 0 if count % own.waits[0] else own.waits[1]

    def alive(self):
        return self.running

    def die(self):
        self.running = False
        return REFUSED

    def log_tail(self):
        return self.behaviour.log

    def reset(self):
        self.resets += 1

    def stop(self):
        self.running = False

    def jit(self):
        return self.behaviour.jit(self)

    def visible_pids(self):
        return [self.pid] if self.pid else []

    def notes(self):
        return []


class FakeMachine:
    """The fleet and the instruments in one, since both keep its clock."""

    def __init__(self, behaviours, now):
        self.behaviours = behaviours
        self.clock = now
        self.servers = []
        self.orders = []  # (plan, order) for every trial, and (plan, None) for a disconnection
        self.turns = []  # whose slices followed whose, in each sliced round
        self.cpu_seconds = {}  # by pid, of the last trial
        self.random = random.Random(1)
        self.core_speed, self.slowness = None, 1  # by the probe; of the machine in the last trial

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def prepare(self, goes_on_without):
        for name, behaviour in self.behaviours.items():
            error = StackmeterError(f"Target {name}: its build exited with status 1.")
            if not (behaviour.builds or goes_on_without(Target(name=name), error)):
                raise error

    def publish_logs(self):
        pass

    def secrets(self):
        return []

    def services(self, target):
        return []

    def service_versions(self):
        return {}

    def versions(self, target):
        return {}

    def start(self, target):
        behaviour, number = self.behaviours[target.name], len(self.servers) + 1
        if sum(each.name == target.name for each in self.servers) == behaviour.starts_only:
            raise StackmeterError(f"Target {target.name}: its command exited with status 1.")
        self.clock += 1
        pid = None if behaviour.url else number
        self.servers.append(FakeServer(target.name, behaviour, pid, Address("http", "h", number)))
        return self.servers[-1]

    def now(self):
        return self.clock

    def begin_plan(self):
        began = self.clock
        return lambda: (self.clock - began, 0.0)

    def start_probe(self):
        self.core_speed = 1

    def stop_probe(self):
        self.core_speed = None

    def await_idle(self, pids):
        self.clock += 0.02

    def meter(self, run, sides, watched):
        began, outcome = self.clock, run()
        threads = {
            s.pid: int(s.workers) if s.behaviour.adds_workers else s.behaviour.threads
            for s in self.servers
        }
        sizes = {s.pid: s.behaviour.megabytes + s.behaviour.leak * s.served for s in self.servers}
        used = {
            side: Consumption(
                sum(self.cpu_seconds.get(pid, 0) for pid in pids),
                int(sum(sizes.get(pid, 1) for pid in pids) * 2**20),
                threads=sum(threads.get(pid, 1) for pid in pids),
            )
            for side, pids in sides.items()
            if any(pids)
        }
        seconds = self.clock - began
        burnt = {
            name: self.cpu_seconds.get(pid, self.behaviours[name].idle_cores * seconds)
            for name, (pid,) in watched.items()
        }
        speed = self.core_speed and self.core_speed / self.slowness
        return Metered(outcome, began, seconds, used, burnt, speed)

    def meter_part(self, run, sides, watched, part):
        whole = self.meter(run, sides, watched)
        share = (part[1] - part[0]) / whole.seconds
        used = {s: replace(u, cpu_seconds=u.cpu_seconds * share) for s, u in whole.used.items()}
        burnt = {name: seconds * share for name, seconds in whole.cpu_seconds.items()}
        return Metered(whole.outcome, whole.began + part[0], part[1] - part[0], used, burnt)

    def meter_slices(self, turns, run_slice, sides, watched):
        """A fake generator sends a whole trial in its last slice, and none before."""
        self.turns.append(list(turns))
        found = {}
        for name in dict.fromkeys(turns):
            for _ in range(self.turns[-1].count(name) - 1):
                assert run_slice(name) is None
            found[name] = self.meter(lambda name=name: run_slice(name), sides[name], watched)
        return found

    def server_of(self, order):
        return self.servers[int(order.properties["port"]) - 1]

    def serve(self, order, cost, keys):
        """Yields each request's user, label, key, start and end, and then moves the clock on."""
        server, level = self.server_of(order), order.level
        own, users = server.behaviour, level.users or 1
        self.slowness = self.random.lognormvariate(0, own.scatter)
        each = self.slowness / own.rate
        each /= own.rested_gain if order.slices > 1 else 1
        began = free = ended = self.clock
        until = began + level.duration if isinstance(level, TimedLevel) else 0
        labels = [islice(cycle(own.labels.items()), user, None) for user in range(users)]
        ready, count, cpu = [(began, user) for user in range(users)], 0, 0
        while count < level.requests or ready[0][0] < until:
            sent, user = heapq.heappop(ready)
            sent = began + count / level.rate if isinstance(level, Rate) else sent
            (label, multiple), key, free = next(labels[user]), next(keys), max(sent, free)
            busy, stopped, wait = server.work(free, each * multiple, key, users)
            stalled, one_in, pause = own.stall
            stopped += pause * (label == stalled and self.random.randrange(one_in) == 0)
            free += max(busy, cost * multiple) + stopped
            count, cpu, ended = count + 1, cpu + busy * own.busy_share, max(ended, free + wait)
            heapq.heappush(ready, (free + wait, user))
            yield user, label, key, sent, free + wait
        self.cpu_seconds = {GENERATOR_PID: cost * count, server.pid: cpu}
        self.clock = ended


class _Sliced(SlicingGenerator):
    def __init__(self, machine):
        self._machine, self._under_way = machine, {}

    def gather(self, order):
        self._order, self._under_way[order.target] = order, (order, iter(range(order.slices - 1)))

    def run_slice(self, target):
        self._order, earlier_slices = self._under_way[target]
        if next(earlier_slices, None) is not None:
            return None
        began, outcome = self._machine.clock, self.run()
        slicing = Slicing(
            count=self._order.slices,
            seconds=outcome.counts.seconds if outcome.counts else self._machine.clock - began - GAP,
        )
        return replace(outcome, slicing=slicing)


class FakeGenerator(_Sliced):
    """It spends `cost` CPU seconds on a request, and so can send no more than 1 / `cost`."""

    pid = GENERATOR_PID

    def __init__(self, plan, machine, cost, stops_after, rows=1):
        super().__init__(machine)
        self._plan, self._cost = plan, cost
        self._trials_left = stops_after
        self._keys = defaultdict(lambda: cycle(range(rows)))  # by target
        self._used = {}  # when each connection was, by port and user
        self.running = False

    def start(self):
        self.running = True

    def stop(self):
        self.running = False

    def disconnect(self):
        self._machine.orders.append((self._plan, None))
        self._used.clear()

    def gather(self, order):
        if self._trials_left == 0:
            raise GeneratorStoppedError("JMeter stopped. Its last words:\nout of memory")
        self._trials_left -= 1
        self._machine.orders.append((self._plan, order))
        super().gather(order)

    def run(self):
        machine, order = self._machine, self._order
        server, rows, keys = machine.server_of(order), [], []
        server.under_wrk = False
        for user, label, key, sent, end in machine.serve(
            order, self._cost, self._keys[order.target]
        ):
            code, message = self._answer(server, user, sent)
            start, elapsed = int(sent * 1000), int(end * 1000) - int(sent * 1000)
            success = str(code == "200").lower()
            rows.append(
                f"{start},{elapsed},{label},{code},{message},t,{success},,9,1,1,0,0,{len(rows)},0"
            )
            keys.append(key)
        machine.clock += GAP
        body, good = server.behaviour.body, sum(",true," in row for row in rows)
        if server.served > (server.behaviour.error_page_after or server.served):
            body = "Oops"
        sent = ("page", server.behaviour.method, f"{server.address.url}/page", (), "")
        exchange = Exchange(*sent, 200, "text/html", len(body), body, False, False)
        kind = {"label": "page", "status": "200", "content_type": "text/html"}
        return Outcome(
            (HEADER + "\n".join(rows) + "\n").encode(),
            abandoned=TIMEOUT[0] in rows[-1],
            exchanges=[replace(exchange, url=f"{exchange.url}?{key}") for key in keys]
            if order.keep_exchanges
            else [],
            answers=[Answers(**kind, count=good, mean_bytes=len(body))] if good else [],
        )

    def _answer(self, server, user, now):
        if not server.running:
            return REFUSED
        limit, key = server.behaviour.closes_idle_after, (server.address.port, user)
        if limit and now - self._used.pop(key, now) > limit:
            return CLOSED
        self._used[key] = now
        server.served += 1
        return server.behaviour.answer(server, server.served)


class FakeWrk(_Sliced):
    """It costs next to nothing, and writes no samples."""

    pid, version = GENERATOR_PID, None

    def __init__(self, machine, missing):
        super().__init__(machine)
        self._missing = missing
        self._urls, self._keys = {}, {}  # that it replays, by target

    def start(self):
        if self._missing:
            raise StackmeterError("There is no network.")
        self.version = "4.2.0"

    def replay(self, target, exchanges):
        self._urls[target] = exchanges[0].url
        self._keys[target] = cycle([int(each.url.partition("?")[2]) for each in exchanges])

    def gather(self, order):
        assert f":{order.properties['port']}/" in self._urls[order.target], "an earlier start's"
        super().gather(order)

    def run(self):
        machine, order = self._machine, self._order
        server, began, timed = machine.server_of(order), machine.clock, order.level.duration
        server.under_wrk = True
        failed, good, steps, times = [], 0, [0] * STEPS, Counter()
        for *_, sent, end in machine.serve(order, 0.000001, self._keys[order.target]):
            server.served += 1
            if (answer := server.behaviour.answer(server, server.served)) != OK:
                failed.append(answer)
            step = (end - began - order.run_in) * STEPS // (timed - order.run_in)
            if 0 <= step < STEPS:
                steps[int(step)] += answer == OK
            if 0 <= step < STEPS or not order.run_in:
                good += answer == OK
                times[round((end - sent) * 1000, 3)] += 1
        seconds = timed - order.run_in if order.run_in else machine.clock - began
        causes = list(dict.fromkeys(message for _, message in failed))
        counts = Counts(good + len(failed), len(failed), seconds, causes, times, steps)
        return Outcome(abandoned=TIMEOUT in failed, counts=counts)

    def disconnect(self):
        pass

    def stop(self):
        pass


@dataclass
class FakeRun:
    folder: RunFolder
    machine: FakeMachine
    generators: dict[str, FakeGenerator]

    @property
    def manifest(self):
        return self.folder.read_manifest()

    @property
    def results(self):
        samples = read_run_samples(self.folder, self.manifest)
        return analyse(self.manifest, self.folder.read_trials(), samples)

    def trials(self, kind=None, **fields):
        wanted = {**fields, "kind": kind} if kind else fields
        return [
            trial
            for trial in self.folder.read_trials()
            if all(getattr(trial, name) == value for name, value in wanted.items())
        ]


def fake_run(
    place: Path,
    targets: dict[str, Behaviour] | None = None,
    *,
    plans=("page",),
    script="page.jmx",
    cut_after: int | None = None,
    resume: FakeRun | None = None,
    generator_cost: float = 0.00001,
    generator_stops_after: dict[str, int] | None = None,
    wrk_missing: bool = False,
    command=("bzt", "taurus.yml"),
    **keys,
) -> FakeRun:
    """Run into `place`/run. `keys` are those of `comparison:`, with underscores for hyphens.

    `plans` may map each name to that execution's own keys.
    `cut_after` stops the run after that many trials of any kind, as Ctrl-C would.
    """
    behaviours = targets or {"a": Behaviour(), "b": Behaviour()}
    machine = FakeMachine(behaviours, resume.machine.clock + 3600 if resume else 1_800_000_000.0)
    usual = {
        "seed": 1,
        "warmup": 0.05,
        "sustain": 0,
        "cpus": "shared",
        "report": str(place / "run"),
    }
    if not {"rate", "capacity"} & keys.keys():
        usual |= {"users": 2, "requests": 40}
    given = {key.replace("_", "-"): value for key, value in (usual | keys).items()}
    comparison = ComparisonKeys.model_validate({"targets": list(behaviours), **given})
    resolved = [
        Target(name=name, url="http://127.0.0.1:9")
        if each.url
        else Target(name=name, command="x", reset=each.reset, variant=each.variant)
        for name, each in behaviours.items()
    ]
    prepared = []
    for name in plans:
        own = LoadKeys.model_validate(plans[name] if isinstance(plans, dict) else {})
        tree, load = read_plan(bundled("plans", script)), own.over(comparison)
        prepared.append(
            prepare_plan(
                Scenario(name, None, tree, bundled("plans"), {}, load), comparison, resolved
            )
        )
    stops = generator_stops_after or {}
    generators = {
        p.name: FakeGenerator(p.name, machine, generator_cost, stops.get(p.name, -1), data_cycle(p))
        for p in prepared
    }
    (logs := place / "private" / "logs").mkdir(parents=True, exist_ok=True)
    request = RunRequest(
        comparison,
        resolved,
        prepared,
        generators,
        None,
        command,
        [],
        logs,
        replayer=FakeWrk(machine, wrk_missing),
    )
    with patch("stackmeter.measuring.machine.usable_cores", lambda: [0, 1]):  # on any machine
        run = LiveRun(request, resume and resume.folder, fleet=machine, instruments=machine)
    try:
        with closing(run.results()) as results:
            for count, _ in enumerate(results, start=1):
                if count == cut_after:
                    break
    finally:
        run.release()
    return FakeRun(run.writer.folder, machine, generators)
