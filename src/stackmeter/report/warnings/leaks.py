"""The warning that a target's memory kept growing, while that of the one beside it did not."""

from collections.abc import Iterator, Sequence

from stackmeter.analysis.loads import judging
from stackmeter.analysis.memory import Track, leaks_beside, tracks, typical_growth
from stackmeter.analysis.results import RunWarning
from stackmeter.analysis.trials import Run, grouped
from stackmeter.report.warnings.building import warning


def memory_leaks(run: Run) -> Iterator[RunWarning]:
    """A cold run has no warm-up to grow after, and a capacity search no steady load."""
    if run.manifest.settings.warmup == 0:
        return
    baseline = run.name(run.manifest.targets[0].name)
    for plan, own in grouped(tracks(run), lambda track: track.course.plan).items():
        others = grouped(own, lambda track: track.course.target)
        if judging(run.plan(plan)).objective or not (base := others.pop(baseline, None)):
            continue
        for other in others.values():
            if leaks_beside(other, base):
                yield _leak(run, other, base, other[0].course.target)
        if flat := next((other for other in others.values() if leaks_beside(base, other)), None):
            yield _leak(run, base, flat, f"the baseline, {baseline},")


def _leak(run: Run, growing: Sequence[Track], flat: Sequence[Track], name: str) -> RunWarning:
    course = growing[0].course
    grown, beside = (typical_growth(track.course for track in each) for each in (growing, flat))
    assert grown and beside  # both have steps after warm-up
    stayed = f"grew by {beside.size / 1e6:,.1f} MB" if beside.size >= 1e5 else "did not grow"
    return warning(
        "memory-leak",
        f"The memory of {name} kept growing after warm-up on {course.plan}: from "
        f"{grown.before / 1e6:,.0f} to {grown.after / 1e6:,.0f} MB in {grown.requests:,} "
        f"requests, or {_kilobytes(grown.per_request)} kB a request. That of "
        f"{flat[0].course.target} {stayed}.",
        "It may keep something from each request. A cache that is still filling looks the same, "
        "and so does a heap that has not yet reached the size at which garbage is collected.",
        f"Raise {run.options.key('requests')} to see whether it levels off, and if it does not, "
        "compare two snapshots of its heap.",
        plans=[course.plan],
        targets=[course.target],
    )


def _kilobytes(count: float) -> str:
    return f"{count / 1e3:,.0f}" if count >= 1e4 else f"{count / 1e3:.2g}"
