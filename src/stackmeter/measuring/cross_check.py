"""Schedule a plan's cross-check: record what JMeter sends, then replay it in shuffled rounds.

It follows JMeter's rounds in the same start, at the same levels and on the same cores.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from stackmeter.analysis.limits import can_be_paused, generator_was_limit, may_be_held_back
from stackmeter.analysis.trials import at_level, grouped, measured
from stackmeter.config.comparison import MAX_REQUESTS
from stackmeter.config.loads import AnyLevel, Level
from stackmeter.config.options import Options
from stackmeter.config.target import Target
from stackmeter.measuring.request import RunRequest
from stackmeter.measuring.rounds import shuffled
from stackmeter.measuring.slices import interleaved
from stackmeter.measuring.steps import RunSlices, RunTrial
from stackmeter.measuring.warmup import has_watched_compiler, is_compiling
from stackmeter.store.records import Manifest, PlanRecord, Trial, TrialKind, Warmup
from stackmeter.wrk.generator import LEAST_EACH

# Precision comes from the number of alternations, so wrk's rounds are shorter and more.
ROUNDS_FOR_EACH = 2  # of JMeter's
_LEAST_PAIRS = 20  # in a start, over all the levels
_TRIAL_SECONDS = 0.1
_LONGEST_BRIEF_SECONDS = 0.3  # for one request from each user, at the rate that JMeter read
# wrk sends the recording in a cycle, so it should hold as much of a data file as it cheaply can.
_RECORDING_SECONDS = 0.5
_MOST_RECORDED = 10_000
_LEAST_LEAD_IN_SECONDS, _MOST_LEAD_IN_SECONDS = 0.3, 10  # at a level
_TELLING_LEAD_INS = 3

# Where servers are paused in turn.
_PAUSED_SECONDS = 0.2  # of a trial, or as long as its users' requests take
_SLICE_SECONDS = 0.02
_SWEEP_SECONDS = 0.2  # at most, for one slice of each target
_LONGEST_PAUSED_SECONDS = 10  # for one trial of each, since a server's own timeouts run on
_SPARE_SWEEPS = 2  # times those expected
# A pause costs a server about 20 microseconds for each thread, so this many take 3% of a slice.
_MOST_PAUSED_THREADS = 32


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
    """`trials` are all that the plan has had. Once begun, a cross-check goes on in every start.

    One that begins late puts a few starts in the place of all, so a mere doubt is not enough then.
    """
    if manifest.settings.cross_check is True or any(t.kind == "recording" for t in trials):
        return True
    cells = grouped(measured(trials), lambda trial: (trial.target, trial.level))
    is_late = len({trial.start for trial in measured(trials)}) > 1
    calls_for_one = generator_was_limit if is_late else may_be_held_back
    return any(calls_for_one(cell, manifest.environment) for cell in cells.values())


@dataclass(frozen=True)
class CrossChecking:
    """One plan's cross-check in one start."""

    manifest: Manifest
    plan: PlanRecord
    rounds: range  # JMeter's
    first_round: int  # wrk's are numbered on from those of earlier starts
    targets: Mapping[str, Target]  # those that are standing
    trials: Sequence[Trial]  # the plan's in this start
    warmups: Sequence[Warmup]  # likewise

    def owed(self) -> Iterator[RunTrial | RunSlices | Warmup]:
        """The steps that the log lacks, of which only the first is ever taken."""
        recording = _recording_level(self.plan.levels[0], measured(self.trials))
        for name in self.targets:
            if not self._of("recording", name, recording):
                yield RunTrial(self.plan.name, name, "recording", recording, pairing="recording")
        for level in self.plan.levels:
            brief = _can_be_brief(level, [t for t in measured(self.trials) if t.level == level])
            if brief or level == self.plan.levels[0]:
                yield from self._lead_ins(level)
            yield from self._rounds(level, brief)

    def _lead_ins(self, level: AnyLevel) -> Iterator[RunTrial | Warmup]:
        """wrk's higher rate, or a new number of connections, can set a compiler to work again."""
        limit = min(self.manifest.settings.warmup or 0, _MOST_LEAD_IN_SECONDS)
        lead_ins = {name: self._of("lead-in", name, level) for name in self.targets}
        for name, own in sorted(lead_ins.items(), key=lambda each: len(each[1])):
            seconds = sum(trial.seconds for trial in own)
            watched = bool(own) and has_watched_compiler(own[-1])
            least = _LEAST_LEAD_IN_SECONDS if watched or level == self.plan.levels[0] else 0
            if not own or (seconds < least and own[-1].rate):
                yield self._trial("lead-in", name, level)
            elif watched and is_compiling(self._leading_to(own[-1]), _LEAST_LEAD_IN_SECONDS):
                if seconds < limit:
                    yield self._trial("lead-in", name, level)
                elif all(each.levelled for each in self.warmups if each.target == name):
                    place = {"plan": self.plan.name, "target": name, "start": own[0].start}
                    yield Warmup(**place, seconds=seconds, levelled=False)

    def _rounds(self, level: AnyLevel, brief: bool) -> Iterator[RunTrial | RunSlices]:
        seed, pausing = self.manifest.settings.seed, self._pausing(level)
        count = len(self.rounds)
        if brief:
            count = max(ROUNDS_FOR_EACH * count, math.ceil(_LEAST_PAIRS / len(self.plan.levels)))
        if pausing and (brief or self.first_round > 1):  # it alternates many times in itself
            count = math.ceil(count / 2)
        for number in range(self.first_round, self.first_round + count):
            order = shuffled([*self.targets], seed, f"{self.plan.name}/cross-check", level, number)
            due = [
                self._trial("cross-check", name, level, number)
                for name in order
                if all(trial.round != number for trial in self._of("cross-check", name, level))
            ]
            if pausing and len(due) > 1:
                yield self._paused(due, pausing)
            yield from due

    def _pausing(self, level: AnyLevel) -> dict[str, float] | None:
        """The seconds that each target's trial should take, if servers may be paused in turn."""
        if not self.manifest.settings.slices or any(t.reset for t in self.targets.values()):
            return None
        seconds = {}
        for name in self.targets:
            if self._threads(name, level) > _MOST_PAUSED_THREADS:
                return None
            lead_ins = [t for t in self._of("lead-in", name) if t.level.key <= level.key]
            # More users keep a server no less busy, and the heaviest levels have no lead-in.
            loads = [own[-_TELLING_LEAD_INS:] for own in at_level(lead_ins).values()]
            loads.append(self._of("measured", name, level))  # one stall can spoil a few lead-ins
            if not any(can_be_paused(own, self.manifest.environment) for own in loads):
                return None
            if not (rate := fmean(trial.rate for trial in lead_ins[-_TELLING_LEAD_INS:])):
                return None
            seconds[name] = max(_PAUSED_SECONDS, LEAST_EACH * (level.users or 1) / rate)
        return seconds if sum(seconds.values()) <= _LONGEST_PAUSED_SECONDS else None

    def _threads(self, name: str, level: AnyLevel) -> int:
        """The most that the server has had. Heavier levels come later, and are left out."""
        own = (t for t in self.trials if t.target == name and t.level.key <= level.key)
        return max((t.target_usage.threads or 0 for t in own if t.target_usage), default=0)

    def _paused(self, due: Sequence[RunTrial], seconds: Mapping[str, float]) -> RunSlices:
        """Slices differ in length from target to target, so that all end at about one time."""
        count = max(min(seconds.values()) / _SLICE_SECONDS, sum(seconds.values()) / _SWEEP_SECONDS)
        trials = []
        for each in due:
            lead_ins = self._of("lead-in", each.target)[-_TELLING_LEAD_INS:]
            sent = _sized(each.level, fmean(trial.rate for trial in lead_ins) * _PAUSED_SECONDS)
            trials.append(replace(each, sent=sent, slice_seconds=seconds[each.target] / count))
        sweeps = math.ceil(count * _SPARE_SWEEPS)
        return interleaved(trials, sweeps, self.manifest.settings.seed, self.trials[-1].id)

    def _trial(
        self, kind: TrialKind, name: str, level: AnyLevel, round_: int | None = None
    ) -> RunTrial:
        """Sized from an untimed trial, so that no timed trial's luck sets the next one's length."""
        untimed = self._of("recording", name) + self._of("lead-in", name)
        sent = _sized(level, untimed[-1].rate * _TRIAL_SECONDS)
        # Connections of another level, or JMeter's, would lie idle in the server meanwhile.
        is_first = not (self._of("lead-in", None, level) or self._of("cross-check", None, level))
        plan = self.plan.name
        return RunTrial(plan, name, kind, level, round_, sent=sent, new_connections=is_first)

    def _leading_to(self, last: Trial) -> list[Trial]:
        return [t for t in self.trials if t.target == last.target and t.id <= last.id]

    def _of(self, kind: TrialKind, name: str | None, level: AnyLevel | None = None) -> list[Trial]:
        own = (t for t in self.trials if t.kind == kind and name in (None, t.target))
        return [trial for trial in own if level is None or trial.level.key == level.key]


def _can_be_brief(level: AnyLevel, trials: Sequence[Trial]) -> bool:
    """A trial lasts as long as all its users' requests take. Long ones get no extra rounds."""
    return all((level.users or 1) <= trial.rate * _LONGEST_BRIEF_SECONDS for trial in trials)


def _recording_level(lightest: AnyLevel, trials: Sequence[Trial]) -> Level:
    """The same for every target, so that all are sent the same requests."""
    users = lightest.users or 1
    own = [trial for trial in trials if trial.level == lightest and trial.seconds]
    counted = isinstance(lightest, Level)
    paces = [(lightest.requests if counted else t.requests) / t.seconds for t in own]
    iterations = max(lightest.requests, round(min(paces, default=0) * _RECORDING_SECONDS))
    return Level(users=users, requests=max(users, min(iterations, _MOST_RECORDED)))


def _sized(level: AnyLevel, requests: float) -> Level:
    users = level.users or 1
    return Level(users=users, requests=min(max(users, round(requests)), MAX_REQUESTS))
