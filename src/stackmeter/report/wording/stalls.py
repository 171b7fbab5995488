"""Name the targets that stalled, which a mean or a rate would hide."""

from collections.abc import Iterable

from stackmeter.analysis.results import Cell
from stackmeter.analysis.trials import grouped
from stackmeter.report import figures
from stackmeter.report.failing import time_of
from stackmeter.report.plan_view import PlanView
from stackmeter.report.text import label_shown
from stackmeter.report.wording.phrases import listed

_STALL_MS = 200  # a noisy machine alone causes shorter ones
_OVER_MEDIAN = 10
_OVER_BASELINE = 5  # many users queue on any server, so there a stall has to stand out
_MOST_NAMED = 3


def stalls(plan: PlanView, targets: Iterable[str]) -> list[str]:
    """At most one sentence. Labels are taken apart, since one may always be slow."""
    cells: list[Cell] = [label for label in plan.labels if not label.transaction]
    cells = cells or list(map(plan.timed, plan.cells))
    usual = {_place(cell): _worst(cell) for cell in cells if plan.is_baseline(cell.target)}
    wanted = set(targets)
    found = (
        cell
        for cell in cells
        if cell.target in wanted and _is_a_stall(cell, "max", _STALL_MS)
        if plan.stalls_lead or _worst(cell) >= _OVER_BASELINE * usual.get(_place(cell), 0)
    )
    by_target = grouped(found, lambda cell: cell.target).values()
    clauses = [_clause(plan, max(own, key=_worst)) for own in by_target]
    if len(clauses) > _MOST_NAMED:
        clauses[_MOST_NAMED - 1 :] = [f"{len(clauses) - _MOST_NAMED + 1} others stalled too"]
    return [f"{listed(clauses)}."] if clauses else []


def _clause(plan: PlanView, cell: Cell) -> str:
    """With the lowest percentile that the stall reached."""
    tail = next((name for name in ("p90", "p95") if _is_a_stall(cell, name, _STALL_MS / 2)), "p99")
    worst, median, at_tail = (figures.milliseconds(time_of(cell, n)) for n in ("max", "p50", tail))
    label, level = _place(cell)
    where = f" on {label_shown(label)}" if label else ""
    where += f" at {plan.level_name(cell.level)}" if level and len(plan.levels) > 1 else ""
    return (
        f"{cell.target} stalled for up to {worst} ms{where} "
        f"(its median was {median} ms, and its {tail} {at_tail} ms)"
    )


def _is_a_stall(cell: Cell, figure: str, least: float) -> bool:
    return (time_of(cell, figure) or 0) >= max(least, _OVER_MEDIAN * (time_of(cell, "p50") or 0))


def _place(cell: Cell) -> tuple[str | None, object]:
    return getattr(cell, "label", None), cell.level


def _worst(cell: Cell) -> float:
    return time_of(cell, "max") or 0
