"""The one-user pass, which tells a slow label from those that queue behind it.

It follows JMeter's rounds in each start, where the gate has a limit on latency.
"""

from collections.abc import Iterator

from stackmeter.config.loads import CapacitySearch, Level
from stackmeter.measuring.rounds import shuffled
from stackmeter.measuring.slices import LEAST_EACH, SHORTEST_SECONDS, interleaved, runs_whole
from stackmeter.measuring.steps import RunTrial, Step
from stackmeter.measuring.visit import Visit, labels_have_limits

_TRIAL_SECONDS = 1.0
_LONGEST_ITERATION_SECONDS = 5.0  # a trial has one at least
_SIZING_SECONDS = 0.1
_MOST_SIZINGS = 4
_MOST_ROUNDS = 4  # in a start


def rounds(visit: Visit) -> Iterator[Step]:
    """Untimed trials in the first start set the length of all."""
    if not _is_wanted(visit):
        return
    plan, users = visit.plan.name, visit.plan.least_users
    own, paces = [trial for trial in visit.history if trial.kind == "one-user"], []
    for name in visit.targets:
        sizings = [trial for trial in own if (trial.target, trial.round) == (name, None)]
        if not sizings or (sizings[-1].seconds < _SIZING_SECONDS and len(sizings) < _MOST_SIZINGS):
            yield RunTrial(
                plan, name, "one-user", Level(users=users, requests=users * 4 ** len(sizings))
            )
        paces.append(max(sizings[-1].seconds, 0.001) / sizings[-1].level.requests)
    if max(paces) > _LONGEST_ITERATION_SECONDS:
        return
    requests = max(users, round(_TRIAL_SECONDS / max(paces)))
    level = next((t.level for t in own if t.round), Level(users=users, requests=requests))
    count = min(level.requests // (users * LEAST_EACH), int(_TRIAL_SECONDS / SHORTEST_SECONDS))
    done = {(trial.round, trial.target) for trial in visit.of("one-user")}
    for number in visit.rounds[:_MOST_ROUNDS]:
        order = shuffled(
            [*visit.targets], visit.manifest.settings.seed, f"{plan}/one-user", level, number
        )
        due = [
            RunTrial(plan, name, "one-user", level, number, f"one user, round {number}")
            for name in order
            if (number, name) not in done
        ]
        if len(due) > 1 and count > 1 and not runs_whole(visit):
            yield interleaved(visit, due, count)
        yield from due


def _is_wanted(visit: Visit) -> bool:
    """A cold run must not be warmed by it."""
    settings, plan = visit.manifest.settings, visit.plan
    if not (settings.warmup and labels_have_limits(visit.manifest, visit.history)):
        return False
    if not plan.has_barrier or isinstance(plan.load, CapacitySearch) or len(settings.workers) > 1:
        return False
    if len(visit.targets) < 2 or plan.name in visit.started.without_jmeter:
        return False
    return all(level.users != plan.least_users for level in plan.load.levels)
