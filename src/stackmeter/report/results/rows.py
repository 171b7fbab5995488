"""Decisions as the rows of `comparisons`, `cross_checks`, `metrics` and `rankings`."""

from collections.abc import Callable, Iterator, Sequence
from itertools import zip_longest

from stackmeter.analysis.caveats import Caveat
from stackmeter.analysis.comparisons import BETTER, WORSE, Comparison
from stackmeter.analysis.judge import Decision
from stackmeter.analysis.observations import Side
from stackmeter.analysis.ranking import RankedSides
from stackmeter.analysis.results import (
    CaveatRow,
    ComparisonRow,
    CrossCheck,
    Estimate,
    Measure,
    MetricComparison,
    MetricVerdict,
    Place,
    Ranking,
    Results,
    Verdict,
)
from stackmeter.analysis.sources import ONE_USER
from stackmeter.report.wording.caveats import clause, deed
from stackmeter.report.wording.checks import why_limited

Adviser = Callable[[Decision], str]

OF_SPEED: dict[MetricVerdict | None, Verdict] = {
    "better": "faster",
    "worse": "slower",
    "equivalent": "equivalent",
    "inconclusive": "inconclusive",
}
_MEASURES: dict[str, Measure] = {"throughput": "throughput", "capacity": "capacity"}


def comparison_rows(
    decision: Decision, advise: Adviser, others: Sequence[Comparison] = ()
) -> Iterator[ComparisonRow]:
    """The plan's row, followed by those of its levels. `others` may hold its CPU time."""
    whole = decision.comparison
    place = whole.plan, whole.target, "cpu", whole.source
    cpu = {
        part.level: part.ratio.estimate()
        for each in others
        if (each.plan, each.target, each.metric.name, each.source) == place
        for part in (each, *each.parts)
        # A server that is not kept busy spends CPU time on waiting, so reads as costlier.
        if part.ratio and not any(caveat.of_generator for caveat in part.caveats)
    }
    for own in decision, *(part for part in decision.parts if part.comparison.source != ONE_USER):
        each, speed = own.comparison, speed_of(own.comparison, whole.metric.name == "capacity")
        is_open = whole.metric.name == "capacity" and own.obstacle and own.obstacle.is_lower_bound
        yield ComparisonRow(
            plan=each.plan,
            level=each.level,
            baseline=each.baseline,
            target=each.target,
            ratio=speed,
            measure=_MEASURES.get(each.metric.name, "latency"),
            verdict=OF_SPEED.get(own.verdict),
            p_value=each.cost.p_value if each.cost and not is_open else None,
            cpu_ratio=cpu.get(each.level),
            generator_bound=any(caveat.of_generator for caveat in each.caveats),
            advice=advise(own) if own.verdict == "inconclusive" else None,
            lower_bounds=_whose(each, lambda caveat: caveat.is_lower_bound),
            cannot_win=_whose(each, lambda caveat: caveat.cannot_win),
            caveats=_caveat_rows(each),
            generator=each.source.generator,
        )


def cross_check_rows(
    decision: Decision, advise: Adviser, results: Results, others: Sequence[Comparison] = ()
) -> Iterator[CrossCheck]:
    rates = {(c.plan, c.target, c.level): c.throughput for c in results.cross_check_cells}
    for row in comparison_rows(decision, advise, others):
        theirs, ours = (
            rates.get((row.plan, name, row.level), Estimate(value=None))
            for name in (row.baseline, row.target)
        )
        unbroken = decision.comparison.source.unbroken
        yield CrossCheck(
            **dict(row), unbroken=unbroken, baseline_throughput=theirs, target_throughput=ours
        )


def metric_rows(decisions: Sequence[Decision]) -> Iterator[MetricComparison]:
    """Those of the one-user pass come last."""
    found = (p for d in decisions if d.comparison.metric.tabulated for p in (d, *d.parts))
    for own in sorted(found, key=lambda each: each.comparison.source == ONE_USER):
        each = own.comparison
        yield MetricComparison(
            plan=each.plan,
            level=each.level,
            label=each.label,
            metric=each.metric.name,
            baseline=each.baseline,
            target=each.target,
            ratio=each.ratio.estimate() if each.ratio else Estimate(value=None),
            verdict=own.verdict or "inconclusive",
            baseline_value=each.values[0],
            target_value=each.values[1],
            reason=why_limited(each, own.obstacle or next(iter(each.caveats), None)),
            caveats=_caveat_rows(each),
            generator=each.source.generator,
        )


def ranking(plan: str, order: RankedSides) -> Ranking:
    places, tiers = [], order.tiers()
    for number, (side, against) in enumerate(zip_longest(order.sides, order.neighbours), 1):
        places.append(place := place_of(side, number))
        place.tier = tiers.get(side.name)
        place.faster_than = [] if place.set_aside else order.beaten_by(side.name)
        if against:
            place.ahead_by = speed_of(against.comparison, bounded=True)
            if not (place.ahead_by.low or place.ahead_by.high) and against.verdict:
                place.ahead_by = Estimate(value=None)  # two lower bounds leave nothing known
            place.verdict = OF_SPEED.get(against.verdict)
    first = order.sides[0]
    measure = _MEASURES.get(first.metric.name, "latency")
    return Ranking(plan=plan, measure=measure, generator=first.source.generator, places=places)


def place_of(side: Side, number: int) -> Place:
    flaw = next((caveat for caveat in side.caveats.get(None, ()) if caveat.cannot_win), None)
    if flaw or not side.has_figure:
        why = deed(flaw) if flaw else "has no usable trial"
        return Place(target=side.name, rank=number, note=why, set_aside=True)
    is_bound = any(caveat.is_lower_bound for own in side.caveats.values() for caveat in own)
    note = "may be faster than it reads" if is_bound else None
    return Place(target=side.name, rank=number, note=note, lower_bound=is_bound)


def speed_of(comparison: Comparison, bounded: bool) -> Estimate:
    """If `bounded`, a lower bound leaves that end of the interval open."""
    if comparison.cost is None:
        return Estimate(value=None)
    speed = comparison.cost.inverse().estimate()
    slower, faster = (
        bounded and any(caveat.is_lower_bound for caveat, _ in comparison.doubts(way))
        for way in (WORSE, BETTER)
    )
    return Estimate(
        value=speed.value, low=None if slower else speed.low, high=None if faster else speed.high
    )


def _whose(comparison: Comparison, test: Callable[[Caveat], bool]) -> list[str]:
    return list(dict.fromkeys(each.target for each in comparison.caveats if test(each)))


def _caveat_rows(comparison: Comparison) -> list[CaveatRow]:
    return [CaveatRow(code=e.code, target=e.target, message=clause(e)) for e in comparison.caveats]
