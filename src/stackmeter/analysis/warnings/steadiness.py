"""Warnings that a target's rate did not hold still from trial to trial."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean

from stackmeter.analysis.cross_check import cross_checked
from stackmeter.analysis.loads import judging
from stackmeter.analysis.results import RunWarning
from stackmeter.analysis.statistics import LogEstimate
from stackmeter.analysis.trials import Run, grouped, whose
from stackmeter.analysis.warnings.wording import listed, warning
from stackmeter.config.loads import AnyLevel
from stackmeter.store.records import Trial

NOISY_SCATTER = 0.15
DRIFT_CHANGE = 0.10  # from the first trial to the last
DRIFT_ALPHA = 0.001
LEAST_DEGREES = 3  # with fewer trials to spare, scatter and trend mean nothing

_Speeds = dict[tuple[int, AnyLevel, int], float]  # logs, by start, level and round


@dataclass(frozen=True)
class _Trend:
    """A line through one target's log rates on one plan, with each level at its own height."""

    plan: str
    target: str
    change: LogEstimate
    scatter: float  # about the line


def noisy(run: Run, trials: Sequence[Trial]) -> Iterator[RunWarning]:
    key = run.options.key
    if found := [trend for trend in _trends(run, trials) if trend.scatter > NOISY_SCATTER]:
        yield warning(
            "noisy",
            "Results scattered from trial to trial by "
            f"{listed(f'{t.scatter:.0%} for {t.target} on {t.plan}' for t in found)}.",
            "Other work on the machine, garbage collection or very short trials can do that; "
            "the intervals are wider for it.",
            f"For narrower intervals, lengthen the trials with {key('requests')}.",
            plans=(trend.plan for trend in found),
            targets=(trend.target for trend in found),
        )


def drift(run: Run, trials: Sequence[Trial]) -> Iterator[RunWarning]:
    """Only a note where the targets drifted together, since their ratio then stands."""
    found = [trend for trend in _trends(run, trials) if _is_clear(trend.change)]
    by_plan = grouped(trials, lambda trial: trial.plan)
    for alone, alike in grouped(found, lambda t: _is_alone(run, t, by_plan[t.plan])).items():
        changes = (f"{math.expm1(t.change.mean):+.0%} for {t.target} on {t.plan}" for t in alike)
        yield warning(
            "drift",
            f"Speeds moved steadily during the run, by {listed(changes)}.",
            "That moves the answer too. A target may have been warming up, or slowing with use."
            if alone
            else "The ratios between the targets did not clearly move, so the machine's own speed "
            "probably changed.",
            "Repeat the run, to see whether it is the target or the machine.",
            plans=(trend.plan for trend in alike),
            targets=(trend.target for trend in alike),
            is_note=not alone,
        )


def _is_alone(run: Run, trend: _Trend, trials: Sequence[Trial]) -> bool:
    """Whether its ratio to every other target moved too. A lone target's rate is the answer."""
    if run.age:  # beside another run, each target is set against itself
        return True
    if cross_checked(run.trials, trend.plan, *{trial.target for trial in trials}):
        trials = run.trials_of(trend.plan, wrk=True)  # the answer is theirs
    logs = {
        run.name(target): {(t.level, t.round or 0): log for t, log in _log_speeds(run, own)}
        for target, own in grouped(trials, lambda trial: trial.target).items()
    }
    own = logs.pop(trend.target)
    for other in logs.values():
        levels = grouped(own.keys() & other.keys(), lambda key: key[0]).values()
        line = _fit([[(key[1], own[key] - other[key]) for key in keys] for keys in levels])
        if not (line and _is_clear(line[0])):
            return False
    return True


def still_warming(run: Run, trials: Sequence[Trial]) -> Iterator[RunWarning]:
    """Names a target that gained on every other from round to round, within each start."""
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
    if climbing and run.manifest.settings.warmup != 0:
        gained = (
            f"{math.expm1(by):.0%} for {name} on {plan}" for (plan, name), by in climbing.items()
        )
        yield warning(
            "not-warm",
            f"The speed kept rising within each start after warm-up, by {listed(gained)}.",
            "The other targets did not speed up like that, so its code or its caches were "
            "probably still warming.",
            "Give that target a least-warmup, or a longer one.",
            plans=(plan for plan, _ in climbing),
            targets=(name for _, name in climbing),
        )


def _gain(logs: _Speeds, others: _Speeds) -> float | None:
    """How much `logs` rose against `others` over the rounds of a start, if clearly at all."""
    stretches = grouped(logs.keys() & others.keys(), lambda key: key[:2]).values()
    line = _fit([[(key[2], logs[key] - others[key]) for key in keys] for keys in stretches])
    return line[0].mean if line and line[0].mean > 0 and _is_clear(line[0]) else None


def _is_clear(change: LogEstimate) -> bool:
    return abs(change.mean) > math.log1p(DRIFT_CHANGE) and (change.p_value or 0) < DRIFT_ALPHA


def _trends(run: Run, trials: Sequence[Trial]) -> Iterator[_Trend]:
    for (plan, target), own in grouped(trials, whose).items():
        levels = grouped(_log_speeds(run, own), lambda reading: reading[0].level).values()
        if line := _fit([[(trial.began, log) for trial, log in level] for level in levels]):
            yield _Trend(plan, run.name(target), *line)


def _log_speeds(run: Run, trials: Sequence[Trial]) -> list[tuple[Trial, float]]:
    metric = judging(run.plan(trials[0].plan)).metric
    sign = 1 if metric.better == "higher" else -1
    return [(trial, sign * math.log(value)) for trial, value in metric.read(trials)]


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
