"""One target's warm-up on one plan: how large its next trial should be, and when it is over."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

from stackmeter.config.comparison import MAX_REQUESTS
from stackmeter.config.loads import AnyLevel, Level
from stackmeter.config.target import Target
from stackmeter.store.records import Trial

# Long enough to read a rate from, whatever the plan's own trials are.
_TRIAL_SECONDS = 0.3
_MOST_GROWTH = 4
_LEAST_WINDOW = 4  # trials
_CLIMB = 0.03  # from one window to the next
_JUMP = 0.20  # of the latest trial over its window, as when a compiler has just finished


@dataclass(frozen=True)
class Warming:
    target: Target
    load: int | AnyLevel  # a number of users, or the level where trials cannot be sized freely
    limit_seconds: float
    earlier_seconds: float  # that other plans gave it in this start
    trials: Sequence[Trial]

    @property
    def seconds(self) -> float:
        return sum(max(trial.window_seconds or 0, trial.seconds) for trial in self.trials)

    @property
    def levelled(self) -> bool:
        # A runtime that compiles in tiers looks level between two of them.
        long_enough = self.earlier_seconds + self.seconds >= self.target.least_warmup
        return long_enough and has_levelled([_speed(trial) for trial in self.trials])

    @property
    def over(self) -> bool:
        return self.seconds >= self.limit_seconds or self.levelled

    def next_level(self) -> AnyLevel:
        if not isinstance(users := self.load, int):
            return users
        if not self.trials:
            return Level(users=users, requests=users)
        last = self.trials[-1]
        growth = min(_MOST_GROWTH, _TRIAL_SECONDS / max(last.seconds, 0.001))
        requests = min(MAX_REQUESTS, round(last.level.requests * growth))
        return Level(users=users, requests=max(users, requests))


def has_levelled(rates: Sequence[float]) -> bool:
    """Whether the latest of a target's successive rates are no better than those before them.

    Noise passes this about every other trial, so it cannot hold a warm-up back for long.
    The windows grow with the warm-up, because a long climb is a slow one.
    """
    window = max(_LEAST_WINDOW, len(rates) // 4)
    if len(rates) < 2 * window:
        return False
    earlier, latest = rates[-2 * window : -window], rates[-window:]
    # A stall drags down the mean, and luck the median; they seldom hide a climb together.
    flat = all(centre(latest) <= centre(earlier) * (1 + _CLIMB) for centre in (fmean, median))
    return flat and min(latest) > 0 and latest[-1] <= median(latest) * (1 + _JUMP)


def _speed(trial: Trial) -> float:
    """Where the plan sets the rate, only the response time can show a climb."""
    if trial.mean_latency_ms is None:
        return trial.rate
    return 1000 / trial.mean_latency_ms if trial.mean_latency_ms and trial.rate else 0.0
