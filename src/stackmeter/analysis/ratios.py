"""One set of observations over another, with its interval. Every comparison is made here."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from statistics import fmean
from typing import NamedTuple

from stackmeter.analysis.metrics import Metric
from stackmeter.analysis.observations import Side
from stackmeter.analysis.statistics import (
    START_SPREAD,
    LogEstimate,
    satterthwaite,
    variance,
    with_assumed,
)
from stackmeter.config.loads import AnyLevel


@dataclass(frozen=True)
class Ratios:
    """A plan's ratio as a whole and at each level. Levels that either side lacks are absent."""

    overall: LogEstimate | None = None
    levels: dict[AnyLevel, LogEstimate] = field(default_factory=dict)
    rounds: int = 0
    starts: int = 0
    lasting_variance: float = 0  # from targets that are never restarted: no longer run lessens it
    round_variance: float = 0  # of one round's ratio over all the levels
    start_variance: float = 0  # of one start's, besides what its rounds scatter by

    def at(self, level: AnyLevel | None) -> LogEstimate | None:
        return self.levels.get(level) if level else self.overall

    def as_speed(self, metric: Metric) -> "Ratios":
        """Turned, if need be, so that above 1 is better."""
        if metric.better == "higher" or self.overall is None:
            return self
        levels = {level: ratio.inverse() for level, ratio in self.levels.items()}
        return replace(self, overall=self.overall.inverse(), levels=levels)


class _Log(NamedTuple):
    """The logarithm of one observation, or of one round's ratio."""

    start: int | None
    value: float


_Logs = dict[AnyLevel | None, list[_Log]]


def compare(
    baseline: Side,
    target: Side,
    *,
    paired: bool,
    against: Mapping[AnyLevel | None, AnyLevel] | None = None,
) -> Ratios:
    """`target` over `baseline`: round by round if `paired`, and otherwise mean over mean.

    In pairs, `against` may give the baseline's level for each of the target's, where they differ.
    """
    if paired:
        under = {(each.level, each.round): each.value for each in baseline.observations}
        logs: _Logs = defaultdict(list)
        for each in target.observations:
            if other := under.get(((against or {}).get(each.level, each.level), each.round)):
                logs[each.level].append(_Log(each.start, math.log(each.value / other)))
        restarted = baseline.restarted + target.restarted
        return _estimate(logs, restarted, 2 - restarted)

    shared = {o.level for o in baseline.observations} & {o.level for o in target.observations}
    old, new = (_alone(side, shared) for side in (baseline, target))
    if old.overall is None or new.overall is None:
        return Ratios()
    return Ratios(
        new.overall.over(old.overall),
        {level: ratio.over(old.levels[level]) for level, ratio in new.levels.items()},
    )


def _alone(side: Side, levels: set[AnyLevel | None]) -> Ratios:
    logs: _Logs = defaultdict(list)
    for each in side.observations:
        if each.level in levels:
            logs[each.level].append(_Log(each.start, math.log(each.value)))
    # A run has one server and is allowed for two. The second allowance stands for the machine,
    # whose drift from run to run no trial can show. Result files are separate tests, so show it.
    allowed = 2 if any(each.start for each in side.observations) else 1
    return _estimate(logs, allowed * side.restarted, allowed * (not side.restarted))


def _estimate(logs: _Logs, restarted: int, never_restarted: int) -> Ratios:
    """The mean of `logs`, allowing for the starts of so many servers of each kind."""
    if not logs:
        return Ratios()
    values = {level: [log.value for log in own] for level, own in logs.items()}
    means = {level: fmean(own) for level, own in values.items()}
    variances = {level: variance(own) for level, own in values.items() if len(own) > 1}
    start_means = _start_means(logs, means)
    rounds, starts = max(map(len, logs.values())), len(start_means)
    levels = {level: LogEstimate(mean) for level, mean in means.items() if level}
    if not variances:
        return Ratios(LogEstimate(fmean(means.values())), levels, rounds, starts)

    lasting, per_start = never_restarted * START_SPREAD**2, restarted * START_SPREAD**2
    assumed = lasting + per_start / _whole_starts(chain(*logs.values()))
    # A level that was cut short after one round borrows the scatter of the others.
    typical = fmean(variances.values())
    scatter = fmean(variances.get(level, typical) / len(logs[level]) for level in logs) / len(logs)
    shown = _variance_across_starts(start_means, chain(*logs.values()))
    excess = max(0, shown - scatter - assumed)

    def widened(mean: float, seen: float, degrees: float, between: float) -> LogEstimate:
        found = with_assumed(mean, seen, degrees, between)
        if not excess:
            return found
        # It is known from a few starts only, so it brings few degrees of freedom.
        own, degrees = seen + between, found.degrees_of_freedom
        degrees = min(degrees, satterthwaite((own, degrees), (excess, starts - 1)))
        return LogEstimate(mean, math.sqrt(own + excess), degrees)

    parts = {
        level: (own / len(logs[level]), len(logs[level]) - 1) for level, own in variances.items()
    }
    for level in levels.keys() & parts.keys():
        between = lasting + per_start / _whole_starts(logs[level])
        levels[level] = widened(means[level], *parts[level], between)
    overall = widened(fmean(means.values()), scatter, satterthwaite(*parts.values()), assumed)
    return Ratios(
        overall, levels, rounds, starts, lasting, scatter * rounds, per_start + excess * starts
    )


def _whole_starts(logs: Iterable[_Log]) -> float:
    """Starts of unequal length, as in a resumed run, are worth fewer than their number."""
    counts = Counter(log.start for log in logs)
    return counts.total() ** 2 / sum(count**2 for count in counts.values())


def _variance_across_starts(means: Mapping[int | None, float], logs: Iterable[_Log]) -> float:
    """Of the whole run's mean, as its starts show it. Each weighs as much as it has trials."""
    counts = Counter(log.start for log in logs)
    if len(counts) < 2:
        return 0
    weights = {start: count / counts.total() for start, count in counts.items()}
    squares = sum((weights[start] * mean) ** 2 for start, mean in means.items())
    return squares / (1 - sum(weight**2 for weight in weights.values()))


def _start_means(logs: _Logs, means: dict[AnyLevel | None, float]) -> dict[int | None, float]:
    """How far each start lay from the run as a whole, over all the levels that it visited."""
    departures: dict[int | None, list[float]] = defaultdict(list)
    for level, own in logs.items():
        for log in own:
            departures[log.start].append(log.value - means[level])
    return {start: fmean(values) for start, values in departures.items()}
