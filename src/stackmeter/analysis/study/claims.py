"""Gather the evidence on each of a study's claims, and judge them together."""

from dataclasses import dataclass

from stackmeter.analysis.results import ClaimResult, Finding
from stackmeter.analysis.study.contrasts import Contrast, Contrasts, contrast, trials_at
from stackmeter.analysis.study.differences import cores_for_targets
from stackmeter.analysis.study.findings import across_levels, cannot_tell, on_direction, on_size
from stackmeter.analysis.suspects import suspicions
from stackmeter.analysis.trials import FAILED_SHARE, Run
from stackmeter.analysis.verdicts import Evidence, PlanEvidence, PlanVerdicts, judge
from stackmeter.config.study import Claim, Scale, Study
from stackmeter.store.records import Trial


@dataclass(frozen=True)
class _Case:
    claim: Claim
    contrasts: Contrasts
    obstacle: Finding | None  # why no interval could decide it
    inverted: bool  # the report sets later targets over earlier ones, whatever the claim does


def judge_claims(study: Study, run: Run) -> list[ClaimResult]:
    """Claims are one family under the verdict rule, so many of them make no winner by chance."""
    cases = [_case(claim, run) for claim in study.claims]
    verdicts = judge([_evidence(case) for case in cases], run.manifest.settings.margin)
    return [
        _result(case, verdict, study.plans[case.claim.plan])
        for case, verdict in zip(cases, verdicts, strict=True)
    ]


def _case(claim: Claim, run: Run) -> _Case:
    over = trials_at(run, claim.plan, claim.target, claim.users)
    under = trials_at(run, claim.plan, claim.against, claim.against_users or claim.users)
    contrasts = contrast(run, over, under, claim.metric, claim.label, bool(claim.against_users))
    obstacle = (
        _too_few_cores(claim, run)
        or _unusable(claim.plan, claim.target, claim.users, over)
        or _unusable(claim.plan, claim.against, claim.against_users or claim.users, under)
        or _suspect(claim, run)
        or _no_interval(claim, contrasts.overall)
    )
    places = {target.name: place for place, target in enumerate(run.manifest.targets)}
    inverted = places.get(claim.target, len(places)) < places.get(claim.against, 0)
    return _Case(claim, contrasts, obstacle, inverted)


def _too_few_cores(claim: Claim, run: Run) -> Finding | None:
    cores = cores_for_targets(run.manifest.environment)
    if (cores or 1) >= claim.needs_cores:
        return None
    return cannot_tell(
        "untestable-here",
        f"It needs {claim.needs_cores} cores for the targets, "
        f"and they had {cores or 'an unknown number'}.",
    )


def _unusable(plan: str, target: str, users: int | None, trials: list[Trial]) -> Finding | None:
    if not trials:
        where = f" at {users} users" if users else ""
        return cannot_tell("not-run", f"{target} was not run on {plan}{where}.")
    failed, requests = sum(t.failed for t in trials), sum(t.requests for t in trials)
    if failed > FAILED_SHARE * requests:
        return cannot_tell("failures", f"{target} failed {failed:,} of {requests:,} requests.")
    return None


def _suspect(claim: Claim, run: Run) -> Finding | None:
    for target in (claim.target, claim.against):
        for each in suspicions(run, claim.plan, target):
            if each.code != "answers-unlike":  # a study may be about what differs in the answers
                return cannot_tell("failures", f"{target} {each.deed}.")
    return None


def _no_interval(claim: Claim, overall: Contrast) -> Finding | None:
    if overall.ratio is None:
        subject = f"{claim.metric} of {claim.label}" if claim.label else claim.metric
        return cannot_tell("not-run", f"No round measured {subject} for both.")
    if overall.ratio.error is None:
        return cannot_tell("interval-too-wide", "One round gives no interval. Run more rounds.")
    return None


def _evidence(case: _Case) -> PlanEvidence:
    if case.obstacle:
        return PlanEvidence(Evidence(None))
    levels = [Evidence(level.ratio) for level in case.contrasts.levels.values()]
    return PlanEvidence(Evidence(case.contrasts.overall.ratio), levels)


def _result(case: _Case, verdicts: PlanVerdicts, scale: Scale) -> ClaimResult:
    claim, overall = case.claim, case.contrasts.overall
    direction = case.obstacle or _direction(case, verdicts, scale)
    size = None
    if claim.about or claim.at_least:
        size = case.obstacle or on_size(claim, overall, case.inverted)
    return ClaimResult(
        **claim.model_dump(include=set(Claim.model_fields) & set(ClaimResult.model_fields)),
        inverted=case.inverted,
        ratio=overall.estimate(),
        direction=direction,
        size=size,
        generator=case.contrasts.generator,
    )


def _direction(case: _Case, verdicts: PlanVerdicts, scale: Scale) -> Finding:
    claim, levels = case.claim, case.contrasts.levels
    if claim.holds == "overall":
        return on_direction(claim, case.contrasts.overall, verdicts.overall, case.inverted)
    findings = [
        on_direction(claim, level, verdict, case.inverted)
        for level, verdict in zip(levels.values(), verdicts.levels, strict=True)
    ]
    meant = {claim.users} if claim.users else set(scale.users)
    return across_levels(claim, findings, sorted(meant - {level.users for level in levels}))
