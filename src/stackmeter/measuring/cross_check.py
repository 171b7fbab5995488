"""Schedule a plan's cross-check: record what JMeter sends, then replay it in shuffled rounds.

It follows JMeter's rounds in the same start, at the same levels and on the same cores.
"""

from collections.abc import Iterator, Sequence

from stackmeter.analysis.limits import may_be_held_back
from stackmeter.analysis.trials import grouped, measured
from stackmeter.config.comparison import MAX_REQUESTS
from stackmeter.config.loads import AnyLevel, Level
from stackmeter.config.options import Options
from stackmeter.measuring.request import RunRequest
from stackmeter.measuring.rounds import shuffled
from stackmeter.measuring.steps import RunTrial
from stackmeter.store.records import Manifest, PlanRecord, Trial

# Precision comes from the number of alternations, so wrk's rounds are shorter and more.
ROUNDS_FOR_EACH = 2  # of JMeter's
_TRIAL_SECONDS = 0.1
# wrk sends the recording in a cycle, so it should hold as much of a data file as it cheaply can.
_RECORDING_SECONDS = 0.5
_MOST_RECORDED = 10_000
_FIRST_LEAD_INS = 3  # the server meets a higher rate than JMeter gave it


def obstacle_in_run(request: RunRequest, options: Options) -> str | None:
    """Why none of the run's plans is cross-checked, as a clause."""
    comparison, key = request.comparison, options.key("cross-check")
    if comparison.cross_check is False:
        return f"{key} is false"
    if len(request.targets) < 2:
        return "there is only one target, and a cross-check gives ratios"
    if comparison.workers:
        return "the load came from workers, and wrk runs only on this machine"
    if comparison.cross_check is True:
        return None
    if not comparison.warmup:
        return "the run is cold, and wrk would warm the targets"
    if reset := next((target.name for target in request.targets if target.reset), None):
        return f"{reset} is reset before each trial, so its answers may depend on earlier requests"
    return None


def is_wanted(manifest: Manifest, trials: Sequence[Trial]) -> bool:
    """`trials` are all that the plan has had. Once begun, a cross-check goes on in every start."""
    if manifest.settings.cross_check is True or any(t.kind == "recording" for t in trials):
        return True
    cells = grouped(measured(trials), lambda trial: (trial.target, trial.level))
    return any(may_be_held_back(cell, manifest.environment) for cell in cells.values())


def owed(
    plan: PlanRecord, seed: int, rounds: range, targets: Sequence[str], trials: Sequence[Trial]
) -> Iterator[RunTrial]:
    """`trials` are the plan's in this start, where `targets` are standing."""
    own = {name: [trial for trial in trials if trial.target == name] for name in targets}
    done = grouped(trials, lambda trial: (trial.kind, trial.target, trial.level, trial.round))
    recording = _recording_level(plan.levels[0], measured(trials))
    for name in targets:
        if ("recording", name, recording, None) not in done:
            yield RunTrial(plan.name, name, "recording", recording, pairing="recording")
    first, last = (ROUNDS_FOR_EACH * (each - 1) + 1 for each in (rounds.start, rounds.stop))
    for level in plan.levels:
        # Connections of another level, or JMeter's, would lie idle in the server meanwhile.
        fresh = not any(trial.kind == "lead-in" and trial.level == level for trial in trials)
        for count in range(_FIRST_LEAD_INS if level == plan.levels[0] else 1):
            for name in targets:
                if len(done.get(("lead-in", name, level, None), [])) == count:
                    sent = _sized(level, own[name])
                    yield RunTrial(
                        plan.name, name, "lead-in", level, sent=sent, new_connections=fresh
                    )
        for number in range(first, last):
            for name in shuffled(targets, seed, f"{plan.name}/cross-check", level, number):
                if ("cross-check", name, level, number) not in done:
                    sent = _sized(level, own[name])
                    yield RunTrial(plan.name, name, "cross-check", level, number, sent=sent)


def _recording_level(lightest: AnyLevel, trials: Sequence[Trial]) -> Level:
    """The same for every target, so that all are sent the same requests."""
    users = lightest.users or 1
    paces = [t.level.requests / t.seconds for t in trials if t.level == lightest and t.seconds]
    iterations = max(lightest.requests, round(min(paces, default=0) * _RECORDING_SECONDS))
    return Level(users=users, requests=max(users, min(iterations, _MOST_RECORDED)))


def _sized(level: AnyLevel, trials: Sequence[Trial]) -> Level:
    """From an untimed trial's rate, so that no timed trial's luck sets the next one's length."""
    users = level.users or 1
    rate = next((t.rate for t in reversed(trials) if t.kind in ("lead-in", "recording")), 0)
    return Level(users=users, requests=min(max(users, round(rate * _TRIAL_SECONDS)), MAX_REQUESTS))
