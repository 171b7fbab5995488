"""Whether an interval bears out a claim. No finding rests on a point estimate."""

import math
from collections.abc import Sequence

from stackmeter.analysis.results import ClaimResult, Doubt, Finding, Verdict
from stackmeter.analysis.study.contrasts import Contrast
from stackmeter.config.study import Claim, Metric

ABOUT = 1.25  # "about twice" is 1.6 to 2.5 times, and "level" is 0.8 to 1.25
_SHARE_OF_LEVELS = {"at-every-level": 1.0, "at-nearly-every-level": 0.8}


def cannot_tell(doubt: Doubt, reason: str) -> Finding:
    return Finding(outcome="cannot tell", doubt=doubt, reason=reason)


_TOO_WIDE = cannot_tell("interval-too-wide", "The interval is too wide. Run more rounds.")
_GENERATOR_BOUND = cannot_tell(
    "generator-bound", "The load generator was the limit, which can hide part of a difference."
)
# What a clearly higher figure means, and a clearly lower one.
_MEANS: dict[Metric, tuple[str, str]] = {
    "throughput": ("was clearly faster", "was clearly slower"),
    "total-time": ("was clearly slower", "was clearly faster"),
    "mean-latency": ("clearly took longer", "clearly took less time"),
    "worst-latency": ("clearly had a longer worst case", "clearly had a shorter worst case"),
    "cpu-per-request": ("clearly used more CPU time", "clearly used less CPU time"),
    "cpu-use": ("clearly kept the CPU busier", "clearly kept the CPU less busy"),
}


def sides_of(claim: Claim | ClaimResult) -> tuple[str, str]:
    """`target` and `against` as a sentence names them."""
    if claim.against_users is None:
        return claim.target, claim.against
    return (
        f"{claim.target} with {claim.users} users",
        f"{claim.against} with {claim.against_users} users",
    )


def on_direction(
    claim: Claim, contrast: Contrast, verdict: Verdict | None, inverted: bool
) -> Finding:
    """`verdict` is the usual rule's, in which faster stands for higher.

    With `inverted`, the reason speaks of `against` beside `target`, as the rest of the report does.
    """
    if claim.expect == "level":
        return _within(contrast, 1 / ABOUT, ABOUT, inverted)
    if verdict in ("faster", "slower"):
        shown = "higher" if verdict == "faster" else "lower"
        if contrast.may_be_lower if shown == "higher" else contrast.may_be_higher:
            return _GENERATOR_BOUND
        subject, other = sides_of(claim)[:: -1 if inverted else 1]
        meaning = _MEANS[claim.metric][(shown == "lower") != inverted]
        return Finding(
            outcome="reproduced" if shown == claim.expect else "contradicted",
            reason=f"{subject} {meaning} than {other}.",
        )
    if contrast.may_be_higher or contrast.may_be_lower:
        return _GENERATOR_BOUND
    if verdict == "equivalent":
        return cannot_tell(
            "within-margin", "The two were equivalent: any lead is too small to matter."
        )
    return _TOO_WIDE


def across_levels(claim: Claim, findings: Sequence[Finding], unrun_users: list[int]) -> Finding:
    """For a claim about every level, or nearly every one."""
    total = len(findings) + len(unrun_users)
    needed = math.ceil(_SHARE_OF_LEVELS[claim.holds] * total)
    agree, disagree = (
        sum(finding.outcome == outcome for finding in findings)
        for outcome in ("reproduced", "contradicted")
    )
    tally = f"Of {total} loads, the claim holds at {agree} and fails at {disagree}."
    if agree >= needed:
        return Finding(outcome="reproduced", reason=tally)
    if disagree > total - needed:
        return Finding(outcome="contradicted", reason=tally)
    if unrun_users:
        missing = ", ".join(map(str, unrun_users))
        return cannot_tell("not-run", f"{tally} It was not run at {missing} users.")
    doubtful = next(finding for finding in findings if finding.doubt)
    return Finding(outcome="cannot tell", doubt=doubtful.doubt, reason=f"{tally} {doubtful.reason}")


def on_size(claim: Claim, contrast: Contrast, inverted: bool) -> Finding:
    low, high = claim.at_least or 1, math.inf
    if claim.about:
        low, high = claim.about / ABOUT, claim.about * ABOUT
    if claim.expect == "lower":
        low, high = 1 / high, 1 / low
    return _within(contrast, low, high, inverted)


def _within(contrast: Contrast, low: float, high: float, inverted: bool) -> Finding:
    estimate = contrast.estimate()
    if estimate.low is None or estimate.high is None:
        return _TOO_WIDE
    needs = f"The claim needs {_range(low, high, inverted)}, and the interval is"
    least = 0 if contrast.may_be_lower else estimate.low
    most = math.inf if contrast.may_be_higher else estimate.high
    if low <= least and most <= high:
        return Finding(outcome="reproduced", reason=f"{needs} within that.")
    if most < low or high < least:
        return Finding(outcome="contradicted", reason=f"{needs} outside that.")
    if contrast.may_be_higher or contrast.may_be_lower:
        return _GENERATOR_BOUND
    return cannot_tell("interval-too-wide", f"{needs} only partly within that. Run more rounds.")


def _range(low: float, high: float, inverted: bool) -> str:
    if inverted:
        low, high = 1 / high, 1 / low if low else math.inf
    if not low:
        return f"at most {high:.3g} times"
    return f"at least {low:.3g} times" if high == math.inf else f"{low:.3g} to {high:.3g} times"
