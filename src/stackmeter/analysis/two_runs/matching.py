"""Find what two runs both measured."""

from collections.abc import Iterable, Sequence

from stackmeter.analysis.loads import judging
from stackmeter.analysis.trials import Run, grouped
from stackmeter.analysis.warnings.wording import listed
from stackmeter.config.loads import AnyLevel
from stackmeter.store.records import Trial

Place = tuple[str, str, AnyLevel | None]  # plan, target and level; a search has no level
_MOST_NAMED = 3


def place_of(trial: Trial, run: Run) -> Place:
    searched = judging(run.plan(trial.plan)).objective
    return trial.plan, trial.target, None if searched else trial.level


def places(run: Run) -> list[Place]:
    return list(dict.fromkeys(place_of(trial, run) for trial in run.measured))


def match_targets(old: Run, new: Run) -> dict[str, str]:
    """Old names to new. Lone targets match whatever they are called, as `v1` and `v2` do."""
    before, after = ([target.name for target in run.manifest.targets] for run in (old, new))
    if len(before) == len(after) == 1:
        return {before[0]: after[0]}
    return {name: name for name in before if name in after}


def match_places(old: Run, new: Run) -> dict[Place, Place]:
    targets, later = match_targets(old, new), set(places(new))
    return {
        (plan, target, level): match
        for plan, target, level in places(old)
        if target in targets and (match := (plan, targets[target], level)) in later
        if judging(old.plan(plan)) == judging(new.plan(plan))
    }


def described(some: Sequence[Place]) -> list[str]:
    """A phrase for each plan and target, such as `a on page at 10 users, 1000 requests`."""
    return [
        f"{target} on {plan} at {'; '.join(str(level or 'capacity') for _, _, level in own)}"
        for (plan, target), own in grouped(some, lambda place: place[:2]).items()
    ]


def mismatch(old: Run, new: Run) -> str:
    """Why two runs have no place in common: the first thing that they do not share."""
    before, after = places(old), places(new)

    def differ(what: str, ours: Iterable[object], theirs: Iterable[object], remedy: str) -> str:
        return (
            f"The runs share no {what}: {old.path} has {_some(ours)}, and {new.path} has "
            f"{_some(theirs)}. Repeat one of them with the other's {remedy}."
        )

    if not before or not after:
        return f"{new.path if before else old.path} has no measured trial. Give a run that has."
    if not (plans := {place[0] for place in before} & {place[0] for place in after}):
        return differ("plan", (p[0] for p in before), (p[0] for p in after), "scenario names")
    before, after = ([place for place in own if place[0] in plans] for own in (before, after))
    if not {match_targets(old, new).get(p[1]) for p in before} & {p[1] for p in after}:
        return differ("target", (p[1] for p in before), (p[1] for p in after), "target names")
    if all(judging(old.plan(plan)) != judging(new.plan(plan)) for plan in plans):
        ours, theirs = ([_measure(run, plan) for plan in sorted(plans)] for run in (old, new))
        return differ("measure", ours, theirs, "kind of load and judge-by")
    return differ("load", (f"'{p[2]}'" for p in before), (f"'{p[2]}'" for p in after), "load")


def _measure(run: Run, plan: str) -> str:
    judged = judging(run.plan(plan))
    if judged.objective:
        return f"a search for {judged.objective}"
    return f"{judged.metric.noun} {'with fixed users' if judged.fixed_users else 'at a rate'}"


def _some(names: Iterable[object]) -> str:
    distinct = list(dict.fromkeys(map(str, names)))
    more = len(distinct[_MOST_NAMED:])
    return listed([*distinct[:_MOST_NAMED], *([f"{more} more"] if more else [])])
