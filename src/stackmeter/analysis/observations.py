"""The one form in which runs, result files and studies hand their figures to a comparison."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from stackmeter.analysis.capacity import is_lower_bound
from stackmeter.analysis.limits import generator_was_limit
from stackmeter.analysis.loads import judging
from stackmeter.analysis.metrics import Metric
from stackmeter.analysis.results import Cell
from stackmeter.analysis.trials import Run, at_level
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

    failed: float = 0  # as a share of its requests
    generator_bound: bool = False
    lower_bound: bool = False  # it may be better than it reads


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


def side_of(run: Run, plan: PlanRecord, target: TargetRecord) -> Side:
    """All that a verdict on one target needs."""
    trials = run.trials_of(plan.name, target.name)
    conditions: dict[AnyLevel | None, Conditions] = {}
    if judging(plan).objective:
        at_least = is_lower_bound(trials)
        conditions[None] = Conditions(generator_bound=at_least, lower_bound=at_least)
    else:
        for level, own in at_level(trials).items():
            bound = generator_was_limit(own, run.manifest.environment)
            conditions[level] = Conditions(failed_share(own), bound)
        anywhere = any(each.generator_bound for each in conditions.values())
        conditions[None] = Conditions(failed_share(trials), anywhere)
    return replace(observe(plan, target, trials), name=run.name(target.name), conditions=conditions)


def failed_share(counts: Sequence[Trial] | Sequence[Cell]) -> float:
    return sum(each.failed for each in counts) / max(1, sum(each.requests for each in counts))
