"""Schedule the one-user pass, which tells a slow label from those that queue behind it.

It follows a plan's rounds in each start, where the gate has a limit on latency.
"""

from collections.abc import Iterator, Sequence

from stackmeter.analysis.loads import judging
from stackmeter.config.limits import LATENCY_METRICS
from stackmeter.config.loads import Level
from stackmeter.jmeter.plan import Plan
from stackmeter.measuring.rounds import shuffled
from stackmeter.measuring.slices import LEAST_EACH, LEAST_SLICES, SHORTEST_SECONDS, interleaved
from stackmeter.measuring.steps import RunSlices, RunTrial
from stackmeter.store.records import Manifest, Trial

_TRIAL_SECONDS = 1.0
_LONGEST_ITERATION_SECONDS = 5.0  # a trial has one at least
_SIZING_SECONDS = 0.1
_MOST_SIZINGS = 4


def is_wanted(manifest: Manifest, plan: Plan, trials: Sequence[Trial]) -> bool:
    """`trials` are all that the plan has had. A cold run must not be warmed by it."""
    settings, record = manifest.settings, next(p for p in manifest.plans if p.name == plan.name)
    if not (settings.fail_if_worse.keys() & LATENCY_METRICS and settings.warmup):
        return False
    if not plan.has_barrier or judging(record).objective or len(settings.workers) > 1:
        return False
    if any(level.users == plan.least_users for level in record.levels):
        return False
    return len({each.label for trial in trials for each in trial.timings} - {None}) > 1


def owed(
    plan: Plan,
    start: int,
    rounds: range,
    targets: Sequence[str],
    trials: Sequence[Trial],
    seed: int,
    *,
    sliced: bool,
) -> Iterator[RunTrial | RunSlices]:
    """The steps that the log lacks. Untimed trials in the first start set the length of all."""
    users, own = plan.least_users, [trial for trial in trials if trial.kind == "one-user"]
    paces = []  # seconds for each iteration
    for name in targets:
        sizings = [trial for trial in own if (trial.target, trial.round) == (name, None)]
        if not sizings or (sizings[-1].seconds < _SIZING_SECONDS and len(sizings) < _MOST_SIZINGS):
            sizing = Level(users=users, requests=users * 4 ** len(sizings))
            yield RunTrial(plan.name, name, "one-user", sizing, new_connections=not own)
            return
        paces.append(max(sizings[-1].seconds, 0.001) / sizings[-1].level.requests)
    if max(paces) > _LONGEST_ITERATION_SECONDS:
        return
    requests = max(users, round(_TRIAL_SECONDS / max(paces)))
    level = next(
        (trial.level for trial in own if trial.round), Level(users=users, requests=requests)
    )
    count = min(level.requests // (users * LEAST_EACH), int(_TRIAL_SECONDS / SHORTEST_SECONDS))
    done = {(trial.round, trial.target) for trial in own if trial.start == start}
    for number in rounds:
        due = [
            RunTrial(plan.name, name, "one-user", level, number, f"one user, round {number}")
            for name in shuffled(targets, seed, f"{plan.name}/one-user", level, number)
            if (number, name) not in done
        ]
        if sliced and len(due) > 1 and count >= LEAST_SLICES:
            yield interleaved(due, count, seed, len(trials))
        yield from due
