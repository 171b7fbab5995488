"""From what a run folder holds to its results."""

from collections.abc import Sequence

import polars as pl

from stackmeter.analysis.capacity import capacities
from stackmeter.analysis.cells import cells_of, trial_results
from stackmeter.analysis.comparisons import compare_targets
from stackmeter.analysis.gate import check_gate, gate_outcome
from stackmeter.analysis.memory import memory_courses
from stackmeter.analysis.metric_comparisons import metric_contests, metric_rows
from stackmeter.analysis.ranking import rank_targets
from stackmeter.analysis.results import Results, RunDescription
from stackmeter.analysis.study import set_beside_study
from stackmeter.analysis.trials import Run, run_seconds
from stackmeter.analysis.warnings import find_warnings
from stackmeter.store.records import Manifest, Trial


def analyse(manifest: Manifest, trials: Sequence[Trial], samples: pl.DataFrame) -> Results:
    """Only measured trials count, and only the samples of those that finished."""
    run = Run(manifest, trials, samples)
    results = describe(run)
    results.comparisons, results.cross_checks = compare_targets(run)
    results.rankings = rank_targets(run)
    results.study = set_beside_study(run)
    contests = [each for plan in manifest.plans for each in metric_contests(run, plan)]
    results.metrics = metric_rows(contests, manifest.settings.margin)
    results.gate = check_gate(run, results, contests)
    results.gate_outcome = gate_outcome(results)
    return results


def describe(run: Run) -> Results:
    """A run's figures and warnings, with nothing compared yet."""
    manifest = run.manifest
    cells, labels, totals = cells_of(run)
    found = capacities(run)
    return Results(
        complete=manifest.complete,
        run=RunDescription(
            began=manifest.began,
            seconds=run_seconds(manifest, run.trials),
            command=manifest.command,
            settings=manifest.settings,
            targets=manifest.targets,
            plans=manifest.plans,
            not_cross_checked=manifest.not_cross_checked,
            run_whole=manifest.run_whole,
        ),
        environment=manifest.environment,
        cells=cells,
        labels=labels,
        totals=totals,
        comparisons=[],
        warnings=find_warnings(run, cells, found),
        trials=trial_results(run),
        capacities=found,
        memory=memory_courses(run),
    )
