"""A target's output. It is written to a private file, and leaves it only with secrets masked."""

from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from stackmeter.config.secrets import Secrets

_TAIL_BYTES = 8_000
_TAIL_LINES = 20


class Log:
    def __init__(self, private_folder: Path, secrets: Iterable[str]) -> None:
        self.path = private_folder / "output.log"
        self.path.touch()
        self._appended_bytes = 0
        self._secrets = Secrets()
        self._secrets.add(line for secret in secrets for line in secret.splitlines())

    def masked(self, text: str) -> str:
        return self._secrets.scrub(text)

    def tail(self) -> str:
        return "".join(deque(self._lines(), _TAIL_LINES))[-_TAIL_BYTES:].rstrip()

    def first_line(self) -> str:
        return next((line.strip() for line in self._lines() if line.strip()), "")

    def append_to(self, file: Path, *, ended: bool = True) -> None:
        """Add what is new. Half a line may hold half a secret, so it waits for the end."""
        file.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("rb") as private, file.open("a", encoding="utf-8") as public:
            size = self.path.stat().st_size  # a server may write faster than this reads
            private.seek(self._appended_bytes)
            while line := private.readline(size - self._appended_bytes):
                if not (ended or line.endswith(b"\n")):
                    break
                public.write(self.masked(line.decode(errors="replace")))
                self._appended_bytes += len(line)

    def _lines(self) -> Iterator[str]:
        with self.path.open(encoding="utf-8", errors="replace") as private:
            yield from map(self.masked, private)
