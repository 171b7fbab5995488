"""A run's trials, and the ways to select and pool them."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from operator import attrgetter
from typing import TypeVar

import polars as pl

from stackmeter.analysis.results import Cell, Estimate
from stackmeter.analysis.statistics import TOO_FEW_STARTS, interval_across_starts
from stackmeter.analysis.timings import timings_by_trial
from stackmeter.config.loads import AnyLevel
from stackmeter.config.options import Options, option
from stackmeter.samples.table import tally
from stackmeter.store.records import Manifest, PlanRecord, TargetRecord, Timing, Trial

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

MOSTLY_FAILED = 0.5  # from here, its response times are those of errors

whose = attrgetter("plan", "target")  # of a trial or a cell


@dataclass(frozen=True)
class Run:
    """What a run folder holds."""

    manifest: Manifest
    trials: Sequence[Trial]
    samples: pl.DataFrame
    path: str = ""
    age: str | None = None  # "old" or "new", when it is set beside another run
    own_baseline: str | None = None  # that its answers were held to, if another is now first

    @cached_property
    def measured(self) -> list[Trial]:
        trials = measured(self.trials)
        return _recounted(trials, self.samples) if self.manifest.format == 1 else trials

    @cached_property
    def _timings(self) -> dict[int | None, list[Timing]]:
        return timings_by_trial(self.samples)

    def timings_of(self, trial: Trial) -> list[Timing]:
        """From its samples, or from its own record while the run is going or if it keeps none."""
        return self._timings.get(trial.id, trial.timings)

    def timing_of(self, trial: Trial) -> Timing | None:
        """Of all its requests."""
        return next((each for each in self.timings_of(trial) if each.label is None), None)

    @property
    def options(self) -> Options:
        return option(self.manifest.command)

    def name(self, target: str) -> str:
        return f"{target} ({self.age})" if self.age else target

    def plan(self, name: str) -> PlanRecord:
        return next(plan for plan in self.manifest.plans if plan.name == name)

    def target(self, name: str) -> TargetRecord:
        return next(target for target in self.manifest.targets if target.name == name)

    def trials_of(self, plan: str, target: str | None = None) -> list[Trial]:
        """The measured ones."""
        return [t for t in self.measured if t.plan == plan and target in (None, t.target)]


def _recounted(trials: list[Trial], samples: pl.DataFrame) -> list[Trial]:
    """Format 1 left a request out of the counts if its label looked like another's sub-result."""
    counts = {id_: tally(part) for (id_,), part in samples.group_by("trial")}
    return [
        trial.model_copy(update=asdict(count) | {"seconds": max(count.seconds, trial.seconds)})
        if (count := counts.get(trial.id)) and count.requests > trial.requests
        else trial
        for trial in trials
    ]


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def measured(trials: Iterable[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial.kind == "measured"]


def timed_by_wrk(trials: Iterable[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial.kind == "cross-check"]


def valid(trials: Iterable[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial.invalid is None]


def at_level(trials: Iterable[Trial]) -> dict[AnyLevel, list[Trial]]:
    return grouped(trials, lambda trial: trial.level)


def failed_share(counts: Sequence[Trial] | Sequence[Cell]) -> float:
    return sum(each.failed for each in counts) / max(1, sum(each.requests for each in counts))


def run_seconds(manifest: Manifest, trials: Sequence[Trial]) -> float | None:
    """How long the run took, less its pauses. One that was killed lasted until its last trial."""
    if manifest.ended:
        end = manifest.ended.timestamp()
    elif trials:
        end = max(trial.began + trial.seconds for trial in trials)
    else:
        return None
    pauses = [each for each in manifest.resumes if each.resumed.timestamp() <= end]
    paused = sum((each.resumed - each.stopped).total_seconds() for each in pauses)
    return end - manifest.began.timestamp() - paused


def pooled(
    trials: Iterable[Trial], parts: Mapping[int, tuple[float, float]], restarted: bool
) -> Estimate:
    """One sum over another, such as successes over seconds. `parts` has both, by trial id."""
    known = [trial for trial in trials if trial.id in parts and parts[trial.id][1] > 0]
    if not known:
        return Estimate(value=None)

    def quotient(some: list[Trial]) -> float:
        return sum(parts[t.id][0] for t in some) / sum(parts[t.id][1] for t in some)

    # Across levels the unit is a round, and one that missed a level is not like the others.
    rounds = grouped(known, lambda trial: trial.round).values()
    fullest = max(map(len, rounds))
    whole = (round_ for round_ in rounds if len(round_) == fullest)
    starts = grouped(whole, lambda round_: restarted and round_[0].start)
    return interval_across_starts(
        quotient(known), [[quotient(round_) for round_ in start] for start in starts.values()]
    )


def has_too_few_starts(trials: Iterable[Trial], restarted: bool) -> bool:
    return restarted and len({trial.start for trial in valid(trials)}) == TOO_FEW_STARTS
