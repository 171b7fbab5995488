"""Put each limit's outcome into a sentence, with the culprit first."""

from collections.abc import Sequence

from stackmeter.analysis.gate.culprits import Culprits, Role, is_one_user
from stackmeter.analysis.gate.worse import Judged, judge_limits, limits_on
from stackmeter.analysis.metric_comparisons import MetricContest
from stackmeter.analysis.results import Estimate, GateCheck
from stackmeter.analysis.trials import Run, grouped
from stackmeter.analysis.warnings.wording import listed
from stackmeter.config.limits import NOUNS

_ORDER: list[Role | None] = ["cause", "unknown", None, "victim"]
_MOST_NAMED = 3


def limit_checks(run: Run, contests: Sequence[MetricContest]) -> list[GateCheck]:
    """One for each plan, target, label and limit of `fail-if-worse`."""
    by_plan = grouped(contests, lambda contest: contest.plan)
    limited = [
        each
        for plan in run.manifest.plans
        for each in limits_on(run, plan, by_plan.get(plan.name, []))
    ]
    by_target = grouped(contests, lambda contest: (contest.plan, contest.target))
    margin = run.manifest.settings.margin
    culprits = {key: Culprits.among(own, margin) for key, own in by_target.items()}
    found = []
    for judged in judge_limits(limited):
        contest = judged.limited.contest
        check = _check(run, judged, culprits.get((contest.plan, contest.target), Culprits({}, [])))
        found.append((_ORDER.index(check.role), -judged.limited.excess(judged.reading), check))
    return [check for *_, check in sorted(found, key=lambda each: each[:2])]


def _check(run: Run, judged: Judged, culprits: Culprits) -> GateCheck:
    contest, reading, outcome = judged.limited.contest, judged.reading, judged.outcome
    ratio = reading.evidence.ratio if contest.metric == "throughput" else reading.cost
    estimate = ratio.estimate() if ratio else None
    reason = reading.reason if outcome == "undecided" else None
    role = None
    sentences = [_finding(run, judged, estimate, reason)]
    if outcome == "failed" and contest.metric != "memory":
        role = None if contest.label is None else culprits.role(contest.label, reading)
        sentences += _blame(judged, role, culprits)
    return GateCheck(
        plan=contest.plan,
        target=contest.target,
        passed=outcome != "failed",
        message=" ".join(sentences),
        outcome=outcome,
        metric=contest.metric,
        label=contest.label,
        level=reading.level,
        ratio=estimate,
        limit=judged.limited.limit,
        role=role,
        reason=reason,
    )


def _finding(run: Run, judged: Judged, ratio: Estimate | None, reason: str | None) -> str:
    contest, level = judged.limited.contest, judged.reading.level
    place = [
        *([contest.target] if len(run.manifest.targets) > 2 else []),
        *([contest.plan] if len(run.manifest.plans) > 1 else []),
        *([] if contest.label is None else [contest.label]),
    ]
    searched = contest.metric == "throughput" and run.plan(contest.plan).objective
    noun = "capacity" if searched else NOUNS[contest.metric]
    subject = f"{', '.join(place or [contest.target])}: {noun}"
    limit = f"{judged.limited.limit * 100:g}% worse"
    if reason:
        return f"{subject} cannot be held to its limit of {limit}, since {reason}."
    assert ratio
    where = " with one user" if is_one_user(judged.reading) else f" at {level}," if level else ""
    figure = f"{subject}{where} is {_times(ratio, contest.baseline)}"
    if contest.leaks and judged.outcome == "failed":
        figure = f"{subject} keeps growing, and is {ratio.value:,.2f} times {contest.baseline}'s"
    return {
        "failed": f"{figure}; the limit is {limit}.",
        "undecided": f"{figure}, which may or may not be within the limit of {limit}.",
        "passed": f"{figure}, within the limit of {limit}.",
    }[judged.outcome]


def _blame(judged: Judged, role: Role | None, culprits: Culprits) -> list[str]:
    names = culprits.causes
    if len(names) > _MOST_NAMED + 1:
        names = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} others"]
    match role:
        case "cause" if not is_one_user(judged.reading):
            return ["It is slower with one user too, so it is a cause."]
        case "victim":
            return [f"It is not that slow with one user, so it probably waits for {listed(names)}."]
        case "unknown" if culprits.alone:
            return ["With one user it is not clearly slower, so it may be a cause or only wait."]
        case "unknown":
            return ["There was no one-user pass to tell whether it is a cause or only waits."]
        case None if names:
            return [f"With one user, {listed(names)} {'are' if names[1:] else 'is'} slower."]
    return []


def _times(ratio: Estimate, baseline: str) -> str:
    digits = 1 if (ratio.low or 0) >= 2 else 2
    value, low, high = (f"{each or 0:,.{digits}f}" for each in (ratio.value, ratio.low, ratio.high))
    return f"{value} times {baseline}'s ({low} to {high})"
