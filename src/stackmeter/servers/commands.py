"""Run a target's commands, each under a keeper, with their output in one log."""

import contextlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from stackmeter.config.target_keys import Command
from stackmeter.errors import StackmeterError
from stackmeter.servers.log import Log
from stackmeter.servers.workspace import Workspace

_KEEPER = Path(__file__).with_name("keeper.py")
_BRACED = re.compile(r"\$\{(\w+)\}")
_BRACED_OR_BARE = re.compile(r"\$\{(\w+)\}|\$(\w+)")


def expand(values: Mapping[str, str], variables: Mapping[str, str]) -> dict[str, str]:
    """Replace `${NAME}` only, so that a bare `$` in a password stays as it is."""
    return {name: _substitute(_BRACED, value, variables) for name, value in values.items()}


def _substitute(pattern: re.Pattern[str], text: str, variables: Mapping[str, str]) -> str:
    return pattern.sub(lambda found: variables.get(found[0].strip("${}"), found[0]), text)


class Process:
    """A running command, with every process that it starts."""

    def __init__(self, orders: Mapping[str, object], log: Log, workspace: Workspace) -> None:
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
class Runner:
    """Where, with which variables and on which cores one target's commands run."""

    target: str
    folder: Path
    variables: Mapping[str, str] = field(repr=False)
    log: Log
    workspace: Workspace
    cpus: Sequence[int] = ()

    def start(self, command: Command) -> Process:
        env = {**os.environ, **self.variables}
        if isinstance(command, str):
            argv = ["/bin/sh", "-c", command]
        else:
            argv = [_substitute(_BRACED_OR_BARE, word, env) for word in command]
        orders = {"argv": argv, "cwd": str(self.folder), "env": env, "cpus": list(self.cpus)}
        return Process(orders, self.log, self.workspace)

    def run(self, command: Command, key: str, timeout: float) -> None:
        """Run the command that the target gives under `key` to its end."""
        process = self.start(command)
        try:
            status = process.status(wait=timeout)
        finally:
            process.stop()
        if status != 0:
            shown = command if isinstance(command, str) else shlex.join(command)
            outcome = f"exited with status {status}" if status else f"took over {timeout:g} s"
            raise self.failure(f"its {key} command `{shown}` {outcome}.")

    def failure(self, what: str) -> StackmeterError:
        tail = self.log.tail()
        ending = f"The end of its log:\n{tail}" if tail else "Its log is empty."
        return StackmeterError(f"Target {self.target}: {self.log.masked(what)} {ending}")
