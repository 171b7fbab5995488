"""From what a run folder holds to its results."""

from collections.abc import Sequence

import polars as pl

from stackmeter.analysis.as_flags import advise_in_flags
from stackmeter.analysis.capacity import capacities
from stackmeter.analysis.cells import cell_of, label_cells, requests_in
from stackmeter.analysis.comparisons import compare_targets
from stackmeter.analysis.doubts import find_warnings
from stackmeter.analysis.gate import check_gate
from stackmeter.analysis.results import Cell, LabelCell, Results, RunDescription, TrialResult
from stackmeter.analysis.study import set_beside_study
from stackmeter.analysis.trials import at_level, grouped, measured, run_seconds
from stackmeter.store.records import Manifest, Trial


def analyse(manifest: Manifest, trials: Sequence[Trial], samples: pl.DataFrame) -> Results:
    """Only measured trials count, and only the samples of those that finished."""
    counted = measured(trials)
    samples = samples.with_columns(pl.col("transaction").fill_null(False))
    cells, labels, totals = _cells(manifest, counted, samples)
    found = capacities(manifest, counted)
    results = Results(
        complete=manifest.complete,
        run=RunDescription(
            began=manifest.began,
            seconds=run_seconds(manifest, trials),
            command=manifest.command,
            settings=manifest.settings,
            targets=manifest.targets,
            plans=manifest.plans,
        ),
        environment=manifest.environment,
        cells=cells,
        labels=labels,
        totals=totals,
        comparisons=compare_targets(manifest, counted),
        warnings=find_warnings(manifest, counted, cells, found),
        trials=_trial_results(manifest, counted, samples),
        capacities=found,
        study=set_beside_study(manifest, counted, samples),
    )
    results.gate = check_gate(results)
    advise_in_flags(results)
    return results


def _cells(
    manifest: Manifest, trials: Sequence[Trial], samples: pl.DataFrame
) -> tuple[list[Cell], list[LabelCell], list[Cell]]:
    cells, labels, totals = [], [], []
    for plan in manifest.plans:
        plan_trials = [trial for trial in trials if trial.plan == plan.name]
        plan_samples = _samples_of(plan_trials, samples)
        several_kinds = plan_samples.select("label", "transaction").n_unique() > 1
        by_target = grouped(plan_trials, lambda trial: trial.target)
        for target_trials in (by_target[t.name] for t in manifest.targets if t.name in by_target):
            target_samples = _samples_of(target_trials, plan_samples)
            totals.append(cell_of(target_trials, target_samples, None))
            by_level = at_level(target_trials)
            for level in sorted(by_level, key=lambda level: level.key):
                level_samples = _samples_of(by_level[level], target_samples)
                cells.append(cell_of(by_level[level], level_samples, level))
                if several_kinds:
                    labels += label_cells(by_level[level], level_samples, level)
    return cells, labels, totals


def _samples_of(trials: Sequence[Trial], samples: pl.DataFrame) -> pl.DataFrame:
    return samples.filter(pl.col("trial").is_in([trial.id for trial in trials]))


def _trial_results(
    manifest: Manifest, trials: Sequence[Trial], samples: pl.DataFrame
) -> list[TrialResult]:
    means = dict(requests_in(samples).group_by("trial").agg(pl.col("elapsed").mean()).iter_rows())
    return [
        TrialResult(
            id=trial.id,
            plan=trial.plan,
            target=trial.target,
            level=trial.level,
            start=trial.start,
            round=trial.round,
            at_seconds=trial.began - manifest.began.timestamp(),
            requests=trial.requests,
            failed=trial.failed,
            seconds=trial.seconds,
            throughput=trial.rate if trial.invalid is None and trial.seconds else None,
            mean_latency_ms=means.get(trial.id),
            invalid=trial.invalid,
            probe=trial.probe,
        )
        for trial in trials
    ]
