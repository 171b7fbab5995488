"""The values that a user gives with `--param`."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches

from stackmeter.importing.selection import LeftOutError


class Parameters:
    def __init__(self, values: Mapping[str, str]) -> None:
        self._values = values
        self._asked: set[str] = set()

    def get(self, name: str) -> str | None:
        self._asked.add(name)
        return self._values.get(name)

    def notes_on_unused(self) -> Iterator[str]:
        for name in sorted(self._values.keys() - self._asked):
            near = get_close_matches(name, sorted(self._asked), n=1)
            hint = f"Did you mean {near[0]}?" if near else "Check its name."
            yield f"No request uses --param {name}. {hint}"


def lacking(names: Iterable[str]) -> LeftOutError:
    each = list(dict.fromkeys(names))
    flags = " ".join(f"--param {shlex.quote(f'{name}=VALUE')}" for name in each)
    return LeftOutError(f"No value is known for {' or '.join(each)}. Give {flags}")
