"""Date formats, written as in JMeter's `timestamp_format` (Java's SimpleDateFormat)."""

import re

import polars as pl

from stackmeter.errors import StackmeterError

_DATES = ("yyyy/MM/dd", "yyyy-MM-dd", "dd.MM.yyyy", "MM/dd/yyyy", "dd/MM/yyyy")
_SHORT_DATES = ("MM/dd/yy", "dd/MM/yy", "yy/MM/dd")
_TIMES = (" HH:mm:ss.SSS", " HH:mm:ss,SSS", " HH:mm:ss", "'T'HH:mm:ss.SSS", "'T'HH:mm:ss")
_DIRECTIVES = {
    "yyyy": "%Y",
    "yy": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "M": "%m",
    "dd": "%d",
    "d": "%d",
    "EEE": "%a",
    "HH": "%H",
    "H": "%H",
    "hh": "%I",
    "h": "%I",
    "a": "%p",
    "mm": "%M",
    "ss": "%S",
    "SSS": "%3f",
    **dict.fromkeys(("Z", "X", "XX", "XXX"), "%#z"),
}


def fitting_formats(stamps: pl.Series) -> list[str]:
    """The usual formats that could have written the first and the last of these dates."""
    ends = stamps.gather([0, -1])
    dates = _DATES if re.match(r"[\d/.-]*\d{4}", ends[0]) else _SHORT_DATES
    usual = [date + time + zone for date in dates for time in _TIMES for zone in ("", "XXX")]
    for tried in (ends, ends.head(1)):  # a damaged last date is named by the caller
        if fitting := [each for each in usual if not parse_dates(tried, each).has_nulls()]:
            return fitting
    return []


def parse_dates(stamps: pl.Series, date_format: str) -> pl.Series:
    """Milliseconds since the epoch, or null. A date without a zone is taken as UTC."""
    try:
        return stamps.str.to_datetime(_strftime(date_format), strict=False).dt.epoch("ms")
    except pl.exceptions.PolarsError as error:
        raise _unusable(date_format, "it does not give a whole date and time") from error


def _strftime(date_format: str) -> str:
    def translate(token: re.Match[str]) -> str:
        if token[0].startswith("'"):
            return token[0].strip("'")
        if token[0] not in _DIRECTIVES:
            raise _unusable(date_format, f"`{token[0]}` is not one of {' '.join(_DIRECTIVES)}")
        return _DIRECTIVES[token[0]]

    return re.sub(r"'[^'%]*'|([A-Za-z%])\1*", translate, date_format)


def _unusable(date_format: str, reason: str) -> StackmeterError:
    return StackmeterError(
        f"--date-format {date_format!r} cannot be used: {reason}. Write it as in JMeter's "
        "timestamp_format, such as 'dd/MM/yyyy HH:mm:ss.SSS'."
    )
