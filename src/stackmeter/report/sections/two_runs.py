"""Two runs that are compared: what differs between them, and what was left out."""

from stackmeter.analysis.results import TwoRuns
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Panel, Section, Table


def two_runs_section(runs: TwoRuns) -> Section:
    old, new = runs.old, runs.new
    rows: list[list[Entry]] = [
        ["Folder", old.path, new.path],
        ["Began", *(f"{run.began:%Y-%m-%d %H:%M %Z}" for run in (old, new))],
    ]
    for each in runs.differences:
        values = (value or figures.UNKNOWN for value in (each.old, each.new))
        rows.append([f"{each.subject or each.kind}: {each.name}", *values])
    caption = (
        "Any of these may account for a difference in the figures."
        if runs.differences
        else "Nothing differs in what they recorded. A change to a server shows here only if "
        "it has another command, variable, commit or version."
    )
    table = Table(["", "Old run", "New run"], rows, text_columns=3)
    panels = [Panel("What differs", caption, table=table, wide=True, saved=False)]
    unmatched: list[list[Entry]] = [
        [age, phrase] for age, run in (("Old", old), ("New", new)) for phrase in run.unmatched
    ]
    if unmatched:
        caption = "The other run has no trials of the same plan, target and level."
        table = Table(["Run", "Measured"], unmatched, text_columns=2)
        panels.append(Panel("Left out", caption, table=table, wide=True, saved=False))
    return Section("runs", "The two runs", panels=panels)
