"""The section on why a target differs: its functions, its queries and its flame graph."""

import base64
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files

from stackmeter.analysis.results import Explanation, Results
from stackmeter.console import console, printable
from stackmeter.errors import StackmeterError
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Noted, Panel, Section, Table, TargetName
from stackmeter.report.flame_graphs import FlameGraph, flame_graphs, place_of
from stackmeter.report.sections.layout import badge_for
from stackmeter.report.speedscope import file_name
from stackmeter.report.text import label_shown
from stackmeter.store.profiles import Profiling
from stackmeter.tools.flame_graph import flame_graph_library

_FUNCTIONS = "A function's own CPU time a request, in µs, where it changed beyond doubt."
_QUERIES = (
    "The statements that one request makes the database run: all of them, and those whose "
    "count changed, without their values. A count that varies is a mean."
)


@dataclass(frozen=True)
class Pair:
    """The baseline and one target, on one plan."""

    title: str
    tables: int  # how many of the section's panels are its own
    graphs: list[FlameGraph]
    files: dict[str, str]  # the saved profiles, by target


def why_sections(results: Results, profiling: Profiling | None) -> list[Section]:
    if not profiling:
        return []
    baseline, pairs, panels = results.run.own_baseline or results.run.targets[0].name, [], []
    for own in profiling.profiles:
        if own.target != baseline or not results.run.targets[1:]:
            rows = [r for r in results.explanations if (r.plan, r.target) == (own.plan, own.target)]
            other = profiling.of(own.plan, baseline) if own.target != baseline else None
            both, against = (other, own), f" against {baseline}" if other else ""
            title = f"{own.target}{against} on {own.plan}"
            saved = {p.target: file_name(p) for p in both if p and p.microseconds_by_stack()}
            tables = list(_tables(title, rows))
            if tables or saved:
                pairs.append(Pair(title, len(tables), flame_graphs(*both, rows), saved))
                panels += tables
    if not pairs:
        return []
    script, obstacle = _script() if any(pair.graphs for pair in pairs) else ("", "")
    return [
        Section(
            "why",
            "Why",
            "From a pass of its own, after the verdict. No measured figure comes from it.",
            panels,
            template="why.html.j2",
            context={"pairs": pairs, "script": script, "obstacle": obstacle},
        )
    ]


def script_source(sections: Sequence[Section]) -> str:
    """For the page's security policy, which lets this one script run and no other."""
    script = "".join(str(each.context.get("script", "")) for each in sections)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    return f"'sha256-{digest}'" if script else ""


def _script() -> tuple[str, str]:
    """The script, or else why there is none. The rest of the report needs no network."""
    try:
        library = flame_graph_library()
    except StackmeterError as error:
        obstacle = f"The flame graph is left out. {error} `stackmeter report` tries again."
        console.print(printable(obstacle), style="yellow")
        return "", obstacle
    own = files("stackmeter.report") / "templates" / "flame_graph.js"
    return library + own.read_text(encoding="utf-8"), ""


def _tables(title: str, rows: Sequence[Explanation]) -> Iterator[Panel]:
    if not rows:
        return
    sides: list[Entry] = [TargetName(rows[0].baseline), TargetName(rows[0].target), "Change"]
    if functions := [row for row in rows if row.kind == "function"]:
        lines = [[Noted(row.name, place_of(row)), *_figures(row)] for row in functions]
        table = Table(["Function", *sides], lines)
        yield Panel(f"Functions: {title}", _FUNCTIONS, table=table, wide=True)
    if totals := [row for row in rows if row.kind == "queries"]:
        lines = [
            [label_shown(total.name), "all" if row is total else row.name, *_figures(row)]
            for total in totals
            for row in [total, *(r for r in rows if (r.kind, r.label) == ("query", total.label))]
        ]
        table = Table(["Label", "Statement", *sides], lines, text_columns=2)
        yield Panel(f"Queries: {title}", _QUERIES, table=table, wide=True)


def _figures(row: Explanation) -> list[Entry]:
    def shown(value: float) -> str:
        places = 0 if value >= 10 and row.kind == "function" else 1
        return f"{value:,.{places}f}".removesuffix(".0")

    change = figures.estimate(row.change)
    if row.change.low == row.change.high:  # an exact count
        change = figures.Rounded(shown(row.target_value - row.baseline_value))
    badge = badge_for(row.verdict)
    return [shown(row.baseline_value), shown(row.target_value), Noted(change, badge=badge)]
