"""One imported file, and the target whose trial it is."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from stackmeter.samples.files.digest import Digest

PLAN = "imported"


@dataclass(frozen=True)
class ImportedFile:
    target: str
    digest: Digest

    @property
    def file(self) -> str:
        return str(self.digest.source.path)

    @cached_property
    def transactions_only(self) -> bool:
        """Then its transactions are all there is to count, and nothing is counted twice."""
        return bool(self.digest.labels["transaction"].all())

    def requests(self, counts: pl.DataFrame) -> pl.DataFrame:
        """The rows of one of the digest's tables that count as requests."""
        return counts if self.transactions_only else counts.filter(~pl.col("transaction"))

    @cached_property
    def span(self) -> tuple[int, int] | None:
        """The first request's start and the last one's end."""
        labels = self.requests(self.digest.labels)
        start, end = labels.select(pl.col("start").min(), pl.col("end").max()).row(0)
        return None if end is None else (start, end)

    @property
    def seconds(self) -> float | None:
        return (self.span[1] - self.span[0]) / 1000 if self.span else None
