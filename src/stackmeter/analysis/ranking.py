"""Targets in order of speed, with every pair of them judged, and the tiers that they form."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, pairwise
from statistics import fmean

from stackmeter.analysis.comparisons import Comparison, compare
from stackmeter.analysis.contests import without_interval
from stackmeter.analysis.evidence import Evidence
from stackmeter.analysis.judge import Decision, Look, decide
from stackmeter.analysis.observations import Side
from stackmeter.analysis.results import MetricVerdict

LEAST_TARGETS = 3

_Pairs = dict[tuple[str, str], Comparison]  # by target and baseline
_OPPOSITE: dict[MetricVerdict | None, MetricVerdict] = {"better": "worse", "worse": "better"}


@dataclass(frozen=True)
class RankedSides:
    sides: list[Side]  # the fastest first
    pairs: Mapping[tuple[str, str], Decision]  # each of them, with each later one as its baseline

    @property
    def neighbours(self) -> list[Decision]:
        return [self.pairs[one.name, next_.name] for one, next_ in pairwise(self.sides)]

    @property
    def sound(self) -> list[str]:
        """Those whose figures can be trusted. They come before the others."""
        return [side.name for side in self.sides if side.has_figure and not _is_flawed(side)]

    def against(self, target: str, baseline: str) -> Decision:
        found = self.pairs.get((target, baseline))
        return found or _turned_decision(self.pairs[baseline, target])

    def beaten_by(self, target: str) -> list[str]:
        """Those that it is shown to be faster than."""
        others = (name for name in self.sound if name != target)
        return [name for name in others if self.against(target, name).verdict == "better"]

    def tiers(self) -> dict[str, int]:
        """A tier ends only where every target so far is shown to be faster than every later one.

        Ties are not transitive: a may tie with b, and b with c, though a beats c. Any line through
        such a chain would part two targets that a second run could turn round, so it has none.
        """
        names, tiers, tier = self.sound, {}, 1
        if len(names) > 1 and not any(self.pairs[pair].verdict for pair in combinations(names, 2)):
            return {}
        for count, name in enumerate(names, 1):
            tiers[name] = tier
            across = (self.pairs[one, other] for one in names[:count] for other in names[count:])
            tier += all(each.verdict == "better" for each in across)
        return tiers


def rank(
    plans: Mapping[str, Sequence[Side]], margin: float, *, paired: bool
) -> dict[str, RankedSides]:
    """Any two targets might have come out as neighbours, so all pairs are one family of tests."""
    pairs = {plan: _pairs(plan, sides, paired) for plan, sides in plans.items()}
    return _ranked(plans, pairs, margin, None)


def rank_plans(plans: Sequence[Evidence], look: Look | None = None) -> dict[str, RankedSides]:
    """The same for those plans of a run that have been measured."""
    fields, pairs = {}, {}
    for each in plans:
        plan, targets = each.plan.name, each.run.manifest.targets
        sides = [each.side(target.name, each.judging.metric) for target in targets]
        if any(side.observations for side in sides):
            fields[plan], pairs[plan] = sides, _pairs(plan, sides, paired=True)
            if each.plan.rounds == 1:
                pairs[plan] = {key: without_interval(own) for key, own in pairs[plan].items()}
    return _ranked(fields, pairs, plans[0].run.manifest.settings.margin, look) if fields else {}


def _ranked(
    plans: Mapping[str, Sequence[Side]],
    pairs: Mapping[str, _Pairs],
    margin: float,
    look: Look | None,
) -> dict[str, RankedSides]:
    orders = {plan: _in_order(sides, pairs[plan]) for plan, sides in plans.items()}
    family = [
        pairs[plan].get((ahead.name, behind.name)) or _turned(pairs[plan][behind.name, ahead.name])
        for plan, sides in orders.items()
        for ahead, behind in combinations(sides, 2)
    ]
    decided: dict[str, dict[tuple[str, str], Decision]] = defaultdict(dict)
    for each, decision in zip(family, decide(family, margin, look), strict=True):
        decided[each.plan][each.target, each.baseline] = decision
    return {plan: RankedSides(sides, decided[plan]) for plan, sides in orders.items()}


def _pairs(plan: str, sides: Sequence[Side], paired: bool) -> _Pairs:
    """By name, so that the order in which they were given changes nothing."""
    return {
        (other.name, one.name): compare(plan, one, other, paired=paired)
        for one, other in combinations(sorted(sides, key=lambda side: side.name), 2)
    }


def _in_order(sides: Sequence[Side], pairs: _Pairs) -> list[Side]:
    """By each one's mean lead over all, so that a level or round that it missed cannot help it."""
    leads: dict[str, list[float]] = defaultdict(lambda: [0.0])
    for each in pairs.values():
        if each.cost:
            leads[each.baseline].append(each.cost.mean)
            leads[each.target].append(-each.cost.mean)

    def standing(side: Side) -> tuple[bool, bool, float, str]:
        return not side.has_figure, _is_flawed(side), -fmean(leads[side.name]), side.name

    return sorted(sides, key=standing)


def _is_flawed(side: Side) -> bool:
    return any(caveat.cannot_win for caveat in side.caveats.get(None, ()))


def _turned(each: Comparison) -> Comparison:
    """With its target as the baseline."""
    return replace(
        each,
        baseline=each.target,
        target=each.baseline,
        cost=each.cost and each.cost.inverse(),
        of_baseline=each.of_target,
        of_target=each.of_baseline,
        values=each.values[::-1],
        parts=list(map(_turned, each.parts)),
    )


def _turned_decision(each: Decision) -> Decision:
    return replace(
        each,
        comparison=_turned(each.comparison),
        verdict=_OPPOSITE.get(each.verdict, each.verdict),
        parts=list(map(_turned_decision, each.parts)),
    )
