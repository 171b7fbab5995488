"""Estimate the time that a run has left from its pace so far."""

import time
from collections.abc import Callable
from statistics import fmean

# A plan's first warm-up also warms its JMeter, so later ones take about this share of it.
_LATER_WARMUP = 0.7


class Pace:
    """A visit is a wait for its first trial and then a run of trials, so each has its own pace."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._mark = clock()
        self._warming: str | None = None
        self._warmups: dict[str, float] = {}  # what each plan's next one should take
        self._trial_seconds = 0.0
        self._trials = 0

    def begin_visit(self, plan: str) -> None:
        if not self._warmups:  # the wait for tools and for the first JMeter does not come again
            self._mark = self._clock()
        self._warming = plan

    def finish_trial(self) -> None:
        now = self._clock()
        seconds, self._mark = now - self._mark, now
        if self._warming is None:
            self._trial_seconds += seconds
            self._trials += 1
        else:
            share = 1 if self._warming in self._warmups else _LATER_WARMUP
            self._warmups[self._warming] = seconds * share
            self._warming = None

    def seconds_left(self, trials: int, visits: int) -> float | None:
        """`visits` counts those that have not finished a trial yet."""
        if not self._trials:
            return None
        # Each wait ends with a trial, which is therefore counted in it.
        own = self._trial_seconds / self._trials * max(0, trials - visits)
        return own + visits * fmean(self._warmups.values())
