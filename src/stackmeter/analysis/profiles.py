"""Which functions use more CPU time a request in one profile than in another.

A function is judged by the ratio of its own time, with half of a whole request's added on both
sides. So a new function has a ratio too, and one margin gives a least size both as a share of the
request and as a share of the function.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from stackmeter.analysis.caveats import Caveat
from stackmeter.analysis.comparisons import Comparison, compare
from stackmeter.analysis.judge import Decision, decide
from stackmeter.analysis.metrics import METRICS, Reading
from stackmeter.analysis.observations import Observation, Side
from stackmeter.analysis.results import Estimate, MetricVerdict
from stackmeter.analysis.sources import MEASURED
from stackmeter.analysis.trials import grouped
from stackmeter.store.profiles import Frame, Profile

_PADDING, _MARGIN = 0.5, 0.07
LEAST_SHARE = _PADDING * _MARGIN  # of a request's CPU time
_LEAST_ROUNDS = 3
_TELLING_SHARE = 0.01  # a smaller function has too few samples to show the general pace
_MOSTLY = 0.5

Function = tuple[str, str | None]  # its name and its file, but not its line


@dataclass(frozen=True)
class FunctionChange:
    """Times are CPU microseconds a request."""

    frame: Frame
    values: tuple[float, float]  # the baseline's and the target's
    change: Estimate
    verdict: MetricVerdict
    caller: Frame | None  # the target's own, where `frame` is a library's


@dataclass(frozen=True)
class ProfileComparison:
    cpu: Decision  # in microseconds a request
    is_waiting: bool  # a request takes longer, and CPU time is less than half of that
    functions: Sequence[FunctionChange] = field(default_factory=list)  # the largest change first


def compare_profiles(
    baseline: Profile, target: Profile, measured_cost: float = 1
) -> ProfileComparison | None:
    """`measured_cost` is the least that the run itself found the target's time to be multiplied by.

    None if there are too few rounds.
    """
    count, profiles = min(len(baseline.rounds), len(target.rounds)), (baseline, target)
    if count < _LEAST_ROUNDS:
        return None
    pair = [each.model_copy(update={"rounds": each.rounds[:count]}) for each in profiles]
    rounds = [each.rounds for each in pair]
    cpu, time, waiting = decide(
        [
            _compare(pair, [[Reading(r.cpu_seconds * 1e6, r.requests) for r in o] for o in rounds]),
            _compare(pair, [[Reading(r.seconds * 1e6, r.requests) for r in o] for o in rounds]),
            _compare(pair, [[Reading(r.seconds, r.cpu_seconds) for r in o] for o in rounds]),
        ],
        _MARGIN,
    )
    if not (cost := cpu.comparison.cost):
        return None
    if time.verdict == waiting.verdict == "worse" and _is_little_of(cpu, time):
        # A server that waits wakes with cold caches, and some profilers count a blocked call. So
        # functions would be blamed for what is only the waiting's effect.
        return ProfileComparison(cpu, is_waiting=True)
    is_alike = baseline.stacks and target.stacks and baseline.runtime == target.runtime
    functions = _changed_functions(*pair) if is_alike else []
    at_most = max(0, math.expm1(cost.mean + cost.half_width()))
    return ProfileComparison(
        cpu, not functions and at_most < _MOSTLY * (measured_cost - 1), functions
    )


def _is_little_of(cpu: Decision, time: Decision) -> bool:
    """Both as a share and in microseconds: a busy machine stretches the one, a wait the other."""
    (cpu_old, cpu_new), (old, new) = ([v or 0 for v in d.comparison.values] for d in (cpu, time))
    return cpu_new - cpu_old < _MOSTLY * (new - old) * min(1, cpu_old / old)


def _compare(pair: Sequence[Profile], readings: Sequence[Sequence[Reading]]) -> Comparison:
    metric, plan = METRICS["cpu"], pair[0].plan
    sides = [
        Side(
            profile.target,
            metric,
            [
                Observation(
                    plan, profile.target, MEASURED, metric.name, None, each, None, 1, number
                )
                for number, each in enumerate(own, start=1)
            ],
        )
        for profile, own in zip(pair, readings, strict=True)
    ]
    return compare(plan, *sides)


class _OwnTimes:
    """One profile's CPU microseconds, by the function at the end of each stack."""

    def __init__(self, profile: Profile, functions: Mapping[Frame, Function]) -> None:
        self._functions = functions
        self.by_stack = profile.microseconds_by_stack()
        self.a_request: dict[Function, float] = defaultdict(float)
        for stack, microseconds in self.by_stack.items():
            self.a_request[functions[stack[-1]]] += microseconds
        leaves = [functions[profile.frames[stack[-1]]] for stack in profile.stacks]
        self._rounds = [
            (each.requests, defaultdict[Function, float](float)) for each in profile.rounds
        ]
        for each, (_, own) in zip(profile.rounds, self._rounds, strict=True):
            for place, seconds in each.stack_seconds.items():
                own[leaves[place]] += seconds * 1e6

    def readings(self, function: Function, padding: float) -> list[Reading]:
        return [Reading(own[function] + padding * count, count) for count, own in self._rounds]

    def by_frame(self, function: Function) -> list[tuple[Frame, float]]:
        """In the order of their lines. Several functions of one file may have the same name."""
        found: dict[Frame, float] = defaultdict(float)
        for stack, microseconds in self.by_stack.items():
            if self._functions[stack[-1]] == function:
                found[stack[-1]] += microseconds
        return sorted(found.items(), key=lambda each: each[0].line or 0)

    def by_caller(self, function: Function) -> dict[Function, tuple[Frame, float]]:
        found: dict[Function, tuple[Frame, float]] = {}
        for stack, microseconds in self.by_stack.items():
            caller = next((frame for frame in reversed(stack) if not frame.library), None)
            if caller and self._functions[stack[-1]] == function:
                key = self._functions[caller]
                found[key] = caller, found.get(key, (caller, 0))[1] + microseconds
        return found


def _changed_functions(baseline: Profile, target: Profile) -> list[FunctionChange]:
    functions = _identities(baseline.frames, target.frames)
    old, new = _OwnTimes(baseline, functions), _OwnTimes(target, functions)
    everyone = sorted({*old.a_request, *new.a_request}, key=str)
    times = {each: (old.a_request[each], new.a_request[each]) for each in everyone}
    whole = max(sum(own.a_request.values()) for own in (old, new))
    padding = _PADDING * whole
    # A smaller one cannot change by the least size, and would only cost the others their power.
    large = [each for each in everyone if max(times[each]) > LEAST_SHARE * whole]
    comparisons = [
        replace(
            _compare([baseline, target], [own.readings(each, padding) for own in (old, new)]),
            of_target=[_doubt(target.target, each, times, padding)],
        )
        for each in large
    ]
    found = []
    for each, decision in zip(large, decide(comparisons, _MARGIN), strict=True):
        if decision.verdict in ("better", "worse") and (cost := decision.comparison.cost):
            before = times[each][0] + padding
            ends = {end: (ratio - 1) * before for end, ratio in cost.estimate()}
            more, less = (new, old) if decision.verdict == "worse" else (old, new)
            frame = _most_changed(more.by_frame(each), less.by_frame(each))
            caller = _main_caller(more.by_caller(each), less.by_caller(each), abs(ends["value"]))
            change, caller = Estimate(**ends), caller if frame.library else None
            found.append(FunctionChange(frame, times[each], change, decision.verdict, caller))
    return sorted(found, key=lambda each: -abs(each.change.value or 0))


def _identities(old: Sequence[Frame], new: Sequence[Frame]) -> dict[Frame, Function]:
    """One that is gone from its file and has turned up in another is the same function too."""
    before, after = ({(frame.name, frame.file) for frame in own} for own in (old, new))
    gone, come = (grouped(own, lambda each: each[0]) for own in (before - after, after - before))
    moved = {
        come[name][0]: gone[name][0]
        for name in gone.keys() & come.keys()
        if len(gone[name]) == len(come[name]) == 1
    }
    return {f: moved.get((f.name, f.file), (f.name, f.file)) for f in (*old, *new)}


def _doubt(
    target: str, function: Function, times: Mapping[Function, tuple[float, float]], padding: float
) -> Caveat:
    """How much of a function's change may not be its own. Rounds cannot show either part.

    One process may be slower than another in everything. And time that the other functions have
    lost may only have moved: it is inlined elsewhere, or has another name.
    """
    (old, new), others = times[function], [own for each, own in times.items() if each != function]
    rest = sum(before for before, _ in others)
    pace = _general_pace(others)
    shared = (pace - 1) * old * rest / (old + rest)
    moved = sum(pace * before - after for before, after in others)
    gained, lost = (sum(max(0, sign * part) for part in (shared, moved)) for sign in (1, -1))
    return Caveat(
        target,
        better_by=math.log((new + padding) / (padding + max(0, new - gained))),
        worse_by=math.log1p(lost / (new + padding)),
    )


def _general_pace(times: Sequence[tuple[float, float]]) -> float:
    """The median of the functions' ratios, in which each weighs as much as it takes."""
    least = _TELLING_SHARE * sum(old for old, _ in times)
    ratios = sorted((new / old, old) for old, new in times if min(old, new) > least)
    weights = list(accumulate(weight for _, weight in ratios))
    halves = (
        ratio for (ratio, _), up_to in zip(ratios, weights, strict=True) if up_to >= weights[-1] / 2
    )
    return next(halves, 1)


def _most_changed(
    more: Sequence[tuple[Frame, float]], less: Sequence[tuple[Frame, float]]
) -> Frame:
    """Functions of one name pair up by their order, where there are as many on both sides."""
    others = [time for _, time in less] if len(less) == len(more) else [0] * len(more)
    return max(zip(more, others, strict=True), key=lambda each: each[0][1] - each[1])[0][0]


def _main_caller(
    more: Mapping[Function, tuple[Frame, float]],
    less: Mapping[Function, tuple[Frame, float]],
    change: float,
) -> Frame | None:
    for key, (frame, time) in more.items():
        if time - less.get(key, (frame, 0))[1] > _MOSTLY * change:
            return frame
    return None
