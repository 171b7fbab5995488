"""False winners and false gate failures, when made-up runs stop by the product's own rule."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, product
from statistics import fmean

import polars as pl

from benchmarks.calibration.simulated import (
    FIRST_STARTS,
    Experiment,
    covers,
    decided,
    has_winner,
    starts_of,
)
from stackmeter.analysis.gate import checks_in
from stackmeter.analysis.run import judge_run
from stackmeter.analysis.trials import Run
from stackmeter.measuring.stopping import Stopping
from stackmeter.store.records import Manifest, Settings, Trial

LIMIT, MOST_STARTS = 0.05, 20
SCATTERS = (0.03, 0.12)  # of a trial, in slices and whole
# The gate's limit, the true ratio, and the true spread between starts.
CASES = [
    *product((None, LIMIT), [1.0], (0.02, 0.03)),
    *product([LIMIT], (0.98, 0.95, 0.9, 0.5), [0.02]),
]


@dataclass(frozen=True)
class Shares:
    winner: float
    covered: float
    gate_failed: float
    shown_broken: float  # by the rule for stopping, and not only by the estimate at the end
    mean_starts: float


def simulate(limit: float | None, truth: float, spread: float, scatter: float, runs: int) -> Shares:
    """One plan at one level, which has the fewest trials to judge its own noise by."""
    experiment = Experiment(scatter, true_ratio=truth, start_spread=spread, unevenness=(1,))
    asked = {
        "plans": experiment.manifest.plans[:1],
        "settings": Settings(seed=0, fail_if_slower=limit),
    }
    manifest = experiment.manifest.model_copy(update=asked)
    plan, stopping = manifest.plans[0], Stopping()
    chance, outcomes = random.Random(repr((experiment, limit))), []
    for _ in range(runs):
        trials: list[Trial] = []
        for start, added in zip(count(1), starts_of(plan, experiment, chance)):
            trials += added
            is_cut = stopping.cuts_short(manifest, plan, trials)
            if is_cut or start == MOST_STARTS:
                break
            if start >= FIRST_STARTS and not stopping.shortfall(manifest, plan, trials):
                break
        (decision,) = decided(manifest, trials)
        failed = any(check.outcome == "failed" for check in decision.checks)
        shown = failed and is_cut and _is_shown_early(manifest, trials)
        outcomes.append((has_winner(decision), covers(decision, truth), failed, shown, start))
    return Shares(*map(fmean, zip(*outcomes, strict=True)))


def _is_shown_early(manifest: Manifest, trials: list[Trial]) -> bool:
    look = judge_run(Run(manifest, trials, pl.DataFrame()), manifest.plans[0].name)
    return any(check.outcome == "failed" for check in checks_in(look.decisions))


def table(runs: int) -> Iterator[str]:
    yield (
        "| Gate | True ratio | Spread between starts | Scatter | Mean starts | Interval covers "
        "| A winner | Gate fails | Of which shown early |\n" + "|---" * 9 + "|"
    )
    for (limit, truth, spread), scatter in product(CASES, SCATTERS):
        found = simulate(limit, truth, spread, scatter, runs)
        gate = f"{found.gate_failed:.1%} | {found.shown_broken:.1%}" if limit else " | "
        yield (
            f"| {f'{limit:.0%}' if limit else 'None'} | {truth:g} | {spread:.0%} | {scatter:.0%} "
            f"| {found.mean_starts:.1f} | {found.covered:.1%} | {found.winner:.1%} | {gate} |"
        )
