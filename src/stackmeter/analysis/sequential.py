"""What a run has shown so far, by a rule that holds however often it is looked at.

A plan is looked at after each start. Look number k may err with a chance of 5% / (k (k + 1)) on
either side, shared among the run's comparisons. Those chances add up to 5% over all looks.
"""

import math
from dataclasses import dataclass, replace

from stackmeter.analysis.comparisons import Contest
from stackmeter.analysis.statistics import ALPHA, LogEstimate
from stackmeter.analysis.verdicts import PLAN_ALPHA

# Until there are this many starts to show it, two starts of a server may differ by this much.
TELLING_STARTS, UNTOLD_SPREAD = 3, 0.05


@dataclass(frozen=True)
class Look:
    """Bounds on the log ratio of one contest."""

    contest: Contest
    low: float = -math.inf
    high: float = math.inf
    differs: bool = False  # by the test that the final verdict will use

    def breaks(self, limit: float) -> bool:
        return self.differs and math.exp(self.high) < 1 - limit

    def keeps(self, limit: float) -> bool:
        """A single level can fail the gate too, so none may read beyond the limit."""
        levels = (ratio.mean for ratio in self.contest.speed.levels.values())
        return math.exp(min([self.low, *levels])) > 1 - limit

    def settles(self, margin: float) -> bool:
        """Whether the ratio is shown to be beyond the margin, or within it."""
        reach = math.log1p(margin)
        beyond = self.differs and (self.low > reach or self.high < -reach)
        return beyond or -reach < self.low <= self.high < reach


def look_alpha(starts: int) -> float:
    """The chance of error that this look may use, on both sides together."""
    return 2 * ALPHA / (starts * (starts + 1))


def with_untold_spread(ratio: LogEstimate, starts: int) -> LogEstimate:
    return ratio.widened(2 * UNTOLD_SPREAD**2 / starts) if starts < TELLING_STARTS else ratio


def look_at(contest: Contest, comparisons: int) -> Look:
    """It has no bounds where the ratio is in doubt for another reason than chance."""
    evidence, starts = contest.evidence(None), contest.speed.starts
    ratio = evidence.ratio
    if ratio is None or ratio.error is None or evidence.baseline.flaw or evidence.target.flaw:
        return Look(contest)
    differs = (ratio.p_value or 0) < min(PLAN_ALPHA, ALPHA / comparisons)
    ratio = with_untold_spread(ratio, starts)
    reach = ratio.half_width(1 - look_alpha(starts) / comparisons)
    look = Look(contest, ratio.mean - reach, ratio.mean + reach, differs)
    if evidence.baseline.lower_bound:
        look = replace(look, low=-math.inf)
    return replace(look, high=math.inf) if evidence.target.lower_bound else look
