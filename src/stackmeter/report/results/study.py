"""A run beside its study, with a reason for each finding."""

import math
from collections.abc import Mapping

from stackmeter.analysis.bottleneck import cores_for_targets
from stackmeter.analysis.evidence import Evidence
from stackmeter.analysis.results import ClaimResult, Estimate, Finding, StudyResult
from stackmeter.analysis.study.claims import Grounds, JudgedClaim, judge_claims
from stackmeter.analysis.study.delays import delays_of
from stackmeter.analysis.study.figures import figure_table
from stackmeter.analysis.trials import Run
from stackmeter.config.study import Claim, StudyMetric
from stackmeter.report.wording.caveats import clause
from stackmeter.report.wording.study_differences import other_differences, scale_differences

# What a clearly higher figure means, and a clearly lower one.
_MEANS: dict[StudyMetric, tuple[str, str]] = {
    "throughput": ("was clearly faster", "was clearly slower"),
    "total-time": ("was clearly slower", "was clearly faster"),
    "mean-latency": ("clearly took longer", "clearly took less time"),
    "worst-latency": ("clearly had a longer worst case", "clearly had a shorter worst case"),
    "cpu-per-request": ("clearly used more CPU time", "clearly used less CPU time"),
    "cpu-use": ("clearly kept the CPU busier", "clearly kept the CPU less busy"),
}
_DOUBTS = {
    "interval-too-wide": "The interval is too wide. Run more rounds.",
    "generator-bound": "The load generator was the limit, which can hide part of a difference.",
    "within-margin": "The two were equivalent: any lead is too small to matter.",
}


def study_result(run: Run, plans: Mapping[str, Evidence]) -> StudyResult | None:
    if (study := run.manifest.study) is None:
        return None
    return StudyResult(
        title=study.title,
        citation=study.citation,
        claims=[_claim(run, each) for each in judge_claims(study, run, plans)],
        figures=[figure_table(f, study.plans[f.plan], plans.get(f.plan)) for f in study.figures],
        delays=[delay for each in study.delays for delay in delays_of(each, run)],
        scale=scale_differences(study, run.manifest.plans),
        differences=other_differences(study, run.manifest),
        originals=study.targets,
    )


def sides_of(claim: Claim | ClaimResult) -> tuple[str, str]:
    """`target` and `against` as a sentence names them."""
    if claim.against_users is None:
        return claim.target, claim.against
    return (
        f"{claim.target} with {claim.users} users",
        f"{claim.against} with {claim.against_users} users",
    )


def _claim(run: Run, judged: JudgedClaim) -> ClaimResult:
    claim, comparison = judged.claim, judged.comparison
    # The report sets later targets over earlier ones, whatever the claim does.
    places = {target.name: place for place, target in enumerate(run.manifest.targets)}
    inverted = places.get(claim.target, len(places)) < places.get(claim.against, 0)

    def finding(grounds: Grounds) -> Finding:
        reason = _obstacle(run, judged, grounds) or _reason(claim, grounds, inverted)
        return Finding(outcome=grounds.outcome, doubt=grounds.doubt, reason=reason)

    return ClaimResult(
        **claim.model_dump(include=set(Claim.model_fields) & set(ClaimResult.model_fields)),
        inverted=inverted,
        ratio=comparison.ratio.estimate()
        if comparison and comparison.ratio
        else Estimate(value=None),
        direction=finding(judged.direction),
        size=judged.size and finding(judged.size),
        generator=comparison.source.generator if comparison else "jmeter",
    )


def _obstacle(run: Run, judged: JudgedClaim, grounds: Grounds) -> str | None:
    claim, cost = judged.claim, judged.comparison.cost if judged.comparison else None
    if grounds.doubt == "untestable-here":
        cores = cores_for_targets(run.manifest.environment) or "an unknown number"
        return f"It needs {claim.needs_cores} cores for the targets, and they had {cores}."
    if grounds.unrun:
        target, users = grounds.unrun
        return f"{target} was not run on {claim.plan}{f' at {users} users' if users else ''}."
    if grounds.caveat and not grounds.tally:
        return f"{clause(grounds.caveat)}."
    if cost is None:
        subject = f"{claim.metric} of {claim.label}" if claim.label else claim.metric
        return f"No round measured {subject} for both."
    return "One round gives no interval. Run more rounds." if cost.error is None else None


def _reason(claim: Claim, grounds: Grounds, inverted: bool) -> str:
    """With `inverted`, it speaks of `against` beside `target`, as the rest of the report does."""
    sentences = []
    if tally := grounds.tally:
        sentences.append(
            f"Of {tally.levels} loads, the claim holds at {tally.agree} "
            f"and fails at {tally.disagree}."
        )
        if grounds.doubt == "not-run":
            sentences.append(f"It was not run at {', '.join(map(str, tally.unrun_users))} users.")
    if grounds.is_higher is not None:
        subject, other = sides_of(claim)[:: -1 if inverted else 1]
        meaning = _MEANS[claim.metric][grounds.is_higher == inverted]
        sentences.append(f"{subject} {meaning} than {other}.")
    elif grounds.needs:
        where = {"reproduced": "within that.", "contradicted": "outside that."}.get(
            grounds.outcome, "only partly within that. Run more rounds."
        )
        sentences.append(
            f"The claim needs {_range(*grounds.needs, inverted)}, and the interval is {where}"
        )
    elif grounds.caveat:
        sentences.append(f"At one, {clause(grounds.caveat)}.")
    elif grounds.doubt in _DOUBTS:
        sentences.append(_DOUBTS[grounds.doubt])
    return " ".join(sentences)


def _range(low: float, high: float, inverted: bool) -> str:
    if inverted:
        low, high = 1 / high, 1 / low if low else math.inf
    if not low:
        return f"at most {high:.3g} times"
    return f"at least {low:.3g} times" if high == math.inf else f"{low:.3g} to {high:.3g} times"
