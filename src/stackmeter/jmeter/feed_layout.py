"""Find where a feed's table begins, and what separates its values."""

import csv
from collections.abc import Collection
from dataclasses import dataclass

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}


@dataclass(frozen=True)
class Settings:
    """What the plan says of the file."""

    separator: str = ","
    encoding: str = "utf-8"
    names: tuple[str, ...] = ()  # of the columns; with none, the header gives them
    has_header: bool = True
    quoted: bool = False


@dataclass(frozen=True)
class Layout:
    separator: str
    title_lines: int
    has_header: bool


def find_layout(top: list[str], settings: Settings, variables: Collection[str]) -> Layout:
    """`top` is the file's first lines. A header is known by the plan's names or `variables`."""
    wanted = {name.casefold() for name in settings.names or variables if name}
    return _by_names(top, settings, wanted) or _by_shape(top, settings)


def cells_of(line: str, separator: str) -> list[str]:
    if len(separator) > 1:
        return line.removesuffix("\n").split(separator) if line else []
    return next(csv.reader([line], delimiter=separator), [])


def _by_names(top: list[str], settings: Settings, wanted: set[str]) -> Layout | None:
    # A value that happens to be one of the plan's own names must not make a header.
    count = len(wanted) if settings.names else 0
    best, most = None, count // 2 if settings.has_header else max(count - 1, 0)
    for number, line in enumerate(top[:1] if count == 1 and not settings.has_header else top):
        for separator in (settings.separator, *SEPARATORS):
            known = wanted & {cell.strip().casefold() for cell in cells_of(line, separator)}
            if len(known) > most:
                best, most = Layout(separator, number, has_header=True), len(known)
    return best


def _by_shape(top: list[str], settings: Settings) -> Layout:
    """With no name to go by, the table begins at the first line that has several values."""
    filled = [number for number, line in enumerate(top) if line.strip(",; \t\n")]
    if not filled:
        return Layout(settings.separator, 0, has_header=False)
    for separator in (settings.separator, *SEPARATORS):
        if not settings.names and separator in top[filled[0]]:
            return Layout(separator, filled[0], has_header=True)
        wide = [number for number in filled if _is_wide(top[number], separator, settings)]
        if len(settings.names) > 1 and 2 * len(wide) >= len(filled):
            return Layout(separator, wide[0], settings.has_header)
    return Layout(settings.separator, filled[0], settings.has_header)


def _is_wide(line: str, separator: str, settings: Settings) -> bool:
    # With no header to come, a row whose other cells are empty may be values.
    return len([cell for cell in cells_of(line, separator) if cell or not settings.has_header]) > 1
