"""Timed trials from wrk: one held process for each target and number of users."""

import math
import platform
import shutil
from collections import Counter
from collections.abc import Sequence

from stackmeter.errors import StackmeterError
from stackmeter.generator import Counts, Exchange, Generator, Order, Outcome
from stackmeter.tools.installed import is_managed
from stackmeter.tools.toolbox import require
from stackmeter.wrk.process import Turn, WrkEndedError, WrkProcess
from stackmeter.wrk.workload import Workload

# With one request for each user, a trial would be a burst and no closed loop.
_LEAST_EACH = 2
# The last answers were stragglers if they took this many times as long as their share.
_STRAGGLING = 1.5


class WrkGenerator(Generator):
    def __init__(self) -> None:
        self.version: str | None = None  # known once it has started
        self._program = ""
        self._workloads: dict[str, Workload] = {}
        self._processes: dict[tuple[str, int], WrkProcess] = {}
        self._order: Order | None = None
        self._given_up: Outcome | None = None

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
        self._given_up = outcome if outcome.abandoned else None

    def run(self) -> Outcome:
        """The number of requests is rounded up, so that it is the same for each user."""
        assert self._order, "gather comes first"
        _, users = _key(self._order)
        each = max(math.ceil(self._order.level.requests / users), _LEAST_EACH)
        return self._given_up or self._send(self._order, each)

    def disconnect(self) -> None:
        while self._processes:
            self._processes.popitem()[1].end()

    def stop(self) -> None:
        self.disconnect()

    def _send(self, order: Order, each: int) -> Outcome:
        key = _key(order)
        try:
            outcome = _outcome(self._processes[key].send(each, order.patience), key[1])
        except WrkEndedError as error:
            outcome = Outcome(abandoned=True, counts=Counts(0, 0, 0, [str(error)]))
        if outcome.abandoned:
            self._processes.pop(key).end()
        return outcome


def _key(order: Order) -> tuple[str, int]:
    assert order.level.users, "wrk cannot keep to a rate"
    return order.target, order.level.users


def _outcome(turns: Sequence[Turn], users: int) -> Outcome:
    requests, good = sum(turn.requests for turn in turns), sum(turn.good for turn in turns)
    unanswered = sum(turn.broken + turn.timed_out for turn in turns)
    return Outcome(
        abandoned=any(turn.abandoned for turn in turns) or 0 < requests == unanswered,
        counts=Counts(requests, requests - good, _seconds(turns, users), _causes(turns)),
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
