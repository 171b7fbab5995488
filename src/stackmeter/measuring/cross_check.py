"""Schedule a plan's cross-check: record what JMeter sends, then replay it in shuffled rounds.

It follows JMeter's rounds in the same start, at the same levels and on the same cores.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from stackmeter.analysis.limits import may_be_held_back
from stackmeter.analysis.trials import grouped, measured
from stackmeter.config.comparison import MAX_REQUESTS
from stackmeter.config.loads import AnyLevel, Level
from stackmeter.config.options import Options
from stackmeter.measuring.request import RunRequest
from stackmeter.measuring.rounds import shuffled
from stackmeter.measuring.steps import RunTrial
from stackmeter.store.records import Manifest, PlanRecord, Trial, TrialKind

# Precision comes from the number of alternations, so wrk's rounds are shorter and more.
ROUNDS_FOR_EACH = 2  # of JMeter's
_TRIAL_SECONDS = 0.1
_LONGEST_BRIEF_SECONDS = 0.3  # for one request from each user, at the rate that JMeter read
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
    done = Counter((trial.kind, trial.target, trial.level, trial.round) for trial in trials)
    recording = _recording_level(plan.levels[0], measured(trials))
    for name in targets:
        if not done["recording", name, recording, None]:
            yield RunTrial(plan.name, name, "recording", recording, pairing="recording")
    first, last = (ROUNDS_FOR_EACH * (each - 1) + 1 for each in (rounds.start, rounds.stop))
    for level in plan.levels:
        at_level = [trial for trial in trials if trial.level == level]
        brief = _can_be_brief(level, measured(at_level))
        lead_ins = _FIRST_LEAD_INS if level == plan.levels[0] else 1
        turns: list[tuple[TrialKind, str, int | None, int]] = [
            ("lead-in", name, None, count) for count in range(lead_ins * brief) for name in targets
        ]
        for number in range(first, last, 1 if brief else ROUNDS_FOR_EACH):
            order = shuffled(targets, seed, f"{plan.name}/cross-check", level, number)
            turns += [("cross-check", name, number, 0) for name in order]
        for place, (kind, name, round_, earlier) in enumerate(turns):
            if done[kind, name, level, round_] == earlier:
                sent = _sized(level, [trial for trial in trials if trial.target == name])
                # Connections of another level, or JMeter's, would lie idle in the server meanwhile.
                yield RunTrial(
                    plan.name, name, kind, level, round_, sent=sent, new_connections=not place
                )


def _can_be_brief(level: AnyLevel, trials: Sequence[Trial]) -> bool:
    """A trial lasts as long as all its users' requests take. Long ones get no extra rounds."""
    return all((level.users or 1) <= trial.rate * _LONGEST_BRIEF_SECONDS for trial in trials)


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
