"""Any target over any other, in any metric that a study reports."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from stackmeter.analysis.cross_check import cross_checked
from stackmeter.analysis.limits import generator_was_limit, slowed_alike
from stackmeter.analysis.metrics import METRICS
from stackmeter.analysis.observations import observe
from stackmeter.analysis.ratios import compare
from stackmeter.analysis.results import Estimate
from stackmeter.analysis.statistics import LogEstimate
from stackmeter.analysis.trials import Run, at_level
from stackmeter.config.loads import AnyLevel
from stackmeter.store.records import Trial

_RATES = ("throughput", "total-time")  # what a cross-check can stand in for
_TIMED = (*_RATES, "mean-latency")


@dataclass(frozen=True)
class Contrast:
    """A ratio, and whether the generator leaves the truth open above or below its interval."""

    ratio: LogEstimate | None = None
    may_be_higher: bool = False
    may_be_lower: bool = False

    def estimate(self) -> Estimate:
        return self.ratio.estimate() if self.ratio else Estimate(value=None)


@dataclass(frozen=True)
class Contrasts:
    overall: Contrast
    levels: dict[AnyLevel, Contrast]
    generator: Literal["jmeter", "wrk"] = "jmeter"


def trials_at(run: Run, plan: str, target: str, users: int | None = None) -> list[Trial]:
    """Claims and figures are about fixed numbers of users."""
    trials = run.trials_of(plan, target)
    return [trial for trial in trials if trial.level.users and users in (None, trial.level.users)]


def contrast(
    run: Run,
    over: list[Trial],
    under: list[Trial],
    metric: str,
    label: str | None = None,
    across_users: bool = False,
) -> Contrasts:
    """One target's trials over another's, paired by round and level, or by round and requests."""
    if not over or not under:
        return Contrasts(Contrast(), {})
    plan, row = run.plan(over[0].plan), METRICS[metric]
    wrk = metric in _RATES and cross_checked(run.trials, plan.name, over[0].target, under[0].target)
    if wrk:
        over, under = _replayed(run, over), _replayed(run, under)
    baseline, target = (
        observe(plan, run.target(side[0].target), side, row, run.samples, label)
        for side in (under, over)
    )
    over_at, under_at = at_level(over), at_level(under)
    against: dict[AnyLevel | None, AnyLevel] = {
        ours: theirs
        for ours in over_at
        for theirs in under_at
        if ours == theirs or (across_users and ours.requests == theirs.requests)
    }
    ratios = compare(baseline, target, paired=True, against=against)

    def bounded(ratio: LogEstimate | None, levels: Collection[AnyLevel]) -> Contrast:
        both = [*levels, *(against[level] for level in levels)]
        if ratio and not wrk and metric in _TIMED and slowed_alike(run, plan.name, both):
            return Contrast(ratio, ratio.mean >= 0, ratio.mean <= 0)
        shifts = [
            sign * row.unleashed
            for level in levels
            for sign, side in ((1, over_at[level]), (-1, under_at[against[level]]))
            if generator_was_limit(side, run.manifest.environment)
        ]
        return Contrast(ratio, 1 in shifts, -1 in shifts)

    return Contrasts(
        bounded(ratios.overall, ratios.levels),
        {level: bounded(ratio, [level]) for level, ratio in ratios.levels.items()},
        "wrk" if wrk else "jmeter",
    )


def _replayed(run: Run, trials: list[Trial]) -> list[Trial]:
    """wrk's trials of the same target at the same levels."""
    levels = at_level(trials)
    return [
        t for t in run.trials_of(trials[0].plan, trials[0].target, wrk=True) if t.level in levels
    ]
