"""One target's warm-up on one plan: how large its next trial should be, and when it is over."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median

from stackmeter.config.comparison import MAX_REQUESTS
from stackmeter.config.loads import AnyLevel, Level
from stackmeter.config.target import Target
from stackmeter.servers.jit import Jit
from stackmeter.store.records import Trial

# Long enough to read a rate from, whatever the plan's own trials are.
_TRIAL_SECONDS = 0.3
_MOST_GROWTH = 4
_LEAST_WINDOW = 4  # trials
_CLIMB = 0.03  # from one window to the next
_JUMP = 0.20  # of the latest trial over its window, as when a compiler has just finished

# A compiler is quiet when it took at most this share of its server's CPU time, over the last
# quarter of the warm-up and at least _QUIET_SECONDS of load.
_QUIET_SHARE = 0.03
_QUIET_SECONDS = 1.5
_CLOCK_TICK = 0.01
# Longer than .NET rests between two tiers on one core, which was up to 12 s.
_PAUSE_SECONDS = 20
# After either of these, what the helper threads of Node.js still do is taken to be collecting
# garbage. Express stops compiling after about 15,000 requests.
_GC_REQUESTS = 30_000
_GC_SECONDS = 30
# Of load, for a later start to confirm what the first one has taken longer to find.
_CONFIRMING_SECONDS = 0.5


@dataclass(frozen=True)
class Warming:
    target: Target
    load: int | AnyLevel  # a number of users, or the level where trials cannot be sized freely
    limit_seconds: float
    earlier_seconds: float  # that this plan gave the same process in earlier starts
    trials: Sequence[Trial]
    precedent: Sequence[Trial] = ()  # an earlier start's warm-up that levelled off

    @property
    def seconds(self) -> float:
        return sum(map(_seconds, self.trials))

    @property
    def levelled(self) -> bool:
        speeds = [_speed(trial) for trial in self.trials]
        if self.seconds < self.target.least_warmup:
            return False
        if self._follows_precedent():
            return True
        if not has_levelled(speeds):
            return False
        jit = self.trials[-1].jit
        return self._compiler_is_done(jit) if jit else self._cost_has_levelled()

    @property
    def over(self) -> bool:
        return self.seconds >= self.limit_seconds or self.levelled

    def next_level(self) -> AnyLevel:
        if not isinstance(users := self.load, int):
            return users
        if not self.trials:
            return Level(users=users, requests=users)
        last = self.trials[-1]
        growth = min(_MOST_GROWTH, _TRIAL_SECONDS / max(last.seconds, 0.001))
        requests = min(MAX_REQUESTS, round(last.level.requests * growth))
        return Level(users=users, requests=max(users, requests))

    def _follows_precedent(self) -> bool:
        """The end of a warm-up only shows that it was over, which a later start need not repeat.

        Runtimes compile by counts of calls, so that start needs as many requests as came before.
        """
        if not self.precedent or self.seconds < _CONFIRMING_SECONDS or not self.trials[-1].rate:
            return False
        if self.target.url:  # it is the same process, and has only to wake up
            return True
        if _requests(self.trials) < _requests(_needed_part(self.precedent)):
            return False
        jit, stretch = self.trials[-1].jit, max(_CONFIRMING_SECONDS, self.seconds / 10)
        return not jit or (not jit.may_pause and _quiet_for(self.trials, stretch, jit))

    def _cost_has_levelled(self) -> bool:
        """Where the generator sets the rate, a climb shows only as less CPU time a request."""
        answers_per_cpu_second = [
            (trial.requests - trial.failed) / trial.target_usage.cpu_seconds
            for trial in self.trials
            if trial.target_usage and trial.target_usage.cpu_seconds
        ]
        unknown = len(answers_per_cpu_second) < len(self.trials)
        return unknown or has_levelled(answers_per_cpu_second)

    def _compiler_is_done(self, jit: Jit) -> bool:
        """A runtime that compiles in tiers looks level between two of them."""
        long_enough = _requests(self.trials) >= _GC_REQUESTS or self.seconds >= _GC_SECONDS
        if jit.includes_gc and long_enough:
            return True
        stretches = [_quiet_seconds(self.seconds)]
        if jit.may_pause and not self.target.least_warmup:
            stretches.append(max(stretches[0], _PAUSE_SECONDS - self.earlier_seconds))
        return all(_quiet_for(self.trials, seconds, jit) for seconds in stretches)


def has_watched_compiler(trial: Trial) -> bool:
    """Whether its target has one whose work can be told from collecting garbage."""
    return bool(trial.jit and trial.jit.runtime and not trial.jit.includes_gc)


def is_compiling(trials: Sequence[Trial], seconds: float) -> bool:
    """Whether a compiler was seen at work over that much of one target's latest load."""
    jit = trials[-1].jit
    return bool(jit and not _quiet_for(trials, seconds, jit))


def _quiet_for(trials: Sequence[Trial], seconds: float, jit: Jit) -> bool:
    for earlier, later in reversed(list(pairwise(trials))):
        seconds -= _seconds(later)
        if seconds <= 0 and earlier.jit:
            compiling = jit.compiler_seconds - earlier.jit.compiler_seconds
            working = jit.cpu_seconds - earlier.jit.cpu_seconds
            return compiling <= _QUIET_SHARE * working + _CLOCK_TICK
    return False


def has_levelled(rates: Sequence[float]) -> bool:
    """Whether the latest of a target's successive rates are no better than those before them.

    Noise passes this about every other trial, so it cannot hold a warm-up back for long.
    The windows grow with the warm-up, because a long climb is a slow one.
    """
    window = max(_LEAST_WINDOW, len(rates) // 4)
    if len(rates) < 2 * window:
        return False
    earlier, latest = rates[-2 * window : -window], rates[-window:]
    # A stall drags down the mean, and luck the median; they seldom hide a climb together.
    flat = all(centre(latest) <= centre(earlier) * (1 + _CLIMB) for centre in (fmean, median))
    return flat and min(latest) > 0 and latest[-1] <= median(latest) * (1 + _JUMP)


def _needed_part(warmup: Sequence[Trial]) -> Sequence[Trial]:
    """Less the stretch that showed it to be over, and any idle time of its compiler before that."""
    trials, showing = list(warmup), _quiet_seconds(sum(map(_seconds, warmup)))
    while trials and (showing := showing - _seconds(trials[-1])) >= 0:
        trials.pop()
    while trials and (jit := trials[-1].jit) and _quiet_for(trials, 0, jit):
        trials.pop()
    return trials


def _quiet_seconds(warmup_seconds: float) -> float:
    return max(_QUIET_SECONDS, warmup_seconds / 4)


def _requests(trials: Sequence[Trial]) -> int:
    return sum(trial.requests for trial in trials)


def _seconds(trial: Trial) -> float:
    return max(trial.window_seconds or 0, trial.seconds)


def _speed(trial: Trial) -> float:
    """Where the plan sets the rate, only the response time can show a climb."""
    if trial.mean_latency_ms is None:
        return trial.rate
    return 1000 / trial.mean_latency_ms if trial.mean_latency_ms and trial.rate else 0.0
