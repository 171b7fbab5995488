"""The cross-check: record all that JMeter sends, and have wrk replay it in short turns."""

import math
from collections.abc import Iterator

from stackmeter.analysis.sources import LEAST_TRIALS
from stackmeter.config.loads import AnyLevel, Level, TimedLevel
from stackmeter.measuring.log import NotCrossChecked, Started
from stackmeter.measuring.rounds import shuffled
from stackmeter.measuring.slices import LONGEST_SWEEP_SECONDS, SHORTEST_SECONDS, interleaved
from stackmeter.measuring.steps import RunTrial, Step
from stackmeter.measuring.visit import Visit
from stackmeter.measuring.warmup import LONGEST_CYCLE_SECONDS, warm_at
from stackmeter.wrk.generator import LEAST_EACH

_LEAST_RECORDING_SECONDS = 0.2  # for a plan that chooses among its requests
_TRIAL_SECONDS = 0.2
_START_SECONDS = 1  # of each target's turns in a start of the usual length, over all the levels


def record(visit: Visit) -> Iterator[Step]:
    """Once in a run, with the same requests for every target."""
    if visit.generator != "wrk":
        return
    own = {each.start for each in visit.log.of(Started)}  # a resumed run has lost the others'
    done = {t.target for t in visit.history if t.kind == "recording" and t.start in own}
    due = [name for name in visit.targets if name not in done]
    if not due:
        return
    plan, lightest, cycle = visit.plan.name, visit.plan.load.levels[0], visit.procedure.data_cycle
    users = lightest.users or 1
    warming = ([t for t in visit.of("warmup", name) if t.generator == "jmeter"] for name in due)
    pace = min(
        (max(t.level.requests / t.seconds for t in each) for each in warming if each), default=0
    )
    if pace and cycle > max(lightest.requests, pace * LONGEST_CYCLE_SECONDS):
        yield NotCrossChecked(plan, "the plan has more data than JMeter can record in good time")
    least = max(users, min(lightest.requests, 1000), pace * _LEAST_RECORDING_SECONDS)
    earlier = (t.level for t in visit.history if t.kind == "recording")
    level = next(earlier, Level(users=users, requests=cycle * math.ceil(least / cycle)))
    yield RunTrial(plan, due[0], "recording", level, pairing="recording")


def wrks_rounds(visit: Visit) -> Iterator[Step]:
    """Each level gets rounds while its share of the time lasts, and two in the run at least."""
    if visit.generator != "wrk" or visit.has_habit:
        return
    plan, levels = visit.plan.name, visit.plan.load.levels
    seconds = _START_SECONDS / len(levels) * len(visit.targets) * visit.length
    first = visit.first_round("cross-check")
    for level in levels:
        trials = visit.of("cross-check", level=level)
        number = max((trial.round or 0 for trial in trials), default=first)
        waiting = visit.targets.keys() - {t.target for t in trials if t.round == number}
        if not waiting:
            had = {t.round for t in visit.history if (t.kind, t.level) == ("cross-check", level)}
            if len(had) >= LEAST_TRIALS and sum(trial.seconds for trial in trials) >= seconds:
                continue
            number, waiting = number + 1, set(visit.targets)
        yield from warm_at(visit, level)
        order = shuffled(
            sorted(waiting), visit.manifest.settings.seed, f"{plan}/wrk", level, number
        )
        sent, count = (
            TimedLevel(users=level.users or 1, duration=_TRIAL_SECONDS),
            _slices(visit, level),
        )
        due = [RunTrial(plan, n, "cross-check", level, number, None, "wrk", sent) for n in order]
        yield interleaved(visit, due, count) if count > 1 and len(due) > 1 else due[0]


def _slices(visit: Visit, level: AnyLevel) -> int:
    """A slice lasts until each user has been answered twice, and then for its last answer."""
    if not visit.manifest.settings.slices or any(each.reset for each in visit.targets.values()):
        return 1
    longest = SHORTEST_SECONDS
    for name in visit.targets:
        for last in [t for t in visit.of("warmup", name) if t.generator == "wrk" and t.rate][-1:]:
            longest = max(longest, LEAST_EACH * (level.users or 1) / last.rate)
    fits = longest * len(visit.targets) <= LONGEST_SWEEP_SECONDS
    return round(_TRIAL_SECONDS / longest) if fits else 1
