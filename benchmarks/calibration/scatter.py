"""Split the noise of twin targets into what changes from trial to trial, and with each start."""

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import fmean, variance

from scipy.stats import chi2

from benchmarks.calibration.lab import Kept


def _log_ratios(run: Kept) -> dict[int, list[list[float]]]:
    """For each start and level, the log ratio of the two targets in each round."""
    baseline, other = (target.name for target in run.results.run.targets)
    rates = {(t.start, t.level, t.round, t.target): t.rate for t in run.measured}
    ratios: dict[int, dict[object, list[float]]] = defaultdict(lambda: defaultdict(list))
    for (start, level, round_, target), rate in rates.items():
        if target == other:
            ratios[start][level].append(math.log(rate / rates[start, level, round_, baseline]))
    return {start: list(levels.values()) for start, levels in ratios.items()}


def trial_scatter(runs: Iterable[Kept]) -> float:
    """The standard deviation of one trial's log rate, within a start and level."""
    cells = [cell for run in runs for start in _log_ratios(run).values() for cell in start]
    return math.sqrt(fmean(map(variance, cells)) / 2)


def start_spread(runs: list[Kept]) -> str:
    """The standard deviation between starts. Twins' true log ratio is 0, so none is estimated."""
    starts = [
        [ratio for cell in start for ratio in cell]
        for run in runs
        for start in _log_ratios(run).values()
    ]
    from_trials = fmean(2 * trial_scatter(runs) ** 2 / len(ratios) for ratios in starts)
    squares = sum(fmean(ratios) ** 2 for ratios in starts)
    value, low, high = (
        math.sqrt(max(squares / divisor - from_trials, 0) / 2)
        for divisor in (len(starts), *(chi2.ppf(tail, len(starts)) for tail in (0.975, 0.025)))
    )
    return f"{value:.1%} ({low:.1%} to {high:.1%})"
