"""One target over another, from trials that were measured in the same rounds."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from statistics import fmean
from typing import Protocol, TypeVar

from stackmeter.analysis import statistics
from stackmeter.analysis.statistics import LogEstimate, variance, welch_freedom
from stackmeter.config.loads import AnyLevel
from stackmeter.store.records import TargetRecord


class Scheduled(Protocol):
    """A trial's place in its plan. Both `Trial` and `TrialResult` have one."""

    @property
    def target(self) -> str: ...
    @property
    def level(self) -> AnyLevel | None: ...
    @property
    def start(self) -> int | None: ...
    @property
    def round(self) -> int | None: ...
    @property
    def invalid(self) -> str | None: ...


T = TypeVar("T", bound=Scheduled)


@dataclass(frozen=True)
class Pair:
    """One round at one level."""

    start: int
    log_ratio: float


@dataclass(frozen=True)
class Ratios:
    """A plan's ratio as a whole and at each level. Levels with no pair are absent."""

    overall: LogEstimate | None = None
    levels: dict[AnyLevel, LogEstimate] = field(default_factory=dict)
    rounds: int = 0
    starts: int = 0
    lasting_variance: float = 0  # from targets that are never restarted: no longer run lessens it


def paired_ratios(
    trials: Iterable[T],
    baseline: TargetRecord,
    target: TargetRecord,
    measure: Callable[[T], float | None],
) -> Ratios:
    """`target` over `baseline` in any measure, from the measured trials of one plan."""
    readings = {
        (trial.target, trial.level, trial.round): (trial.start or 1, reading)
        for trial in trials
        if trial.target in (baseline.name, target.name)
        and trial.invalid is None
        and (reading := measure(trial))
    }
    pairs: dict[AnyLevel, list[Pair]] = defaultdict(list)
    for (name, level, round_), (start, reading) in readings.items():
        if (
            name == target.name
            and level
            and (other := readings.get((baseline.name, level, round_)))
        ):
            pairs[level].append(Pair(start, math.log(reading / other[1])))
    return ratios_of_pairs(pairs, sum(side.url is not None for side in (baseline, target)))


def ratios_of_pairs(pairs: dict[AnyLevel, list[Pair]], never_restarted: int = 0) -> Ratios:
    """`never_restarted` says how many of the two targets kept one start throughout."""
    if not pairs:
        return Ratios()
    logs = {level: [pair.log_ratio for pair in rounds] for level, rounds in pairs.items()}
    means = {level: fmean(values) for level, values in logs.items()}
    variances = {level: variance(values) for level, values in logs.items() if len(values) > 1}
    start_means = _start_means(pairs, means)
    rounds, starts = max(map(len, logs.values())), len(start_means)
    levels = {level: LogEstimate(mean) for level, mean in means.items()}
    if not variances:
        return Ratios(LogEstimate(fmean(means.values())), levels, rounds, starts)

    lasting = never_restarted * statistics.START_SPREAD**2
    restarted = (2 - never_restarted) * statistics.START_SPREAD**2
    assumed = lasting + restarted / _whole_starts(chain(*pairs.values()))
    # A level that was cut short after one round borrows the scatter of the others.
    typical = fmean(variances.values())
    scatter = fmean(variances.get(level, typical) / len(logs[level]) for level in logs) / len(logs)
    shown = variance(start_means) / starts if starts > 1 else 0
    excess = max(0, shown - scatter - assumed)

    def widened(mean: float, own: float, freedom: float) -> LogEstimate:
        if excess:  # known from a few starts only, so it brings few degrees of freedom
            freedom = min(freedom, welch_freedom((own, freedom), (excess, starts - 1)))
        return LogEstimate(mean, math.sqrt(own + excess), freedom)

    for level, level_variance in variances.items():
        count = len(logs[level])
        between = lasting + restarted / _whole_starts(pairs[level])
        levels[level] = widened(means[level], level_variance / count + between, count - 1)
    freedom = sum(len(values) - 1 for values in logs.values())
    overall = widened(fmean(means.values()), scatter + assumed, freedom)
    return Ratios(overall, levels, rounds, starts, lasting)


def _whole_starts(pairs: Iterable[Pair]) -> float:
    """Starts of unequal length, as in a resumed run, are worth fewer than their number."""
    counts = Counter(pair.start for pair in pairs)
    return counts.total() ** 2 / sum(count**2 for count in counts.values())


def _start_means(
    pairs: dict[AnyLevel, list[Pair]], means: dict[AnyLevel, float]
) -> Sequence[float]:
    """How far each start lay from the run as a whole, over all the levels that it visited."""
    departures: dict[int, list[float]] = defaultdict(list)
    for level, rounds in pairs.items():
        for pair in rounds:
            departures[pair.start].append(pair.log_ratio - means[level])
    return [fmean(values) for values in departures.values()]
