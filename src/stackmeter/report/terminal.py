"""The table and sentences that end a run, for a terminal or a CI log."""

import textwrap
from collections.abc import Iterator
from typing import NamedTuple

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from stackmeter.analysis.results import Cell, Results
from stackmeter.console import console as standard_error
from stackmeter.report import figures
from stackmeter.report.answers import answer, shortfall
from stackmeter.report.doubts import doubts
from stackmeter.report.headlines import headline_table
from stackmeter.report.plan_view import PlanView, plan_views
from stackmeter.report.text import printable

_STYLES = {"faster": "bold green", "slower": "bold red", "inconclusive": "yellow"}
_MOST_SYMPTOMS = 3
_WIDEST = 100


class _Paragraph(NamedTuple):
    text: str = ""
    style: str = ""
    indent: int = 0


def print_summary(results: Results, console: Console = standard_error) -> None:
    plans = plan_views(results)
    for table in _tables([plan for plan in plans if plan.totals]):
        console.print()
        console.print(table, soft_wrap=False)
    for text, style, indent in [*_answers(results, plans), *_warnings(results), *_gate(results)]:
        width = min(console.width, _WIDEST) - indent
        for line in textwrap.wrap(printable(text), width, break_on_hyphens=False) or [""]:
            console.print(Text(" " * indent + line, style))
    console.print()


def _answers(results: Results, plans: list[PlanView]) -> Iterator[_Paragraph]:
    rates = [total.throughput for plan in plans for total in plan.totals]
    if any(rate.low is not None for rate in rates + [each.rate for each in results.capacities]):
        yield _Paragraph("Brackets hold 95% intervals. Failed requests are not throughput.", "dim")
    yield _Paragraph()
    if missing := shortfall(results):
        yield _Paragraph(missing, "bold yellow")
    for found in map(answer, plans if results.totals else []):
        yield _Paragraph(found.sentence, "bold")
        yield from (_Paragraph(note, indent=2) for note in found.notes)


def _warnings(results: Results) -> Iterator[_Paragraph]:
    for doubt in doubts(results.warnings):
        yield _Paragraph()
        yield _Paragraph(f"Warning: {doubt.title}", "yellow")
        yield from (_Paragraph(each, indent=2) for each in doubt.symptoms[:_MOST_SYMPTOMS])
        if more := doubt.symptoms[_MOST_SYMPTOMS:]:
            yield _Paragraph(f"The report has {len(more)} more like it.", indent=2)
        yield _Paragraph(doubt.explanation, "dim", indent=2)


def _gate(results: Results) -> Iterator[_Paragraph]:
    if failed := [check.message for check in results.gate if not check.passed]:
        yield from (_Paragraph(), _Paragraph("The gate failed.", "bold red"))
        yield from (_Paragraph(message, indent=2) for message in failed)
    elif results.gate:
        yield from (_Paragraph(), _Paragraph("The gate passed.", "bold green"))


def _tables(plans: list[PlanView]) -> Iterator[Table]:
    if by_throughput := [plan for plan in plans if plan.measure == "throughput"]:
        yield _throughput_table(by_throughput)
    for content in (headline_table(plan) for plan in plans if plan.measure != "throughput"):
        table = _headed(*map(str, content.headings[:-1]))
        for target, *entries, verdict in content.rows:
            cells = [
                Text(_compact(e) if isinstance(e, figures.Rounded) else str(e)) for e in entries
            ]
            name = Padding.indent(Text(printable(str(target))), 1)
            table.add_row(name, *cells, Text(str(verdict), _STYLES.get(str(verdict), "")))
        yield table


def _throughput_table(plans: list[PlanView]) -> Table:
    table = _headed("Plan, target", "Requests/s", "Failed", "Ratio")
    for plan in plans:
        table.add_row(Text(printable(plan.name), "bold"))
        for total in plan.totals:
            table.add_row(Padding.indent(Text(printable(total.target)), 1), *_figures(plan, total))
    return table


def _headed(first: str, *headings: str) -> Table:
    table = Table(box=None, pad_edge=False)
    # Folded, never cut: a clipped name or figure would read as a different one.
    table.add_column(Text(printable(first)), overflow="fold")
    for heading in headings:
        table.add_column(heading, justify="right", overflow="fold")
    table.add_column("Verdict", no_wrap=True)
    return table


def _figures(plan: PlanView, total: Cell) -> list[Text]:
    comparison = plan.comparison(total)
    verdict = plan.standing(total)
    return [
        Text(_compact(figures.estimate(total.throughput))),
        Text(figures.whole(total.failed), "bold red" if total.failed else ""),
        Text(_compact(figures.ratio(comparison.ratio)) if comparison else ""),
        Text(verdict, _STYLES.get(verdict, "")),
    ]


def _compact(figure: figures.Rounded) -> str:
    return f"{figure.value} ({figure.low}-{figure.high})" if figure.low else figure.value
