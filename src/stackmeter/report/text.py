"""Keep users' names and messages as plain text, wherever they are written."""

import re
from collections.abc import Iterable, Sequence

# Control codes drive terminals and are illegal in XML; direction overrides disguise text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """One line, with a space for each character that is not meant to be seen."""
    return _UNPRINTABLE.sub(" ", text)


def shortened(name: str, limit: int) -> str:
    """Cut from the middle, since long names such as URLs tend to differ at the end."""
    if len(name) <= limit:
        return name
    head = limit // 3
    return f"{name[:head]}\N{HORIZONTAL ELLIPSIS}{name[head + 1 - limit :]}"


def listed(items: Iterable[str]) -> str:
    *rest, last = items
    return f"{', '.join(rest)} and {last}" if rest else last


def heading(targets: Sequence[str]) -> str:
    """What a report on these targets is called."""
    if len(targets) > 3:
        return f"{targets[0]} vs {len(targets) - 1} others"
    return " vs ".join(targets) or "stackmeter"
