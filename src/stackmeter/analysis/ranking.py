"""Three or more targets in order of speed, each set against the next."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise
from statistics import fmean
from typing import NamedTuple

from stackmeter.analysis.comparisons import compare
from stackmeter.analysis.judge import Decision, decide
from stackmeter.analysis.observations import Side

LEAST_TARGETS = 3


class RankedSides(NamedTuple):
    sides: list[Side]  # the fastest first
    neighbours: list[Decision]  # each of them but the last, with the next as its baseline


def rank(
    plans: Mapping[str, Sequence[Side]], margin: float, *, paired: bool
) -> dict[str, RankedSides]:
    """Any two targets might have come out as neighbours, so all pairs are one family of tests."""
    orders = {
        plan: _in_order(plan, sides, paired)
        for plan, sides in plans.items()
        if len(sides) >= LEAST_TARGETS
    }
    pairs = {
        (plan, ahead.name, behind.name): compare(plan, behind, ahead, paired=paired)
        for plan, sides in orders.items()
        for ahead, behind in combinations(sides, 2)
    }
    decided = dict(zip(pairs, decide(list(pairs.values()), margin), strict=True))
    return {
        plan: RankedSides(
            sides, [decided[plan, one.name, next_.name] for one, next_ in pairwise(sides)]
        )
        for plan, sides in orders.items()
    }


def _in_order(plan: str, sides: Sequence[Side], paired: bool) -> list[Side]:
    """By each one's mean lead over all, so that a level or round that it missed cannot help it."""
    leads: dict[str, list[float]] = defaultdict(lambda: [0.0])
    for one, other in combinations(sorted(sides, key=lambda side: side.name), 2):
        if cost := compare(plan, one, other, paired=paired).cost:
            leads[one.name].append(cost.mean)
            leads[other.name].append(-cost.mean)

    def standing(side: Side) -> tuple[bool, bool, float, str]:
        flawed = any(caveat.cannot_win for caveat in side.caveats.get(None, ()))
        return not side.has_figure, flawed, -fmean(leads[side.name]), side.name

    return sorted(sides, key=standing)
