"""Timed trials from wrk: one held process for each target and number of users."""

import math
import platform
import shutil
from collections import Counter
from collections.abc import Sequence

from stackmeter.config.loads import TimedLevel
from stackmeter.errors import StackmeterError
from stackmeter.generator import STEPS, Counts, Exchange, Order, Outcome, Slicing, SlicingGenerator
from stackmeter.tools.installed import is_managed
from stackmeter.tools.toolbox import require
from stackmeter.wrk.process import ThreadReport, WrkEndedError, WrkProcess
from stackmeter.wrk.workload import Workload

# With one request for each user, a slice would be a burst and no closed loop.
LEAST_EACH = 2


class WrkGenerator(SlicingGenerator):
    def __init__(self) -> None:
        self.version: str | None = None  # known once it has started
        self._program = ""
        self._workloads: dict[str, Workload] = {}
        self._places: dict[str, float] = {}  # how far each target has come, in cycles
        self._processes: dict[tuple[str, int], WrkProcess] = {}
        self._order: Order | None = None
        self._given_up: dict[str, Outcome | None] = {}  # while its users gathered, by target
        self._under_way: dict[
            str, tuple[Order, list[list[ThreadReport]]]
        ] = {}  # with its slices so far

    @property
    def pid(self) -> int | None:
        process = self._order and self._processes.get(_key(self._order))
        return process.pid if process else None

    def start(self) -> None:
        """Fetches wrk if the cache lacks it, and raises a StackmeterError if it cannot be had."""
        if not is_managed("wrk"):
            raise StackmeterError(
                f"stackmeter fetches wrk only for Linux on x86-64, and this is {platform.system()} "
                f"on {platform.machine()}."
            )
        toolbox = require(["wrk"])
        self._program = shutil.which("wrk", path=toolbox.env["PATH"]) or "wrk"
        self.version = toolbox.versions["wrk"]

    def replay(self, target: str, exchanges: Sequence[Exchange]) -> None:
        """From now on, send these requests to that target, in a cycle."""
        for key in [key for key in self._processes if key[0] == target]:
            self._processes.pop(key).end()
        self._workloads[target], self._places[target] = Workload.of(exchanges), 0

    def gather(self, order: Order) -> None:
        if not self._program:
            self.start()
        self._order, key = order, _key(order)
        if key not in self._processes:
            workload, place = self._workloads[order.target], self._places[order.target]
            self._processes[key] = WrkProcess(self._program, workload, key[1], place)
        self._under_way[order.target] = order, []
        try:
            opening = self._send(order, each=0, seconds=0)
            lost = _outcome(order, [opening]) if _is_abandoned(opening) else None
        except WrkEndedError as error:
            lost = _ended(error)
        self._given_up[order.target] = lost

    def run(self) -> Outcome:
        assert self._order, "gather comes first"
        outcome = self.run_slice(self._order.target)
        assert outcome, "it was ordered whole"
        return outcome

    def run_slice(self, target: str) -> Outcome | None:
        (order, slices), outcome = self._under_way[target], self._given_up[target]
        each = max(math.ceil(order.level.requests / _key(order)[1] / order.slices), LEAST_EACH)
        seconds = order.level.duration / order.slices if isinstance(order.level, TimedLevel) else 0
        try:
            if not outcome:
                slices.append(self._send(order, each, seconds))
                if len(slices) < order.slices and not _is_abandoned(slices[-1]):
                    return None
                outcome = _outcome(order, slices)
        except WrkEndedError as error:
            outcome = _ended(error)
        if outcome.abandoned:
            self._processes.pop(_key(order)).end()
        return outcome

    def pid_for(self, target: str) -> int | None:
        process = self._processes.get(_key(self._under_way[target][0]))
        return process.pid if process else None

    def disconnect(self) -> None:
        while self._processes:
            self._processes.popitem()[1].end()

    def stop(self) -> None:
        self.disconnect()

    def _send(self, order: Order, each: int, seconds: float) -> list[ThreadReport]:
        run_in = order.run_in if each else 0
        turns = self._processes[_key(order)].send(each, seconds, run_in, order.patience)
        # The next process goes on from here, or every level would repeat the same few requests.
        cycle = len(self._workloads[order.target].requests) * len(turns)
        self._places[order.target] += sum(turn.requests for turn in turns) / cycle
        return turns


def _ended(error: WrkEndedError) -> Outcome:
    return Outcome(abandoned=True, counts=Counts(0, 0, 0, [str(error)]))


def _key(order: Order) -> tuple[str, int]:
    assert order.level.users, "wrk cannot keep to a rate"
    return order.target, order.level.users


def _is_abandoned(turns: Sequence[ThreadReport]) -> bool:
    unanswered = sum(turn.broken + turn.timed_out for turn in turns)
    return any(t.abandoned for t in turns) or 0 < sum(t.requests for t in turns) == unanswered


def _outcome(order: Order, slices: Sequence[Sequence[ThreadReport]]) -> Outcome:
    """Each slice has a turn of each thread, and lasts from its first request to its last answer."""
    turns = [turn for threads in slices for turn in threads]
    good, failed = sum(t.good for t in turns), sum(t.requests - t.good for t in turns)
    seconds = sum(
        max(t.began + t.seconds for t in own) - min(t.began for t in own) for own in slices
    )
    steps = [sum(turn.steps.get(step, 0) for turn in turns) for step in range(STEPS)]
    if order.run_in and isinstance(order.level, TimedLevel):
        good, seconds = sum(steps), order.level.duration - order.run_in
    times: Counter[float] = Counter()
    for turn in turns:
        times.update(turn.times)
    return Outcome(
        abandoned=_is_abandoned(slices[-1]),
        counts=Counts(good + failed, failed, seconds, _causes(turns), times, steps),
        slicing=Slicing(count=len(slices), seconds=seconds) if order.slices > 1 else None,
    )


def _causes(turns: Sequence[ThreadReport]) -> list[str]:
    """The commonest first."""
    causes: Counter[str] = Counter()
    for turn in turns:
        causes["The connection was refused, reset or closed"] += turn.broken
        causes["No answer came before the timeout"] += turn.timed_out
        for status, count in turn.wrong.items():
            causes[f"HTTP {status}, unlike JMeter's answers in status or size"] += count
    return [cause for cause, count in causes.most_common() if count]
