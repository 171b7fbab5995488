"""Find what two runs both measured."""

from stackmeter.analysis.loads import judging
from stackmeter.analysis.trials import Run
from stackmeter.config.loads import AnyLevel
from stackmeter.store.records import Trial

Spot = tuple[str, str, AnyLevel | None]  # plan, target and level; a search has no level


def place_of(trial: Trial, run: Run) -> Spot:
    searched = judging(run.plan(trial.plan)).objective
    return trial.plan, trial.target, None if searched else trial.level


def places(run: Run) -> list[Spot]:
    return list(dict.fromkeys(place_of(trial, run) for trial in run.measured))


def match_targets(old: Run, new: Run) -> dict[str, str]:
    """Old names to new. Lone targets match whatever they are called, as `v1` and `v2` do."""
    before, after = ([target.name for target in run.manifest.targets] for run in (old, new))
    if len(before) == len(after) == 1:
        return {before[0]: after[0]}
    return {name: name for name in before if name in after}


def match_places(old: Run, new: Run) -> dict[Spot, Spot]:
    targets, later = match_targets(old, new), set(places(new))
    return {
        (plan, target, level): match
        for plan, target, level in places(old)
        if target in targets and (match := (plan, targets[target], level)) in later
        if judging(old.plan(plan)) == judging(new.plan(plan))
    }
