"""Trials in the order that they ran, so that drift is visible."""

from collections import defaultdict
from collections.abc import Hashable
from statistics import median

from stackmeter.analysis.results import Results, TrialResult
from stackmeter.config.loads import Rate
from stackmeter.report import figures
from stackmeter.report.blocks import Badge, Entry, Panel, Section, Table, TargetName
from stackmeter.report.charts.chart import Chart
from stackmeter.report.charts.drift import drift
from stackmeter.report.charts.palette import Palette

_MOST_ROWS = 2000


def trial_sections(results: Results, palette: Palette) -> list[Section]:
    if not results.trials or results.two_runs:  # two runs' trials have no order in common
        return []
    panels = []
    if departures := _departures(results.trials):
        title = "Drift over the run"
        caption = (
            "Each mark is one trial's rate against the median for its plan, target and level. "
            "An even scatter is noise; a slope or a step is the machine or a server changing. "
            "Vertical lines divide plans and starts."
        )
        chart = Chart("trials", title, drift(departures, palette), wide=True)
        panels.append(Panel(title, caption, chart, wide=True))
    caption = "Warm-up trials are left out, here and everywhere."
    if len(results.trials) > _MOST_ROWS:
        caption += f" These are the first {_MOST_ROWS:,}; results.json has them all."
    table = _table(results.trials[:_MOST_ROWS])
    panels.append(Panel("Every trial", caption, table=table, wide=True, folded=bool(panels)))
    intro = f"{figures.counted(len(results.trials), 'measured trial')}."
    if invalid := sum(1 for trial in results.trials if trial.invalid):
        intro += f" {invalid:,} could not be used; the table says why."
    return [Section("trials", "Trials", intro, panels)]


def _departures(trials: list[TrialResult]) -> list[tuple[TrialResult, float]]:
    """Empty when no trial was repeated, since each would only be compared with itself."""
    free = [
        trial for trial in trials if not isinstance(trial.level, Rate)
    ]  # a set rate cannot drift
    usable = [(t, t.throughput) for t in free if t.throughput is not None and not t.invalid]
    rates: defaultdict[Hashable, list[float]] = defaultdict(list)
    for trial, rate in usable:
        rates[trial.plan, trial.target, trial.level].append(rate)
    usual = {cell: median(own) for cell, own in rates.items() if len(own) > 1}
    return [
        (trial, rate / typical - 1)
        for trial, rate in usable
        if (typical := usual.get((trial.plan, trial.target, trial.level)))
    ]


def _table(trials: list[TrialResult]) -> Table:
    rows: list[list[Entry]] = [
        [
            str(trial.id),
            trial.plan,
            TargetName(trial.target),
            _load(trial),
            figures.whole(trial.start),
            figures.whole(trial.round),
            figures.duration(trial.at_seconds),
            figures.whole(trial.requests),
            figures.whole(trial.failed),
            figures.number(trial.seconds),
            Badge(trial.invalid, "unsure") if trial.invalid else figures.number(trial.throughput),
        ]
        for trial in trials
    ]
    headings = ["Trial", "Plan", "Target", "Load", "Start", "Round", "Began at", "Requests"]
    return Table([*headings, "Failed", "Seconds", "Requests a second"], rows, text_columns=3)


def _load(trial: TrialResult) -> str:
    if isinstance(trial.level, Rate):
        return f"{figures.rate(trial.level.rate)} a second"
    return figures.counted(trial.level.users, "user") if trial.level else figures.UNKNOWN
