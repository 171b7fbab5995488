"""A table of the page as CSV, for a spreadsheet, and as LaTeX, for a paper."""

import re
from collections.abc import Iterator, Mapping, Sequence

from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Table, parts_of
from stackmeter.report.spreadsheet import Field, csv_of
from stackmeter.report.text import one_line

LATEX_SIGNATURE = "% Written by stackmeter, which replaces this file with each report."
_PARTS = ("", "low", "high", "bound", "unit", "verdict", "note")
_FIGURE = re.compile(
    r"(?P<bound>at least|at most|over)? ?(?P<number>-?\d+(,\d{3})*(\.\d+)?)"
    r" ?(?P<unit>%|[kMG]?B|m?s)?"
)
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


def table_csv(table: Table, title: str) -> bytes:
    """Intervals, bounds, verdicts and notes get columns of their own, so numbers stay numbers."""
    columns: list[list[Field]] = []
    for place, heading in enumerate(table.headings):
        parts = [parts_of(row[place]) for row in table.rows]
        entries = parts if place < table.text_columns else _for_a_spreadsheet(parts)
        name = table.key if table.key and not place else _text(heading)
        for part in _PARTS:
            values = [entry.get(part, "") for entry in entries]
            if not part or any(value != "" for value in values):
                columns.append([f"{name} {part}".strip(), *values])
    about = {"Figure": _text(table.headings[0])} if table.key else {}
    columns += [[k, *[v] * len(table.rows)] for k, v in (about | {"Table": title}).items()]
    return csv_of(zip(*columns, strict=True))


def table_latex(table: Table, title: str, key: str = "") -> bytes:
    """One that is longer than a page comes in parts, each under its own copy of the headings."""
    rows = [list(map(_text, row)) for row in [table.headings, *table.rows]]
    columns = "".join(_alignments(rows, table.text_columns))
    head, *body = (" & ".join(map(_escaped, row)) + r" \\" for row in rows)
    lines = [LATEX_SIGNATURE, r"% It needs \usepackage{graphicx}."]
    starts = range(0, len(body) or 1, _ROWS_ON_A_PAGE)
    for part, start in enumerate(starts, 1):
        caption = title + f" (part {part} of {len(starts)})" * (len(starts) > 1)
        caption += f". {key}" * bool(key)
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


def _for_a_spreadsheet(entries: Sequence[dict[str, str]]) -> Sequence[Mapping[str, Field]]:
    """One column. If it holds any number, all its words move to columns of their own."""
    found = [_FIGURE.fullmatch(entry[""]) for entry in entries]
    if not any(found):
        return [{**entry, "": entry[""].replace(figures.UNKNOWN, "")} for entry in entries]
    split: list[Mapping[str, Field]] = []
    for entry, figure in zip(entries, found, strict=True):
        if figure:
            row: dict[str, Field] = {**entry, **figure.groupdict("")}
            row |= {end: _number(entry[end]) for end in ("low", "high") if entry.get(end)}
            split.append(row | {"": _number(figure["number"])})
        else:
            words = filter(None, [entry[""].replace(figures.UNKNOWN, ""), entry.get("note")])
            split.append({**entry, "": "", "note": ", ".join(words)})
    return split


def _number(text: str) -> float:
    plain = text.replace(",", "")
    return float(plain) if "." in plain else int(plain)


def _text(entry: Entry) -> str:
    parts = parts_of(entry)
    figure = figures.Rounded(parts[""], parts.get("low", ""), parts.get("high", ""))
    return ", ".join(filter(None, [str(figure), parts.get("verdict"), parts.get("note")]))
