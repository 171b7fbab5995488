"""Boil a result file down to counts from which its exact figures follow.

Times are whole milliseconds, so counting how often each occurs loses nothing, and the counts of
two blocks add up to those of both.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import polars as pl

from stackmeter.samples.files.read import read_tables
from stackmeter.samples.files.source import ResultFile

MOST_LABELS = 500
OTHER_LABELS = "(other labels)"
_MOST_CAUSES = 200
_MOST_STEPS = 300
_MOST_UNMERGED = 8
# Each divides the next, so steps can be merged when the file turns out to be longer.
_STEPS_MS = (10, 50, 100, 500, 1000, 5000, 10_000, 30_000, *(60_000 * 2**n for n in range(24)))

_COUNT = pl.col("count").sum()
_EXAMPLE = pl.col("status", "assertion").cast(pl.String).min()
_SPAN = pl.col("start").min(), pl.col("end").max()


class _RunningGroups:
    """A running group-by, whose aggregates give the same when applied to their own results."""

    def __init__(self, keys: list[str], *aggregates: pl.Expr) -> None:
        self._keys = keys
        self._aggregates = aggregates
        self._tables: list[pl.DataFrame] = []

    def group(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        return rows.group_by(self._keys).agg(self._aggregates)

    def add(self, groups: pl.DataFrame) -> None:
        self._tables.append(groups)
        if len(self._tables) > _MOST_UNMERGED:
            self._tables = [self.total()]

    def change(self, key: pl.Expr) -> None:
        self._tables = [table.with_columns(key) for table in self._tables]

    def total(self) -> pl.DataFrame:
        return self.group(pl.concat(self._tables).lazy()).collect()


@dataclass(frozen=True)
class Digest:
    source: ResultFile
    # label, transaction -> count, failed, sized, bytes, start, end
    labels: pl.DataFrame
    latencies: pl.DataFrame  # label, transaction, elapsed -> count
    causes: pl.DataFrame  # label, transaction, cause -> count, status, assertion
    busy: pl.DataFrame  # transaction, second -> start, end
    steps: pl.DataFrame  # transaction, step, elapsed -> count, failed
    threads: pl.DataFrame  # step, host, group -> users, start, end
    origin: int  # step n holds the samples that ended from origin + n * step_ms on
    step_ms: int


def digest(source: ResultFile) -> Digest:
    digester = _Digester(source)
    tables = read_tables(source)
    # The next block is read while this one is counted, which keeps a second core busy.
    with ThreadPoolExecutor(1) as reader:
        coming = reader.submit(next, tables, None)
        while (table := coming.result()) is not None:
            coming = reader.submit(next, tables, None)
            digester.add(table)
    return digester.finish()


class _Digester:
    def __init__(self, source: ResultFile) -> None:
        self._source = source
        self._origin: int | None = None
        self._reach = 0
        self._step_ms = _STEPS_MS[0]
        self._known: dict[str, list[str]] = {"label": [], "cause": []}
        sums = pl.col("count", "failed", "sized", "bytes").sum()
        self._parts = {
            "labels": _RunningGroups(["label", "transaction"], sums, *_SPAN),
            "latencies": _RunningGroups(["label", "transaction", "elapsed"], _COUNT),
            "causes": _RunningGroups(["label", "transaction", "cause"], _COUNT, _EXAMPLE),
            "busy": _RunningGroups(["transaction", "second"], *_SPAN),
            "steps": _RunningGroups(
                ["transaction", "step", "elapsed"], pl.col("count", "failed").sum()
            ),
            "threads": _RunningGroups(["step", "host", "group"], pl.col("users").max(), *_SPAN),
        }

    def add(self, table: pl.DataFrame) -> None:
        table = table.with_columns(
            self._pooled(table["label"], MOST_LABELS, OTHER_LABELS),
            self._pooled(table["cause"], _MOST_CAUSES, "Other causes"),
            count=pl.lit(1, pl.Int64),
            failed=(~pl.col("success")).cast(pl.Int64),
            sized=pl.col("bytes").is_not_null().cast(pl.Int64),
            end=pl.col("start") + pl.col("elapsed"),
            second=pl.col("start") // 1000,
        )
        self._widen_steps(table)
        step = (pl.col("end") - (self._origin or 0)) // self._step_ms
        rows = table.with_columns(step=step).lazy()
        inputs = {"causes": rows.filter(~pl.col("success")), "threads": _thread_groups(rows)}
        queries = [part.group(inputs.get(name, rows)) for name, part in self._parts.items()]
        for part, groups in zip(self._parts.values(), pl.collect_all(queries), strict=True):
            part.add(groups)

    def finish(self) -> Digest:
        if not self._known["label"]:
            raise self._source.refusal(
                "it holds no whole sample. See in JMeter's log whether the test ran."
            )
        tables = {name: part.total() for name, part in self._parts.items()}
        if self._source.has_rounded_stamps:
            tables["labels"] = tables["labels"].with_columns(start=None, end=None)
        if OTHER_LABELS in tables["labels"]["label"].cast(pl.String):
            self._source.note(
                "many-labels",
                f"has more than {MOST_LABELS} labels. The later ones are shown together as "
                f"{OTHER_LABELS}; the totals cover them all.",
                "Samplers are named after something that varies, such as the URL.",
                "Give each sampler a fixed name.",
            )
        return Digest(self._source, origin=self._origin or 0, step_ms=self._step_ms, **tables)

    def _pooled(self, names: pl.Series, most: int, rest: str) -> pl.Series:
        """The first `most` names in the file stay, which bounds the size of the counts."""
        known = self._known[names.name]
        present = names.drop_nulls().unique(maintain_order=True).cast(pl.String)
        new = present.filter(~present.is_in(known))
        room = most - len(known)
        known += new.head(room).to_list()
        if len(new) <= room:
            return names
        text = names.cast(pl.String)
        return text.set(~text.is_in(known).fill_null(True), rest).cast(names.dtype)

    def _widen_steps(self, table: pl.DataFrame) -> None:
        first, last = table.select(*_SPAN).row(0)
        if last is None:
            return
        self._origin = self._origin or first
        self._reach = max(self._reach, last - self._origin, self._origin - first)
        wider = next(step for step in _STEPS_MS if self._reach <= step * _MOST_STEPS)
        if wider > self._step_ms:
            for part in self._parts["steps"], self._parts["threads"]:
                part.change(pl.col("step") // (wider // self._step_ms))
        self._step_ms = wider


def _thread_groups(rows: pl.LazyFrame) -> pl.LazyFrame:
    """A thread is named after its group, as in `Buyers 2-17`: group 2, thread 17."""
    threads = rows.group_by("step", "host", "thread").agg(pl.col("users").max(), *_SPAN)
    return threads.with_columns(group=pl.col("thread").str.extract(r"^(.* \d+)-\d+$"))
