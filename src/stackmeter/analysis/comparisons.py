"""One target against another in one metric: its ratio, its caveats and the limits on it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple

from stackmeter.analysis.caveats import BelowClock, Caveat, GeneratorBound, SlowedAlike
from stackmeter.analysis.metrics import Metric
from stackmeter.analysis.observations import Side
from stackmeter.analysis.ratios import Ratios, ratios_of
from stackmeter.analysis.sources import MEASURED, Source
from stackmeter.analysis.statistics import LogEstimate
from stackmeter.analysis.trials import grouped
from stackmeter.config.limits import LimitName
from stackmeter.config.loads import AnyLevel

Direction = Literal[1, -1]
WORSE: Direction = 1
BETTER: Direction = -1


class Limit(NamedTuple):
    key: LimitName | None  # of `fail-if-worse`; None is `fail-if-slower`
    share: float

    @classmethod
    def at_cost(cls, cost: float) -> "Limit":
        return cls(None, -math.expm1(-cost))

    @property
    def cost(self) -> float:
        """The logarithm of the highest cost that keeps it."""
        is_on_speed = self.key in (None, "throughput")
        return -math.log1p(-self.share) if is_on_speed else math.log1p(self.share)


@dataclass(frozen=True)
class Comparison:
    plan: str
    baseline: str
    target: str
    metric: Metric
    cost: LogEstimate | None  # their ratio, turned if need be so that above 1 is worse
    of_baseline: Sequence[Caveat] = ()
    of_target: Sequence[Caveat] = ()
    label: str | None = None
    level: AnyLevel | None = None
    source: Source = MEASURED
    values: tuple[float | None, float | None] = (None, None)  # the baseline's and the target's
    parts: Sequence["Comparison"] = ()  # the same at each level, and with one user
    scatter: Ratios = field(default_factory=Ratios)  # how its rounds and starts varied
    limits: Sequence[Limit] = ()
    is_headline: bool = False  # it is what the plan is judged by
    leaks: bool = False  # the target's memory kept growing, and the baseline's did not

    @property
    def ratio(self) -> LogEstimate | None:
        """The target's figure over the baseline's."""
        return self.cost and (self.cost if self.metric.sign > 0 else self.cost.inverse())

    @property
    def caveats(self) -> list[Caveat]:
        return [*self.of_baseline, *self.of_target]

    @property
    def hides(self) -> bool:
        return any(caveat.hides for caveat in self.caveats)

    def doubts(self, direction: Direction) -> list[tuple[Caveat, float]]:
        """The caveats by which the target may be worse, or better, and by how much."""
        ours, theirs = (self.of_target, self.of_baseline)[::direction]
        found = [(each, each.worse_by) for each in ours] + [(e, e.better_by) for e in theirs]
        return [(caveat, size) for caveat, size in found if size]

    def leeway(self, direction: Direction) -> float:
        return sum(size for _, size in self.doubts(direction))

    @property
    def reducible_width(self) -> float:
        """The part of its half-width that a longer run would narrow, as a logarithm.

        No number of rounds lessens the allowance for the single start of a `url` target.
        """
        if self.cost is None or self.cost.error is None:
            return 0
        error = math.sqrt(max(0, self.cost.error**2 - self.scatter.lasting_variance))
        return replace(self.cost, error=error).half_width()


def compare(plan: str, baseline: Side, target: Side, *, paired: bool = True) -> Comparison:
    """Round by round if `paired`, and otherwise mean over mean."""
    ratios = ratios_of(baseline, target, paired=paired)

    def at(level: AnyLevel | None, old: Sequence[Caveat], new: Sequence[Caveat]) -> Comparison:
        ratio = ratios.at(level)
        too_quick = all(any(isinstance(each, BelowClock) for each in own) for own in (old, new))
        if too_quick or any(each.leaves_no_figure for each in (*old, *new)):
            ratio = None
        return Comparison(
            plan,
            baseline.name,
            target.name,
            target.metric,
            ratio and (ratio if target.metric.sign > 0 else ratio.inverse()),
            [each for each in old if each.bears],
            [each for each in new if each.bears],
            label=target.label,
            level=level,
            source=target.source,
            values=ratios.values[level] if ratio else (None, None),
            scatter=ratios,
        )

    levels = sorted(filter(None, {*baseline.caveats, *target.caveats}), key=lambda each: each.key)
    parts = [at(level, *_side_by_side(baseline, target, level)) for level in levels]
    old = [*baseline.caveats.get(None, ()), *_of_generator([each.of_baseline for each in parts])]
    new = [*target.caveats.get(None, ()), *_of_generator([each.of_target for each in parts])]
    return replace(at(None, old, new), parts=parts)


def _of_generator(levels: Sequence[Sequence[Caveat]]) -> Iterator[Caveat]:
    """What holds a target back at one level does so overall. The gravest of each kind stands."""
    found = (caveat for level in levels for caveat in level if caveat.of_generator)
    for alike in grouped(found, type).values():
        yield max(alike, key=lambda each: each.better_by + each.worse_by)


def _side_by_side(baseline: Side, target: Side, level: AnyLevel) -> list[list[Caveat]]:
    """A generator that is the limit for both adds its time to both, which cannot turn them round.

    That holds with one user, since nothing queues, and for one label or percentile among the rest.
    There, whatever more it spent on a target's requests counts in that target's favour.
    """
    sides = [list(side.caveats.get(level, ())) for side in (baseline, target)]
    bounds = [each for own in sides for each in own if isinstance(each, GeneratorBound)]
    if len(bounds) < 2 or target.metric.name in ("cpu", "cpu-use"):
        return sides
    one_user = all((each.generator, each.users) == ("jmeter", 1) for each in bounds)
    is_detail = target.metric.by_label and (target.label or target.metric.name != "mean")
    if one_user or is_detail:
        cheaper = min(each.cpu_seconds for each in bounds)
        for own, bound in zip(sides, bounds, strict=True):
            excess = 0 if one_user or not cheaper else math.log(bound.cpu_seconds / cheaper)
            own[own.index(bound)] = SlowedAlike(
                bound.target, better_by=min(excess, bound.better_by), hides=True
            )
    return sides
