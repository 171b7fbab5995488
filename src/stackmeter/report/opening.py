"""What a report opens with when its question is wider than one target against a baseline."""

from dataclasses import replace

from stackmeter.analysis.results import Results
from stackmeter.report.answers import answer
from stackmeter.report.blocks import Badge, Entry, Opening, TargetName
from stackmeter.report.plan_view import PlanView
from stackmeter.report.sections.league import league_opening
from stackmeter.report.sections.sweeps import sweeps_opening
from stackmeter.report.wording.stalls import stalls

_MOST_TOLD = 3


def opening_of(results: Results, plans: list[PlanView]) -> Opening | None:
    """Its tables hold only texts and figures."""
    if not (found := sweeps_opening(results, plans) or league_opening(results, plans)):
        return None
    tables = [replace(t, rows=[list(map(_plain, row)) for row in t.rows]) for t in found.tables]
    covers = set() if results.gate else found.covers  # a gate is about the baseline
    told = [note for plan in plans if plan.name in covers for note in _not_to_be_missed(plan)]
    if more := len(told[_MOST_TOLD:]):
        told[_MOST_TOLD:] = [f"The page has {more} more like it, under each plan's own answer."]
    return replace(found, tables=tables, covers=covers, notes=[*found.notes, *told])


def uncovered(plans: list[PlanView], opening: Opening | None) -> list[PlanView]:
    """Those that still need an answer of their own."""
    return [plan for plan in plans if not (opening and plan.name in opening.covers)]


def _not_to_be_missed(plan: PlanView) -> list[str]:
    """Stalls, habits and causes, which no order of speed shows."""
    stalled = stalls(plan, plan.targets) if plan.stalls_lead else []
    return [f"On {plan.name}: {note}" for note in (*stalled, *answer(plan).why)]


def _plain(entry: Entry) -> Entry:
    match entry:
        case Badge(text) | TargetName(text):
            return text
    return entry
