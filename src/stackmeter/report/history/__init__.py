"""`stackmeter history`: from many runs to one page and `history.json`."""

from collections.abc import Sequence
from pathlib import Path

from stackmeter.analysis.history import analyse_history
from stackmeter.analysis.history.model import History
from stackmeter.errors import StackmeterError
from stackmeter.report.exports import write_report
from stackmeter.report.history.finding import count_ancestors, find_runs
from stackmeter.report.history.page import HistoryPage
from stackmeter.report.history.wording import worded
from stackmeter.report.text import one_line
from stackmeter.store.new_run import claim_dated
from stackmeter.store.own_files import OwnFiles

_MOST_REASONS = 5


def build_history(paths: Sequence[Path], out: Path | None) -> tuple[History, Path]:
    """The history, and the folder that it was written to."""
    if out:
        _protect(out)
    sources, skipped = find_runs(paths)
    if not sources:
        reasons = [f"Skipped {each.path}: {each.reason}." for each in skipped[:_MOST_REASONS]]
        message = (
            f"Found no run in {', '.join(map(str, paths))}. Give run folders, their results.json "
            "files, or a folder that holds them, such as reports/."
        )
        raise StackmeterError("\n".join(map(one_line, [message, *reasons])))
    history = worded(analyse_history(sources, count_ancestors(sources)))
    history.skipped = skipped
    out = out or claim_dated("-history")
    try:
        figures = {"history.json": history_json(history).encode()}
        write_report(OwnFiles(out), HistoryPage(history), figures)
    except OSError as error:
        raise StackmeterError(
            f"Cannot write the history into {out}: {error.strerror}. Give another -o."
        ) from error
    return history, out


def history_json(history: History) -> str:
    return history.model_dump_json(indent=2) + "\n"


def _protect(out: Path) -> None:
    if any((out / name).exists() for name in ("results.json", "manifest.json")):
        raise StackmeterError(f"{out} holds a report, which would be lost. Give another -o.")
