"""How a target that failed requests is shown, so that failing is never taken for speed."""

from stackmeter.analysis.caveats import FAILED_SHARE
from stackmeter.analysis.results import Cell, Results
from stackmeter.analysis.trials import MOSTLY_FAILED
from stackmeter.report import figures

_OF_ANSWERS = ("answers-unlike", "answers-changed")


def failure_mark(cell: Cell) -> str | None:
    """What takes the place of a verdict, where too many failed for one."""
    return failure_words(cell) if cell.failed > FAILED_SHARE * cell.requests else None


def failure_words(cell: Cell) -> str:
    if cell.failed == cell.requests:
        return "failed"
    return f"{figures.percent(cell.failed / cell.requests)} failed"


def refused_answers(results: Results, plan: str) -> dict[str, set[str | None]]:
    """By target, the labels whose answers failed the gate, and None for the plan as a whole."""
    refused: dict[str, set[str | None]] = {}
    for check in results.gate:
        if check.plan == plan and check.outcome == "failed" and check.caveat in _OF_ANSWERS:
            refused.setdefault(check.target, {None}).add(check.label)
    return refused


def mostly_failed(cell: Cell) -> bool:
    """Its response times are then those of errors, which are often quick, and are not shown."""
    return cell.failed > 0 and cell.failed >= MOSTLY_FAILED * cell.requests


def time_of(cell: Cell, figure: str) -> float | None:
    """One of its `latency_ms`, if that may be shown."""
    milliseconds: float | None = getattr(cell.latency_ms, figure)
    return None if mostly_failed(cell) else milliseconds
