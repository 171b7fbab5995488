"""Every side's files against the first side's."""

from collections.abc import Sequence

from stackmeter.analysis import statistics
from stackmeter.analysis.files.imported import PLAN
from stackmeter.analysis.results import Cell, Comparison
from stackmeter.analysis.trials import grouped
from stackmeter.analysis.unpaired import failed_share, unpaired_comparison
from stackmeter.analysis.verdicts import Evidence, PlanEvidence, judge

_FOR_A_VERDICT = (
    "One file is one trial, which cannot show how much tests vary. For a verdict, give two or "
    "more files for each side, as in `stackmeter report old=a1.jtl,a2.jtl new=b1.jtl,b2.jtl`."
)
_TO_DECIDE = "More files for each side may decide, or let `stackmeter run` interleave the two."


def compare_sides(totals: Sequence[Cell], paced: set[str], margin: float) -> list[Comparison]:
    """`totals` has one cell per file. `paced` names the sides whose rate the plan had set."""
    old, *others = grouped(totals, lambda total: total.target).values()
    evidence = [_evidence(old, new, paced) for new in others]
    verdicts = judge([PlanEvidence(each) for each in evidence], margin)
    comparisons = []
    for new, weighed, verdict in zip(others, evidence, verdicts, strict=True):
        names = old[0].target, new[0].target
        comparison = unpaired_comparison(
            PLAN, None, names, weighed, verdict.overall, margin, _TO_DECIDE
        )
        if comparison.verdict is None or min(len(old), len(new)) < 2:
            comparison.verdict, comparison.advice = None, _FOR_A_VERDICT
        comparisons.append(comparison)
    return comparisons


def _evidence(old: Sequence[Cell], new: Sequence[Cell], paced: set[str]) -> Evidence:
    rates = [[total.throughput.value or 0 for total in side] for side in (old, new)]
    # Each side may have been one start of its server throughout, as a `url` target is.
    ratio = statistics.unpaired_ratio(rates[0], rates[1], 2 * statistics.START_SPREAD**2)
    was_paced = not paced.isdisjoint((old[0].target, new[0].target))
    return Evidence(ratio, was_paced, failed_share(old), failed_share(new))
