"""Values that must never reach the run folder."""

import re
from collections.abc import Iterable

MASK = "***"
SECRET_NAME = re.compile(r"password|passwd|secret|token|api.?key|credential", re.IGNORECASE)

# Shorter values, such as WORKERS=4, cannot be told from ordinary text. No setting is written to
# the run folder with them; only a target that echoes one could put it there.
SHORTEST = 4


class Secrets:
    def __init__(self) -> None:
        self._values: set[str] = set()

    def add(self, values: Iterable[str]) -> None:
        for value in values:
            # A server may echo just the token of "Bearer TOKEN" or of "session=TOKEN".
            tokens = re.findall(r"[^\s=;,]{8,}", value)
            self._values.update(each for each in [value, *tokens] if len(each) >= SHORTEST)

    def scrub(self, text: str) -> str:
        for value in sorted(self._values, key=len, reverse=True):
            text = text.replace(value, MASK)
        return text
