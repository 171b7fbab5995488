"""Reasons to doubt a run's figures, each with its symptom, cause and remedy."""

from collections.abc import Sequence

from stackmeter.analysis.doubts import bottlenecks, circumstances, failures, steadiness
from stackmeter.analysis.results import Cell, RunWarning
from stackmeter.store.records import Manifest, Trial


def find_warnings(
    manifest: Manifest, trials: Sequence[Trial], cells: Sequence[Cell]
) -> list[RunWarning]:
    """The gravest first. `trials` are the measured ones."""
    return [
        *circumstances.incomplete(manifest),
        *circumstances.incidents(manifest),
        *failures.failures(cells),
        *bottlenecks.generator_bound(manifest, trials),
        *bottlenecks.database_bound(manifest, trials),
        *circumstances.not_warm(manifest),
        *circumstances.not_gated(manifest),
        *circumstances.busy_machine(manifest),
        *steadiness.drift(trials),
        *steadiness.noisy(trials),
        *bottlenecks.concurrency_not_reached(cells),
        *bottlenecks.below_clock_resolution(cells),
    ]
