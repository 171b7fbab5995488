"""Imported files: their course over time, and each one's own figures."""

from collections.abc import Callable, Mapping, Sequence

from stackmeter.analysis.results import Cell, Estimate, FileResult, Moment, Results
from stackmeter.analysis.trials import MOSTLY_FAILED
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Panel, Section, Table, TargetName
from stackmeter.report.charts.chart import Chart, Spec, amount, from_zero, layer, wide_ranging
from stackmeter.report.charts.palette import Palette
from stackmeter.report.failing import time_of
from stackmeter.report.sections.layout import failed_entry
from stackmeter.report.units import PER_SECOND, RATE_HEADING, UNITS, Unit, rate_entry

_Plotted = Callable[[FileResult, Moment], float | None]

_TIME_UNITS = (("Hours", 3600), ("Minutes", 60), ("Seconds", 1))


def file_sections(results: Results, palette: Palette) -> list[Section]:
    sections = [Section("files", "Files", "Each file is one trial.", [_files_panel(results)])]
    if timed := [file for file in results.files if file.timeline]:
        intro = "A line for each file. A request counts at the moment that it ended."
        panels = _time_panels(timed, {total.file: total for total in results.totals}, palette)
        sections.insert(0, Section("over-time", "Over time", intro, panels))
    return sections


def _time_panels(
    files: Sequence[FileResult], totals: Mapping[str | None, Cell], palette: Palette
) -> list[Panel]:
    moments = [moment for file in files for moment in file.timeline]
    users, failures = any(m.users for m in moments), any(m.failed for m in moments)

    def panel(title: str, caption: str, axis: Spec, *drawn: _Plotted) -> Panel:
        spec = _timeline(files, palette, axis, *drawn)
        return Panel(
            title, caption, Chart(f"over-time_{title.lower()}", f"{title} over time", spec)
        )

    def throughput(unit: Unit) -> Panel:
        def rate(file: FileResult, moment: Moment) -> float | None:
            return unit.of(Estimate(value=moment.throughput), totals[file.file]).value

        wide = users != failures  # so that the others pair up
        name = "over-time_throughput" + f"-{unit.key}" * (unit != PER_SECOND)
        spec = _timeline(files, palette, from_zero(unit.name.capitalize()), rate)
        chart = Chart(name, "Throughput over time", spec, wide, shrinks=wide)
        caption = "Successful requests only; higher is better."
        return Panel("Throughput", caption, chart, wide=wide, unit=unit.key)

    def answered(moment: Moment) -> bool:
        return moment.failed < MOSTLY_FAILED * moment.requests

    caption = "The median and, dashed, the 95th percentile; lower is better."
    if any(moment.failed and not answered(moment) for moment in moments):
        caption += " A line breaks where most requests failed."
    panels = [
        *map(throughput, UNITS),
        panel(
            "Latency",
            caption,
            wide_ranging("Milliseconds", [ms for m in moments for ms in (m.p50_ms, m.p95_ms)]),
            lambda _, moment: moment.p50_ms if answered(moment) else None,
            lambda _, moment: moment.p95_ms if answered(moment) else None,
        ),
    ]
    if users:
        axis = from_zero("Users")
        axis["axis"]["tickMinStep"] = 1
        caption = "The most threads at once, summed across workers."
        panels.append(panel("Users", caption, axis, lambda _, moment: moment.users))
    if failures:
        axis = from_zero("Failed requests a second")
        caption = "Requests that got no answer or a wrong one."
        panels.append(panel("Failures", caption, axis, lambda _, m: m.failed / m.seconds))
    return panels


def _files_panel(results: Results) -> Panel:
    gathered = len(results.files) > len(results.cells)
    rows: list[list[Entry]] = [
        [
            TargetName(file.target),
            *([file.file] if gathered else []),
            f"{file.began:%Y-%m-%d %H:%M}" if file.began else figures.UNKNOWN,
            figures.duration(total.seconds),
            figures.whole(file.users),
            figures.whole(total.requests),
            failed_entry(total),
            rate_entry(total.throughput, total),
            figures.number(time_of(total, "mean")),
            figures.milliseconds(time_of(total, "p95")),
        ]
        for file, total in zip(results.files, results.totals, strict=True)
    ]
    names = ["Target", "File"] if gathered else ["File"]
    counts = ["Began (UTC)", "Length", "Users", "Requests", "Failed"]
    headings: list[Entry] = [*names, *counts, RATE_HEADING, "Mean ms", "95% ms"]
    table = Table(headings, rows, len(names) + 1)
    caption = "Transactions and sub-results are not counted as requests."
    return Panel("Each file's figures", caption, table=table, wide=True)


def _timeline(
    files: Sequence[FileResult],
    palette: Palette,
    axis: Spec,
    figure: _Plotted,
    dashed: _Plotted | None = None,
) -> Spec:
    """A line for each file, in its side's colour. It breaks where the figure is unknown."""
    longest = max(file.timeline[-1].at_seconds + file.timeline[-1].seconds for file in files)
    unit, seconds = next((u for u in _TIME_UNITS if longest >= 5 * u[1]), _TIME_UNITS[-1])
    place = {
        "x": amount(
            "at",
            scale={"domain": [0, longest / seconds], "nice": False},
            axis={"title": f"{unit} since the first request", "grid": False, "format": ",~r"},
        ),
        "y": amount("value", **axis),
        "color": palette.colour(file.target for file in files),
        "detail": {"field": "file"},
    }

    def rows(of: _Plotted) -> list[Spec]:
        return [
            {
                "target": palette.label(file.target),
                "file": number,
                "at": (moment.at_seconds + moment.seconds / 2) / seconds,
                "value": of(file, moment),
            }
            for number, file in enumerate(files)
            for moment in file.timeline
        ]

    crowded = len(files) > len({file.target for file in files})
    line = {"type": "line", "strokeJoin": "round", "opacity": 0.7 if crowded else 1}
    layers = [
        layer(rows(figure), line | {"strokeWidth": 1.25 if crowded else 1.75}, **place),
        # A step between two empty ones has no line to show it.
        layer(_isolated(rows(figure)), {"type": "circle", "size": 20, "opacity": 1}, **place),
    ]
    if dashed:
        layers.append(layer(rows(dashed), line | {"strokeWidth": 1, "strokeDash": [4, 3]}, **place))
    return {"layer": layers}


def _isolated(rows: Sequence[Spec]) -> list[Spec]:
    def joins(place: int, other: int) -> bool:
        return (
            0 <= other < len(rows)
            and rows[other]["file"] == rows[place]["file"]
            and rows[other]["value"] is not None
        )

    return [
        row
        for place, row in enumerate(rows)
        if row["value"] is not None and not (joins(place, place - 1) or joins(place, place + 1))
    ]
