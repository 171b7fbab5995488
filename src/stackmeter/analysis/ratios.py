"""One set of observations over another, with its interval. Every ratio is made here."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from statistics import fmean
from typing import NamedTuple

from stackmeter.analysis.observations import Observation, Side
from stackmeter.analysis.statistics import (
    START_SPREAD,
    LogEstimate,
    satterthwaite,
    variance,
    with_assumed,
)
from stackmeter.analysis.trials import grouped
from stackmeter.config.loads import AnyLevel

# The most that a level's scatter borrows from the other levels', in degrees of freedom.
_MOST_BORROWED = 8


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
    # The two figures behind each ratio, under None for the whole.
    values: dict[AnyLevel | None, tuple[float, float]] = field(default_factory=dict)

    def at(self, level: AnyLevel | None) -> LogEstimate | None:
        return self.levels.get(level) if level else self.overall


class _Log(NamedTuple):
    """The logarithm of one observation, or of one round's ratio."""

    start: int | None
    value: float
    grain: float  # the variance that the clock alone gives it


_Logs = dict[AnyLevel | None, list[_Log]]


def ratios_of(baseline: Side, target: Side, *, paired: bool) -> Ratios:
    """`target` over `baseline`: round by round if `paired`, and otherwise mean over mean."""
    first, second = baseline.observations, target.observations
    if paired:
        under = {(each.level, each.round): each for each in first}
        second = [each for each in second if (each.level, each.round) in under]
        first = [under[each.level, each.round] for each in second]
    old, new = _logs(first), _logs(second)
    old, new = ({at: own[at] for at in new if at in old} for own in (old, new))
    if not old:
        return Ratios()
    if paired:
        restarted = baseline.restarted + target.restarted
        logs = {at: list(map(_over, new[at], old[at])) for at in new}
        ratios = _estimate(logs, restarted, 2 - restarted)
    else:
        below, above = _alone(old, baseline), _alone(new, target)
        assert below.overall and above.overall
        levels = {level: ratio.over(below.levels[level]) for level, ratio in above.levels.items()}
        ratios = Ratios(above.overall.over(below.overall), levels)
    values = {at: (_figure([old[at]]), _figure([new[at]])) for at in new}
    return replace(ratios, values=values | {None: (_figure(old.values()), _figure(new.values()))})


def _logs(observations: Sequence[Observation]) -> _Logs:
    """At each level, numbers whose mean is the logarithm of its figure, and scatter as it does.

    A quotient is one sum over another, so that a rare slow trial keeps its weight. Each trial then
    stands at its influence on that, by the delta method.
    """
    logs: _Logs = {}
    for level, own in grouped(observations, lambda each: each.level).items():
        readings = [each.reading for each in own]
        amount, per = fmean(r.amount for r in readings), fmean(r.per or 0 for r in readings)
        if readings[0].per is None:
            values = [math.log(each.amount) for each in readings]
        elif amount and per:
            whole = math.log(amount / per)
            values = [whole + each.amount / amount - (each.per or 0) / per for each in readings]
        else:
            continue
        pairs = zip(own, values, strict=True)
        logs[level] = [_Log(each.start, value, each.reading.grain**2) for each, value in pairs]
    return logs


def _over(new: _Log, old: _Log) -> _Log:
    return _Log(new.start, new.value - old.value, new.grain + old.grain)


def _figure(levels: Iterable[Sequence[_Log]]) -> float:
    return math.exp(fmean(fmean(log.value for log in own) for own in levels))


def _alone(logs: _Logs, side: Side) -> Ratios:
    # A run has one server and is allowed for two. The second allowance stands for the machine,
    # whose drift from run to run no trial can show. Result files are separate tests, so show it.
    allowed = 2 if any(each.start for each in side.observations) else 1
    return _estimate(logs, allowed * side.restarted, allowed * (not side.restarted))


def _estimate(logs: _Logs, restarted: int, never_restarted: int) -> Ratios:
    """The mean of `logs`, allowing for the starts of so many servers of each kind."""
    values = {level: [log.value for log in own] for level, own in logs.items()}
    means = {level: fmean(own) for level, own in values.items()}
    # Rounds can read the same only because the clock is coarse.
    variances = {
        level: max(variance(own), fmean(log.grain for log in logs[level]))
        for level, own in values.items()
        if len(own) > 1
    }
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

    degrees = {level: len(logs[level]) - 1 for level in variances}
    for level in levels.keys() & variances.keys():
        own, pooled_degrees = _with_borrowed(level, variances, degrees)
        between = lasting + per_start / _whole_starts(logs[level])
        levels[level] = widened(means[level], own / len(logs[level]), pooled_degrees, between)
    parts = ((own / len(logs[level]), degrees[level]) for level, own in variances.items())
    overall = widened(fmean(means.values()), scatter, satterthwaite(*parts), assumed)
    if len(logs) == 1:
        levels = dict.fromkeys(levels, overall)
    return Ratios(
        overall, levels, rounds, starts, lasting, scatter * rounds, per_start + excess * starts
    )


def _with_borrowed(
    level: AnyLevel,
    variances: Mapping[AnyLevel | None, float],
    degrees: Mapping[AnyLevel | None, int],
) -> tuple[float, int]:
    """A few rounds say little of a level's scatter, so the other levels' is pooled with it.

    It is never taken for less than it reads, since one level may really be the noisiest.
    """
    own, others = variances[level], [each for each in variances if each != level]
    if not others:
        return own, degrees[level]
    theirs = fmean([variances[each] for each in others], [degrees[each] for each in others])
    borrowed = min(sum(degrees[each] for each in others), _MOST_BORROWED)
    return max(own, fmean([own, theirs], [degrees[level], borrowed])), degrees[level] + borrowed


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
