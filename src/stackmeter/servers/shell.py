"""Run a target's commands, each under a keeper, with their output in one log."""

import contextlib
import json
import re
import shlex
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from stackmeter.config.known_secrets import Secrets
from stackmeter.config.repository import environment_outside_hooks
from stackmeter.config.target_keys import Command
from stackmeter.errors import StackmeterError
from stackmeter.servers.workspace import Workspace
from stackmeter.tools.progress import LogPace

_KEEPER = Path(__file__).with_name("keeper.py")
_STOP_SECONDS = 30  # for a command with a stop signal of its own
_TAIL_BYTES = 8_000
_TAIL_LINES = 20
_PUBLISHED_BYTES = 1_000_000  # at a time. A run folder keeps no more than this of a log.
_BRACED = re.compile(r"\$\{(\w+)\}")
_BRACED_OR_BARE = re.compile(r"\$\{(\w+)\}|\$(\w+)")


def expand(values: Mapping[str, str], variables: Mapping[str, str]) -> dict[str, str]:
    """Replace `${NAME}` only, so that a bare `$` in a password stays as it is."""
    return {name: _substitute(_BRACED, value, variables) for name, value in values.items()}


def _substitute(pattern: re.Pattern[str], text: str, variables: Mapping[str, str]) -> str:
    return pattern.sub(lambda found: variables.get(found[0].strip("${}"), found[0]), text)


class Output:
    """What commands print. It goes to a private file, and leaves it only with secrets masked."""

    def __init__(
        self, private_folder: Path, secrets: Iterable[str], env: Mapping[str, str]
    ) -> None:
        self.path = private_folder / "output.log"
        self.path.touch()
        self._appended_bytes = 0
        self._secrets = Secrets.inherited()
        self._secrets.add(secrets)
        for name, value in env.items():
            self._secrets.add_setting(name, value)

    def masked(self, text: str) -> str:
        return self._secrets.scrub(text)

    def tail(self) -> str:
        return self.masked("".join(deque(self._lines(), _TAIL_LINES)))[-_TAIL_BYTES:].rstrip()

    def first_line(self) -> str:
        return self.masked(next((line.strip() for line in self._lines() if line.strip()), ""))

    def append_to(self, file: Path, *, ended: bool = True) -> None:
        """Add what is new. Half a line may hold half a secret, so it waits for the end."""
        file.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("rb") as private, file.open("a", encoding="utf-8") as public:
            size = self.path.stat().st_size  # a server may write faster than this reads
            private.seek(start := max(self._appended_bytes, size - _PUBLISHED_BYTES))
            new = private.read(size - start)
            first = new.find(b"\n") + 1 if start > self._appended_bytes else 0
            last = len(new) if ended else new.rfind(b"\n") + 1
            public.write(self.masked(new[first:last].decode(errors="replace")))
            self._appended_bytes = start + last if last else self._appended_bytes

    def _lines(self) -> Iterator[str]:
        with self.path.open(encoding="utf-8", errors="replace") as private:
            yield from private


class Process:
    """A running command, with every process that it starts."""

    def __init__(self, orders: Mapping[str, object], log: Output, workspace: Workspace) -> None:
        with log.path.open("ab") as output:
            # Its own session keeps Ctrl-C away from the keeper, which must outlast the driver.
            self._keeper = subprocess.Popen(
                [sys.executable, "-P", _KEEPER],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=output,
                pass_fds=[workspace.lifeline],
                start_new_session=True,
            )
        assert self._keeper.stdin and self._keeper.stdout
        self._orders = self._keeper.stdin
        try:
            with self._keeper.stdout as answer:
                self._orders.write(json.dumps(orders).encode() + b"\n")
                self._orders.flush()
                self.pid = int(answer.readline() or 0) or None
        except BaseException:
            self.stop()
            raise

    def status(self, wait: float = 0) -> int | None:
        """The exit status, or None if it is still running after `wait` seconds."""
        try:
            return self._keeper.wait(wait)
        except subprocess.TimeoutExpired:
            return None

    def stop(self) -> None:
        with contextlib.suppress(BrokenPipeError):
            self._orders.close()
        self._keeper.wait()


@dataclass(frozen=True)
class Shell:
    """Where, with which variables and on which cores one target's commands run."""

    target: str
    folder: Path
    variables: Mapping[str, str] = field(repr=False)
    log: Output
    workspace: Workspace
    cpus: Sequence[int] = ()

    def start(self, command: Command, stop_signal: str | None = None) -> Process:
        env = {**environment_outside_hooks(), **self.variables}
        if isinstance(command, str):
            argv = ["/bin/sh", "-c", command]
        else:
            argv = [_substitute(_BRACED_OR_BARE, word, env) for word in command]
        orders = {"argv": argv, "cwd": str(self.folder), "env": env, "cpus": list(self.cpus)}
        stopping = {"stop_signal": stop_signal, "stop_seconds": _STOP_SECONDS}
        return Process({**orders, **stopping}, self.log, self.workspace)

    def run(self, command: Command, key: str, timeout: float) -> None:
        """Run the command that the target gives under `key` to its end."""
        shown = command if isinstance(command, str) else shlex.join(command)
        doing = self.log.masked(f"Waiting for {self.target}: its {key} command `{shown}`")
        process, pace = self.start(command), LogPace()
        try:
            while (status := process.status(min(timeout, 1))) is None and pace.seconds < timeout:
                pace.remind(doing)
        finally:
            process.stop()
        if status != 0:
            outcome = f"exited with status {status}" if status else f"took over {timeout:g} s"
            raise self.failure(f"its {key} command `{shown}` {outcome}.")

    def failure(self, what: str) -> StackmeterError:
        tail = self.log.tail()
        ending = f"The end of its log:\n{tail}" if tail else "Its log is empty."
        return StackmeterError(f"Target {self.target}: {self.log.masked(what)} {ending}")
