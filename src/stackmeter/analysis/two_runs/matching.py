"""Find what two runs both measured."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import polars as pl

from stackmeter.analysis.trials import grouped, measured
from stackmeter.config.loads import AnyLevel
from stackmeter.config.objective import Objective
from stackmeter.store.records import Manifest, Trial

Place = tuple[str, str, AnyLevel | None]  # plan, target and level; a search has no level


@dataclass(frozen=True)
class Run:
    """What a run folder holds."""

    path: str
    manifest: Manifest
    trials: Sequence[Trial]
    samples: pl.DataFrame

    def places(self) -> list[Place]:
        return list(dict.fromkeys(_place(trial) for trial in measured(self.trials)))

    def objective(self, plan: str) -> Objective | None:
        return next(each.objective for each in self.manifest.plans if each.name == plan)

    def only(self, places: Sequence[Place]) -> "Run":
        wanted = set(places)
        return replace(self, trials=[trial for trial in self.trials if _place(trial) in wanted])


def match_targets(old: Run, new: Run) -> dict[str, str]:
    """Old names to new. Lone targets match whatever they are called, as `v1` and `v2` do."""
    before, after = ([target.name for target in run.manifest.targets] for run in (old, new))
    if len(before) == len(after) == 1:
        return {before[0]: after[0]}
    return {name: name for name in before if name in after}


def match_places(old: Run, new: Run) -> dict[Place, Place]:
    targets, later = match_targets(old, new), set(new.places())
    return {
        (plan, target, level): match
        for plan, target, level in old.places()
        if target in targets and (match := (plan, targets[target], level)) in later
        if old.objective(plan) == new.objective(plan)
    }


def described(places: Sequence[Place]) -> list[str]:
    """A phrase for each plan and target, such as `a on page at 10 users, 1000 requests`."""
    return [
        f"{target} on {plan} at {'; '.join(str(level or 'capacity') for _, _, level in own)}"
        for (plan, target), own in grouped(places, lambda place: place[:2]).items()
    ]


def _place(trial: Trial) -> Place:
    return trial.plan, trial.target, None if trial.probe else trial.level
