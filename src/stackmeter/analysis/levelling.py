"""When a warm-up has gone on for long enough."""

from collections.abc import Sequence
from statistics import fmean, median

LEAST_WINDOW = 4  # trials
CLIMB = 0.03  # from one window to the next
JUMP = 0.20  # of the latest trial over its window, as when a compiler has just finished


def has_levelled(rates: Sequence[float]) -> bool:
    """Whether the latest of a target's successive rates are no better than those before them.

    Noise passes this about every other trial, so it cannot hold a warm-up back for long.
    The windows grow with the warm-up, because a long climb is a slow one.
    """
    window = max(LEAST_WINDOW, len(rates) // 4)
    if len(rates) < 2 * window:
        return False
    earlier, latest = rates[-2 * window : -window], rates[-window:]
    # A stall drags down the mean, and luck the median; they seldom hide a climb together.
    flat = all(centre(latest) <= centre(earlier) * (1 + CLIMB) for centre in (fmean, median))
    return flat and min(latest) > 0 and latest[-1] <= median(latest) * (1 + JUMP)
