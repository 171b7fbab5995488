"""The line of commits that a search goes through."""

from stackmeter.config.repository import Commit, Repository
from stackmeter.errors import StackmeterError


def line_between(repository: Repository, good: Commit, bad: Commit) -> list[Commit]:
    """From `good` to `bad`, each a parent of the next, and the first parent wherever it can be.

    So a merged branch counts as one commit. Its own commits may lack what `good` had gained.
    """
    descendants = repository.commits("--ancestry-path", f"{good.hash}..{bad.hash}")
    known = {commit.hash: commit for commit in (good, *descendants)}
    if not descendants:
        raise StackmeterError(_no_line(repository, good, bad))
    line = [bad]
    while line[-1] != good:
        line.append(next(known[parent] for parent in line[-1].parents if parent in known))
    return line[::-1]


def _no_line(repository: Repository, good: Commit, bad: Commit) -> str:
    if good == bad:
        return f"GOOD and BAD are the same commit, {good.short}. Give an earlier one as GOOD."
    fork = repository.answer("merge-base", good.hash, bad.hash)
    if fork == bad.hash:
        return "BAD is older than GOOD. Give the older commit first."
    if fork:
        remedy = f"Give the commit where they part as GOOD: {repository.commit(fork).short}."
    elif repository.is_shallow():
        remedy = "The clone is shallow. Get its history with: git fetch --unshallow"
    else:
        remedy = "They have no history in common. Check both."
    return f"GOOD ({good.short}) is not an ancestor of BAD ({bad.short}). {remedy}"
