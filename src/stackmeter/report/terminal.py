"""The table and sentences that end a run, for a terminal or a CI log."""

import textwrap

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from stackmeter.analysis.results import Cell, Results
from stackmeter.console import console as standard_error
from stackmeter.report import figures
from stackmeter.report.answers import answer, shortfall, standing_name
from stackmeter.report.doubts import doubts
from stackmeter.report.plan_view import PlanView, plan_views
from stackmeter.report.text import printable

_STYLES = {"faster": "bold green", "slower": "bold red", "inconclusive": "yellow"}
_MOST_SYMPTOMS = 3
_WIDEST = 100


def print_summary(results: Results, console: Console = standard_error) -> None:
    def say(text: str, style: str = "", indent: int = 0) -> None:
        width = min(console.width, _WIDEST) - indent
        for line in textwrap.wrap(printable(text), width, break_on_hyphens=False):
            console.print(Text(" " * indent + line, style))

    plans = plan_views(results)
    console.print()
    if any(plan.totals for plan in plans):
        console.print(_table(plans), soft_wrap=False)
        say("Brackets hold 95% intervals. Failed requests are not throughput.", "dim")
        console.print()
        for plan in plans:
            found = answer(plan)
            say(found.sentence, "bold")
            for note in found.notes:
                say(note, indent=2)
    if missing := shortfall(results):
        say(missing, "bold yellow")
    for doubt in doubts(results.warnings):
        console.print()
        say(f"Warning: {doubt.title}", "yellow")
        for symptom in doubt.symptoms[:_MOST_SYMPTOMS]:
            say(symptom, indent=2)
        if len(doubt.symptoms) > _MOST_SYMPTOMS:
            say(f"The report has {len(doubt.symptoms) - _MOST_SYMPTOMS} more like it.", indent=2)
        say(doubt.explanation, "dim", indent=2)
    if results.gate:
        failed = [check.message for check in results.gate if not check.passed]
        console.print()
        say(*(("The gate failed.", "bold red") if failed else ("The gate passed.", "bold green")))
        for message in failed:
            say(message, indent=2)
    console.print()


def _table(plans: list[PlanView]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    # Folded, never cut: a clipped name or figure would read as a different one.
    table.add_column("Plan, target", overflow="fold")
    for heading in ("Requests/s", "Failed", "Ratio"):
        table.add_column(heading, justify="right", overflow="fold")
    table.add_column("Verdict", no_wrap=True)
    for plan in plans:
        if plan.totals:
            table.add_row(Text(printable(plan.name), "bold"))
        for total in plan.totals:
            table.add_row(Padding.indent(Text(printable(total.target)), 1), *_figures(plan, total))
    return table


def _figures(plan: PlanView, total: Cell) -> list[Text]:
    comparison = plan.comparison(total)
    verdict = standing_name(plan, total)
    return [
        Text(_compact(figures.estimate(total.throughput))),
        Text(figures.whole(total.failed), "bold red" if total.failed else ""),
        Text(_compact(figures.ratio(comparison.ratio)) if comparison else ""),
        Text(verdict, _STYLES.get(verdict, "")),
    ]


def _compact(figure: figures.Rounded) -> str:
    return f"{figure.value} ({figure.low}-{figure.high})" if figure.low else figure.value
