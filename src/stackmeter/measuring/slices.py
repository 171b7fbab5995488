"""JMeter's rounds, cut into slices where the targets can take short turns."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from stackmeter.config.loads import Level
from stackmeter.config.options import Options
from stackmeter.jmeter.plan import Plan
from stackmeter.measuring.loads.procedure import Round, own_pace
from stackmeter.measuring.request import RunRequest
from stackmeter.measuring.rounds import ROUNDS_PER_START, ends_turn, shuffled, turn_of
from stackmeter.measuring.steps import RunSlices, RunTrial, Step
from stackmeter.measuring.visit import Visit, labels_have_limits
from stackmeter.measuring.warmup import warm_at
from stackmeter.store.records import RunWhole

# A slice's first requests meet an empty server. With this many from each user, that takes at most
# 5% off the mean response time.
LEAST_EACH = 10
SHORTEST_SECONDS = 0.025  # filling and emptying a server can cost it a millisecond
LONGEST_SWEEP_SECONDS = 1.5  # a connection may lie idle for two sweeps of the targets


def obstacle(plan: Plan, request: RunRequest, options: Options) -> str | None:
    """Why none of a plan's trials can be sliced, as a clause."""
    comparison = request.comparison
    reset = next((target.name for target in request.targets if target.reset), None)
    found = {
        f"{options.key('slices')} is false": not comparison.slices,
        "there is only one target": len(request.targets) < 2,
        "the run is cold": not comparison.warmup,
        "there is only one round": plan.scenario.keys.rounds == 1,
        "the load came from workers": bool(comparison.workers),
        f"{reset} is reset before each trial": bool(reset),
    }
    return next((reason for reason, holds in found.items() if holds), None) or own_pace(plan)


def jmeters_rounds(visit: Visit) -> Iterator[Step]:
    """Levels ascend, so that no trial shares a server with idle connections."""
    plan, seed = visit.plan.name, visit.manifest.settings.seed
    if plan in visit.started.without_jmeter:
        return
    # A turn that gave no result is tried again only when the run is resumed.
    over = {
        turn_of(trial)
        for trial in visit.history
        if trial.round in visit.rounds and ends_turn(trial)
        if trial.start == visit.start or not trial.invalid
    }
    names, rounds = [target.name for target in visit.manifest.targets], visit.rounds
    others_stand = visit.generator == "wrk" or visit.has_habit
    if others_stand and not (visit.is_fixed or labels_have_limits(visit.manifest, visit.history)):
        begun = max((trial.round or 0 for trial in visit.of("measured")), default=0)
        if rounds.start == 1:  # its own table needs no more, but a pair that is begun is finished
            rounds = rounds[: max(ROUNDS_PER_START, begun + begun % ROUNDS_PER_START)]
    for level in visit.procedure.round_levels:
        for number in rounds:
            order = shuffled(names, seed, plan, level, number)
            if due := [
                n for n in order if n in visit.targets and (plan, level, number, n) not in over
            ]:
                if level and not own_pace(visit.plan):
                    yield from warm_at(visit, level)
                yield _in_round(visit, Round(visit.start, level, number, due))


def interleaved(visit: Visit, trials: Sequence[RunTrial], count: int) -> RunSlices:
    """Each sweep of the targets is shuffled anew, so that nothing periodic can keep in step."""
    chance = random.Random(f"{visit.manifest.settings.seed}/{visit.plan.name}/{len(visit.history)}")
    targets = [trial.target for trial in trials]
    sweeps = [targets, *(chance.sample(targets, len(targets)) for _ in range(count - 1))]
    return RunSlices(trials, [name for sweep in sweeps for name in sweep])


def runs_whole(visit: Visit, level: object = None) -> bool:
    whole = (each for each in visit.log.of(RunWhole) if each.plan == visit.plan.name)
    return visit.has_habit or any(each.level in (None, level) for each in whole)


def _in_round(visit: Visit, round_: Round) -> Step:
    next_trial = visit.procedure.next_trial
    if runs_whole(visit, round_.level) or len(round_.waiting) < 2:
        return next_trial(round_, visit.history, visit.now)
    # Before any connections are opened, since they would lie idle in the others' trials.
    if closing := next((trial.target for trial in visit.history if trial.found_closed), None):
        reason = f"{closing} closes idle connections"
        return RunWhole(plan=visit.plan.name, level=round_.level, reason=reason)
    alone = (replace(round_, waiting=[name]) for name in round_.waiting)
    steps = [next_trial(each, visit.history, visit.now) for each in alone]
    return next((step for step in steps if step.kind != "measured"), None) or _sliced(visit, steps)


def _sliced(visit: Visit, round_: Sequence[RunTrial]) -> RunSlices | RunWhole:
    plan, level = visit.plan.name, round_[0].level
    if not isinstance(level, Level):
        return RunWhole(plan=plan, level=level, reason="a trial lasts a set time")
    paces = [_seconds_per_iteration(visit, each.target) for each in round_]
    count = min(
        level.requests // (level.users * LEAST_EACH),
        int(level.requests * min(paces) / SHORTEST_SECONDS),
    )
    if count < 2:
        return RunWhole(plan=plan, level=level, reason="slices would be bursts")
    if sum(paces) * level.requests / count > LONGEST_SWEEP_SECONDS:
        return RunWhole(plan=plan, level=level, reason="a slice would take too long")
    # Connections lie idle between slices, however lately they were opened.
    trials = [replace(each, may_find_closed=visit.plan.keepalive) for each in round_]
    return interleaved(visit, trials, count)


def _seconds_per_iteration(visit: Visit, name: str) -> float:
    """At the end of its first warm-up, so that slices keep one size."""
    own = (t for t in visit.history if (t.kind, t.target) == ("warmup", name))
    warming = [trial for trial in own if trial.generator == "jmeter"]
    last = [trial for trial in warming if trial.start == warming[0].start][-3:]
    return min((trial.seconds / trial.level.requests for trial in last), default=0)
