"""What one run says of one target on one plan: ratios to the baseline, and its own figures."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import geometric_mean
from typing import NamedTuple

from stackmeter.analysis.caveats import FAILED_SHARE
from stackmeter.analysis.history.model import Figure, Omission
from stackmeter.analysis.loads import judging
from stackmeter.analysis.results import (
    Cell,
    ComparisonRow,
    CrossCheck,
    Estimate,
    MetricComparison,
    Results,
)
from stackmeter.analysis.timings import PERCENTILES
from stackmeter.analysis.trials import failed_share
from stackmeter.store.records import PlanRecord


class PastFigure(NamedTuple):
    figure: Estimate
    is_bound: bool = False
    generator: str = "jmeter"
    doubt: str | None = None  # as the run gave it


PastFigures = dict[Figure, PastFigure]


def flaw(results: Results, plan: PlanRecord, targets: Sequence[str]) -> Omission | None:
    """Why no figure that rests on these targets can be taken for speed."""
    if not results.complete:
        return Omission(code="cut-short")
    totals = {cell.target: cell for cell in results.totals if cell.plan == plan.name}
    rows = [row for row in results.standing() if row.plan == plan.name and row.level is None]
    for name in targets:
        if name not in totals or totals[name].failed == totals[name].requests:
            return Omission(code="no-answer", target=name)
        # A capacity search overloads its target on purpose.
        if not plan.objective and (share := failed_share([totals[name]])) > FAILED_SHARE:
            return Omission(code="failures", target=name, failed_share=share)
        # A run of one target has no comparison to say so, only a warning.
        changed = any(
            w.code == "answers-changed" and name in w.targets and plan.name in w.plans
            for w in results.warnings
        )
        if changed or any(name in row.cannot_win for row in rows):
            return Omission(code="untrusted", target=name)
    return None


def ratios(results: Results, plan: PlanRecord, baseline: str, target: str) -> PastFigures:
    found: PastFigures = {}
    if row := _judged(results, plan, target):
        ratio = row.ratio.inverse() if row.measure == "latency" else row.ratio
        found[Figure(metric=row.measure)] = PastFigure(ratio, row.generator_bound, row.generator)
    for figure, each in _metric_rows(results, plan, target):
        found[figure] = PastFigure(each.ratio, generator=each.generator, doubt=_doubt(each, row))
    return _usable(found, results, plan, [baseline, target])


def own_figures(results: Results, plan: PlanRecord, target: str) -> PastFigures:
    """From the cells where possible, since every run has those, with or without a baseline."""
    judged = _judged(results, plan, target)
    found = {
        figure: PastFigure(Estimate(value=row.target_value), doubt=_doubt(row, judged))
        for figure, row in _metric_rows(results, plan, target)
    }
    for capacity in results.capacities:
        if (capacity.plan, capacity.target) == (plan.name, target):
            found[Figure(metric="capacity")] = PastFigure(capacity.rate, capacity.at_least)
    if not plan.objective:
        for figure, reading in _of_cells(results, plan, target):
            doubt = found[figure].doubt if figure in found else None
            found[figure] = reading._replace(doubt=doubt)
    return _usable(found, results, plan, [target])


def _judged(results: Results, plan: PlanRecord, target: str) -> ComparisonRow | None:
    wanted = plan.name, target, None
    return next((r for r in results.standing() if (r.plan, r.target, r.level) == wanted), None)


def _metric_rows(
    results: Results, plan: PlanRecord, target: str
) -> Iterator[tuple[Figure, MetricComparison]]:
    for row in results.metrics:
        if (row.plan, row.target) != (plan.name, target):
            continue
        if row.level is None:
            yield Figure(metric=row.metric, label=row.label), row
        elif row.level.users == 1 and row.metric == "mean" and not _only_one_user(plan):
            yield Figure(metric="mean", label=row.label, one_user=True), row


def _only_one_user(plan: PlanRecord) -> bool:
    return {level.users for level in plan.levels} == {1}


def _doubt(row: MetricComparison, judged: ComparisonRow | None) -> str | None:
    """A busy generator is given as a reason too, but it can only hide a step in a time."""
    only_hidden = judged and judged.generator_bound and row.ratio.value
    return row.reason if row.metric in PERCENTILES and not only_hidden else None


def _of_cells(
    results: Results, plan: PlanRecord, target: str
) -> Iterator[tuple[Figure, PastFigure]]:
    total = next(t for t in results.totals if (t.plan, t.target) == (plan.name, target))
    if judging(plan).measure == "latency":
        yield Figure(metric="latency"), PastFigure(total.mean_latency_ms)
    elif isinstance(row := _judged(results, plan, target), CrossCheck):
        is_bound = target in row.lower_bounds
        yield (
            Figure(metric="throughput"),
            PastFigure(row.target_throughput, is_bound, row.generator),
        )
    else:
        yield Figure(metric="throughput"), PastFigure(total.throughput, total.generator_bound)
    if usage := total.target_usage:
        yield Figure(metric="cpu"), PastFigure(usage.cpu_ms_per_request)
        yield Figure(metric="memory"), PastFigure(Estimate(value=usage.peak_bytes))
    for label, cells in ({None: [total]} | _label_cells(results, plan, [target])).items():
        yield Figure(metric="mean", label=label), _across([c.mean_latency_ms for c in cells])
        for name in PERCENTILES:
            values = [Estimate(value=getattr(cell.latency_ms, name)) for cell in cells]
            yield Figure(metric=name, label=label), _across(values)


def _label_cells(
    results: Results, plan: PlanRecord, targets: Sequence[str]
) -> dict[str | None, list[Cell]]:
    cells: dict[str | None, list[Cell]] = defaultdict(list)
    for cell in results.labels:
        if cell.plan == plan.name and cell.target in targets:
            cells[cell.label].append(cell)
    return cells


def _across(levels: Sequence[Estimate]) -> PastFigure:
    """The geometric mean. Levels share their starts, so the interval is not narrowed."""
    means = {}
    for part in ("value", "low", "high"):
        values = [getattr(level, part) for level in levels]
        means[part] = geometric_mean(values) if all(map(_positive, values)) else None
    return PastFigure(levels[0] if len(levels) == 1 else Estimate(**means))


def _usable(
    found: PastFigures, results: Results, plan: PlanRecord, targets: list[str]
) -> PastFigures:
    """A rare label can fail, and so be quick, without spoiling the plan as a whole."""
    spoilt = {
        label
        for target in targets
        for label, cells in _label_cells(results, plan, [target]).items()
        if failed_share(cells) > FAILED_SHARE
    }
    return {
        figure: reading
        for figure, reading in found.items()
        if _positive(reading.figure.value) and figure.label not in spoilt
    }


def _positive(value: float | None) -> bool:
    return value is not None and 0 < value < math.inf
