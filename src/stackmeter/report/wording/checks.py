"""A sentence or two for each check of the gate."""

from stackmeter.analysis.caveats import Caveat
from stackmeter.analysis.comparisons import Comparison
from stackmeter.analysis.gate import Culprits, is_one_user
from stackmeter.analysis.judge import Check
from stackmeter.analysis.results import Estimate
from stackmeter.analysis.trials import Run
from stackmeter.report import figures
from stackmeter.report.bounds import FAR_BEHIND, is_vague
from stackmeter.report.text import label_shown
from stackmeter.report.wording.caveats import clause
from stackmeter.report.wording.phrases import NOUNS, listed, measured_by

_MOST_NAMED = 3
_VAGUE = "in trials that varied too much for a useful interval"


def why_limited(comparison: Comparison, caveat: Caveat | None) -> str | None:
    """What stands in the way besides chance, as a clause."""
    if caveat:
        return clause(caveat)
    if comparison.cost is None:
        return "no round gave a figure for both targets"
    return "one round cannot show how much trials vary" if comparison.cost.error is None else None


def of_fault(run: Run, plan: str, fault: Caveat) -> str:
    if not fault.is_fault:
        return f"On {plan}, {fault.target} could not be checked, since {clause(fault)}."
    remedy = f" If that is meant, list it in {run.options.key('may-differ')}."
    return f"On {plan}, {clause(fault)}." + remedy * (fault.code == "answers-unlike")


def of_clean_record(run: Run, plan: str, target: str) -> str:
    record = "met the objective" if run.plan(plan).objective else "answered every request"
    return f"On {plan}, {target} {record}."


def of_check(run: Run, check: Check, culprits: Culprits) -> str:
    if check.limit.key is None:
        return f"On {check.whole.plan}, {check.whole.target} {_of_speed(check)}."
    blamed = check.outcome == "failed" and check.whole.metric.name != "memory"
    return " ".join([_of_limit(run, check), *(_blame(check, culprits) if blamed else [])])


def _of_speed(check: Check) -> str:
    each, limit = check.part, f"{check.limit.share * 100:g}% slower"
    reason = why_limited(each, check.obstacle)
    if each.cost is None or each.cost.error is None:
        return f"cannot be judged, since {reason}"
    speed = each.cost.inverse().estimate()
    value, low, high = (figure or 0 for figure in (speed.value, speed.low, speed.high))
    change = f"{abs(value - 1):.0%} {'slower' if value < 1 else 'faster'}"
    bounds = {caveat.target for caveat in each.caveats if caveat.is_lower_bound}
    if len(bounds) == 1:
        change = f"{'at least' if (each.target in bounds) == (value > 1) else 'at most'} {change}"
    interval = _VAGUE if is_vague(speed) else f"95% interval {_span(low, high)}"
    standing = (
        f"was {change} than {each.baseline}{f' at {each.level}' if each.level else ''}"
        f"{measured_by(each.source)} ({interval})"
    )
    # The plan's own sentence turns such a ratio round, so this one gives that figure too.
    is_turned = value < (1 if each.metric.by_label else FAR_BEHIND)
    if is_turned and not bounds and each.metric.name != "capacity":
        standing += f", so it took {figures.ratio(speed.inverse()).value} times as long"
    return {
        "failed": f"{standing}; the limit is {limit}",
        "passed": f"{standing}, and is shown not to be over {limit}",
        "undecided": f"{standing}, and may or may not be over {limit}"
        + (f", since {reason}" if reason else ""),
    }[check.outcome]


def _of_limit(run: Run, check: Check) -> str:
    each = check.part
    place = [
        *([each.target] if len(run.manifest.targets) > 2 else []),
        *([each.plan] if len(run.manifest.plans) > 1 else []),
        *([] if each.label is None else [label_shown(each.label)]),
    ]
    where = " with one user" if is_one_user(each) else f" at {each.level}," if each.level else ""
    subject = f"{', '.join(place or [each.target])}: {NOUNS[each.metric.name]}{where}"
    limit, reason = f"{check.limit.share * 100:g}% worse", why_limited(each, check.obstacle)
    if not each.ratio or each.ratio.error is None:
        return f"{subject} cannot be held to its limit of {limit}, since {reason}."
    ratio = each.ratio.estimate()
    figure = f"{subject} is {_times(ratio, each.baseline)}"
    if each.leaks and check.outcome == "failed":
        figure = f"{subject} keeps growing, and is {ratio.value:,.2f} times {each.baseline}'s"
    if reason:
        return f"{figure}, but cannot be held to its limit of {limit}, since {reason}."
    return {
        "failed": f"{figure}; the limit is {limit}.",
        "undecided": f"{figure}, which may or may not be within the limit of {limit}.",
        "passed": f"{figure}, within the limit of {limit}.",
    }[check.outcome]


def _blame(check: Check, culprits: Culprits) -> list[str]:
    names = culprits.causes
    if len(names) > _MOST_NAMED + 1:
        names = [*names[:_MOST_NAMED], f"{len(names) - _MOST_NAMED} others"]
    match culprits.role(check):
        case "cause" if not is_one_user(check.part):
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
    return f"{value} times {baseline}'s ({_VAGUE if is_vague(ratio) else f'{low} to {high}'})"


def _span(low: float, high: float) -> str:
    """In the words of the change that it follows."""
    if high < 1:
        return f"{1 - high:.0%} to {1 - low:.0%}"
    if low > 1:
        return f"{low - 1:.0%} to {high - 1:.0%}"
    return f"{1 - low:.0%} slower to {high - 1:.0%} faster"
