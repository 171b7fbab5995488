"""Trends and steps over many runs."""

from collections.abc import Mapping, Sequence

from stackmeter.analysis.history.conditions import changes
from stackmeter.analysis.history.model import History, PastRun
from stackmeter.analysis.history.order import PastResults, in_order
from stackmeter.analysis.history.series import gather
from stackmeter.analysis.history.steps import find_steps


def analyse_history(
    sources: Sequence[PastResults], ancestors: Mapping[str, int] | None = None
) -> History:
    """`ancestors` orders commits of the same second, by how many ancestors each has."""
    ordered, by_commit, guessed = in_order(sources, ancestors or {})
    gathered, changed = gather(ordered), changes([source.results for source in ordered])
    return History(
        order="committed" if by_commit else "began",
        guessed_order=guessed,
        runs=[
            PastRun(path=path, began=began, complete=results.complete, targets=results.run.targets)
            for path, began, results in ordered
        ],
        steps=find_steps(gathered, changed),
        changes=changed,
        series=[each.series for each in gathered],
    )
