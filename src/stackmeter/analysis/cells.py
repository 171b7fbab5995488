"""The figures of one target on one plan: per level, per kind of request, and in total."""

from collections.abc import Callable, Sequence
from statistics import median, median_low

import polars as pl

from stackmeter.analysis import bottleneck
from stackmeter.analysis.evidence import Evidence
from stackmeter.analysis.loads import judging
from stackmeter.analysis.results import (
    ArrivalFigures,
    Cell,
    LabelCell,
    Latency,
    Resources,
    TrialResult,
)
from stackmeter.analysis.sample_figures import (
    failures_of,
    latency_of,
    peak_concurrency,
    requests_in,
)
from stackmeter.analysis.sources import MEASURED
from stackmeter.analysis.timings import PERCENTILES
from stackmeter.analysis.trials import Run, at_level, has_too_few_starts, pooled, valid
from stackmeter.config.loads import AnyLevel, Rate
from stackmeter.store.records import Trial, Usage


def cells_of(run: Run) -> tuple[list[Cell], list[LabelCell], list[Cell]]:
    """The `cells`, `labels` and `totals` of the results."""
    cells, labels, totals = [], [], []
    for plan in run.manifest.plans:
        plan_samples = _samples_of(run.trials_of(plan.name), run.samples)
        several_kinds = plan_samples.select("label", "transaction").n_unique() > 1
        for target in run.manifest.targets:
            if not (trials := run.trials_of(plan.name, target.name)):
                continue
            samples = _samples_of(trials, plan_samples)
            totals.append(total := _cell(run, trials, samples, None))
            if judging(plan).objective:  # no two searches try the same rates, so have no scatter
                for figure in (total.throughput, total.mean_latency_ms):
                    figure.low = figure.high = None
            for level, own in sorted(at_level(trials).items(), key=lambda item: item[0].key):
                level_samples = _samples_of(own, samples)
                cells.append(cell := _cell(run, own, level_samples, level))
                if not judging(plan).objective:
                    cell.generator_bound = bottleneck.generator_was_limit(
                        own, run.manifest.environment
                    )
                    total.generator_bound |= cell.generator_bound
                if several_kinds:
                    labels += _label_cells(run, own, level_samples, level)
    return cells, labels, totals


def cross_check_cells(evidence: Evidence) -> list[Cell]:
    """Those of the trials that stand, if they are not the measured ones: totals, then levels."""
    run, cells = evidence.run, []
    for target in run.manifest.targets if evidence.standing != MEASURED else ():
        if trials := evidence.trials_of(target.name, evidence.standing):
            total, *levels = (
                _without_samples(run, own, level)
                for level, own in [(None, trials), *at_level(trials).items()]
            )
            total.generator_bound = any(cell.generator_bound for cell in levels)
            cells += [total, *levels]
    return cells


def _without_samples(run: Run, trials: Sequence[Trial], level: AnyLevel | None) -> Cell:
    timings = {t.id: timing for t in valid(trials) if (timing := run.timing_of(t))}
    restarted, successes = (
        _restarted(run, trials),
        {t.id: (t.requests - t.failed, t.seconds) for t in trials},
    )
    mean = pooled(
        trials, {id_: (t.mean * t.count, t.count) for id_, t in timings.items()}, restarted
    )
    percentiles = {
        name: median(getattr(each, name) for each in timings.values()) if timings else None
        for name in PERCENTILES
    }
    worst = max((each.max for each in timings.values() if each.max), default=None)
    cell = Cell(
        plan=trials[0].plan,
        target=run.name(trials[0].target),
        level=level,
        trials=len(trials),
        requests=sum(trial.requests for trial in trials),
        failed=sum(trial.failed for trial in trials),
        seconds=sum(trial.seconds for trial in trials),
        throughput=pooled(valid(trials), successes, restarted),
        latency_ms=Latency(mean=mean.value, min=None, max=worst, **percentiles),
        mean_latency_ms=mean,
        generator=trials[0].generator,
        generator_bound=bool(level)
        and bottleneck.generator_was_limit(trials, run.manifest.environment),
        too_few_starts=has_too_few_starts(trials, restarted),
    )
    return _with_usage(cell, run, trials)


def trial_results(run: Run) -> list[TrialResult]:
    means = dict(
        requests_in(run.samples).group_by("trial").agg(pl.col("elapsed").mean()).iter_rows()
    )
    return [
        TrialResult(
            id=trial.id,
            plan=trial.plan,
            target=run.name(trial.target),
            level=trial.level,
            start=trial.start,
            round=trial.round,
            at_seconds=trial.began - run.manifest.began.timestamp(),
            requests=trial.requests,
            failed=trial.failed,
            seconds=trial.seconds,
            throughput=trial.rate if trial.invalid is None and trial.seconds else None,
            mean_latency_ms=means.get(trial.id),
            invalid=trial.invalid,
            probe=trial.probe,
            slices=trial.slicing.count if trial.slicing else 1,
        )
        for trial in run.measured
    ]


def waits_by_trial(samples: pl.DataFrame) -> dict[int, tuple[float, float]]:
    """Milliseconds in all, and the number of requests."""
    sums = samples.group_by("trial").agg(pl.col("elapsed").cast(pl.Float64).sum(), pl.len())
    return {trial: (elapsed, count) for trial, elapsed, count in sums.iter_rows()}


def _restarted(run: Run, trials: Sequence[Trial]) -> bool:
    return run.target(trials[0].target).url is None


def _samples_of(trials: Sequence[Trial], samples: pl.DataFrame) -> pl.DataFrame:
    return samples.filter(pl.col("trial").is_in([trial.id for trial in trials]))


def _cell(run: Run, trials: Sequence[Trial], samples: pl.DataFrame, level: AnyLevel | None) -> Cell:
    """`trials` are of one plan and target, and `samples` are theirs."""
    counts = {trial.id: (trial.requests, trial.failed) for trial in trials}
    cell = _figures(run, trials, requests_in(samples), counts, level)
    if isinstance(level, Rate):
        cell.arrivals = _arrivals(trials, level)
    return _with_usage(cell, run, trials)


def _with_usage(cell: Cell, run: Run, trials: Sequence[Trial]) -> Cell:
    cell.target_usage = _resources(run, trials, lambda t: t.target_usage, bottleneck.target_cores)
    cell.database_usage = _resources(
        run, trials, lambda t: t.database_usage, bottleneck.database_cores
    )
    cell.generator_usage = _resources(
        run, trials, lambda t: t.generator_usage, bottleneck.generator_cores
    )
    return cell


def _label_cells(
    run: Run, trials: Sequence[Trial], samples: pl.DataFrame, level: AnyLevel
) -> list[LabelCell]:
    """A cell for each label, with transactions last. Rates are over the trials' whole length."""
    cells = []
    kinds = samples.partition_by("label", "transaction", as_dict=True)
    for (label, transaction), part in kinds.items():
        sums = part.group_by("trial").agg(pl.len(), (~pl.col("success")).sum())
        counts = {trial.id: (0, 0) for trial in trials}
        counts |= {trial: (requests, failed) for trial, requests, failed in sums.iter_rows()}
        figures = dict(_figures(run, trials, part, counts, level))
        cells.append(LabelCell(**figures, label=label or "", transaction=transaction))
    return sorted(cells, key=lambda cell: (cell.transaction, cell.label))


def _figures(
    run: Run,
    trials: Sequence[Trial],
    samples: pl.DataFrame,
    counts: dict[int, tuple[int, int]],
    level: AnyLevel | None,
) -> Cell:
    """`counts` has each trial's requests, and how many of them failed."""
    successes = {t.id: (counts[t.id][0] - counts[t.id][1], t.seconds) for t in trials}
    peaks = [peak for part in samples.partition_by("trial") if (peak := peak_concurrency(part))]
    restarted = _restarted(run, trials)
    return Cell(
        plan=trials[0].plan,
        target=run.name(trials[0].target),
        level=level,
        trials=len(trials),
        requests=sum(requests for requests, _ in counts.values()),
        failed=sum(failed for _, failed in counts.values()),
        seconds=sum(trial.seconds for trial in trials),
        throughput=pooled(valid(trials), successes, restarted),
        latency_ms=latency_of(samples["elapsed"]),
        mean_latency_ms=pooled(trials, waits_by_trial(samples), restarted),
        bytes_per_request=samples.select(pl.col("bytes").mean()).item(),
        concurrency=(median_low(peaks) if level else max(peaks)) if peaks else None,
        failures=failures_of(samples),
        too_few_starts=has_too_few_starts(trials, restarted),
    )


def _arrivals(trials: Sequence[Trial], level: Rate) -> ArrivalFigures:
    own = [trial.arrivals for trial in trials if trial.arrivals]
    succeeded = {t.id: (t.arrivals.succeeded, t.arrivals.seconds) for t in trials if t.arrivals}
    return ArrivalFigures(
        offered=level.rate,
        achieved=pooled(valid(trials), succeeded, restarted=False).value,
        due=level.requests * len(trials),
        late=sum(each.late for each in own),
        unsent=sum(each.unsent for each in own),
        worst_late_ms=max((each.worst_late_ms for each in own), default=0),
    )


def _resources(
    run: Run,
    trials: Sequence[Trial],
    side: Callable[[Trial], Usage | None],
    cores_busy: Callable[[Sequence[Trial]], float | None],
) -> Resources | None:
    usable = valid(trials)
    used = [(trial, usage) for trial in usable if (usage := side(trial))]
    if not used:
        return None
    cpu = {t.id: (usage.cpu_seconds * 1000, t.requests - t.failed) for t, usage in used}
    return Resources(
        cpu_ms_per_request=pooled(usable, cpu, _restarted(run, trials)),
        cores_busy=cores_busy(usable),
        peak_bytes=max((usage.peak_bytes for _, usage in used if usage.peak_bytes), default=None),
    )
