"""The clock and the counters that are read around a trial. Tests put fakes in their place."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from statistics import fmean

from stackmeter.generator import Outcome
from stackmeter.measuring.cores import Cores
from stackmeter.measuring.machine import OthersLoad
from stackmeter.measuring.speed_probe import SpeedProbe
from stackmeter.servers.usage import Consumption, Meter, child_processes, cpu_clocks, cpu_seconds_of

_LOOK_SECONDS = 0.015
_IDLE_CORES = 0.3
_LONGEST_WAIT_SECONDS = 3.0
_PATIENCE = 3

Pids = tuple[int | None, ...]


@dataclass(frozen=True)
class Metered:
    outcome: Outcome
    began: float  # seconds since the epoch
    seconds: float  # between the readings of the counters
    used: Mapping[str, Consumption]
    cpu_seconds: dict[str, float]  # that each watched target used meanwhile
    core_speed: float | None = None


class Instruments:
    def __init__(self, cores: Cores) -> None:
        self._cores = cores
        self._waits_in_vain = 0
        self._probe: SpeedProbe | None = None

    def now(self) -> float:
        return time.time()

    def begin_plan(self) -> Callable[[], tuple[float, float]]:
        """What it returns reads the seconds since, and the CPU seconds that others took in them."""
        self._waits_in_vain = 0
        return OthersLoad(self._cores).read

    def start_probe(self) -> None:
        """Until it is stopped, each trial is given the speed of one of the targets' own cores."""
        if self._cores.targets and not self._probe:
            self._probe = SpeedProbe(self._cores.targets[0])

    def stop_probe(self) -> None:
        if self._probe:
            self._probe.stop()
        self._probe = None

    def await_idle(self, pids: Iterable[int | None]) -> None:
        """A busy compiler or garbage collector would take its time out of the next trial.

        That is often another target's. Left alone, it also finishes sooner.
        """
        if self._waits_in_vain >= _PATIENCE:
            return  # something here is never idle
        cpu_seconds = cpu_clocks(pids)
        deadline = time.monotonic() + _LONGEST_WAIT_SECONDS
        while time.monotonic() < deadline:
            before = cpu_seconds()
            time.sleep(_LOOK_SECONDS)
            if cpu_seconds() - before < _IDLE_CORES * _LOOK_SECONDS:
                self._waits_in_vain = 0
                return
        self._waits_in_vain += 1

    def meter(
        self, run: Callable[[], Outcome], sides: Mapping[str, Pids], watched: Mapping[str, Pids]
    ) -> Metered:
        """The last of `sides` is read closest to the trial. `watched` are all the targets."""
        meters = {side: Meter(pids) for side, pids in sides.items()}
        children = child_processes() if meters else None
        before = {name: cpu_seconds_of(pids, children) for name, pids in watched.items()}
        for meter in meters.values():
            meter.begin(children)
        self._speeds()
        began, opened = self.now(), time.perf_counter()
        outcome = run()
        speeds = self._speeds()
        children = child_processes() if meters else None
        seconds = time.perf_counter() - opened
        used = {side: meter.end(children) for side, meter in reversed(meters.items())}
        burnt = {
            n: max(cpu_seconds_of(pids, children) - before[n], 0) for n, pids in watched.items()
        }
        return Metered(outcome, began, seconds, used, burnt, fmean(speeds) if speeds else None)

    def meter_part(
        self,
        run: Callable[[], Outcome],
        sides: Mapping[str, Pids],
        watched: Mapping[str, Pids],
        part: tuple[float, float],
    ) -> Metered:
        """As `meter`, but only from the first of these seconds of the trial to the second."""
        over = threading.Event()

        def wait() -> Outcome:
            over.wait(part[1] - part[0])
            return Outcome()

        def read() -> Metered:
            over.wait(part[0])
            return self.meter(wait, sides, watched)

        with ThreadPoolExecutor(1) as thread:
            reading = thread.submit(read)
            try:
                outcome = run()
            finally:
                over.set()
        return replace(reading.result(), outcome=outcome)

    def meter_slices(
        self,
        turns: Iterable[str],
        run_slice: Callable[[str], Outcome | None],
        sides: Mapping[str, Mapping[str, Pids]],
        watched: Mapping[str, Pids],
    ) -> dict[str, Metered]:
        """As `meter`, for one trial of each target in `sides`. `turns` has each slice's target.

        A side that targets share, such as the generator, is divided by what it used in their
        slices. A target's own side gets all that it used, since all of it was for its requests.
        """
        children = child_processes()
        meters = {pids: Meter(pids) for own in sides.values() for pids in own.values()}
        clocks = {pids: cpu_clocks(pids, children) for pids in [*meters, *watched.values()]}
        at_first = {pids: cpu_seconds_of(pids, children) for pids in watched.values()}
        for meter in meters.values():
            meter.begin(children)
        began: dict[str, float] = {}
        outcomes: dict[str, Outcome] = {}
        seconds = dict.fromkeys(sides, 0.0)
        during: dict[tuple[str, Pids], float] = defaultdict(float)  # CPU time, by whose turn it was
        before = {pids: clock() for pids, clock in clocks.items()}
        speeds: dict[str, list[float]] = defaultdict(list)
        self._speeds()
        for name in (name for name in turns if name not in outcomes):
            began.setdefault(name, self.now())
            opened = time.perf_counter()
            if outcome := run_slice(name):
                outcomes[name] = outcome
            seconds[name] += time.perf_counter() - opened
            speeds[name] += self._speeds()
            for pids, clock in clocks.items():
                during[name, pids] += (reading := clock()) - before[pids]
                before[pids] = reading
        children = child_processes()
        totals = {pids: meter.end(children) for pids, meter in meters.items()}
        for pids, first in at_first.items():  # the clocks miss a worker that began meanwhile
            whole = cpu_seconds_of(pids, children) - first
            if 0 < (clocked := sum(during[name, pids] for name in began)) < whole:
                during.update({(n, pids): during[n, pids] * whole / clocked for n in began})

        def part_of(name: str, pids: Pids) -> Consumption:
            sharing = [other for other, own in sides.items() if pids in own.values()]
            total, all_turns = totals[pids], sum(during[other, pids] for other in sharing)
            if not total.cpu_seconds:
                return total
            share = during[name, pids] / all_turns if all_turns else 1 / len(sharing)
            return replace(total, cpu_seconds=total.cpu_seconds * share)

        return {
            name: Metered(
                outcomes[name],
                began[name],
                seconds[name],
                {side: part_of(name, pids) for side, pids in sides[name].items()},
                {other: during[name, pids] for other, pids in watched.items()},
                fmean(speeds[name]) if speeds[name] else None,
            )
            for name in began
        }

    def _speeds(self) -> list[float]:
        return self._probe.take() if self._probe else []
