"""How a ratio reads when the generator held a target back, so that its figure is a lower bound."""

from stackmeter.analysis.results import ComparisonRow
from stackmeter.report import figures


def ratio_bound(comparison: ComparisonRow) -> figures.Bound | None:
    if comparison.target in comparison.lower_bounds:
        return None if comparison.baseline in comparison.lower_bounds else "at least"
    return "at most" if comparison.baseline in comparison.lower_bounds else None


def both_held_back(comparison: ComparisonRow) -> bool:
    """The ratio of two lower bounds says nothing about the targets."""
    undecided = comparison.verdict not in ("faster", "slower")
    return undecided and {comparison.baseline, comparison.target} <= set(comparison.lower_bounds)


def shown_ratio(comparison: ComparisonRow) -> figures.Rounded:
    if both_held_back(comparison):
        return figures.Rounded("unknown")
    return figures.ratio(comparison.ratio, ratio_bound(comparison))


def short_ratio(comparison: ComparisonRow) -> str:
    """Where there is little room."""
    if both_held_back(comparison) or not comparison.ratio.value:
        return ""
    return figures.times(comparison.ratio, ratio_bound(comparison))
