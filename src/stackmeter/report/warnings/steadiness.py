"""Warnings that a target's rate did not hold still from trial to trial."""

import math
from collections.abc import Iterator, Sequence

from stackmeter.analysis.results import RunWarning
from stackmeter.analysis.steadiness import drifts_alone, still_climbing, trends
from stackmeter.analysis.trials import Run, grouped
from stackmeter.report.warnings.building import warning
from stackmeter.report.wording.phrases import listed
from stackmeter.store.records import Trial


def noisy(run: Run, trials: Sequence[Trial]) -> Iterator[RunWarning]:
    key = run.options.key
    if found := [trend for trend in trends(run, trials) if trend.is_noisy]:
        yield warning(
            "noisy",
            "Results scattered from trial to trial by "
            f"{listed(f'{t.scatter:.0%} for {t.target} on {t.plan}' for t in found)}.",
            "Other work on the machine, garbage collection or very short trials can do that; "
            "the intervals are wider for it.",
            f"For narrower intervals, lengthen the trials with {key('requests')}.",
            plans=(trend.plan for trend in found),
            targets=(trend.target for trend in found),
        )


def drift(run: Run, trials: Sequence[Trial]) -> Iterator[RunWarning]:
    """Only a note where the targets drifted together, since their ratio then stands."""
    found = [trend for trend in trends(run, trials) if trend.drifts]
    for alone, alike in grouped(found, lambda t: drifts_alone(run, t)).items():
        changes = (f"{math.expm1(t.change.mean):+.0%} for {t.target} on {t.plan}" for t in alike)
        yield warning(
            "drift",
            f"Speeds moved steadily during the run, by {listed(changes)}.",
            "That moves the answer too. A target may have been warming up, or slowing with use."
            if alone
            else "The ratios between the targets did not clearly move, so the machine's own speed "
            "probably changed.",
            "Repeat the run, to see whether it is the target or the machine.",
            plans=(trend.plan for trend in alike),
            targets=(trend.target for trend in alike),
            is_note=not alone,
        )


def still_warming(run: Run, trials: Sequence[Trial]) -> Iterator[RunWarning]:
    climbing = still_climbing(run, trials)
    if climbing and run.manifest.settings.warmup != 0:
        gained = (
            f"{math.expm1(by):.0%} for {name} on {plan}" for (plan, name), by in climbing.items()
        )
        yield warning(
            "not-warm",
            f"The speed kept rising within each start after warm-up, by {listed(gained)}.",
            "The other targets did not speed up like that, so its code or its caches were "
            "probably still warming.",
            "Give that target a least-warmup, or a longer one.",
            plans=(plan for plan, _ in climbing),
            targets=(name for _, name in climbing),
        )
