"""Decide whether a level's trials are cut into slices, and into how many.

Slices cancel the machine's changes of speed, but give each server a rest that steady load would
not. So a level is rehearsed both ways before it is measured, and runs whole if that matters.
Rehearsals decide, and never a measured trial's rate, so no stall is dropped for being a stall.
"""

import math
import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median

from stackmeter.analysis.statistics import variance
from stackmeter.analysis.trials import grouped
from stackmeter.config.loads import FixedUsers, Level
from stackmeter.config.options import Options
from stackmeter.jmeter.plan import Plan
from stackmeter.measuring.request import RunRequest
from stackmeter.measuring.steps import RunSlices, RunTrial
from stackmeter.store.records import RunWhole, Trial

# A slice's first requests meet an empty server. With this many from each user, that takes at most
# 5% off the mean response time.
LEAST_EACH = 10
LEAST_SLICES = 4
SHORTEST_SECONDS = 0.025  # filling and emptying a server can cost it a millisecond
_LONGEST_SWEEP_SECONDS = 1.5  # a connection may lie idle for two sweeps of the targets

_REHEARSAL_SECONDS = 0.25
LEAST_REHEARSALS, MOST_REHEARSALS = 3, 6  # of each kind; more than the least only while in doubt
MOST_STRAGGLING = 0.03  # of a slice's time
MOST_OUT_OF_TURN = 0.03  # CPU time, as a share of the trial's own time
MOST_CHANGE = 0.04  # in the rate, where that is clear of the noise
GROSS_CHANGE = 0.15  # counts even where it is not


def obstacle(plan: Plan, request: RunRequest, options: Options) -> str | None:
    """Why none of a plan's trials can be sliced, as a clause."""
    comparison, kinds = request.comparison, {n.kind for n in plan.scenario.tree.descendants()}
    reset = next((target.name for target in request.targets if target.reset), None)
    found = {
        f"{options.key('slices')} is false": not comparison.slices,
        "there is only one target": len(request.targets) < 2,
        "the run is cold": not comparison.warmup,
        "there is only one round": plan.scenario.keys.rounds == 1,
        "the load came from workers": bool(comparison.workers),
        f"{reset} is reset before each trial": bool(reset),
        "the plan runs unchanged": not plan.has_barrier,
        "requests keep to a schedule": not isinstance(plan.load, FixedUsers),
        "its thread groups run one after another": plan.is_consecutive,
        "users pause": any(kind.endswith(("Timer", "TestAction")) for kind in kinds),
    }
    return next((reason for reason, holds in found.items() if holds), None)


def sliced(
    round_: Sequence[RunTrial], trials: Sequence[Trial], seed: int
) -> RunTrial | RunSlices | RunWhole:
    """The next step towards running `round_` in slices. `trials` are all that its plan has had."""
    plan, level, targets = round_[0].plan, round_[0].level, [each.target for each in round_]
    if not isinstance(level, Level):
        return RunWhole(plan=plan, level=level, reason="a trial lasts a set time")
    paces = _seconds_per_iteration(trials, targets)
    count = min(
        level.requests // (level.users * LEAST_EACH),
        int(level.requests * min(paces) / SHORTEST_SECONDS),
    )
    if count < LEAST_SLICES:
        return RunWhole(plan=plan, level=level, reason="slices would be bursts")
    if sum(paces) * level.requests / count > _LONGEST_SWEEP_SECONDS:
        return RunWhole(plan=plan, level=level, reason="a slice would take too long")
    if closing := next((trial.target for trial in trials if trial.found_closed), None):
        return RunWhole(plan=plan, level=level, reason=f"{closing} closes idle connections")

    own = [trial for trial in trials if trial.level == level and not trial.invalid]
    by_target = grouped(own, lambda trial: trial.target)
    rehearsed = min(len(_rehearsals(by_target.get(name, []))) for name in targets)
    if rehearsed >= LEAST_REHEARSALS:
        doubts = (f"{name} {doubt}" for name in targets for doubt in _doubts(by_target[name]))
        if (doubt := next(doubts, None)) is None:
            return interleaved(round_, count, seed, len(trials))
        if rehearsed >= MOST_REHEARSALS or any(trial.kind == "measured" for trial in own):
            return RunWhole(plan=plan, level=level, reason=doubt)

    each = level.requests // count
    few = min(count, max(LEAST_SLICES, round(_REHEARSAL_SECONDS / (each * max(paces)))))
    sent = Level(users=level.users, requests=each * few)
    rehearsal = [replace(t, kind="rehearsal", round=None, pairing=None, sent=sent) for t in round_]
    for step in rehearsal:
        whole = (t for t in by_target.get(step.target, []) if not t.slicing)
        if sum(trial.kind == "rehearsal" for trial in whole) <= rehearsed:
            return step
    return interleaved(rehearsal, few, seed, len(trials))


def interleaved(trials: Sequence[RunTrial], count: int, seed: int, place: int) -> RunSlices:
    """Each sweep of the targets is shuffled anew, so that nothing periodic can keep in step."""
    chance, targets = random.Random(f"{seed}/{trials[0].plan}/{place}"), [t.target for t in trials]
    sweeps = [targets, *(chance.sample(targets, len(targets)) for _ in range(count - 1))]
    return RunSlices(trials, [name for sweep in sweeps for name in sweep])


def _seconds_per_iteration(trials: Sequence[Trial], targets: Sequence[str]) -> list[float]:
    """At the end of each target's first warm-up, so that the slices keep the size rehearsed."""
    paces = []
    for name in targets:
        warming = [trial for trial in trials if (trial.kind, trial.target) == ("warmup", name)]
        last = [trial for trial in warming if trial.start == warming[0].start][-LEAST_REHEARSALS:]
        paces.append(min((t.seconds / t.level.requests for t in last), default=0))
    return paces


def _rehearsals(trials: Sequence[Trial]) -> list[tuple[Trial, Trial]]:
    """One target's, as pairs of a whole one and the sliced one that followed it."""
    both = grouped((t for t in trials if t.kind == "rehearsal"), lambda t: bool(t.slicing))
    return list(zip(both.get(False, []), both.get(True, []), strict=False))


def _doubts(trials: Sequence[Trial]) -> Iterator[str]:
    """How slices change what is measured of one target at one level, to follow its name."""
    in_slices = [(trial, trial.slicing) for trial in trials if trial.slicing and trial.seconds]
    unseen = median((t.cpu_out_of_turn or 0) / t.seconds for t, _ in in_slices)
    if unseen > MOST_OUT_OF_TURN:
        yield "goes on working after it has answered"
    if median(slicing.straggling for _, slicing in in_slices) > MOST_STRAGGLING:
        yield "leaves users waiting for its slowest answers at the end of a slice"
    pairs = _rehearsals(trials)
    if any(cut.failed or not whole.rate for whole, cut in pairs):
        yield "failed requests in a rehearsal"
        return
    changes = [math.log(cut.rate / whole.rate) for whole, cut in pairs]
    change, error = median(changes), math.sqrt(variance(changes) / len(changes))
    if abs(change) > min(max(MOST_CHANGE, 2.5 * error), GROSS_CHANGE):
        yield f"read {abs(math.expm1(change)):.0%} {'faster' if change > 0 else 'slower'} in slices"
