"""From ratios to the rows of `comparisons`, with their verdicts and advice."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from stackmeter.analysis.advice import Adviser, RunAdviser
from stackmeter.analysis.capacity import finished_searches
from stackmeter.analysis.loads import judging
from stackmeter.analysis.metrics import METRICS
from stackmeter.analysis.observations import Conditions, Side, observe, side_of
from stackmeter.analysis.ratios import Ratios, compare
from stackmeter.analysis.results import Comparison, Measure
from stackmeter.analysis.statistics import ALPHA
from stackmeter.analysis.trials import Run, run_seconds
from stackmeter.analysis.verdicts import (
    PLAN_ALPHA,
    Evidence,
    PlanEvidence,
    judge,
    outside_margin,
    strict_level_alpha,
)
from stackmeter.config.loads import AnyLevel
from stackmeter.store.records import PlanRecord, TargetRecord


@dataclass(frozen=True)
class Contest:
    """One target against its baseline on one plan, whatever the source of their figures."""

    plan: str
    measure: Measure
    baseline: Side
    target: Side
    speed: Ratios
    adviser: Adviser
    levels: Sequence[AnyLevel] = ()
    cpu: Ratios = field(default_factory=Ratios)
    judged: bool = True  # False when it was set to run one round, for figures alone

    def evidence(self, level: AnyLevel | None) -> Evidence:
        old, new = (s.conditions.get(level, Conditions()) for s in (self.baseline, self.target))
        return Evidence(self.speed.at(level), old, new)


def judge_contests(contests: Sequence[Contest], margin: float) -> Iterator[Comparison]:
    """Each plan's row, followed by those of its levels. The contests are one family of tests."""
    evidence = [PlanEvidence(c.evidence(None), list(map(c.evidence, c.levels))) for c in contests]
    plan_alpha = min(PLAN_ALPHA, ALPHA / max(1, len(contests)))
    strict = strict_level_alpha([level.p_value for plan in evidence for level in plan.levels])
    for contest, plan, verdicts in zip(contests, evidence, judge(evidence, margin), strict=True):
        level_alpha = ALPHA if verdicts.overall in ("faster", "slower") else strict
        level_differs = any(outside_margin(level.ratio, margin) for level in plan.levels)
        for level, seen, verdict in zip(
            [None, *contest.levels],
            [plan.overall, *plan.levels],
            [verdicts.overall, *verdicts.levels],
            strict=True,
        ):
            advice = None
            if verdict == "inconclusive":
                alpha = level_alpha if level else plan_alpha
                advice = contest.adviser.advise(seen, alpha, level_differs and not level)
            cpu = contest.cpu.at(level)
            yield Comparison(
                plan=contest.plan,
                level=level,
                baseline=contest.baseline.name,
                target=contest.target.name,
                ratio=seen.estimate,
                measure=contest.measure,
                verdict=verdict if contest.judged else None,
                p_value=seen.p_value,
                cpu_ratio=cpu.estimate() if cpu else None,
                generator_bound=seen.generator_bound,
                advice=advice,
            )


def compare_targets(run: Run) -> list[Comparison]:
    """Every target of a run against the first, on each plan that has anything to compare."""
    contests = [
        _contest(run, plan, target)
        for plan in run.manifest.plans
        if (trials := run.trials_of(plan.name))
        if not judging(plan).objective or finished_searches(trials)
        for target in run.manifest.targets[1:]
    ]
    return list(judge_contests(contests, run.manifest.settings.margin))


def _contest(run: Run, plan: PlanRecord, target: TargetRecord) -> Contest:
    judged, records = judging(plan), (run.manifest.targets[0], target)
    old, new = (side_of(run, plan, record) for record in records)
    speed = compare(old, new, paired=True).as_speed(judged.metric)
    trials = [] if judged.objective else run.trials_of(plan.name)
    old_cpu, new_cpu = (observe(plan, each, trials, METRICS["cpu-per-request"]) for each in records)
    seconds = run_seconds(run.manifest, run.measured) or 0
    return Contest(
        plan.name,
        judged.measure,
        old,
        new,
        speed,
        RunAdviser(old, new, speed, run.manifest.settings.margin, seconds, run.options),
        [level for level in plan.levels if level in old.conditions or level in new.conditions],
        compare(old_cpu, new_cpu, paired=True),
        judged=plan.rounds != 1,
    )
