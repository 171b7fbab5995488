"""The figures of some files together: of all their requests, and of each label."""

from collections.abc import Sequence

import polars as pl

from stackmeter.analysis.files.imported import PLAN, ImportedFile
from stackmeter.analysis.results import Cell, Estimate, LabelCell
from stackmeter.analysis.sample_figures import failures_from_counts, latency_from_counts
from stackmeter.analysis.statistics import interval_across_starts

_TABLES = ("labels", "latencies", "causes")  # of a digest


def cell_of(files: Sequence[ImportedFile]) -> Cell:
    tables = (_stacked([file.requests(getattr(file.digest, t)) for file in files]) for t in _TABLES)
    return _cell(files, *tables)


def label_cells(files: Sequence[ImportedFile]) -> list[LabelCell]:
    """Transactions come last. Rates are over the files' whole length."""
    tables = [_stacked([getattr(file.digest, table) for file in files]) for table in _TABLES]
    parts = [table.partition_by("label", "transaction", as_dict=True) for table in tables]
    cells = []
    for label, transaction in parts[0]:
        own = (p.get((label, transaction), t.clear()) for p, t in zip(parts, tables, strict=True))
        cells.append(LabelCell(**dict(_cell(files, *own)), label=label, transaction=transaction))
    return sorted(cells, key=lambda cell: (cell.transaction, cell.label))


def _stacked(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    """End to end, with the number of its file on each row."""
    return pl.concat(table.with_columns(file=number) for number, table in enumerate(tables))


def _cell(
    files: Sequence[ImportedFile],
    labels: pl.DataFrame,
    latencies: pl.DataFrame,
    causes: pl.DataFrame,
) -> Cell:
    successes = [0] * len(files)
    for number, count, failed in labels.select("file", "count", "failed").iter_rows():
        successes[number] += count - failed
    timed = latencies.drop_nulls("elapsed").select("file", "elapsed", "count")
    waits = timed.group_by("file").agg(
        waited=(pl.col("elapsed") * pl.col("count")).sum(), count=pl.col("count").sum()
    )
    requests, failed, sized, size = labels.select("count", "failed", "sized", "bytes").sum().row(0)
    seconds = [file.seconds for file in files if file.seconds is not None]
    return Cell(
        plan=PLAN,
        target=files[0].target,
        level=None,
        trials=len(files),
        requests=requests,
        failed=failed,
        seconds=sum(seconds) if len(seconds) == len(files) else None,
        throughput=_pooled([(n, f.seconds) for n, f in zip(successes, files, strict=True)]),
        latency_ms=latency_from_counts(timed.select(ms="elapsed", count="count")),
        mean_latency_ms=_pooled(waits.sort("file").select("waited", "count").rows()),
        bytes_per_request=size / sized if sized else None,
        failures=failures_from_counts(causes),
    )


def _pooled(parts: Sequence[tuple[float, float | None]]) -> Estimate:
    """One sum over another. Whether the server was restarted between files is not known."""
    known = [(above, below) for above, below in parts if below]
    if not known:
        return Estimate(value=None)
    value = sum(above for above, _ in known) / sum(below for _, below in known)
    return interval_across_starts(value, [[above / below for above, below in known]])
