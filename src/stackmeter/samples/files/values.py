"""Check the text of each field, and read it as JMeter meant it or say which row is wrong."""

import polars as pl

from stackmeter.errors import StackmeterError
from stackmeter.samples.files.dates import fitting_formats, parse_dates
from stackmeter.samples.files.source import ResultFile
from stackmeter.samples.table import FIELDS

_OUTCOMES = ["true", "false"]
_LARGEST = {"elapsed": 2**31 - 1, "bytes": 2**40, "allThreads": 2**31 - 1, "SampleCount": 2**40}
_PLAUSIBLE_STAMPS = (10**11, 10**13)  # the years 1973 to 2286
_REPAIR = "Repair or remove it, or give the file as JMeter wrote it."


class Values:
    """Reads one file's blocks, all with the date format of the first."""

    def __init__(self, source: ResultFile, place: str) -> None:
        self._source = source
        self._place = place  # what the `row` column counts: rows or lines
        self._date_format = source.date_format
        self._held: dict[str, bool] = {}

    def read(self, fields: pl.DataFrame) -> pl.DataFrame:
        fields = self._without_negative_times(self._with_outcomes(fields))
        if fields.is_empty():
            return fields
        for name in ("timeStamp", "elapsed"):
            self._require_in_all_or_none(fields, name)
        fields = fields.with_columns(
            self._stamps(fields), *(self._whole_numbers(fields, name) for name in _LARGEST)
        )
        if self._source.stamps_at_end:
            return fields.with_columns(pl.col("timeStamp") - pl.col("elapsed"))
        return fields

    def _with_outcomes(self, fields: pl.DataFrame) -> pl.DataFrame:
        if fields["success"].is_in(_OUTCOMES).fill_null(False).all():
            return fields
        is_blank = pl.all_horizontal(pl.col(FIELDS).str.strip_chars().fill_null("") == "")
        fields = (
            fields.filter(~is_blank)
            .with_columns(pl.col("success").str.strip_chars().str.to_lowercase().fill_null(""))
            .filter(pl.col("success") != "success")  # the header of a file that was joined on
        )
        wrong = ~fields["success"].is_in(_OUTCOMES)
        self._refuse_any(fields, wrong, "success", f"is neither true nor false. {_REPAIR}")
        return fields

    def _without_negative_times(self, fields: pl.DataFrame) -> pl.DataFrame:
        if not fields["elapsed"].str.contains("-", literal=True).any():
            return fields
        negative = (_as_typed(fields["elapsed"]) < 0).fill_null(False)
        if not negative.any():
            return fields
        row, label = fields.filter(negative).select("row", "label").row(0)
        self._source.note_negative_times(int(negative.sum()), f"{self._place} {row}", label or "")
        return fields.filter(~negative)

    def _require_in_all_or_none(self, fields: pl.DataFrame, name: str) -> None:
        given = fields[name].is_not_null()
        if self._held.setdefault(name, bool(given.any())):
            self._refuse_any(fields, ~given, name, f"other samples have. {_REPAIR}")

    def _whole_numbers(self, fields: pl.DataFrame, name: str) -> pl.Series:
        text = fields[name]
        if text.null_count() == len(text):
            return pl.Series(name, dtype=pl.Int64).clear(len(text))
        numbers = text.cast(pl.Int64, strict=False)
        if numbers.null_count() > text.null_count():
            numbers = _as_typed(text)
        wrong = text.is_not_null() & ~numbers.is_between(0, _LARGEST[name]).fill_null(False)
        if name == "bytes":  # some samplers write -1 for a size that they do not know
            wrong &= numbers.ne_missing(-1)
            numbers = numbers.clip(lower_bound=0)
        self._refuse_any(fields, wrong, name, f"is not a plain whole number in range. {_REPAIR}")
        return numbers

    def _stamps(self, fields: pl.DataFrame) -> pl.Series:
        text = fields["timeStamp"]
        stamps = text.cast(pl.Int64, strict=False)
        if text.has_nulls():
            return stamps
        if (self._date_format and not _is_stamp(stamps[0])) or ":" in text[0]:
            return self._dates(fields)
        if stamps.has_nulls():
            stamps = pl.select(pl.coalesce(_as_typed(text), _scientific(text))).to_series()
        # JMeter stamps a sample that never began with 0.
        wrong = ~(stamps.is_between(*_PLAUSIBLE_STAMPS) | (stamps == 0)).fill_null(False)
        self._refuse_any(
            fields,
            wrong,
            "timeStamp",
            "is not milliseconds since 1970. Give the file as JMeter wrote it, or say how its "
            "dates are written with --date-format.",
        )
        stamps = stamps.set(stamps == 0, None)
        self._note_rounding(text, stamps.drop_nulls())
        return stamps

    def _note_rounding(self, text: pl.Series, stamps: pl.Series) -> None:
        # By chance one stamp in ten ends in 0, and every stamp of a test paced by the clock may.
        round_to = 10 if "E" in text[0].upper() and len(stamps) > 9 else 10**6
        if len(stamps) and (stamps.head(1000) % round_to == 0).all():
            self._source.note_rounded_stamps(text[0])

    def _dates(self, fields: pl.DataFrame) -> pl.Series:
        text = fields["timeStamp"].str.strip_chars()
        self._date_format = self._date_format or self._only_format(fields, text)
        stamps = parse_dates(text, self._date_format)
        self._refuse_any(
            fields,
            ~stamps.is_between(*_PLAUSIBLE_STAMPS).fill_null(False),
            "timeStamp",
            f"does not fit {self._date_format!r}. Repair it, or give the right --date-format.",
        )
        if "S" not in self._date_format:
            self._source.note(
                "timestamps-coarse",
                "has timestamps without milliseconds, so its duration may be a second out.",
                f"Its dates are written as {self._date_format}.",
                "For short tests, set jmeter.save.saveservice.timestamp_format=ms.",
            )
        return stamps

    def _only_format(self, fields: pl.DataFrame, text: pl.Series) -> str:
        formats = fitting_formats(text)
        if len(formats) == 1:
            return formats[0]
        choices = " or ".join(f'--date-format "{each}"' for each in formats)
        raise self._refusal(
            fields,
            "timeStamp",
            f"can be read in more than one way. Say which with {choices}."
            if formats
            else "is not in a usual date format. Give the test's timestamp_format, as in "
            '--date-format "dd-MMM-yyyy HH:mm:ss.SSS".',
        )

    def _refuse_any(self, fields: pl.DataFrame, wrong: pl.Series, name: str, why: str) -> None:
        if wrong.any():
            raise self._refusal(fields.filter(wrong), name, why)

    def _refusal(self, fields: pl.DataFrame, name: str, why: str) -> StackmeterError:
        row, value = fields.select("row", name).row(0)
        found = f"{value[:60]!r} as its {name}" if value else f"no {name}"
        return self._source.refusal(f"{self._place} {row} has {found}, which {why}")


def _is_stamp(number: int | None) -> bool:
    return number is not None and _PLAUSIBLE_STAMPS[0] <= number <= _PLAUSIBLE_STAMPS[1]


def _as_typed(text: pl.Series) -> pl.Series:
    """Whole numbers as spreadsheets show them: padded, as 12.00, or grouped as 1,234,567."""
    whole = text.str.strip_chars().str.replace(r"[.,]0{1,2}$", "")
    # 1.234 and 1,234 could be fractions, so they are left to be refused.
    grouped = whole.str.contains(r"^[1-9]\d{0,2}(([,.]\d{3}){2,}|(['\s]\d{3})+)$")
    digits = whole.str.replace_all(r"\D", "").zip_with(grouped.fill_null(False), whole)
    return digits.cast(pl.Int64, strict=False)


def _scientific(text: pl.Series) -> pl.Series:
    number = text.str.extract(r"^\s*(\d[.,]?\d*[eE]\+?\d+)\s*$").str.replace(",", ".", literal=True)
    return number.cast(pl.Float64).round().cast(pl.Int64, strict=False)
