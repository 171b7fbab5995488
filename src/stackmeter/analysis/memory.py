"""How each target's memory moved with the requests that it served, and whether it kept growing."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from operator import attrgetter
from statistics import median_low
from typing import NamedTuple

from stackmeter.analysis.results import MemoryCourse
from stackmeter.analysis.trials import Run, grouped
from stackmeter.store.records import Trial

# Growth within one start that is less than either of these is not worth a warning.
LEAST_BYTES, LEAST_SHARE = 2e6, 0.05
LEAST_STEPS = 2  # in a start: one alone cannot tell a jump from a slope
# With fewer steps in the whole run, a collector's jumps can fall in most of them by chance.
TELLING_STEPS, MOST_UNEVEN = 4, 1.3
FLAT_SHARE = 0.25  # of the growing target's bytes a request


class Growth(NamedTuple):
    before: int
    after: int
    requests: int

    @property
    def size(self) -> int:
        return self.after - self.before

    @property
    def per_request(self) -> float:
        return self.size / self.requests


@dataclass(frozen=True)
class Track:
    """A course, with those of its steps from trial to trial in which only time can add memory."""

    course: MemoryCourse
    steps: Sequence[Growth]  # of the most held so far, so that a sawtooth's teeth count once

    @property
    def steady_slope(self) -> float:
        """Bytes a request that more than half of the steps reached, so no single jump counts."""
        return median_low(step.per_request for step in self.steps)


def memory_courses(run: Run) -> list[MemoryCourse]:
    return [track.course for track in tracks(run)]


def tracks(run: Run) -> Iterator[Track]:
    """One for each plan, target and start in which memory was read."""
    for trials in grouped(run.trials, attrgetter("target", "start")).values():
        served = zip(trials, accumulate(trial.requests for trial in trials), strict=True)
        for own in grouped(served, lambda each: each[0].plan).values():
            if track := _track(run, own):
                yield track


def typical_growth(courses: Iterable[MemoryCourse]) -> Growth | None:
    """That of the median start among one target's."""
    found = sorted(filter(None, map(_growth, courses)), key=attrgetter("per_request"))
    return found[len(found) // 2] if found else None


def _growth(course: MemoryCourse) -> Growth | None:
    """From the end of warm-up, or else from the first reading, to the most held after that."""
    first = max(bisect_right(course.requests, course.warm_after) - 1, 0)
    if not (requests := course.requests[-1] - course.requests[first]):
        return None
    return Growth(course.peak_bytes[first], max(course.peak_bytes[first + 1 :]), requests)


def leaks_beside(own: Sequence[Track], other: Sequence[Track]) -> bool:
    """Whether one target kept growing in every start of a plan, while the other stayed flat."""
    others = {track.course.start: track for track in other}
    pairs = [
        (track, beside)
        for track in own
        if (beside := others.get(track.course.start))
        if min(len(track.steps), len(beside.steps)) >= LEAST_STEPS
    ]
    if not pairs or not all(_keeps_growing(track) for track, _ in pairs):
        return False
    slopes = [step.per_request for track, _ in pairs for step in track.steps]
    if len(slopes) < TELLING_STEPS and max(slopes) > MOST_UNEVEN * min(slopes):
        return False
    growing = sum(track.steady_slope for track, _ in pairs)
    return sum(_slope_beside(beside, track) for track, beside in pairs) <= FLAT_SHARE * growing


def _keeps_growing(track: Track) -> bool:
    steps = track.steps
    steady = track.steady_slope * sum(step.requests for step in steps)
    still = _slope(steps[-(len(steps) // 2) :]) >= track.steady_slope / 2
    return still and steady >= max(LEAST_BYTES, LEAST_SHARE * steps[0].before)


def _slope(steps: Sequence[Growth]) -> float:
    return sum(step.size for step in steps) / sum(step.requests for step in steps)


def _slope_beside(track: Track, growing: Track) -> float:
    """After its own warm-up, or at the other's age: a longer warm-up can hide the same growth."""
    later, course = _slope(track.steps), track.course
    same_age = [
        (requests, peak)
        for requests, peak in zip(course.requests, accumulate(course.peak_bytes, max), strict=True)
        if growing.course.warm_after <= requests <= course.warm_after
        if requests <= growing.course.requests[-1]
    ]
    if len(same_age) < 2:
        return later
    span = growing.course.requests[-1] - growing.course.warm_after
    return max(later, (same_age[-1][1] - same_age[0][1]) / span)


def _track(run: Run, served: Sequence[tuple[Trial, int]]) -> Track | None:
    """`served` has each trial of one plan, with its target's requests in that start so far."""
    read = [
        (trial, requests, peak)
        for trial, requests in served
        if trial.requests and trial.target_usage and (peak := trial.target_usage.peak_bytes)
    ]
    if not read:
        return None
    trials, requests, peaks = zip(*read, strict=True)
    warm = (count - t.requests for t, count in served if t.kind not in ("verify", "warmup"))
    course = MemoryCourse(
        plan=trials[0].plan,
        target=run.name(trials[0].target),
        start=trials[0].start,
        requests=list(requests),
        peak_bytes=list(peaks),
        warm_after=next(warm, served[-1][1]),
    )
    marks = zip(trials, requests, accumulate(peaks, max), strict=True)
    steps = [
        Growth(before, after, end - begin)
        for (earlier, begin, before), (later, end, after) in pairwise(marks)
        if later.kind in ("measured", "cross-check", "sustained") and _load(earlier) == _load(later)
    ]
    return Track(course, steps)


def _load(trial: Trial) -> tuple[float, str]:
    """More users, a higher rate or a faster generator may rightly take more memory."""
    return trial.level.key[0], trial.generator
