"""Put runs in the order of their commits, or else in the order that they began."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from stackmeter.analysis.results import Results
from stackmeter.store.records import TargetRecord


class PastResults(NamedTuple):
    path: str
    began: datetime
    results: Results

    @property
    def followed(self) -> list[TargetRecord]:
        """The targets that have trends: all but the baseline, or the only one."""
        return self.results.run.targets[1:] or self.results.run.targets

    @property
    def baseline(self) -> TargetRecord | None:
        targets = self.results.run.targets
        return targets[0] if len(targets) > 1 else None

    @property
    def newest(self) -> tuple[float, str] | None:
        """The time and hash of the newest commit among the followed targets."""
        known = [
            (t.committed.timestamp(), t.commit) for t in self.followed if t.committed and t.commit
        ]
        return max(known, default=None)


class Ordered(NamedTuple):
    sources: list[PastResults]
    by_commit: bool
    guessed: bool


def tied_commits(sources: Sequence[PastResults]) -> list[set[str]]:
    """Each set of commits that were made in one second, as a rebase makes them."""
    by_second = defaultdict(set)
    for second, commit in filter(None, (source.newest for source in sources)):
        by_second[second].add(commit)
    return [commits for commits in by_second.values() if len(commits) > 1]


def in_order(sources: Sequence[PastResults], ancestors: Mapping[str, int]) -> Ordered:
    """`ancestors` has the number of each commit's ancestors, where git could tell."""
    by_start = sorted(sources, key=lambda source: source.began.timestamp())
    dated = [(source.newest, source) for source in by_start if source.newest]
    if len(dated) < len(sources):
        return Ordered(by_start, by_commit=False, guessed=False)

    parents = {commit: s.baseline.commit for (_, commit), s in dated if s.baseline}
    first_run = {commit: place for place, ((_, commit), _) in reversed(list(enumerate(dated)))}
    ranks: dict[str, int] = {}
    guessed = False
    for tied in tied_commits(sources):
        known = tied <= ancestors.keys()
        own = {commit: ancestors[commit] if known else _depth(commit, parents) for commit in tied}
        guessed |= len(set(own.values())) < len(own)
        ranks |= own

    def key(entry: tuple[tuple[float, str], PastResults]) -> tuple[float, int, int, bool]:
        (second, commit), source = entry
        dirty = any(target.dirty for target in source.followed)
        return second, ranks.get(commit, 0), first_run[commit], dirty

    return Ordered([source for _, source in sorted(dated, key=key)], True, guessed)


def _depth(commit: str | None, parents: Mapping[str, str | None]) -> int:
    """A commit is taken to come after the one that it was measured against."""
    seen = set()
    while commit and commit not in seen:
        seen.add(commit)
        commit = parents.get(commit)
    return len(seen)
