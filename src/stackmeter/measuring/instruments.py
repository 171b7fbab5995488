"""The clock and the counters that are read around a trial. Tests put fakes in their place."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from stackmeter.generator import Outcome
from stackmeter.measuring.cores import Cores
from stackmeter.measuring.machine import OthersLoad
from stackmeter.servers.usage import Consumption, Meter, child_processes, cpu_counter

_LOOK_SECONDS = 0.015
_IDLE_CORES = 0.3
_LONGEST_WAIT_SECONDS = 3.0
_PATIENCE = 3

Pids = Sequence[int | None]


@dataclass(frozen=True)
class Metered:
    outcome: Outcome
    began: float  # seconds since the epoch
    seconds: float  # between the readings of the counters
    used: Mapping[str, Consumption]
    idle_cpu_seconds: dict[str, float]


class Instruments:
    def __init__(self, cores: Cores) -> None:
        self._cores = cores
        self._waits_in_vain = 0

    def now(self) -> float:
        return time.time()

    def begin_plan(self) -> Callable[[], tuple[float, float]]:
        """What it returns reads the seconds since, and the CPU seconds that others took in them."""
        self._waits_in_vain = 0
        return OthersLoad(self._cores).read

    def await_idle(self, pids: Iterable[int | None]) -> None:
        """A busy compiler or garbage collector would take its time out of the next trial.

        That is often another target's. Left alone, it also finishes sooner.
        """
        if self._waits_in_vain >= _PATIENCE:
            return  # something here is never idle
        cpu_seconds = cpu_counter(pids)
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        while time.monotonic() < deadline:
            before = cpu_seconds()
            time.sleep(_LOOK_SECONDS)
            if cpu_seconds() - before < _IDLE_CORES * _LOOK_SECONDS:
                self._waits_in_vain = 0
                return
        self._waits_in_vain += 1

    def meter(
        self, run: Callable[[], Outcome], sides: Mapping[str, Pids], idle: Mapping[str, int]
    ) -> Metered:
        """The last of `sides` is read closest to the trial. `idle` are the other targets."""
        meters = {side: Meter(pids) for side, pids in sides.items()}
        children = child_processes() if meters else None
        counters = {name: cpu_counter([pid], children) for name, pid in idle.items()}
        before = {name: counter() for name, counter in counters.items()}
        for meter in meters.values():
            meter.begin(children)
        began, opened = self.now(), time.perf_counter()
        outcome = run()
        children = child_processes() if meters else None
        seconds = time.perf_counter() - opened
        used = {side: meter.end(children) for side, meter in reversed(meters.items())}
        burnt = {name: max(counter() - before[name], 0) for name, counter in counters.items()}
        return Metered(outcome, began, seconds, used, burnt)
