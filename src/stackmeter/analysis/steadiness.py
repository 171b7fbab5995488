"""Whether a target's speed held still from trial to trial."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from stackmeter.analysis.loads import judging
from stackmeter.analysis.sources import standing
from stackmeter.analysis.statistics import LogEstimate
from stackmeter.analysis.trials import Run, grouped, valid, whose
from stackmeter.config.loads import AnyLevel
from stackmeter.store.records import Trial

NOISY_SCATTER = 0.15
DRIFT_CHANGE = 0.10  # from the first trial to the last
DRIFT_ALPHA = 0.001
LEAST_DEGREES = 3  # with fewer trials to spare, scatter and trend mean nothing

_Speeds = dict[tuple[int, AnyLevel, int], float]  # logs, by start, level and round


@dataclass(frozen=True)
class Drift:
    """A line through one target's log rates on one plan, with each level at its own height."""

    plan: str
    target: str
    change: LogEstimate
    scatter: float  # about the line

    @property
    def is_noisy(self) -> bool:
        return self.scatter > NOISY_SCATTER

    @property
    def drifts(self) -> bool:
        return _is_clear(self.change)


def drifts_alone(run: Run, trend: Drift) -> bool:
    """Whether its ratio to every other target moved too. A lone target's rate is the answer."""
    if run.age:  # beside another run, each target is set against itself
        return True
    trials = [trial for trial in run.trials if trial.plan == trend.plan]
    trials = standing(trials).among(trials)  # the answer is theirs
    logs = {
        run.name(target): {(t.level, t.round or 0): log for t, log in _log_speeds(run, own)}
        for target, own in grouped(trials, lambda trial: trial.target).items()
    }
    own = logs.pop(trend.target, {})
    for other in logs.values():
        levels = grouped(own.keys() & other.keys(), lambda key: key[0]).values()
        line = _fit([[(key[1], own[key] - other[key]) for key in keys] for keys in levels])
        if not (line and _is_clear(line[0])):
            return False
    return True


def still_climbing(run: Run, trials: Sequence[Trial]) -> dict[tuple[str, str], float]:
    """By plan and target, the gain of one that gained on every other within each start."""
    climbing = {}
    for plan, own in grouped(trials, lambda trial: trial.plan).items():
        speeds = {
            target: {(t.start, t.level, t.round or 0): log for t, log in _log_speeds(run, its)}
            for target, its in grouped(own, lambda trial: trial.target).items()
        }
        for target, logs in speeds.items():
            gains = [_gain(logs, others) for name, others in speeds.items() if name != target]
            # Gaining on a target that slows down with use is no sign of warming.
            if gains and all(gains) and (gain := _gain(logs, dict.fromkeys(logs, 0.0))):
                climbing[plan, run.name(target)] = gain
    return climbing


def _gain(logs: _Speeds, others: _Speeds) -> float | None:
    """How much `logs` rose against `others` over the rounds of a start, if clearly at all."""
    stretches = grouped(logs.keys() & others.keys(), lambda key: key[:2]).values()
    line = _fit([[(key[2], logs[key] - others[key]) for key in keys] for keys in stretches])
    return line[0].mean if line and line[0].mean > 0 and _is_clear(line[0]) else None


def _is_clear(change: LogEstimate) -> bool:
    return abs(change.mean) > math.log1p(DRIFT_CHANGE) and (change.p_value or 0) < DRIFT_ALPHA


def trends(run: Run, trials: Sequence[Trial]) -> Iterator[Drift]:
    for (plan, target), own in grouped(trials, whose).items():
        levels = grouped(_log_speeds(run, own), lambda reading: reading[0].level).values()
        if line := _fit([[(trial.began, log) for trial, log in level] for level in levels]):
            yield Drift(plan, run.name(target), *line)


def _log_speeds(run: Run, trials: Sequence[Trial]) -> list[tuple[Trial, float]]:
    metric = judging(run.plan(trials[0].plan)).metric
    readings = ((trial, metric.read(trial, run.timing_of(trial))) for trial in valid(trials))
    return [(t, -metric.sign * math.log(each.value)) for t, each in readings if each and each.value]


def _fit(groups: Sequence[Sequence[tuple[float, float]]]) -> tuple[LogEstimate, float] | None:
    """The rise of a line that has its own height for each group, and the scatter about it."""
    xs = [x for group in groups for x in _centred([x for x, _ in group])]
    ys = [y for group in groups for y in _centred([y for _, y in group])]
    degrees, leverage = len(xs) - len(groups) - 1, sum(x * x for x in xs)
    if degrees < LEAST_DEGREES or not leverage:
        return None
    points = list(zip(xs, ys, strict=True))
    slope = sum(x * y for x, y in points) / leverage
    scatter = math.sqrt(sum((y - slope * x) ** 2 for x, y in points) / degrees)
    span = max(xs) - min(xs)
    return LogEstimate(slope * span, scatter / math.sqrt(leverage) * span, degrees), scatter


def _centred(values: list[float]) -> list[float]:
    mean = fmean(values)
    return [value - mean for value in values]
