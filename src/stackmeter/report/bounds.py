"""How a ratio reads when it is only a bound, as the generator held a target back, or is unknown."""

from stackmeter.analysis.results import ComparisonRow, Estimate
from stackmeter.report import figures

FAR_BEHIND = 0.4  # a lower ratio is hard to picture, so is also given the other way up
_VAGUE_SPAN = 10  # of an interval's upper end over its lower


def ratio_bound(comparison: ComparisonRow) -> figures.Bound | None:
    if comparison.target in comparison.lower_bounds:
        return None if comparison.baseline in comparison.lower_bounds else "at least"
    return "at most" if comparison.baseline in comparison.lower_bounds else None


def both_held_back(comparison: ComparisonRow) -> bool:
    """The ratio of two lower bounds says nothing about the targets."""
    undecided = comparison.verdict not in ("faster", "slower")
    return undecided and {comparison.baseline, comparison.target} <= set(comparison.lower_bounds)


def is_vague(ratio: Estimate) -> bool:
    """Its interval is so wide, on both sides of 1, that its value would only mislead."""
    low, high = ratio.low, ratio.high
    return bool(low and high and low < 1 < high and high > _VAGUE_SPAN * low)


def shown_ratio(comparison: ComparisonRow) -> figures.Rounded:
    if both_held_back(comparison) or is_vague(comparison.ratio):
        return figures.Rounded("unknown")
    return figures.ratio(comparison.ratio, ratio_bound(comparison))


def short_ratio(comparison: ComparisonRow) -> str:
    """Where there is little room."""
    if both_held_back(comparison) or is_vague(comparison.ratio) or not comparison.ratio.value:
        return ""
    return figures.times(comparison.ratio, ratio_bound(comparison))
