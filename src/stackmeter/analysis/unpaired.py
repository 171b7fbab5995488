"""Comparisons of trials that shared no rounds: those of imported files, and of two runs."""

from collections.abc import Sequence

from stackmeter.analysis.results import Cell, Comparison, Verdict
from stackmeter.analysis.verdicts import Evidence, margin_gap, spoilt_by_failures
from stackmeter.config.loads import AnyLevel


def unpaired_comparison(
    plan: str,
    level: AnyLevel | None,
    names: tuple[str, str],
    evidence: Evidence,
    verdict: Verdict | None,
    margin: float,
    to_decide: str,
) -> Comparison:
    """`names` are the baseline and the target. `to_decide` says how to get more trials."""
    return Comparison(
        plan=plan,
        level=level,
        baseline=names[0],
        target=names[1],
        ratio=evidence.estimate,
        verdict=verdict,
        p_value=evidence.p_value,
        generator_bound=evidence.generator_bound,
        advice=(_obstacle(evidence, margin) or to_decide) if verdict == "inconclusive" else None,
    )


def failed_share(cells: Sequence[Cell]) -> float:
    return sum(cell.failed for cell in cells) / max(1, sum(cell.requests for cell in cells))


def _obstacle(evidence: Evidence, margin: float) -> str | None:
    """What more trials would not get past."""
    if spoilt_by_failures(evidence, margin):
        return "Too many requests failed for a verdict. Put the failures right, then measure again."
    if evidence.ratio is None:
        return "One side has no rate. Put right what the warnings name, then measure again."
    tied = margin_gap(evidence.ratio, margin) <= 0
    if evidence.generator_bound and (tied or evidence.loser_may_be_better):
        return "The generator set the rate, so equal rates do not show equal servers."
    return None
