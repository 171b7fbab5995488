"""Intervals and tests on plain numbers. Ratios and rates are handled as their logarithms."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import scipy  # loads `special` only when an interval needs it

from stackmeter.analysis.results import Estimate

# The least that two starts of one program are assumed to differ by: a standard deviation of logs.
START_SPREAD = 0.02
TOO_FEW_STARTS = 2  # to show how starts vary: their one degree of freedom gives no useful interval
USEFUL_SPAN = 3  # the most that a figure's upper end may be over its lower one, and say anything
CONFIDENCE = 0.95
ALPHA = 0.05
# Keeps the bounds of an absurdly wide interval finite, as JSON needs.
_WIDEST_LOG = 50.0
_MOST_DEGREES = 1000.0  # t is as good as normal by then
_BAD_LUCK = 0.2  # the chance that a few trials scatter less than is allowed for


@dataclass(frozen=True)
class LogEstimate:
    """The mean of some logarithms. One observation leaves its standard error unknown."""

    mean: float
    error: float | None = None
    degrees_of_freedom: float = 0

    def half_width(self, confidence: float = CONFIDENCE) -> float:
        if self.error is None:
            return math.inf
        return min(_t_quantile(self.degrees_of_freedom, confidence) * self.error, _WIDEST_LOG)

    @property
    def p_value(self) -> float | None:
        """Two-sided, against a ratio of 1."""
        if self.error is None:
            return None
        if self.error == 0:
            return 0.0 if self.mean else 1.0
        return 2 * float(scipy.special.stdtr(self.degrees_of_freedom, -abs(self.mean) / self.error))

    def inverse(self) -> "LogEstimate":
        return replace(self, mean=-self.mean)

    def widened(self, assumed: float) -> "LogEstimate":
        """With a further variance, which is assumed and not estimated."""
        if self.error is None:
            return self
        return with_assumed(self.mean, self.error**2, self.degrees_of_freedom, assumed)

    def over(self, other: "LogEstimate") -> "LogEstimate":
        """The ratio of two independent estimates, by Welch's t."""
        if self.error is None or other.error is None:
            return LogEstimate(self.mean - other.mean)
        parts = (self.error**2, self.degrees_of_freedom), (other.error**2, other.degrees_of_freedom)
        error = math.hypot(self.error, other.error)
        return LogEstimate(self.mean - other.mean, error, satterthwaite(*parts))

    def estimate(self) -> Estimate:
        return self.around(math.exp(self.mean))

    def around(self, value: float) -> Estimate:
        """An interval of the same relative width, centred on `value`."""
        if self.error is None:
            return Estimate(value=value)
        factor = math.exp(self.half_width())
        return Estimate(value=value, low=value / factor, high=value * factor)


def variance(values: Sequence[float]) -> float:
    # The standard library's works in exact fractions, which is too slow for the simulations.
    mean = fmean(values)
    return sum((value - mean) ** 2 for value in values) / (len(values) - 1)


def t_half_width(readings: Sequence[float]) -> float:
    """Of the plain t interval on the mean of two or more readings."""
    error = math.sqrt(variance(readings) / len(readings))
    return _t_quantile(len(readings) - 1, CONFIDENCE) * error


def log_mean(logs: Sequence[float], extra_variance: float = 0) -> LogEstimate:
    """Student's t on `logs`, widened by a variance that they do not show themselves."""
    if len(logs) < 2:
        return LogEstimate(logs[0])
    return with_assumed(fmean(logs), variance(logs) / len(logs), len(logs) - 1, extra_variance)


def with_assumed(mean: float, seen: float, degrees: float, assumed: float) -> LogEstimate:
    """`mean`, with a variance that was seen in trials and one that is assumed.

    What is assumed is not estimated, so the more of the whole it is, the more degrees of freedom
    there are. A few trials can agree by luck, so their share is taken at an upper limit.
    """
    if assumed:
        upper = seen * degrees / float(scipy.special.chdtri(degrees, 1 - _BAD_LUCK))
        degrees = min(satterthwaite((upper, degrees), (assumed, math.inf)), _MOST_DEGREES)
    return LogEstimate(mean, math.sqrt(seen + assumed), degrees)


def satterthwaite(*parts: tuple[float, float]) -> float:
    """Degrees of freedom of a sum of variances, each given with its own."""
    weight = sum(part**2 / degrees for part, degrees in parts)
    if not weight:
        return sum(degrees for _, degrees in parts)
    return sum(part for part, _ in parts) ** 2 / weight


def interval_across_starts(value: float, starts: Sequence[Sequence[float]]) -> Estimate:
    """`value` with a t interval from the readings behind it, given start by start."""
    readings = [reading for start in starts for reading in start]
    if len(readings) < 2 or (len(starts) == TOO_FEW_STARTS and min(readings) <= 0):
        return Estimate(value=value)
    if min(readings) <= 0:  # has no logarithm
        reach = t_half_width(readings)
        return Estimate(value=value, low=max(value - reach, 0), high=value + reach)
    logs = [[math.log(reading) for reading in start] for start in starts]
    if len(logs) == 1:
        return log_mean(logs[0], START_SPREAD**2).around(value)
    if len(logs) > TOO_FEW_STARTS:
        return log_mean([fmean(start) for start in logs]).around(value)
    found = _over_two_starts(*logs)
    return found.around(value) if found else Estimate(value=value)


def _over_two_starts(first: Sequence[float], second: Sequence[float]) -> LogEstimate | None:
    """As for a ratio: the rounds' scatter, the assumed spread of starts, and any excess over it."""
    found = log_mean([*first, *second], START_SPREAD**2 / 2)
    assert found.error is not None
    if (excess := variance([fmean(first), fmean(second)]) / 2 - found.error**2) > 0:
        degrees = satterthwaite((found.error**2, found.degrees_of_freedom), (excess, 1))
        error = math.sqrt(found.error**2 + excess)
        found = LogEstimate(found.mean, error, min(degrees, found.degrees_of_freedom))
    return found if 2 * found.half_width() <= math.log(USEFUL_SPAN) else None


def holm(p_values: Sequence[float | None], alpha: float = ALPHA) -> list[bool]:
    """Which tests pass Holm's step-down procedure. None is no test, and does not pass."""
    ranked = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    passed = [False] * len(p_values)
    for rank, (p, index) in enumerate(ranked):
        if p > alpha / (len(ranked) - rank):
            break
        passed[index] = True
    return passed


def _t_quantile(degrees_of_freedom: float, confidence: float) -> float:
    return float(scipy.special.stdtrit(degrees_of_freedom, (1 + confidence) / 2))
