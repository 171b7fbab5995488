"""Many targets on all plans at once: their tiers, their speeds and what each costs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from statistics import geometric_mean, median

from stackmeter.analysis.bottleneck import cores_for_targets
from stackmeter.analysis.results import Cell, Estimate, Place, Ranking, Results
from stackmeter.analysis.trials import grouped
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Opening, Panel, Table, TargetName
from stackmeter.report.charts.chart import Chart, keyed
from stackmeter.report.charts.league import Square, league_chart
from stackmeter.report.charts.palette import Palette
from stackmeter.report.plan_view import PlanView, target_names
from stackmeter.report.units import PER_SECOND
from stackmeter.report.wording.phrases import GENERATORS, listed

_LEAST_ON_ONE_PLAN = 5  # targets; fewer are told in a sentence
_MOST_ON_A_PHONE = 5  # plans; more scroll there
_MOST_NAMED = 4
_UNITS = {"throughput": "requests a second", "latency": "ms", "capacity": "arrivals a second"}
_CPU = "Requests a CPU second"


@dataclass(frozen=True)
class _Standing:
    """One target's on one plan."""

    plan: PlanView
    ranking: Ranking
    place: Place
    total: Cell | None

    @property
    def figure(self) -> float | None:
        return self.plan.figure(self.total).value if self._is_sound and self.total else None

    @property
    def speed(self) -> float:
        return (self.figure or 0) and (self.figure or 0) ** (-1 if self._is_a_time else 1)

    @property
    def shown(self) -> figures.Rounded:
        if not (self.figure and self.total):
            return figures.Rounded(self.plan.failing.get(self.place.target) or "no result")
        if self.place.lower_bound:
            return figures.estimate(self.plan.figure(self.total)).bounded(self._bound)
        return self.plan.shown(self.total, PER_SECOND)[0]

    @property
    def in_short(self) -> str:
        if not self.figure:
            return "failed" if self.total else "none"
        is_large = self.figure >= 1000
        digits = figures.number(self.figure / 1000 if is_large else self.figure, 2)
        return f"{self._sign}{digits}{'k' * is_large}"

    @property
    def with_tier(self) -> str:
        figure = self._sign + figures.number(self.figure) if self.figure else self.shown.value
        return f"{figure} [{self.place.tier}]" if self.place.tier else figure

    @property
    def loaded(self) -> Cell | None:
        """Its total in the trials that the run stands by."""
        return (
            (self.plan.checked(self.total) or self.total) if self._is_sound and self.total else None
        )

    @property
    def per_cpu_second(self) -> Estimate:
        usage = self.loaded and self.loaded.target_usage
        each = usage.cpu_ms_per_request.inverse() if usage else Estimate(value=None)
        return Estimate(**{key: end and end * 1000 for key, end in each})

    @property
    def peak_bytes(self) -> int | None:
        usage = self.loaded and self.loaded.target_usage
        return usage.peak_bytes if usage else None

    @property
    def p99(self) -> float | None:
        """None for a search, which overloads its target on purpose."""
        is_known = self.total and self._is_sound and not self.plan.overloads
        return self.plan.timed(self.total).latency_ms.p99 if is_known and self.total else None

    @property
    def _is_sound(self) -> bool:
        return not self.place.set_aside

    @property
    def _is_a_time(self) -> bool:
        return self.ranking.measure == "latency"

    @property
    def _bound(self) -> figures.Bound:
        return "at most" if self._is_a_time else "at least"

    @property
    def _sign(self) -> str:
        return "≥≤"[self._is_a_time] * self.place.lower_bound


class _League:
    def __init__(self, results: Results, plans: Sequence[PlanView]) -> None:
        self.results, views = results, {plan.name: plan for plan in plans}
        self.by_plan = {
            ranking.plan: list(_standings(views[ranking.plan], ranking))
            for ranking in results.rankings
        }
        everyones = (each for own in self.by_plan.values() for each in own)
        by_target = grouped(everyones, lambda each: each.place.target)
        self.by_target = dict(sorted(by_target.items(), key=lambda item: self._order(item[1])))

    def share(self, standing: _Standing) -> float:
        return standing.speed and standing.speed / max(
            each.speed for each in self.by_plan[standing.plan.name]
        )

    @property
    def units(self) -> str:
        by_unit = grouped(self.results.rankings, lambda ranking: _UNITS[ranking.measure])
        if len(by_unit) == 1:
            return next(iter(by_unit))
        return "; ".join(
            f"{unit} on {listed(r.plan for r in own)}" for unit, own in by_unit.items()
        )

    def _order(self, own: Sequence[_Standing]) -> tuple[int, float]:
        shares = list(filter(None, map(self.share, own)))
        return -len(shares), -geometric_mean(shares or [1])


def _standings(plan: PlanView, ranking: Ranking) -> Iterator[_Standing]:
    totals = {total.target: total for total in plan.totals}
    return (_Standing(plan, ranking, place, totals.get(place.target)) for place in ranking.places)


def league_opening(results: Results, plans: Sequence[PlanView]) -> Opening | None:
    """None where a gate or a study is the question, or where the answers are few enough to read."""
    settings, count = results.run.settings, len(results.run.targets)
    if not (settings and results.rankings) or settings.has_gate or results.study:
        return None
    if len(results.rankings) == 1 and count < _LEAST_ON_ONE_PLAN:
        return None
    league = _League(results, plans)
    names = listed(league.by_plan) if len(league.by_plan) == 1 else f"{len(league.by_plan)} plans"
    title, costs = f"{count} targets on {names}", _cost_panels(league)
    return Opening(
        title=title,
        findings=[_headline(league)],
        notes=[*_leaders(league), *_chains(league), *_lower_bounds(league), *_one_core(results)],
        panels=[_picture(league, title), *costs, _every_figure(league)],
        tables=[_speeds(league), *(panel.table for panel in costs if panel.table)],
        key="Tiers are in brackets. Targets that cannot be told apart share a tier.",
        covers={plan.name for plan in plans if plan.name in league.by_plan and not plan.failing},
    )


def _headline(league: _League) -> str:
    tiers = {each.place.tier for own in league.by_plan.values() for each in own} - {None}
    if not tiers:
        return "The targets have no tiers, since there are too few sound trials for a verdict."
    if tiers == {1}:
        return "No target, or group of targets, is shown to be faster than all the rest."
    leaders = [_unbeaten(league, plan) for plan in league.by_plan]
    firsts = grouped(league.by_target, lambda target: sum(target in own for own in leaders))
    most, plans = max(firsts), len(league.by_plan)
    where = f"on {most} of the {plans} plans" if most < plans else "on every plan"
    if plans == 1:
        where = f"on {listed(league.by_plan)}"
    verb = "is" if len(firsts[most]) == 1 else "are" if most == plans else "are each"
    return f"{_named(firsts[most])} {verb} unbeaten {where}."


def _unbeaten(league: _League, plan: str) -> list[str]:
    """Not the whole top tier, which one noisy target can stretch from the first to the last."""
    places = [each.place for each in league.by_plan[plan] if each.place.tier]
    beaten = {name for place in places for name in place.faster_than}
    return [place.target for place in places if place.target not in beaten]


def _leaders(league: _League) -> Iterator[str]:
    def top(plan: str) -> str:
        first = _unbeaten(league, plan)
        return "every target" if len(first) == len(league.by_target) else _named(first or ["none"])

    if len(by_top := grouped(league.by_plan, top)) > 1:
        clauses = (f"on {listed(plans)}, {names}" for names, plans in by_top.items())
        yield f"None is shown to be faster than these: {'; '.join(clauses)}."


def _chains(league: _League) -> Iterator[str]:
    """Or a reader would take any two targets of such a tier for equals."""
    ends: dict[str, str] = {}
    for plan, own in league.by_plan.items():
        for one, other in product((each.place for each in own), (e.place for e in own[::-1])):
            if one.tier == other.tier and other.target in one.faster_than:
                ends.setdefault(plan, f"{one.target} is faster than {other.target} on {plan}")
    if ends:
        yield (
            f"On {listed(ends)}, a chain of ties joins targets that do differ in one tier: "
            f"{next(iter(ends.values()))}, for one. More starts may part them."
        )


def _lower_bounds(league: _League) -> Iterator[str]:
    held = [each for own in league.by_plan.values() for each in own if each.place.lower_bound]
    for generator, own in grouped(held, lambda each: each.ranking.generator).items():
        places = grouped(own, lambda each: each.plan.name).items()
        whose = "; ".join(f"{_named(e.place.target for e in on)} on {plan}" for plan, on in places)
        yield (
            f"{'Even ' * (generator == 'wrk')}{GENERATORS[generator]} held back {whose}. Such a "
            "speed is a lower bound, and never puts its target in a lower tier."
        )


def _had_one_core(results: Results) -> bool:
    started = not any(target.url for target in results.run.targets)
    return started and cores_for_targets(results.environment) == 1


def _one_core(results: Results) -> Iterator[str]:
    if not _had_one_core(results):
        return
    shared = any(total.database_usage for total in results.totals)
    yield (
        f"Each server had one core{', which the database shared' * shared}. That hides how well "
        "it uses several: a server with one thread would need more processes, and so more memory, "
        "and one with many threads would meet its locks but could collect garbage on the side. "
        "The order may differ on more cores."
    )


def _named(targets: Iterable[str]) -> str:
    names = list(targets)
    if len(names) > _MOST_NAMED + 1:
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} others"]
    return listed(names)


def _picture(league: _League, title: str) -> Panel:
    palette, plans = Palette(target_names(league.results)), list(league.by_plan)
    squares = [
        Square(
            row,
            plans.index(each.plan.name),
            each.in_short,
            f"{palette.label(target)}: {each.shown}",
            each.place.tier,
            league.share(each),
        )
        for row, (target, own) in enumerate(league.by_target.items())
        for each in own
    ]
    spec = league_chart(list(map(palette.label, league.by_target)), plans, squares)
    if any(each.place.lower_bound for own in league.by_plan.values() for each in own):
        spec = keyed(spec, "≥ or ≤: the load generator was the limit, so the target may be faster")
    if left_out := league.results.run.left_out:
        spec = keyed(spec, f"Could not be built or started: {_named(left_out)}")
    caption = (
        f"Figures are {league.units}, and a bar is a share of the speed of that plan's fastest. "
        "The circle holds the tier: each target is shown to be faster than all in lower tiers. "
        f"{_conditions(league)}"
    )
    chart = Chart("league", title, spec, wide=True, shrinks=len(plans) <= _MOST_ON_A_PHONE)
    return Panel("Speed and tier", caption, chart, wide=True)


def _conditions(league: _League) -> str:
    """For a picture that is shown far from its report."""
    plans = [own[0].plan for own in league.by_plan.values()]
    loads = {tuple(map(plan.load_name, plan.levels)) for plan in plans}
    load = f" at {listed(*loads)}" if len(loads) == 1 and all(loads) else ""
    senders = listed(GENERATORS[each.generator] for each in league.results.rankings)
    return f"Measured with {senders}{load}{', one core a server' * _had_one_core(league.results)}."


def _speeds(league: _League) -> Table:
    rows: list[list[Entry]] = [
        [target, *(each.with_tier for each in own)] for target, own in league.by_target.items()
    ]
    units = league.units
    return Table([units[0].upper() + units[1:] if units != "ms" else units, *league.by_plan], rows)


def _cost_panels(league: _League) -> list[Panel]:
    """None where every target was given by its URL, and so could not be watched."""
    run = league.results.run
    if all(target.url for target in run.targets):
        return []
    rows: list[list[Entry]] = []
    for target, own in league.by_target.items():
        is_held = any(each.place.lower_bound for each in own)
        requests = _typical([each.per_cpu_second.value for each in own])
        starts = run.start_seconds.get(target)
        rows.append(
            [
                TargetName(target),
                "≥" * bool(is_held and requests) + figures.number(requests, 2),
                figures.size(max(filter(None, (each.peak_bytes for each in own)), default=None)),
                figures.number(_typical([each.p99 for each in own]), 2),
                f"{max(median(starts), 0.1):.1f}" if starts else figures.UNKNOWN,
            ]
        )
    caption = (
        f"{'Requests and p99 are geometric means over the plans. ' * (len(league.by_plan) > 1)}"
        "CPU time is the server's own, without the database's, and memory is its peak. A server "
        "that was not kept busy spends CPU time on waiting, so has ≥. The start is the median time "
        "from its command to its first answer, before any warm-up."
    )
    table = Table(["Target", _CPU, "Memory", "p99 ms", "Seconds to start"], rows)
    return [Panel("What each costs", caption, table=table, wide=True)]


def _typical(values: Sequence[float | None]) -> float | None:
    """Unknown without every plan, since a mean that lacks a hard plan would flatter its target."""
    known = [value for value in values if value]
    return geometric_mean(known) if len(known) == len(values) else None


def _every_figure(league: _League) -> Panel:
    rows: list[list[Entry]] = [
        [
            each.plan.name + each.plan.mark,
            TargetName(each.place.target),
            figures.whole(each.place.tier),
            each.shown,
            figures.estimate(each.per_cpu_second).bounded(
                "at least" if each.place.lower_bound else None
            ),
            figures.size(each.peak_bytes),
            figures.milliseconds(each.p99),
        ]
        for own in league.by_plan.values()
        for each in own
    ]
    table = Table(["Plan", "Target", "Tier", "Speed", _CPU, "Memory", "p99 ms"], rows, 2)
    caption = (
        f"Speeds are {league.units}. Their intervals hold the machine's own changes of speed, "
        "which the tiers do not, since targets are compared side by side."
    )
    return Panel("Speed and cost on each plan", caption, table=table, wide=True, folded=True)
