"""Gather one target's readings on one plan into trends, on the basis that its baselines allow."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from stackmeter.analysis.history import conditions, readings
from stackmeter.analysis.history.model import Basis, Figure, Omission, Point, Series, Trend
from stackmeter.analysis.history.order import PastResults
from stackmeter.analysis.history.shifts import FEWEST
from stackmeter.analysis.metrics import METRICS
from stackmeter.analysis.results import Estimate
from stackmeter.analysis.timings import PERCENTILES
from stackmeter.store.records import PlanRecord, Settings, TargetRecord

_MANY_NAMES = "each run's target"
_PERCENTILE_RUNS = 4  # since two or three wild ones in a row are not rare


class Entry(NamedTuple):
    """One run's part in a trend."""

    run: int
    reading: readings.PastFigure  # in a chain, the link
    own: float | None  # the target's own figure
    conditions: Hashable  # only entries with the same can be set against each other
    machine: Hashable


class Gathered(NamedTuple):
    series: Series
    entries: dict[Figure, list[Entry]]


class _RunPart(NamedTuple):
    source: PastResults
    plan: PlanRecord
    target: TargetRecord


def gather(sources: Sequence[PastResults]) -> list[Gathered]:
    parts: dict[tuple[str, str], dict[int, _RunPart]] = defaultdict(dict)
    renamed = _named_after_commits(sources)
    for run, source in enumerate(sources):
        for plan in source.results.run.plans:
            for target in source.followed:
                name = _MANY_NAMES if renamed else target.name
                parts[plan.name, name][run] = _RunPart(source, plan, target)
    return [_series(plan, target, own) for (plan, target), own in parts.items()]


def _named_after_commits(sources: Sequence[PastResults]) -> bool:
    """Whether each run has one target, with a name and a commit that no other run has."""
    targets = [target for source in sources for target in source.followed]
    names, commits = {t.name for t in targets}, {t.commit for t in targets if t.commit}
    return 1 < len(sources) == len(targets) == len(names) == len(commits)


def _basis(parts: Sequence[_RunPart]) -> Basis:
    baselines = [part.source.baseline for part in parts if part.source.baseline]
    if len(baselines) < len(parts):
        return "own"
    commits = {(each.commit, each.dirty) for each in baselines if each.commit}
    alike = len({(each.name, *sorted(each.versions.items())) for each in baselines}) == 1
    if len(commits) <= 1 and (alike or all(each.commit for each in baselines)):
        return "fixed"
    linked = all(
        new.commit and new.commit == old.target.commit and not (new.dirty or old.target.dirty)
        for old, new in zip(parts, baselines[1:], strict=False)
    )
    return "chained" if linked else "own"


def _series(plan: str, target: str, parts: Mapping[int, _RunPart]) -> Gathered:
    basis = _basis(list(parts.values()))
    entries: dict[Figure, list[Entry]] = defaultdict(list)
    left_out = {}
    for run, part in parts.items():
        found = _entries(run, part, basis)
        if isinstance(found, Omission):
            left_out[run] = found
            continue
        for figure, entry in found.items():
            entries[figure].append(entry)
    points = _chained if basis == "chained" else _plain
    in_order = {figure: entries[figure] for figure in sorted(entries, key=_place)}
    sources = [part.source for part in parts.values()]
    series = Series(
        plan=plan,
        target=target,
        basis=basis,
        baseline=next((source.baseline for source in sources if source.baseline), None),
        margin=(sources[-1].results.run.settings or Settings(seed=0)).margin,
        measured={run: part.target for run, part in parts.items()},
        omissions=left_out,
        trends=[
            Trend(**dict(key), points=list(points(own)), searched=_can_show_a_step(key, own, basis))
            for key, own in in_order.items()
        ],
    )
    return Gathered(series, in_order)


def runs_needed(figure: Figure) -> int:
    """On each side of a step."""
    return _PERCENTILE_RUNS if figure.metric in PERCENTILES else FEWEST


def free_of_doubt(entries: Sequence[Entry]) -> list[Entry]:
    return [entry for entry in entries if not (entry.reading.doubt or entry.reading.is_bound)]


def _can_show_a_step(figure: Figure, entries: Sequence[Entry], basis: Basis) -> bool:
    usable = free_of_doubt(entries)
    if basis == "chained":
        return len(usable) >= 2 * FEWEST
    alike = Counter(entry.conditions for entry in usable)
    return max(alike.values(), default=0) >= 2 * runs_needed(figure)


def _entries(run: int, part: _RunPart, basis: Basis) -> dict[Figure, Entry] | Omission:
    """The run's entry in each trend, or else why it has none."""
    results, plan, name = part.source.results, part.plan, part.target.name
    baseline = None if basis == "own" else part.source.baseline
    if flaw := readings.flaw(results, plan, [name, baseline.name] if baseline else [name]):
        return flaw
    own = readings.own_figures(results, plan, name)
    shown = readings.ratios(results, plan, baseline.name, name) if baseline else own
    machine = frozenset((conditions.machine(results) | conditions.settings(results)).items())
    # Both sides of a ratio ran on one machine. The load does not cancel out in that way.
    alike = frozenset(conditions.load(results, plan).items()), None if baseline else machine
    entries = {
        figure: Entry(
            run,
            reading,
            own[figure].figure.value if figure in own else None,
            (alike, reading.generator),
            machine,
        )
        for figure, reading in shown.items()
    }
    return entries or Omission(code="no-figure")


def _place(figure: Figure) -> tuple[bool, str, int, bool]:
    metrics = ["latency", *METRICS]
    label = figure.label
    return label is not None, label or "", metrics.index(figure.metric), figure.one_user


def _point(entry: Entry, figure: Estimate) -> Point:
    reading = entry.reading
    return Point(run=entry.run, **reading._asdict() | {"figure": figure})


def _plain(entries: Sequence[Entry]) -> Iterator[Point]:
    for entry in entries:
        yield _point(entry, entry.reading.figure)


def _chained(entries: Sequence[Entry]) -> Iterator[Point]:
    """The product of the ratios so far. Runs are independent, so their variances add up."""
    value, squares, known = 1.0, 0.0, True
    for entry in entries:
        link = entry.reading.figure
        value *= link.value or 1
        known &= half_width(link) > 0
        squares += half_width(link) ** 2
        factor = math.exp(min(math.sqrt(squares), 50))
        figure = Estimate(value=value, low=value / factor, high=value * factor)
        figure = figure if known else Estimate(value=value)
        yield _point(entry, figure)


def half_width(figure: Estimate) -> float:
    """Of its interval, in logarithms. It is 0 without one."""
    if figure.low and figure.high and 0 < figure.low < figure.high < math.inf:
        return math.log(figure.high / figure.low) / 2
    return 0
