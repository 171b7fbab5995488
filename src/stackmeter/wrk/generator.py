"""Timed trials from wrk: one held process for each target and number of users."""

import math
import platform
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from stackmeter.errors import StackmeterError
from stackmeter.generator import Counts, Exchange, Order, Outcome, SlicingGenerator
from stackmeter.tools.installed import is_managed
from stackmeter.tools.toolbox import require
from stackmeter.wrk.paused import PausedTrial
from stackmeter.wrk.process import Turn, WrkEndedError, WrkProcess
from stackmeter.wrk.workload import Workload

# With one request for each user, a trial would be a burst and no closed loop.
LEAST_EACH = 2
# The last answers were stragglers if they took this many times as long as their share.
_STRAGGLING = 1.5


class WrkGenerator(SlicingGenerator):
    def __init__(self) -> None:
        self.version: str | None = None  # known once it has started
        self._program = ""
        self._workloads: dict[str, Workload] = {}
        self._processes: dict[tuple[str, int], WrkProcess] = {}
        self._order: Order | None = None
        self._given_up: dict[str, Outcome | None] = {}  # while its users gathered, by target
        self._paused: dict[str, PausedTrial] = {}  # under way, by target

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
        self._workloads[target] = Workload.of(exchanges)

    def gather(self, order: Order) -> None:
        if not self._program:
            self.start()
        self._order, key = order, _key(order)
        if key not in self._processes:
            self._processes[key] = WrkProcess(self._program, self._workloads[order.target], key[1])
        outcome = self._send(order, each=0)
        self._given_up[order.target] = outcome if outcome.abandoned else None
        if order.pausing:
            self._paused[order.target] = PausedTrial(order, order.pausing)

    def run(self) -> Outcome:
        assert self._order, "gather comes first"
        return self._given_up[self._order.target] or self._send(self._order, _each(self._order))

    def run_slice(self, target: str) -> Outcome | None:
        trial = self._paused[target]
        order, outcome = trial.order, self._given_up[target]
        try:
            if not outcome:
                if not (turns := trial.run_slice(self._processes[_key(order)], _each(order))):
                    return None
                slicing = trial.slicing(turns)
                outcome = replace(_outcome(turns, slicing.seconds), slicing=slicing)
        except WrkEndedError as error:
            outcome = _ended(error)
        self._paused.pop(target).release()
        return self._concluded(order, outcome)

    def pid_for(self, target: str) -> int | None:
        process = self._processes.get(_key(self._paused[target].order))
        return process.pid if process else None

    def disconnect(self) -> None:
        while self._paused:
            self._paused.popitem()[1].release()
        while self._processes:
            self._processes.popitem()[1].end()

    def stop(self) -> None:
        self.disconnect()

    def _send(self, order: Order, each: int) -> Outcome:
        key = _key(order)
        try:
            turns = self._processes[key].send(each, order.patience)
        except WrkEndedError as error:
            return self._concluded(order, _ended(error))
        return self._concluded(order, _outcome(turns, _seconds(turns, key[1])))

    def _concluded(self, order: Order, outcome: Outcome) -> Outcome:
        if outcome.abandoned and (process := self._processes.pop(_key(order), None)):
            process.end()
        return outcome


def _each(order: Order) -> int:
    """The number of requests is rounded up, so that it is the same for each user."""
    return max(math.ceil(order.level.requests / _key(order)[1]), LEAST_EACH)


def _ended(error: WrkEndedError) -> Outcome:
    return Outcome(abandoned=True, counts=Counts(0, 0, 0, [str(error)]))


def _key(order: Order) -> tuple[str, int]:
    assert order.level.users, "wrk cannot keep to a rate"
    return order.target, order.level.users


def _outcome(turns: Sequence[Turn], seconds: float) -> Outcome:
    requests, good = sum(turn.requests for turn in turns), sum(turn.good for turn in turns)
    unanswered = sum(turn.broken + turn.timed_out for turn in turns)
    return Outcome(
        abandoned=any(turn.abandoned for turn in turns) or 0 < requests == unanswered,
        counts=Counts(requests, requests - good, seconds, _causes(turns)),
    )


def _seconds(turns: Sequence[Turn], users: int) -> float:
    """From the first request to the last answer, less any wait for stragglers.

    A busy server keeps its pace while it answers the last requests, so all of the time counts.
    Where answers vary widely in time, most users are idle by then, as they never are in a long
    run. The last answers are then counted at the pace of the others.
    """
    seconds = max(turn.began + turn.seconds for turn in turns) - min(turn.began for turn in turns)
    pace = sum(turn.full_good / turn.full_seconds for turn in turns if turn.full_seconds)
    if not pace:
        return seconds
    steady = sum(turn.good for turn in turns) / pace
    return steady if seconds - steady > (_STRAGGLING - 1) * users / pace else seconds


def _causes(turns: Sequence[Turn]) -> list[str]:
    """The commonest first."""
    causes: Counter[str] = Counter()
    for turn in turns:
        causes["The connection was refused, reset or closed"] += turn.broken
        causes["No answer came before the timeout"] += turn.timed_out
        for status, count in turn.wrong.items():
            causes[f"HTTP {status}, unlike JMeter's answers in status or size"] += count
    return [cause for cause, count in causes.most_common() if count]
