"""The one form in which runs, result files and studies hand their figures to a comparison."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from stackmeter.analysis import timings
from stackmeter.analysis.capacity import finished_searches, is_lower_bound, missed_everywhere
from stackmeter.analysis.limits import generator_was_limit, slowed_alike
from stackmeter.analysis.loads import judging
from stackmeter.analysis.metrics import Metric
from stackmeter.analysis.results import Cell
from stackmeter.analysis.suspects import suspicions
from stackmeter.analysis.trials import FAILED_SHARE, Run, at_level, failed_share, grouped
from stackmeter.config.loads import AnyLevel
from stackmeter.store.records import PlanRecord, TargetRecord, Trial


@dataclass(frozen=True)
class Observation:
    """One trial's reading of one metric."""

    plan: str
    target: str
    metric: str
    value: float  # above zero, since ratios are taken of it
    level: AnyLevel | None = None  # a search has none, and nor has a result file
    label: str | None = None
    start: int | None = None
    round: int | None = None


@dataclass(frozen=True)
class Conditions:
    """What stands between a target's figure and a verdict on it."""

    flaw: str | None = None  # why it can neither win nor tie, to follow its name in a sentence
    generator_bound: bool = False  # it cannot tie
    lower_bound: bool = False  # it may be better than it reads, so it cannot lose


@dataclass(frozen=True)
class Side:
    """One target's part in a comparison."""

    name: str
    observations: Sequence[Observation]
    restarted: bool = True
    # At each level that it reached, and under None for the plan as a whole.
    conditions: Mapping[AnyLevel | None, Conditions] = field(default_factory=dict)


def observe(
    plan: PlanRecord,
    target: TargetRecord,
    trials: Iterable[Trial],
    metric: Metric | None = None,
    samples: pl.DataFrame | None = None,
    label: str | None = None,
) -> Side:
    """What one target's share of a plan's `trials` read: in the plan's own metric, unless told."""
    judged = judging(plan)
    metric = metric or judged.metric
    observations = [
        Observation(
            plan.name,
            target.name,
            metric.name,
            value,
            None if judged.objective else trial.level,
            label,
            trial.start,
            trial.round,
        )
        for trial, value in metric.read(
            (t for t in trials if t.target == target.name), samples, label
        )
    ]
    return Side(target.name, observations, restarted=target.url is None)


def side_of(
    run: Run, plan: PlanRecord, target: TargetRecord, wrk: bool = False, *, timed: bool = True
) -> Side:
    """All that a verdict on one target needs: from JMeter's trials, or else from wrk's.

    Unless `timed`, its conditions leave out what only the plan's own percentile suffers from.
    """
    asserted = run.trials_of(plan.name, target.name)
    trials = run.trials_of(plan.name, target.name, wrk)
    suspect = next((each.deed for each in suspicions(run, plan.name, target.name)), None)
    conditions: dict[AnyLevel | None, Conditions] = {}
    if objective := judging(plan).objective:
        at_least = is_lower_bound(trials)
        flaw = suspect or missed_everywhere(objective, finished_searches(trials))
        conditions[None] = Conditions(flaw, at_least, at_least)
    else:
        # Only JMeter runs the plan's assertions, so its failures count against wrk's figures too.
        asserted_at = at_level(asserted)
        for level, own in at_level(trials).items():
            bound = generator_was_limit(own, run.manifest.environment)
            flaw = failing(asserted_at.get(level, [])) or failing(own) or suspect
            can_lose = not bound or (not wrk and slowed_alike(run, plan.name, [level]))
            conditions[level] = Conditions(flaw, bound, not can_lose)
        bound = any(each.generator_bound for each in conditions.values())
        lower_bound = any(each.lower_bound for each in conditions.values())
        conditions[None] = Conditions(failing(asserted) or suspect, bound, lower_bound)
    if timed and plan.percentile:
        conditions = {
            at: replace(each, flaw=each.flaw or _unreadable(run, plan, at))
            for at, each in conditions.items()
        }
    return replace(observe(plan, target, trials), name=run.name(target.name), conditions=conditions)


def _unreadable(run: Run, plan: PlanRecord, level: AnyLevel | None) -> str | None:
    trials = [trial for trial in run.trials_of(plan.name) if level in (None, trial.level)]
    sides = [
        [each for trial in own for each in trial.timings if each.label is None]
        for own in grouped(trials, lambda trial: trial.target).values()
    ]
    found = timings.obstacle(sides, f"p{plan.percentile}") if sides else None
    return found and f"cannot be judged, since {found}"


def failing(counts: Sequence[Trial] | Sequence[Cell]) -> str | None:
    share = failed_share(counts)
    return f"failed {share:.1%} of its requests" if share > FAILED_SHARE else None
