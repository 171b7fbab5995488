"""The URLs that curl makes of one that it is given."""

import re
from collections.abc import Sequence
from itertools import islice, product

from stackmeter.importing.selection import MAX_REQUESTS, LeftOutError

_PATTERN = re.compile(
    r"\\(?P<escaped>[][{}])|\{(?P<set>(?:\\.|[^][{}\\])+)\}"
    r"|\[(?P<first>\d{1,9}|[A-Za-z])-(?P<last>\d{1,9}|[A-Za-z])(?::(?P<step>[1-9]\d{0,8}))?\]"
    r"|(?P<plain>\[\]|\[[\da-fA-F]*:[\da-fA-F:.]+\]|[^][{}\\]+|\\)|(?P<stray>.)",
    re.DOTALL,
)
_ADDRESS = re.compile(
    r"(?i)(https?://(?:[^/?#]*@)?(?:[\w.-]+|\[[\da-f:.]+\])(?::\d*)?)([/?#].*)?", re.S
)


def expanded(url: str) -> list[str] | None:
    """Of its {a,b} and [1-9]. None where curl would refuse a bracket, and ask for --globoff."""
    choices = [_choices(part) for part in _PATTERN.finditer(url)]
    if not all(choices):
        return None
    urls = ["".join(each) for each in islice(product(*choices), MAX_REQUESTS + 1)]
    if len(urls) > MAX_REQUESTS:
        raise LeftOutError(f"Its URL stands for over {MAX_REQUESTS:,} others. Narrow its ranges.")
    return urls


def _choices(part: re.Match[str]) -> Sequence[str]:
    if part["set"]:
        items = re.findall(r"((?:\\.|[^,\\])*),", part["set"] + ",")
        return [re.sub(r"\\(.)", r"\1", each) for each in items]
    if not (first := part["first"]):
        return [] if part["stray"] else [part["escaped"] or part["plain"]]
    last, step = part["last"], int(part["step"] or 1)
    if first.isdigit() and last.isdigit():
        width = len(first) if first.startswith("0") else 0
        numbers = range(int(first), int(last) + 1, step)[: MAX_REQUESTS + 1]
        return [str(number).zfill(width) for number in numbers]
    letters = range(ord(first), ord(last) + 1, step) if (first + last).isalpha() else ()
    return [chr(each) for each in letters]


def whole(url: str, *, path_as_is: bool) -> str:
    """With its scheme, and without the . and .. in its path."""
    parts = _ADDRESS.fullmatch(url if re.match(r"\w+://", url) else f"http://{url}")
    if not parts:
        raise LeftOutError(
            "A word of it is neither an option nor an HTTP URL. Look for a missing or curly quote, "
            "a long dash, or a space after the backslash that ends a line."
        )
    path, mark, query = (parts[2] or "").partition("#")[0].partition("?")
    return parts[1] + (path if path_as_is else _without_dots(path)) + mark + query


def _without_dots(path: str) -> str:
    steps, kept = path.split("/")[1:], list[str]()
    for step in steps:
        if step == "..":
            del kept[-1:]
        elif step != ".":
            kept.append(step)
    return "/" + "/".join([*kept, ""] if steps[-1:] in (["."], [".."]) else kept)
