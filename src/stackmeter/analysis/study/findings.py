"""Whether an interval bears out a claim. No finding rests on a point estimate."""

import math
from collections.abc import Sequence

from stackmeter.analysis.results import Doubt, Finding, Verdict
from stackmeter.analysis.study.contrasts import Contrast
from stackmeter.config.study import Claim

ABOUT = 1.25  # "about twice" is 1.6 to 2.5 times, and "level" is 0.8 to 1.25
_SHARE_OF_LEVELS = {"at-every-level": 1.0, "at-nearly-every-level": 0.8}


def cannot_tell(doubt: Doubt, reason: str) -> Finding:
    return Finding(outcome="cannot tell", doubt=doubt, reason=reason)


_TOO_WIDE = cannot_tell("interval-too-wide", "The interval is too wide. Run more rounds.")
_GENERATOR_BOUND = cannot_tell(
    "generator-bound", "The generator was the limit. Give it more cores with comparison.cpus."
)


def on_direction(claim: Claim, contrast: Contrast, verdict: Verdict | None) -> Finding:
    """`verdict` is the usual rule's, in which faster stands for higher."""
    if claim.expect == "level":
        return _within(contrast, 1 / ABOUT, ABOUT)
    if verdict in ("faster", "slower"):
        shown = "higher" if verdict == "faster" else "lower"
        if contrast.may_be_lower if shown == "higher" else contrast.may_be_higher:
            return _GENERATOR_BOUND
        return Finding(
            outcome="reproduced" if shown == claim.expect else "contradicted",
            reason=f"The ratio is shown to be {'above' if shown == 'higher' else 'below'} 1.",
        )
    if contrast.may_be_higher or contrast.may_be_lower:
        return _GENERATOR_BOUND
    if verdict == "equivalent":
        return cannot_tell(
            "within-margin", "Any lead is smaller than comparison.margin, so too small to matter."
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
    tally = f"It holds at {agree} and fails at {disagree} of {total} levels."
    if agree >= needed:
        return Finding(outcome="reproduced", reason=tally)
    if disagree > total - needed:
        return Finding(outcome="contradicted", reason=tally)
    if unrun_users:
        missing = ", ".join(map(str, unrun_users))
        return cannot_tell("not-run", f"{tally} It was not run at {missing} users.")
    doubtful = next(finding for finding in findings if finding.doubt)
    return Finding(outcome="cannot tell", doubt=doubtful.doubt, reason=f"{tally} {doubtful.reason}")


def on_size(claim: Claim, contrast: Contrast) -> Finding:
    low, high = claim.at_least or 1, math.inf
    if claim.about:
        low, high = claim.about / ABOUT, claim.about * ABOUT
    if claim.expect == "lower":
        low, high = 1 / high, 1 / low
    return _within(contrast, low, high)


def _within(contrast: Contrast, low: float, high: float) -> Finding:
    estimate = contrast.estimate()
    if estimate.low is None or estimate.high is None:
        return _TOO_WIDE
    claimed = f"{low:.3g} to {high:.3g}" if high < math.inf else f"{low:.3g} and above"
    least = 0 if contrast.may_be_lower else estimate.low
    most = math.inf if contrast.may_be_higher else estimate.high
    if low <= least and most <= high:
        return Finding(outcome="reproduced", reason=f"The interval is within {claimed}.")
    if most < low or high < least:
        return Finding(outcome="contradicted", reason=f"The interval is outside {claimed}.")
    if contrast.may_be_higher or contrast.may_be_lower:
        return _GENERATOR_BOUND
    return cannot_tell(
        "interval-too-wide", f"The interval is only partly within {claimed}. Run more rounds."
    )
