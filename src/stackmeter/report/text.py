"""Keep users' names and messages as plain text, wherever they are written."""

import re

# Control codes drive terminals and are illegal in XML; direction overrides disguise text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def one_line(text: str) -> str:
    """One line, with a space for each character that is not meant to be seen."""
    return _UNPRINTABLE.sub(" ", text)


def label_shown(label: str) -> str:
    """In quotes if it has a space at either end, which a page would not show."""
    return label if label == label.strip() else f"'{label}'"


def shortened(name: str, limit: int) -> str:
    """Cut from the middle, since long names such as URLs tend to differ at the end."""
    if len(name) <= limit:
        return name
    head = limit // 3
    return f"{name[:head]}\N{HORIZONTAL ELLIPSIS}{name[head + 1 - limit :]}"
