"""What `max-time` allows, and what a plan's part in a start costs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from stackmeter.config.loads import AnyLevel, Level
from stackmeter.config.target import Target
from stackmeter.measuring.loads.procedure import Procedure
from stackmeter.measuring.log import Log, Started
from stackmeter.measuring.stopping import Cost
from stackmeter.store.records import MachineLoad, Resume, Trial

_IN_HAND = 0.08  # the share of `max-time` kept for loading the program and for the report
_OVERRUN = 0.1  # the share by which the least that an answer needs may pass it
_WARMUP_SHARE = 0.35
_LEAST_SEARCH_SECONDS = 8


@dataclass(frozen=True)
class Budget:
    seconds: float
    began: float  # as if there had been no pause
    # The default stops starts from being added. Only one that was asked for cuts into the first.
    is_asked_for: bool = False

    @property
    def deadline(self) -> float:
        return self.began + self.seconds * (1 - _IN_HAND)

    @property
    def last_moment(self) -> float:
        return self.began + self.seconds * (1 + _OVERRUN) if self.is_asked_for else math.inf

    @property
    def latest_end(self) -> float:
        """Unless the first start alone takes longer."""
        return self.last_moment if self.is_asked_for else self.began + self.seconds

    def warmup_limit(self, warmups: int) -> float:
        return self.seconds * _WARMUP_SHARE / warmups if self.is_asked_for else math.inf


def least_seconds(
    procedure: Procedure, targets: Sequence[Target], rounds: int, trials: Sequence[Trial] = ()
) -> float:
    """That a plan's first start needs beyond `trials`, which tell how fast its targets are."""
    settings, seconds = procedure.manifest.settings, 0.0
    for target in targets:
        own = [trial for trial in trials if trial.target == target.name]
        if settings.warmup and not any(trial.kind == "warmup" for trial in own):
            seconds += min(target.least_warmup, settings.warmup)
        if procedure.is_checked(targets) and all(t.kind != "stretch" for t in own):
            seconds += settings.sustain
        for level in procedure.round_levels:
            done = {t.round for t in own if t.kind == "measured" and level in (None, t.level)}
            seconds += max(0, rounds - len(done)) * _least_trial_seconds(level, own)
    return seconds


def restart_seconds(log: Log) -> float:
    """What the last start took to bring up its servers, and to verify them if JMeter was ready."""
    if not log.of(Started):
        return 0
    last = log.of(Started)[-1]
    checks = [t for t in log.of(Trial) if t.start == last.start and t.kind == "verify"]
    return last.ended - last.began + sum(trial.window_seconds or 0 for trial in checks)


def cost_of(log: Log, plan: str, *, with_jmeter: bool) -> Cost:
    """Of another start. The last is the best guide, unless a resume left it only a part."""
    visits = [each for each in log.of(MachineLoad) if each.plan == plan]
    visit = max(visits if log.of(Resume) else visits[-1:], key=lambda v: v.seconds, default=None)
    trials = [t for t in log.trials_of(plan) if visit and t.start == visit.start]
    trials = [trial for trial in trials if trial.kind != "verify"]
    if not (visit and trials):
        return Cost(visit.seconds if visit else 0, 0)
    planned = (each.rounds[plan] for each in log.of(Started) if each.start == visit.start)
    rounds = len(next(planned, {t.round for t in trials if t.kind == "measured"})) or 1
    # A trial also costs the wait that comes before the next one.
    spans = [b.began - a.began for a, b in pairwise(trials)] + [trials[-1].seconds]
    once = ["stretch", "recording"] + ([] if with_jmeter else ["measured", "connect"])
    warmer = "wrk" if any(trial.generator == "wrk" for trial in trials) else "jmeter"
    spared = timed = 0.0
    for trial, span in zip(trials, spans, strict=True):
        if trial.kind in once or (trial.kind == "warmup" and trial.generator != warmer):
            spared += span
        elif trial.round:
            timed += span
    return Cost(max(0, visit.seconds - spared - timed), timed / rounds)


def _least_trial_seconds(level: AnyLevel | None, own: Sequence[Trial]) -> float:
    if not isinstance(level, Level):
        return level.duration if level else _LEAST_SEARCH_SECONDS
    # A cold server is slower than it will be, and more users may all be served at once.
    seen = [t for t in own if t.kind in ("warmup", "measured") and isinstance(t.level, Level)]
    paces = [
        t.seconds / t.level.requests * min(1, (t.level.users or 1) / level.users) for t in seen
    ]
    return level.requests * min(paces) if len(paces) > 2 else 0
