"""What a plan's panels have in common."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from stackmeter.analysis.results import Cell, ComparisonRow
from stackmeter.report import figures
from stackmeter.report.blocks import CHART_KEY, Badge, Entry, Noted, Panel, Table, TargetName, Tone
from stackmeter.report.bounds import both_held_back, is_vague, ratio_bound
from stackmeter.report.charts.cell_figures import CellFigure
from stackmeter.report.charts.chart import Chart, Spec
from stackmeter.report.failing import mostly_failed
from stackmeter.report.plan_view import OTHER_ANSWERS, PlanView
from stackmeter.slug import slug

MOST_CELLS = 24
_TONES: dict[str, Tone] = {
    "faster": "good",
    "better": "good",
    "slower": "bad",
    "worse": "bad",
    OTHER_ANSWERS: "bad",
    "equivalent": "even",
    "inconclusive": "unsure",
}


def plan_panel(
    plan: PlanView,
    name: str,
    title: str,
    caption: str,
    spec: Spec | None,
    table: Table | None,
    unit: str | None = None,
) -> Panel:
    """Full width when there are too many lines or columns for half."""
    many_levels = len(plan.levels) > 9
    wide = many_levels or (len(plan.levels) > 1 and len(plan.totals) > 3)
    name, shrinks = f"{slug(plan.name)}_{name}", wide and not many_levels
    chart = Chart(name, plan.titled(title), spec, wide, shrinks) if spec else None
    return Panel(title, caption, chart, table, wide, unit, name=name)


def on_intervals(
    plan: PlanView, plotted: Sequence[CellFigure], marks: str = "", whiskers: bool = True
) -> str:
    """Ends a caption. `marks` says what else the chart has, as a clause."""
    known = [each.figure.low is not None for each in plotted if each.figure.value]
    text = " Brackets hold 95% intervals." * any(known)
    if any(known) and not all(known):
        text += " A figure without them varied too much for a useful one."
    elif known and not any(known) and any(total.trials > 1 for total in plan.totals):
        text += " The trials were too few, or varied too much, for useful intervals."
    clauses = ["whiskers are 95% intervals"] * (whiskers and any(known)) + [marks] * bool(marks)
    return text + (f" {CHART_KEY} {'; '.join(clauses)}." if clauses else "")


def table_by_cell(
    plan: PlanView, headings: Sequence[str], entries: Callable[[Cell], Sequence[Entry]]
) -> Table:
    """A row for each level and target. Where those are many, only a row for each target."""
    if len(plan.levels) <= 1 or len(plan.cells) > MOST_CELLS:
        return Table(
            ["Target", *headings], [[TargetName(t.target), *entries(t)] for t in plan.totals]
        )
    rows: list[list[Entry]] = [
        [plan.level_name(cell.level), TargetName(cell.target), *entries(cell)]
        for cell in plan.cells + plan.totals
    ]
    return Table(["Level", "Target", *headings], rows, text_columns=2)


def cell_table(
    plan: PlanView,
    heading: str,
    entry: Callable[[Cell], Entry],
    targets: Sequence[str] | None = None,
) -> Table:
    """A row for each level and a column for each target; with one level, a row for each target."""
    totals = [total for total in plan.totals if targets is None or total.target in targets]
    if len(plan.levels) <= 1:
        return Table(["Target", heading], [[TargetName(t.target), entry(t)] for t in totals])
    names = [total.target for total in totals]
    cells = {(cell.level, cell.target): cell for cell in plan.cells + totals}
    rows: list[list[Entry]] = [
        [
            plan.level_name(level),
            *(entry(cells[level, n]) if (level, n) in cells else figures.UNKNOWN for n in names),
        ]
        for level in [*plan.levels, None]
    ]
    headings: list[Entry] = [heading, *map(TargetName, names)]
    return Table(headings, rows, key="Level")


def verdict_badge(plan: PlanView, comparison: ComparisonRow) -> Badge:
    return badge_for(plan.outcome(comparison))


def badge_for(outcome: str) -> Badge:
    return Badge(outcome, "bad" if outcome.endswith("failed") else _TONES.get(outcome, "plain"))


def ratio_entry(plan: PlanView, comparison: ComparisonRow) -> Noted:
    shown, badge = plan.ratio(comparison), verdict_badge(plan, comparison)
    measured = figures.ratio(comparison.ratio)
    if shown.value == figures.UNKNOWN or is_vague(comparison.ratio):
        return Noted(shown, badge=badge)
    if both_held_back(comparison):
        return Noted(shown, f"measured {measured}", badge)
    return Noted(shown, measured_note(measured) if ratio_bound(comparison) else "", badge)


def marked(plan: PlanView, cell: Cell, entry: str | Noted) -> Entry:
    """A cell's entry in a table, with a badge if too many of its requests failed."""
    if not (failed := plan.failure(cell)):
        return entry
    if mostly_failed(cell):
        return badge_for(failed)
    if failed == plan.failing.get(cell.target):  # its name has the mark
        return entry
    noted = entry if isinstance(entry, Noted) else Noted(entry)
    return replace(noted, badge=badge_for(failed))


def measured_note(figure: figures.Rounded) -> str:
    """For beneath a bound, whose interval is that of the measurement and not of the truth."""
    return f"measured {figure.interval}" if figure.interval else ""


def failed_entry(cell: Cell) -> Entry:
    return Badge(figures.whole(cell.failed), "bad") if cell.failed else "0"
