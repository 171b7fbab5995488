"""A table of the page as CSV, for a spreadsheet, and as LaTeX, for a paper."""

import re
from collections.abc import Iterator, Sequence

from stackmeter.report import figures
from stackmeter.report.blocks import Badge, Entry, InUnits, Noted, Table, TargetName
from stackmeter.report.spreadsheet import Field, csv_of
from stackmeter.report.text import one_line
from stackmeter.report.units import PER_SECOND

LATEX_SIGNATURE = "% Written by stackmeter, which replaces this file with each report."
_PARTS = ("", "low", "high", "verdict", "note")
_NUMBER = re.compile(r"-?\d{1,3}(,\d{3})*(\.\d+)?")
_LATEX = str.maketrans(
    {special: f"\\{special}" for special in "&%$#_{}"}
    | {special: f"{{{special}}}" for special in "[]*"}  # the line break before would take them
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        figures.UNKNOWN: "--",
        "\N{HORIZONTAL ELLIPSIS}": r"\dots{}",
    }
)
_LONGEST_UNWRAPPED = 40
_ROWS_ON_A_PAGE = 35


def table_csv(table: Table) -> bytes:
    """Intervals, verdicts and notes get columns of their own, so that numbers stay numbers."""
    columns: list[list[Field]] = []
    for place, heading in enumerate(table.headings):
        entries = [_parts(row[place]) for row in table.rows]
        for part in _PARTS:
            values = [entry.get(part, "") for entry in entries]
            if any(values) or not part:
                is_text = place < table.text_columns
                name = f"{_text(heading)} {part}".strip()
                columns.append([name, *(values if is_text else map(_as_number, values))])
    return csv_of(zip(*columns, strict=True))


def table_latex(table: Table, title: str) -> bytes:
    """One that is longer than a page comes in parts, each under its own copy of the headings."""
    rows = [list(map(_text, row)) for row in [table.headings, *table.rows]]
    columns = "".join(_alignments(rows, table.text_columns))
    head, *body = (" & ".join(map(_escaped, row)) + r" \\" for row in rows)
    lines = [LATEX_SIGNATURE, r"% It needs \usepackage{graphicx}."]
    starts = range(0, len(body) or 1, _ROWS_ON_A_PAGE)
    for part, start in enumerate(starts, 1):
        caption = title + f" (part {part} of {len(starts)})" * (len(starts) > 1)
        lines += _float(caption, columns, head, body[start : start + _ROWS_ON_A_PAGE])
        # LaTeX can hold only so many tables that wait for a place.
        lines += [r"\clearpage"] * (len(starts) > 1)
    return "".join(f"{line}\n" for line in lines).encode()


def _float(caption: str, columns: str, head: str, body: Sequence[str]) -> list[str]:
    """One that is wider than the text is shrunk to fit, which longtable cannot do."""
    return [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_escaped(caption)}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{columns}}}",
        *(r"\hline", head, r"\hline", *body, r"\hline"),
        r"\end{tabular}}",
        r"\end{table}",
    ]


def _alignments(rows: Sequence[Sequence[str]], text_columns: int) -> Iterator[str]:
    for place, column in enumerate(zip(*rows, strict=True)):
        if place >= text_columns:
            yield "r"
        else:
            yield r"p{0.3\linewidth}" if max(map(len, column)) > _LONGEST_UNWRAPPED else "l"


def _escaped(text: str) -> str:
    return one_line(text).translate(_LATEX)


def _as_number(text: str) -> Field:
    if text == figures.UNKNOWN:
        return None
    if not _NUMBER.fullmatch(text):
        return text
    plain = text.replace(",", "")
    return float(plain) if "." in plain else int(plain)


def _parts(entry: Entry) -> dict[str, str]:
    match entry:
        case figures.Rounded(value, low, high):
            return {"": value, "low": low, "high": high}
        case Noted(figure, note, badge):
            return _parts(figure) | {"note": note, "verdict": badge.text if badge else ""}
        case InUnits(entries):
            return _parts(entries[PER_SECOND.key])
        case Badge(text) | TargetName(text):
            return {"": text}
    return {"": entry}


def _text(entry: Entry) -> str:
    parts = _parts(entry)
    figure = figures.Rounded(parts[""], parts.get("low", ""), parts.get("high", ""))
    return ", ".join(filter(None, [str(figure), parts.get("verdict"), parts.get("note")]))
