"""A target's output. It is written to a private file, and leaves it only with secrets masked."""

import hashlib
import re
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

_SHORTEST_SECRET = 4  # masking every "1" would hide nothing and ruin the log
_TAIL_BYTES = 8_000
_TAIL_LINES = 20


def file_stem(name: str) -> str:
    """A safe file name that no other target's name leads to."""
    safe = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40]
    return safe if safe == name else f"{safe}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"


class Log:
    def __init__(self, private_folder: Path, secrets: Iterable[str]) -> None:
        self.path = private_folder / "output.log"
        self.path.touch()
        lines = {line for secret in secrets for line in secret.splitlines()}
        self._secrets = sorted((s for s in lines if len(s) >= _SHORTEST_SECRET), key=len)[::-1]

    def masked(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "***")
        return text

    def tail(self) -> str:
        return "".join(deque(self._lines(), _TAIL_LINES))[-_TAIL_BYTES:].rstrip()

    def first_line(self) -> str:
        return next((line.strip() for line in self._lines() if line.strip()), "")

    def append_to(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        with file.open("a", encoding="utf-8") as public:
            public.writelines(self._lines())

    def _lines(self) -> Iterator[str]:
        with self.path.open(encoding="utf-8", errors="replace") as private:
            yield from map(self.masked, private)
