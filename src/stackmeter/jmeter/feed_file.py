"""Read the table in a feed's file, as a spreadsheet saved it or someone typed it."""

import csv
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TextIO

from stackmeter.errors import StackmeterError
from stackmeter.jmeter.feed_layout import SEPARATORS, Settings, cells_of, find_layout

MAX_FEED_BYTES = 250_000_000

_TOP_LINES = 20  # how far down the header is looked for

csv.field_size_limit(MAX_FEED_BYTES)  # a cell may hold a request's whole body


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
        """`variables` are those that the plan reads, and so may be columns."""
        self.path = path
        self.settings = settings
        self._variables = variables
        with opened(path, settings.encoding) as file:
            top = list(islice(file, _TOP_LINES))
        layout = find_layout(top, settings, variables)
        self._separator, self._title_lines = layout.separator, layout.title_lines
        self._header_line = top[layout.title_lines] if layout.has_header else ""
        self.header = [cell.strip() for cell in cells_of(self._header_line, layout.separator)]

        self.notes: list[str] = []
        if layout.separator != settings.separator:
            self.notes.append(f"read as separated by {SEPARATORS[layout.separator]}.")
        if any(line.strip() for line in top[: layout.title_lines]):
            self.notes.append(f"what is above line {layout.title_lines + 1} is taken for a title.")
        if layout.has_header and not settings.has_header:
            self.notes.append(f"line {layout.title_lines + 1} is taken for a header.")

    def rows(self) -> Iterator[list[str]]:
        """The header, if the plan expects one, and then a value for every column in each row."""
        names = list(self.settings.names) or self._header_names()
        columns = self._columns(names)
        # Whoever types spaces around the header's names does not mean those around the values.
        padded = self.header != cells_of(self._header_line, self._separator)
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
