"""Keep the values of queries out of a report on JMeter's own result files."""

from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from stackmeter.analysis.files.imported import ImportedFile
from stackmeter.config.known_secrets import Secrets


def without_secrets(files: Sequence[ImportedFile]) -> list[ImportedFile]:
    """All at once, so that a label has the same name in every file, and no two merge."""
    secrets = Secrets()
    labels = sorted({label for file in files for label in file.digest.labels["label"]})
    renamed = secrets.labels(labels)
    for label in renamed:
        secrets.add_url(label)
    return [_masked(file, renamed, secrets) for file in files]


def _masked(file: ImportedFile, labels: dict[str, str], secrets: Secrets) -> ImportedFile:
    digest, flaws = file.digest, file.digest.source.flaws
    for code, flaw in flaws.items():  # one may give a label as its example
        flaws[code] = replace(flaw, symptom=secrets.hide(flaw.symptom))
    causes = _replaced(digest.causes, "label", labels)
    for column in ("cause", "assertion"):
        texts = causes[column].drop_nulls().unique()
        causes = _replaced(causes, column, {text: secrets.scrub(text) for text in texts})
    masked = replace(
        digest,
        labels=_replaced(digest.labels, "label", labels),
        latencies=_replaced(digest.latencies, "label", labels),
        causes=causes,
    )
    return replace(file, digest=masked)


def _replaced(table: pl.DataFrame, column: str, changes: dict[str, str]) -> pl.DataFrame:
    if not changes:
        return table
    return table.with_columns(
        pl.col(column).cast(pl.String).replace(changes).cast(table[column].dtype)
    )
