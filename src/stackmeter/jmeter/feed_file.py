"""Read the table in a feed's file, as a spreadsheet saved it or someone typed it."""

import csv
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from stackmeter.errors import StackmeterError

MAX_FEED_BYTES = 250_000_000

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_TOP_LINES = 20  # how far down the header is looked for

csv.field_size_limit(MAX_FEED_BYTES)  # a cell may hold a request's whole body


@dataclass(frozen=True)
class Settings:
    """What the plan says of the file."""

    separator: str = ","
    encoding: str = "utf-8"
    names: tuple[str, ...] = ()  # of the columns; with none, the header gives them
    has_header: bool = True
    quoted: bool = False


@contextmanager
def opened(path: Path, encoding: str = "utf-8") -> Iterator[TextIO]:
    if not path.is_file():
        raise StackmeterError(
            f"The feed {path} was not found. Give its path from the working folder, or from the "
            "folder of the plan or Taurus file that names it."
        )
    if path.stat().st_size > MAX_FEED_BYTES:
        raise StackmeterError(
            f"The feed {path} is over the limit of {MAX_FEED_BYTES // 1_000_000} MB. "
            "Keep fewer rows: a feed starts over at its end."
        )
    try:
        with path.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding) as file:
            yield file
    except UnicodeError:
        raise StackmeterError(
            f'The feed {path} is not {encoding.upper()} text. Save it as "CSV UTF-8".'
        ) from None


class FeedFile:
    """Messages give line numbers and never a value, since feeds hold passwords."""

    def __init__(self, path: Path, settings: Settings, variables: Collection[str]) -> None:
        """The header is known by `variables`, which the plan reads, unless the plan has names."""
        self.path = path
        self.settings = settings
        self.notes: list[str] = []
        self._wanted = {
            name.casefold(): name for name in sorted(settings.names or variables) if name
        }
        self._variables = variables
        with opened(path, settings.encoding) as file:
            top = list(islice(file, _TOP_LINES))
        self._separator, self._title_lines, headed = self._named_header(top) or self._guess(top)
        self._header_line = top[self._title_lines] if headed and top else ""
        self.header = [cell.strip() for cell in _cells(self._header_line, self._separator)]
        if self._separator != settings.separator:
            self.notes.append(f"read as separated by {_SEPARATORS[self._separator]}.")
        if any(line.strip() for line in top[: self._title_lines]):
            self.notes.append(f"what is above line {self._title_lines + 1} is taken for a title.")
        if headed and not settings.has_header:
            self.notes.append(f"line {self._title_lines + 1} is taken for a header.")

    def rows(self) -> Iterator[list[str]]:
        """The header, if the plan expects one, and then a value for every column in each row."""
        names = list(self.settings.names) or self._header_names()
        columns = self._columns(names)
        # Whoever types spaces around the header's names does not mean those around the values.
        padded = self.header != _cells(self._header_line, self._separator)
        if self.settings.has_header:
            yield names
        count, first_short = 0, None
        for line, cells in self._records():
            bare = [cell.strip() for cell in cells]
            if not any(bare) or bare == self.header:
                continue
            if not self.settings.names and any(bare[len(names) :]):
                raise StackmeterError(
                    f"Line {line} of the feed {self.path} has more values than its header has "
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
                f"The feed {self.path} has no values. Give it at least one row"
                f"{' below its header' if self.settings.has_header else ''}."
            )

    def _named_header(self, top: list[str]) -> tuple[str, int, bool] | None:
        """The separator and line that give the most names which the plan knows."""
        # A value that happens to be one of the plan's own names must not make a header.
        count = len(self._wanted) if self.settings.names else 0
        best, most = None, count // 2 if self.settings.has_header else max(count - 1, 0)
        for number, line in enumerate(top):
            for separator in (self.settings.separator, *_SEPARATORS):
                found = {cell.strip().casefold() for cell in _cells(line, separator)}
                if len(known := found & self._wanted.keys()) > most:
                    best, most = (separator, number, True), len(known)
            if len(self.settings.names) == 1 and not self.settings.has_header:
                break
        return best

    def _guess(self, top: list[str]) -> tuple[str, int, bool]:
        """With no name to go by, the table begins at the first line that has several values."""
        filled = [(number, line) for number, line in enumerate(top) if line.strip(",; \t\n")]
        if not filled:
            return self.settings.separator, 0, False
        if not self.settings.names:
            self.notes.append("the plan names none of its columns. Check the header's spelling.")
            number, line = filled[0]
            used = (each for each in (self.settings.separator, *_SEPARATORS) if each in line)
            return next(used, self.settings.separator), number, True
        if len(self.settings.names) > 1:
            for separator in (self.settings.separator, *_SEPARATORS):
                wide = [n for n, line in filled if self._is_wide(_cells(line, separator))]
                if 2 * len(wide) >= len(filled):
                    return separator, wide[0], self.settings.has_header
        return self.settings.separator, filled[0][0], self.settings.has_header

    def _is_wide(self, cells: list[str]) -> bool:
        # With no header to come, a row whose other cells are empty may be values.
        return len([cell for cell in cells if cell or not self.settings.has_header]) > 1

    def _header_names(self) -> list[str]:
        """In the letter case that the plan reads them in."""
        names = [
            name if name in self._variables else self._wanted.get(name.casefold(), name)
            for name in self.header
        ]
        if twice := [name for name in names if name in self._variables and names.count(name) > 1]:
            raise StackmeterError(
                f"The feed {self.path} has two columns named {twice[0]}. Rename or remove one."
            )
        return names

    def _columns(self, names: list[str]) -> list[int]:
        header = [name.casefold() for name in self.header]
        if self.settings.names and all(name and name.casefold() in header for name in names):
            return [header.index(name.casefold()) for name in names]
        return list(range(len(names)))

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header, with the number of its first line."""
        above = self._title_lines + bool(self.header)
        quoted = self.settings.quoted or self._quoted_by_a_spreadsheet(above)
        with opened(self.path, self.settings.encoding) as file:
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
                    f"Line {line} of the feed {self.path} has a quote that is not closed where "
                    'its value ends. Close it, and write a quote inside a value as "".'
                ) from None

    def _quoted_by_a_spreadsheet(self, above: int) -> bool:
        """A spreadsheet quotes the header too, or only the values that need it."""
        first = None
        with opened(self.path, self.settings.encoding) as file:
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


def _cells(line: str, separator: str) -> list[str]:
    if len(separator) > 1:
        return _split(line, separator) if line else []
    return next(csv.reader([line], delimiter=separator), [])
