"""Tell a result file's requests from the rows that JMeter writes alike, though nothing was sent."""

from collections.abc import Iterator

import polars as pl

from stackmeter.samples.files.source import ResultFile
from stackmeter.samples.table import TRANSACTION_MESSAGE

# What a file may hold beside the usual fields. One that it lacks is no column of its blocks.
CLUES = ("URL", "dataType", "sentBytes")
NO_URL = "null"  # as JMeter writes it

_WHOLE_TRANSACTION = r"^\s*" + r"\s".join(TRANSACTION_MESSAGE.split())  # also with no-break spaces
_MOST_NAMED = 3
_MOST_TRANSACTIONS = 10_000


class RowKinds:
    """Of one file, whose blocks it is given in order."""

    def __init__(self) -> None:
        self._transactions: set[str] = set()

    def read(self, fields: pl.DataFrame) -> pl.DataFrame:
        """Whether each row is a `transaction`, is a Debug Sampler's, and has a URL, if known."""
        if "URL" not in fields:
            return self._examine(fields)
        # Most rows have a whole URL and a usual message, and are spared the rest.
        is_long = pl.col("responseMessage").str.len_bytes() > len(TRANSACTION_MESSAGE)
        plain = pl.col("URL").str.starts_with("http").fill_null(False) & ~is_long.fill_null(False)
        rows = fields.select((~plain).arg_true()).to_series()
        found = self._examine(fields[rows])
        usual = {"transaction": False, "has_url": True, "debug": False}
        return pl.DataFrame(
            {
                name: pl.repeat(value, fields.height, eager=True).scatter(rows, found[name])
                for name, value in usual.items()
            }
        )

    def _examine(self, fields: pl.DataFrame) -> pl.DataFrame:
        label, message = pl.col("label").fill_null(""), pl.col("responseMessage")
        whole = message.str.contains(_WHOLE_TRANSACTION).fill_null(False)
        if len(self._transactions) < _MOST_TRANSACTIONS:
            self._transactions.update(fields.select(label.filter(whole).unique()).to_series())
        has_url, sent = pl.lit(None, pl.Boolean), pl.lit(None, pl.Boolean)
        if "URL" in fields:
            has_url = ~_is_blank("URL") & (pl.col("URL").str.strip_chars() != NO_URL)
        if "sentBytes" in fields:
            sent = pl.col("sentBytes").str.contains("[1-9]")
        # When a test ends, an open transaction is written with no message. A request may have
        # none either, so it takes more to tell them apart.
        cut_short = pl.lit(False)
        if "dataType" in fields:
            is_known = label.is_in(pl.Series(list(self._transactions), dtype=pl.String).implode())
            cut_short = _is_blank("responseMessage") & _is_blank("dataType")
            cut_short &= (is_known & has_url.ne_missing(True)) | (~has_url & sent)
        # Without a sign that it sent nothing, only JMeter's own name for it will do.
        is_debug = label == "Debug Sampler"
        if "URL" in fields or "sentBytes" in fields:
            sends = pl.coalesce(has_url, sent, True)
            is_debug = ~sends & label.str.contains(r"(?i)\bdebug")
        return fields.with_columns(
            transaction=whole | cut_short.fill_null(False),
            debug=is_debug & (pl.col("success") == "true"),
            has_url=has_url,
        ).select("transaction", "has_url", debug=pl.col("debug") & ~pl.col("transaction"))


def without_debug_rows(
    tables: Iterator[pl.DataFrame], source: ResultFile
) -> Iterator[pl.DataFrame]:
    """Other rows with no URL stay, since a script or a database query may well be the load."""
    dropped, any_url = 0, False
    debug, unsure = dict[str, None](), dict[str, None]()
    for table in tables:
        dropped += int(table["debug"].sum())
        any_url |= bool(table["has_url"].any())
        lacks_url = ~table["has_url"] & table["success"] & ~table["transaction"] & ~table["debug"]
        for names, rows in (debug, table["debug"]), (unsure, lacks_url):
            if len(names) <= _MOST_NAMED and rows.any():
                labels = table["label"].filter(rows).unique(maintain_order=True)
                names.update(dict.fromkeys(labels.head(_MOST_NAMED + 1)))
        kept = table.filter(~table["debug"]) if table["debug"].any() else table
        if not kept.is_empty():
            yield kept.drop("debug", "has_url")
    if dropped:
        source.note(
            "debug-samples",
            f"has rows of Debug Samplers, which were not counted: {dropped:,} of {_listed(debug)}.",
            "They send nothing, and are known by their name.",
            "If they are requests after all, give them a name without the word Debug.",
        )
    if unsure and any_url:
        source.note(
            "not-http",
            f"has rows with no URL among its HTTP requests, which were counted: {_listed(unsure)}.",
            "The file does not tell a script that sends nothing from one that sends a request.",
            "If they send nothing, remove their rows, or call SampleResult.setIgnore() in them.",
        )


def _is_blank(name: str) -> pl.Expr:
    return pl.col(name).str.strip_chars().fill_null("") == ""


def _listed(labels: dict[str, None]) -> str:
    names = [repr(label[:80]) for label in labels]
    return ", ".join(names[:_MOST_NAMED]) + (" and more" if names[_MOST_NAMED:] else "")
