"""Read the table of a CSV data set, as a spreadsheet saved it or someone typed it."""

import csv
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from stackmeter.errors import StackmeterError

MAX_CSV_BYTES = 250_000_000

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_TOP_LINES = 20  # how far down the header is looked for

csv.field_size_limit(MAX_CSV_BYTES)  # a cell may hold a request's whole body


@dataclass(frozen=True)
class CsvOptions:
    """What the plan says of the file."""

    separator: str = ","
    encoding: str = "utf-8"
    names: tuple[str, ...] = ()  # of the columns; with none, the header gives them
    has_header: bool = True
    quoted: bool = False


@dataclass(frozen=True)
class _TableStart:
    separator: str
    title_lines: int
    has_header: bool


@contextmanager
def opened(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    if not path.is_file():
        raise StackmeterError(
            f"The data file {path} was not found. Give its path from the working folder, or from "
            "the folder of the plan or Taurus file that names it."
        )
    if path.stat().st_size > MAX_CSV_BYTES:
        raise StackmeterError(
            f"The data file {path} is over the limit of {MAX_CSV_BYTES // 1_000_000} MB. "
            "Keep fewer rows: a data set starts over at its end."
        )
    try:
        with path.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding) as file:
            yield file
    except UnicodeError:
        raise StackmeterError(
            f'The data file {path} is not {encoding.upper()} text. Save it as "CSV UTF-8".'
        ) from None


class CsvFile:
    """Messages give line numbers and never a value, since such files hold passwords."""

    def __init__(self, path: Path, options: CsvOptions, variables: Collection[str]) -> None:
        """`variables` are those that the plan reads, and so may be columns."""
        self.path = path
        self.options = options
        self._variables = variables
        with opened(path, options.encoding) as file:
            top = list(islice(file, _TOP_LINES))
        layout = _find_layout(top, options, variables)
        self._separator, self._title_lines = layout.separator, layout.title_lines
        self._header_line = top[layout.title_lines] if layout.has_header else ""
        self.header = [cell.strip() for cell in _cells_of(self._header_line, layout.separator)]

        self.notes: list[str] = []
        if layout.separator != options.separator:
            self.notes.append(f"read as separated by {_SEPARATORS[layout.separator]}.")
        if any(line.strip() for line in top[: layout.title_lines]):
            self.notes.append(f"what is above line {layout.title_lines + 1} is taken for a title.")
        if layout.has_header and not options.has_header:
            self.notes.append(f"line {layout.title_lines + 1} is taken for a header.")

    def rows(self) -> Iterator[list[str]]:
        """The header, if the plan expects one, and then a value for every column in each row."""
        names = list(self.options.names) or self._header_names()
        columns = self._columns(names)
        # Whoever types spaces around the header's names does not mean those around the values.
        padded = self.header != _cells_of(self._header_line, self._separator)
        if self.options.has_header:
            yield names
        count, first_short = 0, None
        for line, cells in self._records():
            bare = [cell.strip() for cell in cells]
            if not any(bare) or bare == self.header:
                continue
            if not self.options.names and any(bare[len(names) :]):
                raise StackmeterError(
                    f"Line {line} of the data file {self.path} has more values than its header has "
                    f"names. Put quotes around any value that holds {self._separator!r}."
                )
            values = bare if padded else cells
            count += 1
            if len(cells) <= columns[-1]:
                first_short = first_short or line
            yield [values[column] if column < len(values) else "" for column in columns]
        if first_short:
            self.notes.append(f"line {first_short} has too few values. The rest are sent empty.")
        if not count:
            raise StackmeterError(
                f"The data file {self.path} has no values. Give it at least one row"
                f"{' below its header' if self.options.has_header else ''}."
            )

    def _header_names(self) -> list[str]:
        """In the letter case that the plan reads them in."""
        spellings = {name.casefold(): name for name in sorted(self._variables)}
        names = [
            name if name in self._variables else spellings.get(name.casefold(), name)
            for name in self.header
        ]
        if not any(name in self._variables for name in names):
            self.notes.append("the plan names none of its columns. Check the header's spelling.")
        if twice := [name for name in names if name in self._variables and names.count(name) > 1]:
            raise StackmeterError(
                f"The data file {self.path} has two columns named {twice[0]}. Rename or remove one."
            )
        return names

    def _columns(self, names: list[str]) -> list[int]:
        header = [name.casefold() for name in self.header]
        if self.options.names and all(name and name.casefold() in header for name in names):
            return [header.index(name.casefold()) for name in names]
        return list(range(len(names)))

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header, with the number of its first line."""
        above = self._title_lines + bool(self.header)
        quoted = self.options.quoted or self._quoted_by_a_spreadsheet(above)
        with opened(self.path, self.options.encoding) as file:
            lines = islice(file, above, None)
            if not quoted:
                yield from enumerate((_split(line, self._separator) for line in lines), above + 1)
                return
            reader = csv.reader(lines, delimiter=self._separator[0], strict=True)
            line = above + 1
            try:
                for cells in reader:
                    yield line, cells
                    line = above + 1 + reader.line_num
            except csv.Error:
                raise StackmeterError(
                    f"Line {line} of the data file {self.path} has a quote that is not closed "
                    'where its value ends. Close it, and write a quote inside a value as "".'
                ) from None

    def _quoted_by_a_spreadsheet(self, above: int) -> bool:
        """A spreadsheet quotes the header too, or only the values that need it."""
        first = None
        with opened(self.path, self.options.encoding) as file:
            for number, line in enumerate(islice(file, above, None), above + 1):
                for cell in _split(line, self._separator) if '"' in line else ():
                    if not cell.startswith('"'):
                        continue
                    if '"' in self._header_line or cell.count('"') == 1 or '""' in cell[1:]:
                        return True
                    first = first or number
        if first:
            self.notes.append(
                f"the quotes on line {first} are sent as part of the value. To drop them, set "
                '`quoted: true` in data-sources, or "Allow quoted data?" in the CSV Data Set.'
            )
        return False


def _split(line: str, separator: str) -> list[str]:
    return line.removesuffix("\n").split(separator)


def _find_layout(top: list[str], options: CsvOptions, variables: Collection[str]) -> _TableStart:
    """`top` is the file's first lines. A header is known by the plan's names or `variables`."""
    wanted = {name.casefold() for name in options.names or variables if name}
    return _by_names(top, options, wanted) or _by_shape(top, options)


def _cells_of(line: str, separator: str) -> list[str]:
    if len(separator) > 1:
        return line.removesuffix("\n").split(separator) if line else []
    return next(csv.reader([line], delimiter=separator), [])


def _by_names(top: list[str], options: CsvOptions, wanted: set[str]) -> _TableStart | None:
    # A value that happens to be one of the plan's own names must not make a header.
    count = len(wanted) if options.names else 0
    best, most = None, count // 2 if options.has_header else max(count - 1, 0)
    for number, line in enumerate(top[:1] if count == 1 and not options.has_header else top):
        for separator in (options.separator, *_SEPARATORS):
            known = wanted & {cell.strip().casefold() for cell in _cells_of(line, separator)}
            if len(known) > most:
                best, most = _TableStart(separator, number, has_header=True), len(known)
    return best


def _by_shape(top: list[str], options: CsvOptions) -> _TableStart:
    """With no name to go by, the table begins at the first line that has several values."""
    filled = [number for number, line in enumerate(top) if line.strip(",; \t\n")]
    if not filled:
        return _TableStart(options.separator, 0, has_header=False)
    for separator in (options.separator, *_SEPARATORS):
        if not options.names and separator in top[filled[0]]:
            return _TableStart(separator, filled[0], has_header=True)
        wide = [number for number in filled if _is_wide(top[number], separator, options)]
        if len(options.names) > 1 and 2 * len(wide) >= len(filled):
            return _TableStart(separator, wide[0], options.has_header)
    return _TableStart(options.separator, filled[0], options.has_header)


def _is_wide(line: str, separator: str, options: CsvOptions) -> bool:
    # With no header to come, a row whose other cells are empty may be values.
    return len([cell for cell in _cells_of(line, separator) if cell or not options.has_header]) > 1
