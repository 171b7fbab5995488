"""Imported files: their course over time, and each one's own figures."""

from collections.abc import Sequence

from stackmeter.analysis.results import FileResult, Results
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Panel, Section, Table, TargetName
from stackmeter.report.charts.chart import Chart, Spec
from stackmeter.report.charts.palette import Palette
from stackmeter.report.charts.scales import from_zero, wide_ranging
from stackmeter.report.charts.timeline import Figure, timeline
from stackmeter.report.plan_view import target_names
from stackmeter.report.sections.layout import failed_entry


def file_sections(results: Results) -> list[Section]:
    sections = [Section("files", "Files", "Each file is one trial.", [_files_panel(results)])]
    if timed := [file for file in results.files if file.timeline]:
        intro = "A line for each file. A request counts at the moment that it ended."
        panels = _time_panels(timed, Palette(target_names(results)))
        sections.insert(0, Section("over-time", "Over time", intro, panels))
    return sections


def _time_panels(files: Sequence[FileResult], palette: Palette) -> list[Panel]:
    moments = [moment for file in files for moment in file.timeline]
    users, failures = any(m.users for m in moments), any(m.failed for m in moments)

    def panel(title: str, caption: str, axis: Spec, *drawn: Figure, wide: bool = False) -> Panel:
        spec = timeline(files, palette, axis, *drawn)
        chart = Chart(f"over-time_{title.lower()}", f"{title} over time", spec, wide)
        return Panel(title, caption, chart, wide=wide)

    panels = [
        panel(
            "Throughput",
            "Successful requests only; higher is better.",
            from_zero("Requests a second"),
            lambda moment: moment.throughput,
            wide=users != failures,  # so that the others pair up
        ),
        panel(
            "Latency",
            "The median and, dashed, the 95th percentile; lower is better.",
            wide_ranging("Milliseconds", [ms for m in moments for ms in (m.p50_ms, m.p95_ms)]),
            lambda moment: moment.p50_ms,
            lambda moment: moment.p95_ms,
        ),
    ]
    if users:
        axis = from_zero("Users")
        axis["axis"]["tickMinStep"] = 1
        caption = "The most threads at once, summed across workers."
        panels.append(panel("Users", caption, axis, lambda moment: moment.users))
    if failures:
        axis = from_zero("Failed requests a second")
        caption = "Requests that got no answer or a wrong one."
        panels.append(panel("Failures", caption, axis, lambda m: m.failed / m.seconds))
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
            figures.number(total.throughput.value),
            figures.number(total.latency_ms.mean),
            figures.whole(total.latency_ms.p95),
        ]
        for file, total in zip(results.files, results.totals, strict=True)
    ]
    names = ["Target", "File"] if gathered else ["File"]
    counts = ["Began (UTC)", "Length", "Users", "Requests", "Failed"]
    table = Table([*names, *counts, "A second", "Mean ms", "95% ms"], rows, len(names) + 1)
    caption = "Transactions and sub-results are not counted as requests."
    return Panel("Each file's figures", caption, table=table, wide=True)
