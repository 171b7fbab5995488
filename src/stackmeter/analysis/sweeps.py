"""What a sweep asks: which of a target's values is enough, and where two targets cross."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, pairwise, takewhile
from typing import NamedTuple, TypeVar

from stackmeter.analysis.evidence import Evidence
from stackmeter.analysis.judge import Decision, Look, keeps_up
from stackmeter.analysis.ranking import RankedSides, rank_plans
from stackmeter.analysis.trials import grouped
from stackmeter.config.sweep import Variant
from stackmeter.store.records import PlanRecord, TargetRecord

_Record = TypeVar("_Record", TargetRecord, PlanRecord)


def sweeps_among(records: Sequence[_Record]) -> dict[str, dict[str, Variant]]:
    """By the name of what was swept, and then by each variant's own."""
    found = [(record.name, record.variant) for record in records if record.variant]
    return {of: dict(own) for of, own in grouped(found, lambda each: each[1].of).items()}


def in_one_sweep(one: TargetRecord, other: TargetRecord) -> bool:
    return bool(one.variant and other.variant and one.variant.of == other.variant.of)


def are_numbers(values: Sequence[str]) -> bool:
    try:
        return all(math.isfinite(float(value)) for value in values)
    except ValueError:
        return False


def along_the_axis(values: Sequence[str]) -> list[str]:
    """Numbers ascend. Other values have no order but the one that they were listed in."""
    distinct = list(dict.fromkeys(values))
    return sorted(distinct, key=float) if are_numbers(distinct) else distinct


@dataclass(frozen=True)
class TargetSweep:
    """One target's variants on one plan: multiple comparisons with the best.

    The one that reads best has had the most luck, and the true best may be any other. So a variant
    is enough only if it is shown to keep up with every one of them.
    """

    variants: Sequence[str]  # in the order listed
    ranked: RankedSides
    margin: float
    look: Look | None = None

    @cached_property
    def sound(self) -> list[str]:
        """The fastest first. One that failed is not the best, and so nothing need match it."""
        return [name for name in self.ranked.sound if name in self.variants]

    @property
    def best(self) -> str | None:
        return next(iter(self.sound), None)

    def is_enough(self, variant: str) -> bool:
        return variant in self.sound and len(self.sound) > 1 and not self.doubts(variant)

    def is_beaten(self, variant: str) -> bool:
        return any(each.verdict == "worse" for each in self._against_rivals(variant))

    def doubts(self, variant: str) -> list[Decision]:
        """Its contests with those that it is not shown to keep up with."""
        contests = self._against_rivals(variant)
        return [
            e for e in contests if not keeps_up(e.comparison, self.margin, len(contests), self.look)
        ]

    def open_contests(self) -> Iterator[Decision]:
        """Those that stand between now and knowing the first value that is enough."""
        for name in takewhile(lambda each: not self.is_enough(each), self.variants):
            if name in self.sound and not self.is_beaten(name):
                yield from self.doubts(name)

    def _against_rivals(self, variant: str) -> list[Decision]:
        return [self.ranked.against(variant, rival) for rival in self.sound if rival != variant]


class Crossing(NamedTuple):
    ahead: str  # up to `before`
    overtaker: str  # which is ahead from `after`
    before: str  # the plans on either side of it
    after: str


def crossings(plans: Sequence[str], ranked: Mapping[str, RankedSides]) -> Iterator[Crossing]:
    """Each target must be shown to be the faster on its side, or any tie would cross by chance."""
    measured = [plan for plan in plans if plan in ranked]
    names = sorted({name for plan in measured for name in ranked[plan].sound})
    for pair in combinations(names, 2):
        leads = [
            (plan, one)
            for plan in measured
            for one, other in (pair, pair[::-1])
            if other in ranked[plan].sound and ranked[plan].against(one, other).verdict == "better"
        ]
        for (before, ahead), (after, overtaker) in pairwise(leads):
            if ahead != overtaker:
                yield Crossing(ahead, overtaker, before, after)


def open_contests(evidence: Evidence) -> list[Decision]:
    """What a plan's sweeps still need to have decided, while the run may go on."""
    manifest, look = evidence.run.manifest, Look(len(evidence.run.manifest.plans))
    swept = sweeps_among(manifest.targets)
    if not (swept or evidence.plan.variant):
        return []
    found: list[Decision] = []
    for ranked in rank_plans([evidence], look).values():
        for variants in swept.values():
            found += TargetSweep(
                [*variants], ranked, manifest.settings.margin, look
            ).open_contests()
        for pair in combinations(ranked.sound, 2) if evidence.plan.variant else ():
            is_open = ranked.pairs[pair].verdict in (None, "inconclusive")
            if is_open and not in_one_sweep(*map(evidence.run.target, pair)):
                found.append(ranked.pairs[pair])
    return found
