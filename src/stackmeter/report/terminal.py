"""The table and sentences that end a run, for a terminal or a CI log."""

import textwrap
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rich.console import Console, JustifyMethod
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from stackmeter.analysis.results import Results
from stackmeter.console import console as standard_error
from stackmeter.report import figures
from stackmeter.report.answers import answer, common_notes, shortfall
from stackmeter.report.blocks import Entry, Opening
from stackmeter.report.gate import gate_view
from stackmeter.report.loads import plan_views
from stackmeter.report.opening import opening_of, uncovered
from stackmeter.report.plan_view import OTHER_ANSWERS, PlanView
from stackmeter.report.text import one_line
from stackmeter.report.units import PER_SECOND
from stackmeter.report.warning_groups import note_groups, raised, warning_groups

_STYLES = {"faster": "bold green", "slower": "bold red", "inconclusive": "yellow"}
_STYLES[OTHER_ANSWERS] = "bold red"
_TONES = {"good": "bold green", "bad": "bold red", "unsure": "bold yellow"}
_MOST_SYMPTOMS = 3
_WIDEST = 100


class _Paragraph(NamedTuple):
    text: str = ""
    style: str = ""
    indent: int = 0


def print_summary(results: Results, console: Console = standard_error) -> None:
    opening = opening_of(results, plan_views(results))
    plans = uncovered(plan_views(results), opening)
    _print(_gate(results), console)
    if opening:
        _print_opening(opening, console)
    for table in _tables([plan for plan in plans if plan.totals]):
        console.print()
        console.print(table, soft_wrap=False)
    _print([*_answers(results, plans), *_warnings(results), *_gate_again(results)], console)
    console.print()


def _print_opening(opening: Opening, console: Console) -> None:
    for content in opening.tables:
        table = Table(box=None, pad_edge=False)
        for place, heading in enumerate(content.headings):
            side: JustifyMethod = "left" if place < content.text_columns else "right"
            table.add_column(Text(one_line(str(heading))), justify=side, overflow="fold")
        for row in content.rows:
            table.add_row(*(_compact(one_line(e) if isinstance(e, str) else e) for e in row))
        console.print()
        console.print(table, soft_wrap=False)
    findings = (_Paragraph(finding, "bold") for finding in opening.findings)
    notes = (_Paragraph(note, indent=2) for note in opening.notes)
    _print([_Paragraph(opening.key, "dim"), _Paragraph(), *findings, *notes], console)


def _print(paragraphs: Iterable[_Paragraph], console: Console) -> None:
    for text, style, indent in paragraphs:
        width = min(console.width, _WIDEST) - indent
        for line in textwrap.wrap(one_line(text), width, break_on_hyphens=False) or [""]:
            console.print(Text(" " * indent + line, style))


def _answers(results: Results, plans: list[PlanView]) -> Iterator[_Paragraph]:
    rates = [total.throughput for plan in plans for total in plan.totals]
    if plans and any(rate.low is not None for rate in rates + [c.rate for c in results.capacities]):
        yield _Paragraph("Brackets hold 95% intervals. Failed requests are not throughput.", "dim")
    missing = shortfall(results)
    if plans or missing:
        yield _Paragraph()
    if missing:
        yield _Paragraph(missing, "bold yellow")
    common = common_notes(plans)
    for found in map(answer, plans if results.totals or results.run.provisional else []):
        yield _Paragraph(found.sentence, "bold")
        yield from (_Paragraph(failure, "red", indent=2) for failure in found.failures)
        yield from (_Paragraph(reason, indent=2) for reason in found.why)
        yield from (_Paragraph(note, indent=2) for note in found.notes if note not in common)
    yield from map(_Paragraph, common)


def _warnings(results: Results) -> Iterator[_Paragraph]:
    for group in warning_groups(raised(results)):
        yield _Paragraph()
        yield _Paragraph(f"Warning: {group.title}", "yellow")
        yield from (_Paragraph(each, indent=2) for each in group.symptoms[:_MOST_SYMPTOMS])
        if more := group.symptoms[_MOST_SYMPTOMS:]:
            yield _Paragraph(f"The report has {len(more)} more like it.", indent=2)
        yield _Paragraph(group.explanation, "dim", indent=2)
    if notes := [group.title for group in note_groups(results)]:
        yield _Paragraph()
        yield _Paragraph(f"The report has notes that change no answer: {'; '.join(notes)}.", "dim")


def _gate(results: Results) -> Iterator[_Paragraph]:
    if results.gate:
        gate = gate_view(results)
        yield from (_Paragraph(), _Paragraph(gate.headline, _TONES[gate.tone]))
        yield from (_Paragraph(finding, indent=2) for finding in gate.findings)
        if gate.advice:
            yield _Paragraph(gate.advice, "dim", indent=2)


def _gate_again(results: Results) -> Iterator[_Paragraph]:
    """A CI log is read from its end, and warnings can push the gate off the screen."""
    if results.gate and results.warnings:
        gate = gate_view(results)
        yield from (_Paragraph(), _Paragraph(gate.headline, _TONES[gate.tone]))


def _tables(plans: list[PlanView]) -> Iterator[Table]:
    if by_throughput := [plan for plan in plans if not plan.table()]:
        table = _headed("Plan, target", "Requests/s", "Failed", "Ratio")
        for plan in by_throughput:
            table.add_row(Text(one_line(plan.name + plan.mark), "bold"))
            for total in plan.totals:
                failed = Text(figures.whole(total.failed), "bold red" if total.failed else "")
                rate = plan.speed(total, PER_SECOND)
                _add_row(table, total.target, rate, failed, *plan.ratio_and_verdict(total))
        yield table
    for content in filter(None, (plan.table() for plan in plans)):
        table = _headed(*map(str, content.headings[:-1]))
        for row in content.rows:
            _add_row(table, *row)
        yield table


def _headed(first: str, *headings: str) -> Table:
    table = Table(box=None, pad_edge=False)
    # Folded, never cut: a clipped name or figure would read as a different one.
    table.add_column(Text(one_line(first)), overflow="fold")
    for heading in headings:
        table.add_column(heading, justify="right", overflow="fold")
    table.add_column("Verdict", no_wrap=True)
    return table


def _add_row(table: Table, *row: Entry | Text) -> None:
    target, *entries, verdict = row
    name = Padding.indent(Text(one_line(str(target))), 1)
    style = "bold red" if str(verdict).endswith("failed") else _STYLES.get(str(verdict), "")
    table.add_row(name, *map(_compact, entries), Text(str(verdict), style))


def _compact(entry: Entry | Text) -> Text:
    if isinstance(entry, figures.Rounded) and entry.low:
        return Text(f"{entry.value} ({entry.low}-{entry.high})")
    return entry if isinstance(entry, Text) else Text(str(entry))
