"""Choose the rates of one search for a target's capacity: bracket it, then halve the bracket."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from stackmeter.config.comparison import MAX_REQUESTS, LoadKeys
from stackmeter.config.objective import STEPS_TO_DOUBLE
from stackmeter.jmeter.plan import Plan
from stackmeter.store.records import Found, Probe, Trial

_COLD_GUESS = 100  # a second, where there was no warm-up to go by


def rate_at(step: int) -> float:
    return float(f"{2 ** (step / STEPS_TO_DOUBLE):.3g}")


def step_of(rate: float) -> int:
    return round(math.log2(max(rate, 1)) * STEPS_TO_DOUBLE)


@dataclass
class Search:
    """From 1 a second up to `top_rate`. `stride` is the first move, in steps of the ladder."""

    step: int
    stride: int
    top_rate: float
    _met: int | None = None
    _missed: int | None = None
    _generator_gave_out: bool = False

    def __post_init__(self) -> None:
        self._top = step_of(self.top_rate)
        self.step = min(self.step, self._top)

    @property
    def rate(self) -> float:
        """The one to try next."""
        return self._rate_at(self.step)

    def record(self, probe: Probe) -> Found | None:
        """Takes the outcome at `rate`. Returns the result, once there is one."""
        if not probe.missed:
            self._met = self.step
        else:
            self._missed, self._generator_gave_out = self.step, probe.generator_gave_out
        low = -1 if self._met is None else self._met
        high = self._top + 1 if self._missed is None else self._missed
        if high - low == 1:
            at_least = self._missed is None or self._generator_gave_out
            return Found(rate=0 if self._met is None else self._rate_at(low), at_least=at_least)
        if self._met is None:
            self.step = max(0, high - self.stride)
            self.stride *= 2
        elif self._missed is None:
            self.step = min(self._top, low + self.stride)
            self.stride = min(2 * self.stride, STEPS_TO_DOUBLE)  # a far overload drains slowly
        else:
            self.step = (low + high) // 2
        return None

    def _rate_at(self, step: int) -> float:
        return self.top_rate if step == self._top else rate_at(step)


def begin_search(plan: Plan, target: str, trials: Sequence[Trial]) -> Search:
    """Near earlier results; or well below the warm-up's rate, to chart light load too."""
    load = plan.scenario.keys
    assert load.capacity
    top_rate = min(load.capacity.max_rate, MAX_REQUESTS // probe_seconds(load))
    own = [t for t in trials if (t.plan, t.target) == (plan.name, target) and not t.invalid]
    if found := [t.probe.found.rate for t in own if t.probe and t.probe.found]:
        return Search(step_of(median(found)), 2, top_rate)
    warm = [t.level.requests / t.seconds for t in own if t.kind == "warmup" and t.seconds]
    return Search(step_of(max(warm, default=_COLD_GUESS) / 4), STEPS_TO_DOUBLE, top_rate)


def probe_seconds(keys: LoadKeys) -> float:
    """Long enough for a queue to outgrow the objective's limit."""
    limit_ms = keys.capacity.objective.limit_ms if keys.capacity else 0
    return keys.duration[-1] if keys.duration else max(4.0, 4 * limit_ms / 1000)
