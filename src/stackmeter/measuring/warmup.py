"""Warm JMeter and the targets, at first and again where a compiler may have more to do."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from statistics import fmean, median

from stackmeter.config.comparison import MAX_REQUESTS
from stackmeter.config.loads import AnyLevel, Level, TimedLevel
from stackmeter.config.target import Target
from stackmeter.measuring.loads.procedure import own_pace
from stackmeter.measuring.log import Started
from stackmeter.measuring.pools import fill_pools
from stackmeter.measuring.steps import RunTrial, Step
from stackmeter.measuring.visit import Visit
from stackmeter.servers.jit import Jit
from stackmeter.store.records import GeneratorName, Trial, Warmup

# Long enough to read a rate from, whatever the plan's own trials are.
_TRIAL_SECONDS = 0.25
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
# Runtimes compile by counts of calls, so a compiler beside slow requests looks idle while it is not
# done. Each pair has requests and seconds, of which either is enough.
_COMPILED = 10_000, 10
# Node.js compiles for a last tenth of a second at about 10,500 requests, and gains little by it.
# The first start's rounds are to come after that, and a later start's before it.
_NODES_FIRST, _NODES_LATER = (12_000, 10), (6_000, 10)
_ONLY_GARBAGE = 30_000, 30  # is then left for the helper threads of Node.js
# Of load, for a later start to confirm what the first one has taken longer to find.
_CONFIRMING_SECONDS = 0.5
_JMETER_SECONDS = 2  # of each target's load, at most, before it is known whether wrk is needed
LONGEST_CYCLE_SECONDS = 20  # a plan with more data than can be sent in this time seldom repeats it
_RUN_IN_SECONDS = 0.2
_REST_SECONDS = 5  # longer than one other target's usual stretch
_REWARMING_SECONDS = 5  # at most
_LOAD = ("warmup", "recording")


def warm_jmeter(visit: Visit) -> Iterator[Step]:
    """A new JMeter needs load too. The targets take turns, so that none has to warm it alone."""
    is_new = visit.started == next(e for e in visit.log.of(Started) if visit.plan.name in e.rounds)
    for each in _warmings(visit, "jmeter") if is_new and visit.warmup_limit else ():
        if each.seconds < min(_JMETER_SECONDS, visit.warmup_limit) and not each.rate_has_levelled:
            yield RunTrial(visit.plan.name, each.target.name, "warmup", each.next_level())


def warm_targets(visit: Visit) -> Iterator[Step]:
    plan, warmings = (
        visit.plan.name,
        _warmings(visit, visit.generator) if visit.warmup_limit else [],
    )
    logged = [e for e in visit.log.of(Warmup) if (e.plan, e.start) == (plan, visit.start)]
    for each in warmings:
        name = each.target.name
        if not each.over:
            yield RunTrial(plan, name, "warmup", each.next_level(), generator=visit.generator)
        # wrk may begin late, and its higher rate set a compiler to work again.
        said = [earlier.levelled for earlier in logged if earlier.target == name]
        if not said or (all(said) and not each.levelled):
            place = {"plan": plan, "target": name, "start": visit.start}
            yield Warmup(**place, seconds=each.seconds, levelled=each.levelled)


def warm_after_a_rest(visit: Visit) -> Iterator[Step]:
    """A runtime that rested while others warmed may have dropped its compiled code.

    Node.js does so about 100 s after it starts, and then needs seconds of load to regain its speed.
    """
    if not visit.warmup_limit or own_pace(visit.plan) or any(t.round for t in visit.trials):
        return
    for name, target in visit.targets.items():
        own = [t for t in visit.trials if t.target == name and t.jit and t.kind != "connect"]
        again = [*takewhile(lambda trial: trial.kind == "filling", reversed(own))]
        if target.reset or not (own and (jit := own[-1].jit)):
            continue
        if again:
            spent = sum(map(_seconds, again))
            is_quiet = _quiet_for(own, min(spent - _CLOCK_TICK, _QUIET_SECONDS), jit)
            is_due = not is_quiet and spent < min(_REWARMING_SECONDS, visit.warmup_limit)
        else:
            is_due = visit.now - own[-1].began - _seconds(own[-1]) > _REST_SECONDS
        if is_due:
            yield visit.unbroken("filling", name, visit.plan.load.levels[0], _TRIAL_SECONDS)


def warm_at(visit: Visit, level: AnyLevel) -> Iterator[Step]:
    """More users set a compiler to work again, on the code that opens and closes connections.

    That costs a tenth of a second or so, which matters only beside a short trial.
    """
    yield from fill_pools(visit, level)
    for name, target in visit.targets.items() if level != visit.plan.load.levels[0] else ():
        own = [trial for trial in visit.of("warmup", name) if trial.jit]
        is_short = own and (level.users or 1) <= max(t.rate for t in own) * _TRIAL_SECONDS
        if is_short and not (target.reset or visit.of("filling", name, level)):
            yield visit.unbroken("filling", name, level, _RUN_IN_SECONDS)


def _warmings(visit: Visit, generator: GeneratorName) -> list["Warming"]:
    """The target that has had the fewest trials comes first."""
    ended = [each for each in visit.log.of(Warmup) if each.plan == visit.plan.name]
    stretches = {trial.start for trial in visit.history if trial.kind == "stretch"}
    is_checked = visit.procedure.is_checked(visit.targets.values()) and stretches <= {visit.start}
    warmings = []
    for name, target in visit.targets.items():
        own = [trial for trial in visit.history if trial.target == name and trial.kind in _LOAD]
        earlier = [each for each in ended if each.target == name and each.start != visit.start]
        first = next((each.start for each in earlier if each.levelled), None)
        elsewhere = (t for t in visit.log.of(Trial) if (t.target, t.start) == (name, visit.start))
        warming = Warming(
            target,
            visit.procedure.warmup_load(target),
            visit.warmup_limit,
            # Only a url target keeps its process from one start to the next.
            earlier_seconds=sum(each.seconds for each in earlier) if target.url else 0,
            trials=[trial for trial in own if trial.start == visit.start],
            precedent=[trial for trial in own if trial.start == first],
            other_requests=sum(t.requests for t in elsewhere if t.plan != visit.plan.name),
            generator=generator,
            data_cycle=visit.procedure.data_cycle,
            coming_seconds=visit.manifest.settings.sustain if is_checked else 0,
        )
        warmings.append(warming)
    return sorted(warmings, key=lambda each: len(each.own_trials))


@dataclass(frozen=True)
class Warming:
    """One target's warm-up on one plan: how large its next trial should be, and when it is over."""

    target: Target
    load: int | AnyLevel  # a number of users, or the level where trials cannot be sized freely
    limit_seconds: float
    earlier_seconds: float  # that this plan gave the same process in earlier starts
    trials: Sequence[Trial]
    precedent: Sequence[Trial] = ()  # an earlier start's warm-up that levelled off
    other_requests: int = 0  # that other plans have sent to this process
    generator: GeneratorName = "jmeter"
    data_cycle: int = 1  # the iterations in which the plan sends all of its data
    coming_seconds: float = 0  # of a stretch that follows, before anything is timed

    @property
    def own_trials(self) -> list[Trial]:
        return self._from(self.generator)

    @property
    def seconds(self) -> float:
        return sum(map(_seconds, self.trials))

    @property
    def rate_has_levelled(self) -> bool:
        return self._has_levelled(_speed)

    @property
    def levelled(self) -> bool:
        if self.seconds < self.target.least_warmup or not self._has_had_enough():
            return False
        if self._follows_precedent():
            return True
        if not self.rate_has_levelled:
            return False
        jit = self.trials[-1].jit
        return self._compiler_is_done(jit) if jit else self._cost_has_levelled()

    @property
    def over(self) -> bool:
        return bool(self.own_trials) and (self.seconds >= self.limit_seconds or self.levelled)

    def next_level(self) -> AnyLevel:
        if not isinstance(users := self.load, int):
            return users
        if self.generator == "wrk":
            return TimedLevel(users=users, duration=_TRIAL_SECONDS)
        if not self.own_trials:
            return Level(users=users, requests=users)
        last = self.own_trials[-1]
        growth = min(_MOST_GROWTH, _TRIAL_SECONDS / max(last.seconds, 0.001))
        requests = min(MAX_REQUESTS, round(last.level.requests * growth))
        return Level(users=users, requests=max(users, requests))

    def _from(self, generator: GeneratorName) -> list[Trial]:
        return [t for t in self.trials if (t.kind, t.generator) == ("warmup", generator)]

    def _has_had_enough(self) -> bool:
        """Every row of the data, for its caches, and in a new process enough calls to compile."""
        if not self.trials or self.earlier_seconds:
            return bool(self.trials)
        sent = _requests(self.trials)
        if sent < self.data_cycle <= max(t.rate for t in self.trials) * LONGEST_CYCLE_SECONDS:
            return False
        jit = self.trials[-1].jit
        if not (jit and jit.runtime) or self.target.url:
            return True
        # The precedent shows how many calls the plan's own code needs. The rest is in every plan.
        elsewhere = self.other_requests if self.precedent else 0
        nodes = _NODES_LATER if self.precedent else _NODES_FIRST
        requests, seconds = nodes if jit.includes_gc else _COMPILED
        return self._has_had(requests - elsewhere, seconds)

    def _has_had(self, requests: int, seconds: float) -> bool:
        coming = self.coming_seconds * max(trial.rate for trial in self.trials)
        sent = _requests(self.trials) + coming
        return sent >= requests or self.seconds + self.coming_seconds >= seconds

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
        if not all(trial.target_usage and trial.target_usage.cpu_seconds for trial in self.trials):
            return True
        return self._has_levelled(_thrift)

    def _has_levelled(self, read: Callable[[Trial], float]) -> bool:
        """wrk follows JMeter and gets no less from a server, so the change hides no climb."""
        jmeter, wrk = self._from("jmeter"), self._from("wrk")
        return any(_has_levelled(trials, read) for trials in (jmeter, wrk, jmeter + wrk))

    def _compiler_is_done(self, jit: Jit) -> bool:
        """A runtime that compiles in tiers looks level between two of them."""
        was_running = self.target.url and self.coming_seconds
        if jit.includes_gc and (was_running or self._has_had(*_ONLY_GARBAGE)):
            return True
        stretches = [_quiet_seconds(self.seconds)]
        if jit.may_pause and not self.target.least_warmup:
            stretches.append(max(stretches[0], _PAUSE_SECONDS - self.earlier_seconds))
        return all(_quiet_for(self.trials, seconds, jit) for seconds in stretches)


def _quiet_for(trials: Sequence[Trial], seconds: float, jit: Jit) -> bool:
    for earlier, later in reversed(list(pairwise(trials))):
        seconds -= _seconds(later)
        if seconds <= 0 and earlier.jit:
            compiling = jit.compiler_seconds - earlier.jit.compiler_seconds
            working = jit.cpu_seconds - earlier.jit.cpu_seconds
            return compiling <= _QUIET_SHARE * working + _CLOCK_TICK
    return False


def _has_levelled(trials: Sequence[Trial], read: Callable[[Trial], float]) -> bool:
    """Trials that last long, as a stall makes them, are fewer."""
    are_long = bool(trials) and fmean(map(_seconds, trials)) > 2 * _TRIAL_SECONDS
    return has_levelled(list(map(read, trials)), _LEAST_WINDOW // 2 if are_long else _LEAST_WINDOW)


def has_levelled(rates: Sequence[float], least_window: int = _LEAST_WINDOW) -> bool:
    """Whether the latest of a target's successive rates are no better than those before them.

    Noise passes this about every other trial, so it cannot hold a warm-up back for long.
    The windows grow with the warm-up, because a long climb is a slow one.
    """
    window = max(least_window, len(rates) // 4)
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


def _thrift(trial: Trial) -> float:
    """Answers for each second of CPU time."""
    assert trial.target_usage
    return (trial.requests - trial.failed) / trial.target_usage.cpu_seconds


def _speed(trial: Trial) -> float:
    """Where the plan sets the rate, only the response time can show a climb."""
    if trial.mean_latency_ms is None:
        return trial.rate
    return 1000 / trial.mean_latency_ms if trial.mean_latency_ms and trial.rate else 0.0
