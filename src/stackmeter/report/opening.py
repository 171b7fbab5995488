"""What a report opens with when its question is wider than one target against a baseline."""

from dataclasses import replace

from stackmeter.analysis.results import Results
from stackmeter.report.blocks import Badge, Entry, Opening, TargetName
from stackmeter.report.plan_view import PlanView
from stackmeter.report.sections.league import league_opening
from stackmeter.report.sections.sweeps import sweeps_opening


def opening_of(results: Results, plans: list[PlanView]) -> Opening | None:
    """Its tables hold only texts and figures."""
    if not (found := sweeps_opening(results, plans) or league_opening(results, plans)):
        return None
    tables = [replace(t, rows=[list(map(_plain, row)) for row in t.rows]) for t in found.tables]
    return replace(found, tables=tables)


def uncovered(plans: list[PlanView], opening: Opening | None) -> list[PlanView]:
    """Those that still need an answer of their own."""
    return [plan for plan in plans if not (opening and plan.name in opening.covers)]


def _plain(entry: Entry) -> Entry:
    match entry:
        case Badge(text) | TargetName(text):
            return text
    return entry
