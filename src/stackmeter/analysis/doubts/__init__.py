"""Reasons to doubt a run's figures, each with its symptom, cause and remedy."""

from collections.abc import Sequence

from stackmeter.analysis.doubts import arrivals, bottlenecks, circumstances, failures, steadiness
from stackmeter.analysis.results import CapacityResult, Cell, RunWarning
from stackmeter.store.records import Manifest, Trial


def find_warnings(
    manifest: Manifest,
    trials: Sequence[Trial],
    cells: Sequence[Cell],
    capacities: Sequence[CapacityResult] = (),
) -> list[RunWarning]:
    """The gravest first. `trials` are the measured ones."""
    # A capacity search overloads its target on purpose, so its trials give no ground for doubt.
    searched = {plan.name for plan in manifest.plans if plan.objective}
    trials = [trial for trial in trials if trial.plan not in searched]
    cells = [cell for cell in cells if cell.plan not in searched]
    pausing = {plan.name for plan in manifest.plans if plan.pauses}
    return [
        *circumstances.incomplete(manifest),
        *circumstances.incidents(manifest),
        *failures.failures(cells),
        *arrivals.generator_behind(manifest, cells),
        *arrivals.rate_not_reached(cells),
        *arrivals.capacity_not_reached(capacities),
        *bottlenecks.generator_bound(manifest, trials),
        *bottlenecks.database_bound(manifest, trials),
        *circumstances.resumed(manifest),
        *circumstances.not_warm(manifest),
        *circumstances.users_pause(manifest),
        *circumstances.not_gated(manifest),
        *circumstances.busy_machine(manifest),
        *steadiness.drift(trials),
        *steadiness.noisy(trials),
        *bottlenecks.concurrency_not_reached([c for c in cells if c.plan not in pausing]),
        *bottlenecks.below_clock_resolution(cells, trials),
    ]
