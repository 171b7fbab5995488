"""From ratios to the rows of `comparisons`, with their verdicts and advice."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from stackmeter.analysis.advice import Adviser, RunAdviser
from stackmeter.analysis.capacity import finished_searches
from stackmeter.analysis.cross_check import Rates, cross_checked, rates_under_wrk
from stackmeter.analysis.loads import judging
from stackmeter.analysis.metrics import METRICS
from stackmeter.analysis.observations import Conditions, Side, observe, side_of
from stackmeter.analysis.ratios import Ratios, compare
from stackmeter.analysis.results import Comparison, CrossCheck, Estimate, Measure, Verdict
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
from stackmeter.analysis.warnings.wording import more_generator
from stackmeter.config.loads import AnyLevel
from stackmeter.store.records import PlanRecord, TargetRecord, Trial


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
    wrk: bool = False  # its figures are those of the cross-check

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
            yield _row(contest, level, seen, verdict if contest.judged else None, advice)


def _row(
    contest: Contest,
    level: AnyLevel | None,
    seen: Evidence,
    verdict: Verdict | None,
    advice: str | None,
) -> Comparison:
    sides = (contest.baseline.name, seen.baseline), (contest.target.name, seen.target)
    ratio = seen.ratio.estimate() if seen.ratio else Estimate(value=None)
    p_value = seen.ratio.p_value if seen.ratio else None
    if contest.measure == "capacity":  # "at least" is all that was measured, so it has no end
        ratio.low = None if seen.baseline.lower_bound else ratio.low
        ratio.high = None if seen.target.lower_bound else ratio.high
        p_value = seen.p_value
    # A server that is not kept busy spends CPU time on waiting, so reads as costlier than it is.
    cpu = None if seen.generator_bound else contest.cpu.at(level)
    return Comparison(
        plan=contest.plan,
        level=level,
        baseline=contest.baseline.name,
        target=contest.target.name,
        ratio=ratio,
        measure=contest.measure,
        verdict=verdict,
        p_value=p_value,
        cpu_ratio=cpu.estimate() if cpu else None,
        generator_bound=seen.generator_bound,
        advice=advice,
        lower_bounds=[name for name, side in sides if side.lower_bound],
        cannot_win=[name for name, side in sides if side.flaw],
    )


def judge_cross_checks(
    standing: Sequence[Contest], margin: float, rates: Rates
) -> list[CrossCheck]:
    """The rows of those contests that wrk measured, judged in one family with the others."""
    checked = {(each.plan, each.target.name) for each in standing if each.wrk}
    return [
        CrossCheck(
            **dict(row),
            baseline_throughput=rates[row.plan, row.baseline, row.level],
            target_throughput=rates[row.plan, row.target, row.level],
        )
        for row in judge_contests(standing, margin)
        if (row.plan, row.target) in checked
    ]


def compare_targets(run: Run) -> tuple[list[Comparison], list[CrossCheck]]:
    """Every target of a run against the first, on each plan that has anything to compare."""
    margin = run.manifest.settings.margin
    contests, standing = [], []
    for plan in run.manifest.plans:
        for target, checked in _challengers(run, plan):
            contests.append(_contest(run, plan, target, checked))
            standing.append(_contest(run, plan, target, wrk=True) if checked else contests[-1])
    rows = list(judge_contests(contests, margin))
    if not any(contest.wrk for contest in standing):
        return rows, []
    return rows, judge_cross_checks(standing, margin, rates_under_wrk(run))


def standing_contests(run: Run, plan: PlanRecord) -> list[Contest]:
    """Those that the run stands by: wrk's where there are any, else JMeter's."""
    return [_contest(run, plan, target, wrk=checked) for target, checked in _challengers(run, plan)]


def _challengers(run: Run, plan: PlanRecord) -> Iterator[tuple[TargetRecord, bool]]:
    """Each target but the baseline, and whether wrk's trials of the two are usable."""
    trials, (baseline, *others) = run.trials_of(plan.name), run.manifest.targets
    if trials and (finished_searches(trials) or not judging(plan).objective):
        for target in others:
            yield target, cross_checked(run.trials, plan.name, baseline.name, target.name)


def _contest(
    run: Run, plan: PlanRecord, target: TargetRecord, checked: bool = False, wrk: bool = False
) -> Contest:
    judged, records = judging(plan), (run.manifest.targets[0], target)
    old, new = (side_of(run, plan, record, wrk) for record in records)
    speed = compare(old, new, paired=True).as_speed(judged.metric)
    trials = [] if judged.objective else run.trials_of(plan.name, wrk=wrk)
    old_cpu, new_cpu = (observe(plan, each, trials, METRICS["cpu-per-request"]) for each in records)
    adviser = RunAdviser(
        old,
        new,
        _in_jmeters_rounds(speed, run.trials_of(plan.name)) if wrk else speed,
        run.manifest.settings.margin,
        run_seconds(run.manifest, run.measured) or 0,
        run.options,
        more_generator(run, plan.name),
        generator="wrk" if wrk else "JMeter",
        searched=judged.objective is not None,
        cross_checked=checked,
    )
    levels = [level for level in plan.levels if level in old.conditions or level in new.conditions]
    cpu = compare(old_cpu, new_cpu, paired=True)
    return Contest(
        plan.name, judged.measure, old, new, speed, adviser, levels, cpu, plan.rounds != 1, wrk
    )


def _in_jmeters_rounds(ratios: Ratios, trials: Sequence[Trial]) -> Ratios:
    """wrk has rounds of its own, and JMeter's are the ones that a user can ask for."""
    rounds, starts = max(t.round or 1 for t in trials), max(t.start for t in trials)
    return replace(ratios, rounds=math.ceil(rounds * ratios.starts / starts))
