"""The history in a few lines: its steps, and what else changed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from stackmeter.analysis.history.model import History
from stackmeter.console import console as standard_error
from stackmeter.report import figures
from stackmeter.report.history import wording
from stackmeter.report.text import one_line

_MOST_STEPS = 10
_MOST_NOTES = 4


def print_history(history: History, console: Console = standard_error) -> None:
    for text, style in _lines(history):
        console.print(Text(one_line(text), style))


def _lines(history: History) -> Iterator[tuple[str, str]]:
    yield wording.headline(history) + ".", "bold"
    if earlier := history.steps[:-_MOST_STEPS]:
        yield f"The page has {figures.counted(len(earlier), 'earlier step')}.", ""
    for step in history.steps[-_MOST_STEPS:]:
        lead, *others = step.moves
        word, style = ("Worse", "bold red") if lead.worse else ("Better", "bold green")
        yield from (("", ""), (f"{word}: {wording.movement(lead)}.", style))
        yield f"  {wording.step_place(history, step)}", ""
        if others:
            yield f"  It also shows in {figures.counted(len(others), 'other trend')}.", ""
    yield "", ""
    changes = [wording.change_sentence(history, change) for change in reversed(history.changes)]
    yield from _few(changes, "yellow")
    if changes:
        yield wording.change_effect(history), "dim"
    yield from _few(list(wording.not_searched(history)), "yellow")
    yield from _few(list(wording.left_out(history)), "yellow")
    plans = defaultdict(list)
    for series in history.series:
        plans[wording.basis_sentence(series)].append(series.plan)
    yield from _few([f"{', '.join(names)}: {text}" for text, names in plans.items()], "dim")
    yield wording.order_sentence(history), "dim"
    yield from _few(wording.skipped(history), "dim")


def _few(notes: Sequence[str], style: str) -> Iterator[tuple[str, str]]:
    yield from ((note, style) for note in notes[:_MOST_NOTES])
    if more := notes[_MOST_NOTES:]:
        yield f"The page has {len(more)} more like it.", style
