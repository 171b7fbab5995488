"""The figures of one target on one plan: per level, per kind of request, and in total."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from statistics import median_low

import polars as pl

from stackmeter.analysis import limits
from stackmeter.analysis.results import ArrivalFigures, Cell, LabelCell, Resources
from stackmeter.analysis.sample_figures import failures_of, latency_of, peak_concurrency
from stackmeter.analysis.trials import pooled, valid
from stackmeter.config.loads import AnyLevel, Rate
from stackmeter.store.records import Trial, Usage


@dataclass(frozen=True)
class Tally:
    """One trial's samples, or those of one label in it, added up."""

    requests: int
    failed: int
    elapsed: int
    concurrency: int | None


def requests_in(samples: pl.DataFrame) -> pl.DataFrame:
    return samples.filter(~pl.col("transaction"))


def tally_trials(samples: pl.DataFrame) -> dict[int, Tally]:
    return {
        trial: Tally(
            requests=part.height,
            failed=int((~part["success"]).sum()),
            elapsed=int(part["elapsed"].cast(pl.Int64).sum()),
            concurrency=peak_concurrency(part),
        )
        for (trial,), part in samples.partition_by("trial", as_dict=True).items()
    }


def cell_of(trials: Sequence[Trial], samples: pl.DataFrame, level: AnyLevel | None) -> Cell:
    """`trials` are of one plan and target, and `samples` are theirs."""
    counts = {trial.id: (trial.requests, trial.failed) for trial in trials}
    requests = requests_in(samples)
    cell = _figures(trials, requests, tally_trials(requests), counts, level)
    cell.target_usage = _resources(trials, lambda t: t.target_usage, limits.target_cores)
    cell.database_usage = _resources(trials, lambda t: t.database_usage, limits.database_cores)
    cell.generator_usage = _resources(trials, lambda t: t.generator_usage, limits.generator_cores)
    if isinstance(level, Rate):
        cell.arrivals = _arrivals(trials, level)
    elif trials[0].probe:  # no two searches try the same rates, so their totals have no scatter
        for figure in (cell.throughput, cell.mean_latency_ms):
            figure.low = figure.high = None
    return cell


def label_cells(trials: Sequence[Trial], samples: pl.DataFrame, level: AnyLevel) -> list[LabelCell]:
    """A cell for each label, with transactions last. Rates are over the trials' whole length."""
    cells = []
    kinds = samples.partition_by("label", "transaction", as_dict=True)
    for (label, transaction), part in kinds.items():
        tallies = tally_trials(part)
        counts = {trial.id: (0, 0) for trial in trials}
        counts |= {trial: (tally.requests, tally.failed) for trial, tally in tallies.items()}
        figures = dict(_figures(trials, part, tallies, counts, level))
        cells.append(LabelCell(**figures, label=label or "", transaction=transaction))
    return sorted(cells, key=lambda cell: (cell.transaction, cell.label))


def _figures(
    trials: Sequence[Trial],
    samples: pl.DataFrame,
    tallies: dict[int, Tally],
    counts: dict[int, tuple[int, int]],
    level: AnyLevel | None,
) -> Cell:
    successes = {t.id: (counts[t.id][0] - counts[t.id][1], t.seconds) for t in trials}
    waits = {trial: (tally.elapsed, tally.requests) for trial, tally in tallies.items()}
    peaks = [tally.concurrency for tally in tallies.values() if tally.concurrency]
    return Cell(
        plan=trials[0].plan,
        target=trials[0].target,
        level=level,
        trials=len(trials),
        requests=sum(requests for requests, _ in counts.values()),
        failed=sum(failed for _, failed in counts.values()),
        seconds=sum(trial.seconds for trial in trials),
        throughput=pooled(valid(trials), successes),
        latency_ms=latency_of(samples["elapsed"]),
        mean_latency_ms=pooled(trials, waits),
        bytes_per_request=samples.select(pl.col("bytes").mean()).item(),
        concurrency=(median_low(peaks) if level else max(peaks)) if peaks else None,
        failures=failures_of(samples),
    )


def _arrivals(trials: Sequence[Trial], level: Rate) -> ArrivalFigures:
    own = [trial.arrivals for trial in trials if trial.arrivals]
    succeeded = {t.id: (t.arrivals.succeeded, t.arrivals.seconds) for t in trials if t.arrivals}
    return ArrivalFigures(
        offered=level.rate,
        achieved=pooled(valid(trials), succeeded).value,
        due=level.requests * len(trials),
        late=sum(each.late for each in own),
        unsent=sum(each.unsent for each in own),
        worst_late_ms=max((each.worst_late_ms for each in own), default=0),
    )


def _resources(
    trials: Iterable[Trial],
    side: Callable[[Trial], Usage | None],
    cores_busy: Callable[[Sequence[Trial]], float | None],
) -> Resources | None:
    usable = valid(trials)
    used = [(trial, usage) for trial in usable if (usage := side(trial))]
    if not used:
        return None
    cpu = {t.id: (usage.cpu_seconds * 1000, t.requests - t.failed) for t, usage in used}
    return Resources(
        cpu_ms_per_request=pooled(usable, cpu),
        cores_busy=cores_busy(usable),
        peak_bytes=max((usage.peak_bytes for _, usage in used if usage.peak_bytes), default=None),
    )
