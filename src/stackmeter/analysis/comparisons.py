"""Every target against the baseline, on each plan and at each level."""

from collections.abc import Sequence
from dataclasses import dataclass

from stackmeter.analysis.advice import Adviser
from stackmeter.analysis.capacity import contested, is_lower_bound
from stackmeter.analysis.limits import generator_was_limit
from stackmeter.analysis.ratios import Ratios, paired_ratios
from stackmeter.analysis.results import Comparison
from stackmeter.analysis.statistics import ALPHA, LogEstimate
from stackmeter.analysis.trials import at_level, grouped, measure_of, run_seconds
from stackmeter.analysis.verdicts import (
    PLAN_ALPHA,
    Evidence,
    PlanEvidence,
    PlanVerdicts,
    judge,
    outside_margin,
    strict_level_alpha,
)
from stackmeter.config.loads import AnyLevel
from stackmeter.store.records import Manifest, PlanRecord, TargetRecord, Trial


@dataclass(frozen=True)
class _Contest:
    """One target against the baseline on one plan."""

    plan: PlanRecord
    target: TargetRecord
    levels: list[AnyLevel]  # those that either of the two reached
    rates: Ratios
    cpu: Ratios
    evidence: PlanEvidence


def compare_targets(manifest: Manifest, trials: Sequence[Trial]) -> list[Comparison]:
    """Each plan's comparison, followed by those of its levels. `trials` are the measured ones."""
    by_plan = grouped(contested(trials), lambda trial: trial.plan)
    contests = [
        _contest(manifest, plan, target, by_plan[plan.name])
        for plan in manifest.plans
        if plan.name in by_plan
        for target in manifest.targets[1:]
    ]
    evidence = [contest.evidence for contest in contests]
    alphas = (
        min(PLAN_ALPHA, ALPHA / max(1, len(contests))),
        strict_level_alpha([level.p_value for plan in evidence for level in plan.levels]),
    )
    seconds = run_seconds(manifest, trials) or 0
    return [
        comparison
        for contest, verdicts in zip(
            contests, judge(evidence, manifest.settings.margin), strict=True
        )
        for comparison in _comparisons(manifest, contest, verdicts, alphas, seconds)
    ]


def _contest(
    manifest: Manifest, plan: PlanRecord, target: TargetRecord, trials: Sequence[Trial]
) -> _Contest:
    baseline = manifest.targets[0]
    sides = [at_level(t for t in trials if t.target == side.name) for side in (baseline, target)]
    levels = [level for level in plan.levels if any(level in side for side in sides)]
    rates = paired_ratios(trials, baseline, target, lambda trial: trial.speed)
    if plan.objective:
        old, new = (
            is_lower_bound(t for t in trials if t.target == s.name) for s in (baseline, target)
        )
        overall = Evidence(rates.overall, old or new, lower_bounds=(old, new))
        return _Contest(plan, target, [], rates, Ratios(), PlanEvidence(overall))
    bound = {
        level: any(generator_was_limit(side.get(level, []), manifest.environment) for side in sides)
        for level in levels
    }

    def weigh(ratio: LogEstimate | None, over: list[AnyLevel]) -> Evidence:
        old, new = ([trial for level in over for trial in side.get(level, [])] for side in sides)
        was_bound = any(bound[level] for level in over)
        return Evidence(ratio, was_bound, _failed_share(old), _failed_share(new))

    evidence = PlanEvidence(
        weigh(rates.overall, levels), [weigh(rates.levels.get(level), [level]) for level in levels]
    )
    cpu = paired_ratios(trials, baseline, target, _cpu_per_request)
    return _Contest(plan, target, levels, rates, cpu, evidence)


def _comparisons(
    manifest: Manifest,
    contest: _Contest,
    verdicts: PlanVerdicts,
    alphas: tuple[float, float],
    seconds: float,
) -> list[Comparison]:
    baseline, margin = manifest.targets[0], manifest.settings.margin
    restarted = baseline.url is None or contest.target.url is None
    adviser = Adviser(baseline.name, contest.target.name, restarted, contest.rates, margin, seconds)
    plan_alpha, level_alpha = alphas
    if verdicts.overall in ("faster", "slower"):
        level_alpha = ALPHA
    level_differs = any(outside_margin(level.ratio, margin) for level in contest.evidence.levels)
    comparisons = []
    for level, evidence, verdict in zip(
        [None, *contest.levels],
        [contest.evidence.overall, *contest.evidence.levels],
        [verdicts.overall, *verdicts.levels],
        strict=True,
    ):
        advice = None
        if verdict == "inconclusive" and level:
            advice = adviser.advise(evidence, level_alpha)
        elif verdict == "inconclusive":
            advice = adviser.advise(evidence, plan_alpha, level_differs)
        cpu = contest.cpu.levels.get(level) if level else contest.cpu.overall
        comparisons.append(
            Comparison(
                plan=contest.plan.name,
                level=level,
                baseline=baseline.name,
                target=contest.target.name,
                ratio=evidence.estimate,
                measure=measure_of(contest.plan),
                verdict=None if contest.plan.rounds == 1 else verdict,
                p_value=evidence.p_value,
                cpu_ratio=cpu.estimate() if cpu else None,
                generator_bound=evidence.generator_bound,
                advice=advice,
            )
        )
    return comparisons


def _failed_share(trials: Sequence[Trial]) -> float:
    return sum(trial.failed for trial in trials) / max(1, sum(trial.requests for trial in trials))


def _cpu_per_request(trial: Trial) -> float | None:
    if trial.target_usage is None or not trial.rate:
        return None
    return trial.target_usage.cpu_seconds / (trial.requests - trial.failed)
