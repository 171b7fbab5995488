"""The one rule that turns comparisons into verdicts, and their limits into outcomes.

Every caveat counts against whatever is to be shown: it can bound a difference, and no more.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from stackmeter.analysis.caveats import Caveat
from stackmeter.analysis.comparisons import BETTER, WORSE, Comparison, Direction, Limit
from stackmeter.analysis.results import GateOutcome, MetricVerdict
from stackmeter.analysis.statistics import ALPHA, CONFIDENCE, LogEstimate, holm
from stackmeter.analysis.trials import grouped

# Real twins stray further than Student's t allows: at 5%, one run in twelve has a winner.
WINNER_ALPHA = 0.01
EQUIVALENCE_CONFIDENCE = 0.90
# Until there are this many starts to show it, two starts of a server may differ by this much.
TELLING_STARTS, UNTOLD_SPREAD = 3, 0.05
_DIRECTIONS: dict[Direction, MetricVerdict] = {WORSE: "worse", BETTER: "better"}


@dataclass(frozen=True)
class Look:
    """A look at one plan of a run that may go on. It needs more than the last word does.

    Look number k may err with a chance of 5% / (k (k + 1)) on either side, which adds up to 5%.
    """

    plans: int = 1  # in the run, which share that chance
    number: int | None = None  # by default, there is one after each start

    def alpha(self, comparison: Comparison) -> float:
        number = self.number or comparison.scatter.starts or 1
        return min(ALPHA, 2 * ALPHA / (number * (number + 1)))


@dataclass(frozen=True)
class Check:
    limit: Limit
    outcome: GateOutcome
    whole: Comparison
    part: Comparison  # the whole, or else the part of it that decided or is still open
    obstacle: Caveat | None = None  # why it is undecided, where a longer run would not change that


@dataclass(frozen=True)
class Decision:
    comparison: Comparison
    verdict: MetricVerdict | None  # None without an interval
    alpha: float  # the p-value that a winner had to beat
    obstacle: Caveat | None = None  # why it is inconclusive, where that is more than chance
    parts: Sequence["Decision"] = ()
    checks: Sequence[Check] = ()


def decide(
    comparisons: Sequence[Comparison], margin: float, look: Look | None = None
) -> list[Decision]:
    """In the order given. Headlines, others with a limit and the rest are three families."""
    decisions: dict[int, Decision] = {}
    for family in grouped(comparisons, lambda c: c.is_headline or (bool(c.limits),)).values():
        tests = [_Test(each, look) for each in family]
        shown = {way: _shown([test.p_value(way) for test in tests]) for way in _DIRECTIONS}
        parts = sum(part.cost != each.cost for each in family for part in each.parts)
        for place, each in enumerate(family):
            way = next((way for way in _DIRECTIONS if shown[way][place]), None)
            alphas = min(WINNER_ALPHA, ALPHA / len(family)), WINNER_ALPHA / max(1, parts)
            whole = _Test(each, look, WORSE if each.leaks else way)
            decisions[id(each)] = _decision(whole, math.log1p(margin), *alphas)
    return [decisions[id(each)] for each in comparisons]


def _shown(p_values: Sequence[float]) -> list[bool]:
    tests = zip(p_values, holm(p_values), strict=True)
    return [passed and p < WINNER_ALPHA for p, passed in tests]


@dataclass(frozen=True)
class _Test:
    """What can be shown of one comparison. Bounds are logarithms of costs."""

    comparison: Comparison
    look: Look | None
    shown: Direction | None = None  # the difference that its family found to be real

    def least(self, way: Direction) -> float:
        """The estimate of a difference that way, with every caveat counted against it."""
        cost = self.comparison.cost
        against = self.comparison.leeway(BETTER if way == WORSE else WORSE)
        return way * cost.mean - against if cost else -math.inf

    def p_value(self, way: Direction) -> float:
        cost, least = self.comparison.cost, self.least(way)
        if cost is None or cost.error is None or least <= 0:
            return 1
        p_value = replace(cost, mean=least).p_value or 0
        if self.look:
            early = replace(self._untold(cost), mean=least).p_value or 0
            p_value = max(p_value, early * ALPHA / self.look.alpha(self.comparison))
        return p_value * (self.look.plans if self.look else 1)

    def reach(self, confidence: float = CONFIDENCE) -> float:
        if not (cost := self.comparison.cost):
            return math.inf
        early = self.look and self._untold(cost).half_width(1 - self.look.alpha(self.comparison))
        return max(cost.half_width(confidence), early or 0)

    def is_beyond(self, bound: float, way: Direction, *, wholly: bool = False) -> bool:
        """While a run goes on, the estimate is not enough. A leak scatters its own ratio."""
        wholly |= bool(self.look) and not self.comparison.leaks
        return self.shown == way and self.least(way) - (self.reach() if wholly else 0) > bound

    def is_within(self, bound: float, way: Direction, reach: float) -> bool:
        each = self.comparison
        if each.cost is None or each.hides:
            return False
        return way * each.cost.mean + each.leeway(way) + reach <= bound

    def obstacle(self, bound: float, way: Direction) -> Caveat | None:
        """The caveat that would leave it undecided even if the estimate were exact."""
        each = self.comparison
        if each.cost is None:
            return min(each.caveats, key=lambda caveat: not caveat.leaves_no_figure, default=None)
        if self.least(way) > bound or self.is_within(bound, way, 0):
            return None
        is_beyond = way * each.cost.mean > bound
        doubts = each.doubts((BETTER if way == WORSE else WORSE) if is_beyond else way)
        hiding = (caveat for caveat in each.caveats if caveat.hides)
        return max(doubts, key=lambda doubt: doubt[1])[0] if doubts else next(hiding)

    def _untold(self, cost: LogEstimate) -> LogEstimate:
        starts = self.comparison.scatter.starts or 1
        return cost.widened(2 * UNTOLD_SPREAD**2 / starts) if starts < TELLING_STARTS else cost


def _decision(whole: _Test, margin: float, alpha: float, strict_alpha: float) -> Decision:
    parts, decided = [], []
    for each in whole.comparison.parts:
        # A part needs less to agree with its whole than to stand alone. A sole level is its whole.
        test, way = _Test(each, whole.look), _leaning(each)
        own = ALPHA if whole.shown == way else strict_alpha
        is_sole = each.cost == whole.comparison.cost
        shown = whole.shown if is_sole else way if test.p_value(way) < own else None
        parts.append(replace(test, shown=shown))
        decided.append(_verdict(parts[-1], margin, alpha if is_sole else own))
    decision = _verdict(whole, margin, alpha)
    if decision.verdict == "equivalent" and any(differs(part.comparison, margin) for part in parts):
        decision = replace(decision, verdict="inconclusive")
    checks = [_check(limit, whole, parts) for limit in whole.comparison.limits]
    return replace(decision, parts=decided, checks=checks)


def differs(comparison: Comparison, margin: float) -> bool:
    """Whether its whole 95% interval is beyond `margin`, which is a logarithm."""
    cost = comparison.cost
    return cost is not None and abs(cost.mean) - cost.half_width() > margin


def keeps_up(comparison: Comparison, margin: float, rivals: int, look: Look | None = None) -> bool:
    """Whether it is shown to be within the margin of its baseline, or better.

    Only the true best of the rivals can make that wrong, but it can for any of as many targets, so
    they share the chance of 5%. These are Hsu's comparisons with the best, by Bonferroni's bound.
    """
    test = _Test(comparison, look)
    reach = test.reach(1 - (1 - EQUIVALENCE_CONFIDENCE) / rivals)
    return test.is_within(math.log1p(margin), WORSE, reach)


def _leaning(comparison: Comparison) -> Direction:
    return BETTER if comparison.cost and comparison.cost.mean < 0 else WORSE


def _verdict(test: _Test, margin: float, alpha: float) -> Decision:
    each, way = test.comparison, _leaning(test.comparison)
    if each.cost and each.cost.error is None:
        return Decision(each, None, alpha)
    if test.is_beyond(margin, way):
        return Decision(each, _DIRECTIONS[way], alpha)
    reach = test.reach(EQUIVALENCE_CONFIDENCE)
    if all(test.is_within(margin, either, reach) for either in _DIRECTIONS):
        return Decision(each, "equivalent", alpha)
    obstacle = test.obstacle(margin, way)
    if not obstacle and test.least(way) <= margin:
        obstacle = test.obstacle(margin, BETTER if way == WORSE else WORSE)
    return Decision(each, "inconclusive", alpha, obstacle)


def _check(limit: Limit, whole: _Test, parts: Sequence[_Test]) -> Check:
    """One part of many is past a limit by chance too easily, so its whole interval must be.

    A pass needs every limit to be kept, so their number adds no chance of a wrong one.
    """
    each, bound = whole.comparison, limit.cost
    broken = [whole] if whole.is_beyond(bound, WORSE) else []
    broken += [part for part in parts if part.is_beyond(bound, WORSE, wholly=True)]
    if broken:
        return Check(limit, "failed", each, broken[0].comparison)
    is_kept = whole.is_within(bound, WORSE, whole.reach())
    open_ = [part for part in parts if not part.is_within(bound, WORSE, 0)]
    if is_kept and not open_:
        return Check(limit, "passed", each, each)
    test = open_[0] if open_ and whole.is_within(bound, WORSE, 0) else whole
    return Check(limit, "undecided", each, test.comparison, test.obstacle(bound, WORSE))
