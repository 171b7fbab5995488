"""What a plan's panels have in common."""

from collections.abc import Callable, Sequence

from stackmeter.analysis.results import Cell, Comparison, Estimate
from stackmeter.report import figures
from stackmeter.report.blocks import Badge, Entry, Noted, Panel, Table, TargetName, Tone
from stackmeter.report.bounds import both_held_back, ratio_bound, shown_ratio
from stackmeter.report.charts.cell_figures import CellFigure
from stackmeter.report.charts.chart import Chart, Spec
from stackmeter.report.plan_view import PlanView, verdict_name
from stackmeter.slug import slug

_TONES: dict[str, Tone] = {
    "faster": "good",
    "better": "good",
    "slower": "bad",
    "worse": "bad",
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
    names = f"{slug(plan.name)}_{name}", f"{plan.name}: {title}"
    chart = Chart(*names, spec, wide, shrinks=wide and not many_levels) if spec else None
    return Panel(title, caption, chart, table, wide, unit)


def cell_figures(cells: Sequence[Cell], figure: Callable[[Cell], Estimate]) -> list[CellFigure]:
    return [CellFigure(cell.target, cell.level, figure(cell)) for cell in cells]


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
    return Table(headings, rows)


def verdict_badge(comparison: Comparison) -> Badge:
    return badge_for(verdict_name(comparison))


def badge_for(verdict: str) -> Badge:
    return Badge(verdict, _TONES.get(verdict, "plain"))


def ratio_entry(comparison: Comparison) -> Noted:
    measured, badge = figures.ratio(comparison.ratio), verdict_badge(comparison)
    if both_held_back(comparison):
        return Noted(shown_ratio(comparison), f"measured {measured}", badge)
    note = measured_note(measured) if ratio_bound(comparison) else ""
    return Noted(shown_ratio(comparison), note, badge)


def measured_note(figure: figures.Rounded) -> str:
    """For beneath a bound, whose interval is that of the measurement and not of the truth."""
    return f"measured {figure.interval}" if figure.interval else ""


def failed_entry(cell: Cell) -> Entry:
    return Badge(figures.whole(cell.failed), "bad") if cell.failed else "0"
