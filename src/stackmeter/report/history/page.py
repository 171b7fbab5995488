"""The history's `index.html`: the steps first, then each target's trends, then the runs."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from stackmeter.analysis.history.model import Figure, History, Move, Series, Step, Trend
from stackmeter.report import figures
from stackmeter.report.blocks import CHART_KEY, Badge, Entry, Panel, Section, Table
from stackmeter.report.charts.chart import Chart
from stackmeter.report.charts.drawing import Drawing
from stackmeter.report.exports import Names
from stackmeter.report.history import wording
from stackmeter.report.history.chart import trend_chart, unit, written
from stackmeter.report.templating import templates
from stackmeter.report.text import shortened
from stackmeter.slug import slug

_STEP_CHARTS = 8
_TREND_CHARTS = 12  # shared among the plans and targets. Further trends are only in a table.


class _Finding(NamedTuple):
    step: Step
    panel: Panel  # its chart, and the table of all that moved


class HistoryPage:
    mark = ""

    def __init__(self, history: History) -> None:
        self._history, names = history, Names()
        steps = history.steps[::-1]
        moves = (_moves(history, step, n < _STEP_CHARTS) for n, step in enumerate(steps))
        self._findings = list(map(_Finding, steps, names.given("step", moves)))
        each = max(1, _TREND_CHARTS // max(1, len(history.series)))
        sections = [_section(history, series, n, each) for n, series in enumerate(history.series)]
        self._sections = [
            replace(s, panels=names.given(s.anchor, s.panels, s.title))
            for s in (*sections, _runs_section(history))
        ]
        self.panels = [
            *(finding.panel for finding in self._findings),
            *(panel for section in self._sections for panel in section.panels),
        ]

    def html(self, drawings: Mapping[str, Drawing]) -> str:
        return (
            templates(wording=wording)
            .get_template("history.html.j2")
            .render(
                history=self._history,
                findings=self._findings,
                sections=self._sections,
                drawings=drawings,
            )
        )


def _same(one: Figure, other: Figure) -> bool:
    return (one.metric, one.label, one.one_user) == (other.metric, other.label, other.one_user)


def _steps_in(history: History, series: Series, trend: Trend) -> Iterator[tuple[Step, Move]]:
    for step in history.steps:
        for move in step.moves if step.target == series.target else []:
            if move.plan == series.plan and _same(move, trend):
                yield step, move


def _name(series: Series, *words: str | None) -> str:
    return "_".join(slug(each) for each in (series.plan, series.target, *words) if each)


def _chart(history: History, series: Series, trend: Trend, step: Step | None = None) -> Chart:
    at = f"step-at-run-{step.run + 1}" if step else None
    name = _name(series, trend.label, trend.metric + "-one-user" * trend.one_user, at)
    steps = [step for step, _ in _steps_in(history, series, trend)]
    title = f"{series.target}, {wording.trend_name(trend, series.plan)}"
    return Chart(name, title, trend_chart(history, series, trend, steps))


def _badge(move: Move, text: str | None = None) -> Badge:
    return Badge(text or ("worse" if move.worse else "better"), "bad" if move.worse else "good")


def _moves(history: History, step: Step, drawn: bool) -> Panel:
    lead = step.moves[0]
    series = history.series_of(lead.plan, step.target)
    trend = next(each for each in series.trends if _same(each, lead))
    several = len({move.plan for move in step.moves}) > 1
    rows: list[list[Entry]] = [
        [
            wording.trend_name(move, move.plan) + f" ({move.plan})" * several,
            figures.ratio(move.ratio),
            _badge(move),
        ]
        for move in step.moves
    ]
    chart = _chart(history, series, trend, step) if drawn else None
    table = Table(["Trend", "After over before", "Change"], rows)
    return Panel("What moved", _caption(series, trend), chart, table)


def _caption(series: Series, trend: Trend) -> str:
    band = "" if series.basis == "own" else ", and the grey band is too small a change to matter"
    return (
        f"{'Higher' if trend.higher_is_better else 'Lower'} is better. "
        f"{CHART_KEY} each mark is a run with its 95% interval{band}."
    )


def _section(history: History, series: Series, number: int, most: int) -> Section:
    def interest(trend: Trend) -> tuple[bool, bool, bool, bool]:
        stepped = any(_steps_in(history, series, trend))
        usual = trend.metric in ("mean", "p99", "cpu", "memory")
        return not trend.judged, not (stepped and usual), not usual, trend.label is not None

    charted = sorted(series.trends, key=interest)[:most]
    panels = [
        Panel(
            wording.trend_name(trend, series.plan),
            _caption(series, trend),
            _chart(history, series, trend),
        )
        for trend in charted
    ]
    rows = [_trend_row(history, series, trend) for trend in series.trends]
    table = Table(["Trend", "Unit", "Runs", "First", "Last", "Steps"], rows, text_columns=2)
    title = f"{series.target} on {series.plan}"
    intro = wording.basis_sentence(series) if rows else "No run has a usable figure."
    if rows:
        panels.append(
            Panel(
                "Every trend, first and last",
                "",
                table=table,
                folded=True,
                name=_name(series, "trends"),
            )
        )
    return Section(f"series-{number}", title, intro, panels)


def _trend_row(history: History, series: Series, trend: Trend) -> list[Entry]:
    steps = list(_steps_in(history, series, trend))
    at = ", ".join(str(step.run + 1) for step, _ in steps)
    return [
        wording.trend_name(trend, series.plan),
        unit(series, trend),
        str(len(trend.points)),
        *(written(series, trend, trend.points[end]) for end in (0, -1)),
        _badge(steps[-1][1], f"run {at}") if steps else "not searched" * (not trend.searched),
    ]


def _runs_section(history: History) -> Section:
    notes: dict[int, list[str]] = {run: [] for run in range(len(history.runs))}
    for step in history.steps:
        notes[step.run].append("a step")
    for change in history.changes:
        notes[change.run].append(f"{change.kind} changed")
    for series in history.series:
        for run, reason in series.left_out.items():
            notes[run].append(reason)
    rows: list[list[Entry]] = [
        [
            f"{place + 1}. "
            + ", ".join(wording.short_commit(t) or t.name for t in run.targets[1:] or run.targets),
            shortened(run.targets[-1].commit_subject or "", 80),
            "; ".join(dict.fromkeys(notes[place])),
            run.began.strftime("%Y-%m-%d %H:%M %Z"),
            shortened(run.path, 60),
        ]
        for place, run in enumerate(history.runs)
    ]
    table = Table(["Run", "Commit", "Notes", "Began", "File"], rows[::-1], text_columns=5)
    title, folded = f"{figures.counted(len(rows), 'run')}, the latest first", len(rows) > 20
    skipped = " ".join(wording.skipped(history))
    panel = Panel(title, skipped, table=table, wide=True, folded=folded, name="history_runs")
    return Section("runs", "Runs", wording.order_sentence(history), [panel])
