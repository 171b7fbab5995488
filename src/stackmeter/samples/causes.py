"""Say why samples failed, in lines that are the same for failures of the same kind."""

import polars as pl

_LONGEST = 160
_NO_RESPONSE = "Non HTTP response code: "


def failure_cause(code: pl.Expr, message: pl.Expr, assertion: pl.Expr) -> pl.Expr:
    """The exception, else the error status, else the failed assertion, else what there is."""
    exception = code.str.extract(r"(\w+)$")
    # Without the address, which differs between starts: "Connect to host:1 [...] failed: Why".
    detail = _one_line(message).str.replace(
        r"^Non HTTP response message: *(Connect to .* failed: *|\S+:\d+ |null$)?", ""
    )
    status = _joined(code, _one_line(message), separator=" ")
    return (
        pl.when(code.str.starts_with(_NO_RESPONSE))
        .then(_joined(exception, detail, separator=": "))
        .when(code.str.contains(r"^[45]\d\d$"))
        .then(status)
        .otherwise(pl.coalesce(_without_received_text(assertion), status))
        .fill_null("No reason recorded")
        .str.slice(0, _LONGEST)
    )


def failed_status(code: pl.Expr) -> pl.Expr:
    """Null where no answer came."""
    return pl.when(~code.str.starts_with(_NO_RESPONSE)).then(_blank_as_null(code.str.slice(0, 20)))


def failed_assertion(assertion: pl.Expr) -> pl.Expr:
    return _without_received_text(assertion).str.slice(0, _LONGEST)


def _without_received_text(assertion: pl.Expr) -> pl.Expr:
    """JMeter's assertions quote what they got, which may differ for every response."""
    return _blank_as_null(
        _one_line(
            assertion.str.replace(r"(?s)\s*\*{6} received\s*:.*\*{6} comparison\s*:\s*", " ")
            .str.replace_all(r"\[\[\[|\]\]\]", "")
            .str.replace(r"(?s),? but found .*", "")
            .str.replace(r"It took [\d,.\s]+ milliseconds, but", "It")
            .str.replace(r"It was [\d,.\s]+ bytes, but", "It")
        )
    )


def _one_line(text: pl.Expr) -> pl.Expr:
    return text.str.strip_chars().str.extract(r"^([^\r\n]*)").str.strip_chars()


def _joined(first: pl.Expr, second: pl.Expr, separator: str) -> pl.Expr:
    parts = _blank_as_null(first), _blank_as_null(second)
    return _blank_as_null(pl.concat_str(*parts, separator=separator, ignore_nulls=True))


def _blank_as_null(text: pl.Expr) -> pl.Expr:
    return pl.when(text != "").then(text)
