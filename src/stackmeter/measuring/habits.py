"""Tell from one target's unbroken load and its short turns whether it has a habit.

A habit is anything that makes the two differ. Its rate alone says little, since the machine's speed
changes meanwhile. The share of time for which the busiest side works does not change with that,
and where a server is always busy, the speed probe shows how far the machine explains its rate.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median, pstdev
from typing import NamedTuple

from stackmeter.analysis.bottleneck import cores_for_targets, database_cores, generator_cores
from stackmeter.store.records import Endurance, Environment, Habit, Trial

# Each sign is a share of a target's time. One beyond its limit must show twice in three stretches.
_LIMIT = 0.05
_PLAIN = 0.2  # this much need not show again
_WAITING_LIMITS = (0.07, 0.25)  # where no side is kept busy, the limit grows with the scatter
_BUSY_RATE_LIMIT = math.log(1.5)  # more than the machine's speed explains
_IDLE_RATE_LIMIT = _PROBED_RATE_LIMIT = 0.12
_STEEPEST = 1.5  # of a busy server's rate against the probe's speed, in logarithms
_SHARED = 0.1  # that turns may cost every target alike
_CROWD = 4  # targets. Where most of so many change their rate alike, the machine has changed
_SATURATED = 0.08  # from one core, or from all of them
_SLOWING, _PLAIN_SLOWING = 0.75, 0.55  # of the rate before


class _Sign(NamedTuple):
    habit: Habit
    size: float
    is_plain: bool


@dataclass(frozen=True)
class TurnsAndStretches:
    """One target's, at one level, from one generator."""

    stretches: Sequence[Trial]
    turns: Sequence[Trial]
    others_turns: Sequence[Trial]  # at every level
    environment: Environment

    def finding(self, trial: Trial, sign: _Sign | None) -> Endurance:
        place = trial.model_dump(include={"plan", "target", "level", "generator", "seconds"})
        found = Endurance(**place, habit=sign and sign.habit, size=sign and sign.size)
        if trial.course and found.habit == "stalls":
            found.longest_ms = trial.course.longest_ms
        if found.habit == "slows" and (slowing := _slowing(trial)):
            found.after_seconds, found.size = slowing
        return found

    def at_a_glance(self, everyones: Sequence["TurnsAndStretches"]) -> Endurance:
        """Where another target's habit has settled the matter."""
        return self.finding(self.stretches[-1], self.sign(self.stretches[-1], everyones))

    def change(self, stretch: Trial) -> float:
        """The logarithm of its rate unbroken over its rate in turns, with the least noise."""
        readings = (
            (_server_cores,) if self._is_saturated else (_server_cores, _generator_cores, _rate)
        )
        changes = []
        for read in readings:
            if (unbroken := read(stretch)) and (short := list(filter(None, map(read, self.turns)))):
                changes.append(_shown_by_most([math.log(unbroken / each) for each in short]))
        return _common_part(changes)

    def probed_change(self, stretch: Trial) -> float:
        """The same for a server that is always busy: the part that its core's speed leaves."""
        if not self._is_probed(stretch):
            return 0
        speeds = (turn.core_speed for turn in self.turns if turn.core_speed)
        rate, speed = (
            self.rate_change(stretch),
            math.log((stretch.core_speed or 0) / median(speeds)),
        )
        # The probe is noisy too, so it may explain a change but never make one.
        return _common_part([rate, rate - _STEEPEST * speed])

    def sign(self, stretch: Trial, everyones: Sequence["TurnsAndStretches"]) -> _Sign | None:
        if stretch.course and (share := stretch.course.stalled_share) > _LIMIT:
            return _Sign("stalls", share, share > _PLAIN)
        slowing = None if self._keeps_busy([stretch]) else _slowing(stretch)
        if slowing and math.log(slowing[1]) < -_BUSY_RATE_LIMIT:
            return _Sign("slows", slowing[1], slowing[1] < _PLAIN_SLOWING)
        if not (self.turns and stretch.rate):
            return None
        if (cores := self._idle_cores) > _LIMIT:
            return _Sign("works-on", cores, is_plain=True)  # another stretch would add nothing
        noise = self._noise(stretch)
        change, limit = self.change(stretch), _LIMIT if self._is_saturated else noise
        if abs(change - _shared(TurnsAndStretches.change, everyones)) > limit:
            return _changed(change, is_plain=abs(change) > max(_PLAIN, 2 * limit))
        change, limit = (
            self.probed_change(stretch),
            max(_PROBED_RATE_LIMIT, noise * (self._cores > 1)),
        )
        if abs(change - _shared(TurnsAndStretches.probed_change, everyones)) > limit:
            return _changed(change, is_plain=abs(change) > _BUSY_RATE_LIMIT)
        if self._is_probed(stretch):
            return None
        change = self.rate_change(stretch)
        own = _common_part([change, change - _of_the_machine(everyones)])
        # The machine's speed moves a rate only by as much of the time as either side is working.
        working = min(1, (_server_cores(stretch) or 1) + (_generator_cores(stretch) or 1))
        limit = max(working * _BUSY_RATE_LIMIT, _IDLE_RATE_LIMIT)
        return _changed(change, is_plain=False) if abs(own) > limit else None

    def rate_change(self, stretch: Trial) -> float:
        return _shown_by_most([math.log(stretch.rate / t.rate) for t in self.turns if stretch.rate])

    def _is_probed(self, stretch: Trial) -> bool:
        """The probe says nothing of a server that waits."""
        turns = [turn for turn in self.turns if turn.core_speed]
        is_busy = self._keeps_busy([stretch]) and self._keeps_busy(turns)
        return bool(is_busy and stretch.core_speed and stretch.rate)

    @property
    def _is_saturated(self) -> bool:
        return self._keeps_busy(self.turns) or self._keeps_busy(self.stretches)

    @property
    def _cores(self) -> int:
        return cores_for_targets(self.environment) or 1

    def _keeps_busy(self, trials: Sequence[Trial]) -> bool:
        busy = median(list(filter(None, map(_server_cores, trials))) or [0])
        return any(abs(busy / whole - 1) < _SATURATED for whole in (1, self._cores))

    @property
    def _idle_cores(self) -> float:
        """That it kept busy in the others' turns, apart from a compiler's work."""
        name, others = self.turns[0].target, self.others_turns
        used = sum(trial.idle_cpu_seconds.get(name, 0) for trial in others)
        before, after = self.stretches[0].jit, self.stretches[-1].jit
        if before and (after := self.turns[-1].jit) and not after.includes_gc:
            used -= max(0, after.compiler_seconds - before.compiler_seconds)
        return used / sum(trial.seconds for trial in others) if others else 0

    def _noise(self, stretch: Trial) -> float:
        """How far its rate may differ by chance."""
        steps = stretch.course.steps if stretch.course else []
        parts = [sum(steps[at : at + 5]) for at in range(0, len(steps), 5)]
        moves = [abs(math.log(b / a)) for a, b in pairwise(parts) if a and b]
        scatter = max(pstdev(math.log(turn.rate) for turn in self.turns), median(moves or [0]))
        return min(max(2 * scatter, _WAITING_LIMITS[0]), _WAITING_LIMITS[1])


def verdict(own: TurnsAndStretches, everyones: Sequence[TurnsAndStretches]) -> Endurance | None:
    """None while it is in doubt, which another stretch or its first turns may end."""
    signs = [(trial, own.sign(trial, everyones)) for trial in own.stretches]
    seen = [(trial, sign) for trial, sign in signs if sign]
    if len(seen) > 1 or any(sign.is_plain for _, sign in seen):
        return own.finding(*seen[-1])
    if len(signs) - len(seen) > len(seen) and (own.turns or own.others_turns or len(signs) > 1):
        return own.finding(own.stretches[-1], None)
    return None


def _shared(
    change: Callable[[TurnsAndStretches, Trial], float], everyones: Sequence[TurnsAndStretches]
) -> float:
    changes = [change(each, each.stretches[-1]) for each in everyones]
    return max(-_SHARED, min(_shown_by_most(changes), _SHARED)) if len(changes) > 1 else 0


def _of_the_machine(everyones: Sequence[TurnsAndStretches]) -> float:
    changes = [each.rate_change(each.stretches[-1]) for each in everyones]
    return _shown_by_most(changes) if len(changes) >= _CROWD else 0


def _changed(change: float, *, is_plain: bool) -> _Sign:
    return _Sign("slows" if change < 0 else "speeds-up", math.exp(change), is_plain)


def _shown_by_most(changes: Sequence[float]) -> float:
    """By three in four. Every stretch meets the same turns, so their noise would recur."""
    ordered, quartile = sorted(changes), len(changes) // 4
    return _common_part(ordered[quartile : len(ordered) - quartile])


def _common_part(changes: Sequence[float]) -> float:
    return min(changes, key=abs) if changes and min(changes) * max(changes) > 0 else 0


def _slowing(stretch: Trial) -> tuple[float, float] | None:
    """The seconds after which its rate fell and stayed down, and what was left of it."""
    steps = stretch.course.steps if stretch.course else []
    count = len(steps)

    def drop(at: int) -> float:
        return (fmean(steps[:at]) - fmean(steps[at:])) * math.sqrt(at * (count - at))

    at = max(range(2, count - 3), key=drop, default=0)
    if not at or fmean(steps[at:]) >= _SLOWING * fmean(steps[:at]):
        return None
    return stretch.seconds * at / count, fmean(steps[at:]) / fmean(steps[:at])


def _server_cores(trial: Trial) -> float | None:
    if trial.cpu_in_turn is None or not trial.seconds:
        return None
    return trial.cpu_in_turn / trial.seconds + (database_cores([trial]) or 0)


def _generator_cores(trial: Trial) -> float | None:
    return generator_cores([trial])


def _rate(trial: Trial) -> float | None:
    return trial.rate
