"""Where the level of one series of logarithms shifts. A search proposes, and a t test decides."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from stackmeter.analysis.statistics import START_SPREAD, LogEstimate

Values = NDArray[np.float64]

FEWEST = 2  # runs on each side of a step
_PENALTY = 4  # in variances. It is low, since it only proposes.
_CLIP = 3  # standard deviations, beyond which a run counts no further
_INTERVAL_DEGREES = 8  # what the runs' own intervals are worth beside the scatter between runs
_TAIL_DEGREES = 5  # of the t distribution by which a step is placed
_LEAST_SCATTER = START_SPREAD / 2
_MAD_TO_DEVIATION = 1.4826


class Shift(NamedTuple):
    size: LogEstimate
    clearance: float  # what is left of its size after the most that chance could explain
    # For each value that could be the first at the new level, how much worse it fits than the
    # best one does, as twice a log likelihood.
    misfit: dict[int, float]


class Bar(NamedTuple):
    """What a shift has to clear."""

    alpha: float  # the chance of a false one that is allowed in the whole series
    size: float
    runs: int = FEWEST  # on each side


class _Fit(NamedTuple):
    values: Values  # with outliers pulled in
    variances: Values
    degrees: float


def level_shifts(values: Values, errors: Values, bar: Bar) -> list[Shift]:
    """`errors` are the runs' own standard errors, or 0 where they have none."""
    if len(values) < 2 * bar.runs:
        return []
    cuts = _proposed(values, errors)
    while cuts:
        edges = [0, *cuts, len(values)]
        fit = _fit([values[start:end] for start, end in pairwise(edges)], errors)
        spans = list(zip(edges, cuts, edges[2:], strict=False))
        tested = [_test(values, fit, *span, bar) for span in spans]
        if all(clearance > 0 for _, clearance in tested):
            return [
                Shift(size, clearance, _misfit(values, fit, *span))
                for (size, clearance), span in zip(tested, spans, strict=True)
            ]
        failed = [place for place, (_, clearance) in enumerate(tested) if clearance <= 0]
        del cuts[max(failed, key=lambda place: tested[place][0].p_value or 0)]
        cuts = _settled(values, fit, cuts)
    return []


def link_shifts(links: Values, errors: Values, bar: Bar) -> dict[int, Shift]:
    """The links of a chain that are not zero. Their sum wanders, so it has no levels to find."""
    if len(links) < 2 * FEWEST:
        return {}
    fit = _fit([links], errors)
    sizes = [
        LogEstimate(float(link), math.sqrt(variance), fit.degrees)
        for link, variance in zip(links, fit.variances, strict=True)
    ]
    return {
        place: Shift(size, clearance, {place: 0})
        for place, size in enumerate(sizes)
        if (clearance := _clearance(size, bar.alpha / len(links))) > 0 and abs(size.mean) > bar.size
    }


def _proposed(values: Values, errors: Values) -> list[int]:
    # A running median of three removes a lone outlier and leaves a step where it is.
    smooth = scipy.ndimage.median_filter(values, size=3, mode="mirror")
    scatter = _MAD_TO_DEVIATION * float(np.median(np.abs(np.diff(values)))) / math.sqrt(2)
    scatter = max(scatter, float(np.median(errors)) / 2, _LEAST_SCATTER)
    return _cheapest_cuts((smooth - smooth.mean()) / scatter)


def _cheapest_cuts(values: Values) -> list[int]:
    """Optimal partitioning: the least sum of squares about each level, plus a penalty a cut."""
    sums = np.concatenate([[0], np.cumsum(values)])
    costs = np.concatenate([[0], np.full(len(values), np.inf)])  # of the values up to each place
    cuts: list[list[int]] = [[] for _ in costs]
    for end in range(FEWEST, len(values) + 1):
        starts = np.arange(end - FEWEST + 1)
        # The squares of the values themselves add up to the same wherever the cuts are.
        options = costs[starts] - (sums[end] - sums[starts]) ** 2 / (end - starts) + _PENALTY
        start = int(options.argmin())
        costs[end], cuts[end] = options[start], [*cuts[start], start]
    return cuts[-1][1:]


def _fit(segments: Sequence[Values], errors: Values) -> _Fit:
    """The noise is the scatter between runs, raised where the runs' own intervals say more."""
    own = max(float(np.median(errors)), _LEAST_SCATTER)
    centres = np.concatenate([np.full(len(part), np.median(part)) for part in segments])
    residuals = np.concatenate(segments) - centres
    reach = _CLIP * max(_MAD_TO_DEVIATION * float(np.median(np.abs(residuals))), own)
    values = centres + np.clip(residuals, -reach, reach)
    parts = np.split(values, np.cumsum([len(part) for part in segments[:-1]], dtype=int))
    degrees = len(values) - len(segments)
    seen = sum(float(((part - part.mean()) ** 2).sum()) for part in parts) / degrees
    pooled = (degrees * seen + _INTERVAL_DEGREES * own**2) / (degrees + _INTERVAL_DEGREES)
    variance = max(seen, pooled)
    # A run whose interval is much wider than the others' counts for less.
    variances = variance + np.maximum(errors**2 - 2 * own**2, 0)
    return _Fit(values, variances, degrees + _INTERVAL_DEGREES * min(1, own**2 / variance))


def _level(fit: _Fit, start: int, end: int) -> tuple[float, float]:
    """The weighted mean, and its variance."""
    weights = 1 / fit.variances[start:end]
    return float(weights @ fit.values[start:end] / weights.sum()), float(1 / weights.sum())


def _test(
    values: Values, fit: _Fit, start: int, cut: int, end: int, bar: Bar
) -> tuple[LogEstimate, float]:
    """The size of a shift, and its clearance, which is above zero only if it passes."""
    (old, old_variance), (new, new_variance) = _level(fit, start, cut), _level(fit, cut, end)
    size = LogEstimate(new - old, math.sqrt(old_variance + new_variance), fit.degrees)
    sign, middle = math.copysign(1, size.mean), (old + new) / 2
    before, after = sign * (middle - values[start:cut]), sign * (values[cut:end] - middle)
    # Two runs cannot show which of them is an outlier, so the nearer one has to make the case.
    gap, variance = 0.0, 0.0
    for side, own, inner in (
        (before, old_variance, start),
        (after, new_variance, len(values) - end),
    ):
        if len(side) < bar.runs + bool(inner) or (side > 0).sum() <= len(side) / 2:
            return size, 0
        gap += float(side.min()) if len(side) == FEWEST else abs(size.mean) / 2
        variance += own * FEWEST if len(side) == FEWEST else own
    cautious = LogEstimate(gap, math.sqrt(variance), fit.degrees)
    # A level between two steps had both of its ends to choose, and so more chances to be luck.
    places = (len(values) - 1) * (len(values) / 2 if end - start < len(values) else 1)
    return size, _clearance(cautious, bar.alpha / places) if abs(size.mean) > bar.size else 0


def _clearance(size: LogEstimate, alpha: float) -> float:
    return abs(size.mean) - size.half_width(1 - alpha)


def _settled(values: Values, fit: _Fit, cuts: Sequence[int]) -> list[int]:
    """Each cut where it fits best, now that one of its neighbours is gone."""
    edges = [0, *cuts, len(values)]
    for place in range(1, len(edges) - 1):
        start, cut, end = edges[place - 1 : place + 2]
        misfit = _misfit(values, fit, start, cut, end)
        edges[place] = min(range(start + FEWEST, end - FEWEST + 1), key=misfit.__getitem__)
    return edges[1:-1]


def _misfit(values: Values, fit: _Fit, start: int, cut: int, end: int) -> dict[int, float]:
    def loss(level: float) -> Values:
        squares = (values[start:end] - level) ** 2 / fit.variances[start:end]
        return (_TAIL_DEGREES + 1) * np.log1p(squares / _TAIL_DEGREES)

    totals = np.cumsum(loss(_level(fit, start, cut)[0]) - loss(_level(fit, cut, end)[0]))[:-1]
    return dict(enumerate((totals - totals.min()).tolist(), start + 1))
