"""Which two commits to measure next, as a pure function of the steps so far.

Commits are numbered along one line of history, from 0 for GOOD to `last` for BAD.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Literal

MOST_ATTEMPTS = 3
# With this many in the range that is left, the loss is too near the limit to be worth more runs.
MOST_UNDECIDED = 4

Standing = Literal["good", "bad", "undecided", "skipped"]


@dataclass(frozen=True)
class BisectStep:
    """One run."""

    baseline: int
    candidate: int
    purpose: Literal["search", "confirm", "recheck"] = "search"
    attempt: int = 1  # each is longer than the one before


@dataclass(frozen=True)
class Ending:
    kind: Literal["culprit", "unconfirmed", "range", "not-broken"]
    good: int  # the last commit that was measured as good, before
    bad: int  # the first that was measured as bad


Log = Sequence[tuple[BisectStep, Standing]]


def next_step(last: int, log: Log) -> BisectStep | Ending:
    if not log:
        return BisectStep(0, last)
    step, verdict = log[-1]
    if verdict == "undecided" and step.attempt < MOST_ATTEMPTS:
        return replace(step, attempt=step.attempt + 1)
    known = standings(log)
    if known[last] != "bad":
        return Ending("not-broken", 0, last)
    good, bad = bounds(last, log)
    if bad == good + 1:
        return _confirmation(good, bad, log)
    between = sorted(commit for commit in known if good < commit < bad)
    # Commits that do not build come in stretches, so the next one is far from all that were tried.
    low, high = max(pairwise([good, *between, bad]), key=lambda gap: gap[1] - gap[0])
    undecided = sum(known[commit] == "undecided" for commit in between)
    if high == low + 1 or undecided >= MOST_UNDECIDED:
        return Ending("range", good, bad)
    return BisectStep(0, (low + high) // 2)


def standings(log: Log) -> dict[int, Standing]:
    """Each commit's latest, against GOOD."""
    return {step.candidate: verdict for step, verdict in log if step.purpose != "confirm"}


def bounds(last: int, log: Log) -> tuple[int, int]:
    """The limit was broken after the first of these, and no later than the second."""
    known = standings(log)
    bad = min((commit for commit in known if known[commit] == "bad"), default=last)
    good = max((commit for commit in known if known[commit] == "good" and commit < bad), default=0)
    return good, bad


def _confirmation(good: int, bad: int, log: Log) -> BisectStep | Ending:
    done = {(step.purpose, step.candidate): verdict for step, verdict in log}
    direct = done.get(("confirm", bad))
    if direct is None:
        return BisectStep(good, bad, "confirm")
    if direct == "good":  # one of the two may have been misjudged, and led the search astray
        for commit in (bad, good):
            if commit and ("recheck", commit) not in done:
                return BisectStep(0, commit, "recheck")
    return Ending("culprit" if direct == "bad" else "unconfirmed", good, bad)
