"""A whole run with a fake generator, fake servers and a fake clock. It takes milliseconds.

The scheduler, the runner and the run folder are the real ones. A test describes each target as a
`Behaviour`, and reads what each `FakeServer` was sent as well as what the folder holds.
"""

import random
from collections.abc import Callable
from contextlib import closing, nullcontext
from dataclasses import dataclass, field, replace
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

from stackmeter.bundled import bundled
from stackmeter.config.comparison import Comparison, LoadKeys
from stackmeter.config.loads import Rate
from stackmeter.config.target import Target
from stackmeter.errors import StackmeterError
from stackmeter.generator import (
    Answers,
    Counts,
    Exchange,
    GeneratorStoppedError,
    Outcome,
    Slicing,
    SlicingGenerator,
)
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
GENERATOR_PID = -1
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
    starts_only: int | None = None  # later starts fail
    log: str = "all is well"
    method: str = "GET"  # of the plan's request to it
    error_page_after: int | None = None  # requests of a start; its status is still 200
    idle_cores: float = 0  # that it keeps busy with no requests
    jit: Callable[["FakeServer"], object] = lambda server: None
    rested_gain: float = 1  # how much faster it is in a slice, after a rest
    straggling: float = 0  # the share of a slice that goes on its slowest answers
    busy_share: float = 1  # of the time that it takes, the rest being spent waiting
    threads: int = 1
    # What each label costs, as a multiple of the usual. Each user sends them in turn.
    labels: dict[str, float] = field(default_factory=lambda: {"page": 1})
    stall: tuple[str, int, float] = ("", 1, 0)  # a label, one in how many of it, and the seconds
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
    most_connections: int = 0  # that wrk has had to it
    served_before_most: int = 0

    stands_in = None
    watched = nullcontext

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

    def __enter__(self):
        return self

    def __exit__(self, *_):
        pass

    def prepare(self):
        pass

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

    def await_idle(self, pids):
        self.clock += 0.02

    def meter(self, run, sides, idle):
        began, outcome = self.clock, run()
        threads = {server.pid: server.behaviour.threads for server in self.servers}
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
        burnt = {name: self.behaviours[name].idle_cores * seconds for name in idle}
        return Metered(outcome, began, seconds, used, burnt)

    def meter_slices(self, turns, run_slice, sides, watched):
        """A fake generator sends a whole trial in its last slice, and none before."""
        self.turns.append(list(turns))
        found = {}
        for name in dict.fromkeys(turns):
            for _ in range(self.turns[-1].count(name) - 1):
                assert run_slice(name) is None
            others = {other: pids for other, pids in watched.items() if other != name}
            metered = self.meter(lambda name=name: run_slice(name), sides[name], others)
            unseen = self.behaviours[name].idle_cores * metered.seconds
            found[name] = replace(metered, cpu_out_of_turn=unseen if name in watched else None)
        return found

    def serve(self, order, cost):
        """The order's server, and the seconds that it and a generator take over each request."""
        server = self.servers[int(order.properties["port"]) - 1]
        own = self.random.lognormvariate(0, server.behaviour.scatter) / server.behaviour.rate
        own /= server.behaviour.rested_gain if order.slices > 1 else 1
        count, busy = order.level.requests, own * server.behaviour.busy_share
        self.cpu_seconds = {GENERATOR_PID: cost * count, server.pid: busy * count}
        return server, max(own, cost)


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
            straggling=self._machine.behaviours[target].straggling,
        )
        return replace(outcome, slicing=slicing)


class FakeGenerator(_Sliced):
    """It spends `cost` CPU seconds on a request, and so can send no more than 1 / `cost`."""

    pid = GENERATOR_PID

    def __init__(self, plan, machine, cost, stops_after):
        super().__init__(machine)
        self._plan, self._cost = plan, cost
        self._trials_left = stops_after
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
        machine, level = self._machine, self._order.level
        server, each = machine.serve(self._order, self._cost)
        began = machine.clock
        rows, ends, costs = [], [], server.behaviour.labels.items()
        labels = [islice(cycle(costs), user, None) for user in range(level.users or 1)]
        for number in range(level.requests):
            if isinstance(level, Rate):
                sent = began + number / level.rate
            else:
                sent = began if number < level.users else ends[number - level.users]
            label, cost = next(labels[number % (level.users or 1)])
            stalled, one_in, pause = server.behaviour.stall
            stalls = label == stalled and machine.random.randrange(one_in) == 0
            ends.append(max([sent, *ends[-1:]]) + each * cost + pause * stalls)
            code, message = self._answer(server, number % (level.users or 1), sent)
            start, elapsed = int(sent * 1000), int(ends[-1] * 1000) - int(sent * 1000)
            success = str(code == "200").lower()
            rows.append(
                f"{start},{elapsed},{label},{code},{message},t,{success},,9,1,1,0,0,{number},0"
            )
        machine.clock = ends[-1] + GAP
        body, good = server.behaviour.body, sum(",true," in row for row in rows)
        if server.served > (server.behaviour.error_page_after or server.served):
            body = "Oops"
        sent = ("page", server.behaviour.method, f"{server.address.url}/page", (), "")
        exchange = Exchange(*sent, 200, "text/html", len(body), body, False, False)
        kind = {"label": "page", "status": "200", "content_type": "text/html"}
        return Outcome(
            (HEADER + "\n".join(rows) + "\n").encode(),
            abandoned=TIMEOUT[0] in rows[-1],
            exchanges=[exchange] * len(rows) if self._order.keep_exchanges else [],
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
        self.urls = {}  # that it replays, by target

    def start(self):
        if self._missing:
            raise StackmeterError("There is no network.")
        self.version = "4.2.0"

    def replay(self, target, exchanges):
        self.urls[target] = exchanges[0].url

    def gather(self, order):
        assert f":{order.properties['port']}/" in self.urls[order.target], "an earlier start's"
        super().gather(order)

    def run(self):
        server, each = self._machine.serve(self._order, cost=0.000001)
        count, before = self._order.level.requests, server.served
        if self._order.level.users > server.most_connections:
            server.most_connections, server.served_before_most = self._order.level.users, before
        server.served += count
        answers = [server.behaviour.answer(server, before + 1 + n) for n in range(count)]
        failed = [answer for answer in answers if answer != OK]
        self._machine.clock += each * count
        causes = list(dict.fromkeys(message for _, message in failed))
        counts = Counts(count, len(failed), each * count, causes)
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
    usual = {"seed": 1, "warmup": 0.05, "cpus": "shared", "report": str(place / "run")}
    if not {"rate", "capacity"} & keys.keys():
        usual |= {"users": 2, "requests": 40}
    given = {key.replace("_", "-"): value for key, value in (usual | keys).items()}
    comparison = Comparison.model_validate({"targets": list(behaviours), **given})
    resolved = [
        Target(name=name, url="http://127.0.0.1:9")
        if each.url
        else Target(name=name, command="x", reset=each.reset)
        for name, each in behaviours.items()
    ]
    prepared = []
    for name in plans:
        own = LoadKeys.model_validate(plans[name] if isinstance(plans, dict) else {})
        tree, load = read_plan(bundled("plans", "page.jmx")), own.over(comparison)
        prepared.append(
            prepare_plan(Scenario(name, None, tree, place, {}, load), comparison, resolved)
        )
    stops = generator_stops_after or {}
    generators = {p: FakeGenerator(p, machine, generator_cost, stops.get(p, -1)) for p in plans}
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
