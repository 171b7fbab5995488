"""What the templates of a report's page and of a history's have in common."""

import math
import re
from html import escape

from jinja2 import Environment, PackageLoader, StrictUndefined

from stackmeter.report import figures
from stackmeter.report.blocks import Badge, Entry, InUnits, Table, TargetName, parts_of
from stackmeter.report.charts.palette import IN_THE_DARK
from stackmeter.report.text import one_line
from stackmeter.report.units import UNITS

# In rem. A table that has less room than it needs is laid out as a card for each row, so that no
# digit is ever cut off. With no scripts, what it needs has to be estimated here.
_TABLE_WIDTHS = range(12, 72, 2)
_LETTER, _GAP, _TEXT_COLUMN, _WIDEST_NAME, _PADDED = 0.57, 0.9, 5.25, 10.5, 1.2


def templates(**helpers: object) -> Environment:
    environment = Environment(
        loader=PackageLoader("stackmeter.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: one_line(value) if type(value) is str else value,
    )
    environment.globals |= helpers | {
        "figures": figures,
        "units": UNITS,
        "in_the_dark": IN_THE_DARK,
        "table_widths": _TABLE_WIDTHS,
    }
    environment.filters |= {
        "unbroken": lambda text: re.sub(r"(?<=\d) to (?=\d)", "\xa0to\xa0", text),
        "with_code": _with_code,
        "kind": lambda entry: type(entry).__name__,
        "plain": lambda entry: parts_of(entry)[""],
        "width_needed": _width_needed,
    }
    return environment


def _with_code(text: str) -> str:
    """`text` as HTML, with Taurus's overrides and commands in backticks set as code."""
    typed = r"`([^`]+)`|(-o [\w.-]+=\w+(?: -o [\w.-]+=\w+)*)"
    return re.sub(typed, r"<code>\1\2</code>", escape(one_line(text)))


def _width_needed(table: Table) -> int:
    columns = zip(table.headings, *table.rows, strict=True)
    needed = sum(
        _GAP + max(_least_width(entry, place < table.text_columns) for entry in column)
        for place, column in enumerate(columns)
    )
    widest = _TABLE_WIDTHS[-1]
    return next((each for each in _TABLE_WIDTHS if each >= math.ceil(needed - _GAP)), widest)


def _least_width(entry: Entry, is_text: bool) -> float:
    """Lines break at spaces, and a column of text breaks anywhere."""
    if isinstance(entry, TargetName):
        return max(min(_LETTER * len(entry.name) + _PADDED, _WIDEST_NAME), _TEXT_COLUMN * is_text)
    if is_text:
        return _TEXT_COLUMN * (2 if len(parts_of(entry)[""]) > 30 else 1)
    if isinstance(entry, InUnits):
        return max(_least_width(each, is_text) for each in entry.entries.values())
    return max(
        _LETTER * max(map(len, text.split()), default=0)
        + _PADDED * (part == "verdict" or isinstance(entry, Badge))
        for part, text in parts_of(entry).items()
    )
