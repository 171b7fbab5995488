"""One start of a target: a server that we run, or one that was already running."""

import errno
import http.client
import os
import shutil
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from urllib.parse import quote

from stackmeter.config.target import Target
from stackmeter.console import console, printable
from stackmeter.errors import StackmeterError
from stackmeter.servers.address import LOOPBACK, Address
from stackmeter.servers.databases import Database
from stackmeter.servers.http2 import wants_http2
from stackmeter.servers.jit import Jit
from stackmeter.servers.relays import RelayWatch
from stackmeter.servers.runtimes import DOTNET, JitWatch, prompt_tiering
from stackmeter.servers.shell import Process, Shell
from stackmeter.tools.progress import LogPace

_STEP_TIMEOUT_SECONDS = 300
_ONLY_HTTP2 = "it speaks only HTTP/2, and JMeter and wrk send HTTP/1.1"
_POLL_SECONDS = 0.05


class Server:
    """A server that somebody else runs. `shell` is there if the target has a `reset`."""

    def __init__(
        self, target: Target, address: Address, properties: dict[str, str], shell: Shell | None
    ) -> None:
        self.name = target.name
        self.address = address
        self.properties = properties
        self.pid: int | None = None
        self.start_seconds: float | None = None  # from its command until it was ready
        self.stands_in: str | None = None  # why its processes are not the server's own
        self.databases: list[Database] = []  # those that it has to itself until it stops
        self._target = target
        self._shell = shell

    def start(self) -> None:
        if self.address.host == "localhost":
            self.address = _either_family(self.address)
        try:
            self.address.connect(timeout=10).close()
        except (OSError, UnicodeError) as error:
            remedy = "Start that server, or correct the target's url."
            if isinstance(error, OSError) and error.errno == errno.EADDRNOTAVAIL:
                remedy = (
                    "This machine has no port or address to connect from, which is no fault of "
                    "the target. Keep comparison.keepalive on, or wait a minute for ports to free."
                )
            raise StackmeterError(
                f"Target {self.name}: cannot connect to {self.address} ({error}). {remedy}"
            ) from None

    def alive(self) -> bool:
        """Whether its process is running. With no process to watch, only requests can tell."""
        return True

    def jit(self) -> Jit | None:
        """What its compiler has done so far. None if it is known to have none that we watch."""
        return self._jit_watch.read()

    def visible_pids(self) -> list[int]:
        """Its processes on this machine, whoever started them."""
        return self._jit_watch.pids

    def notes(self) -> list[str]:
        """What a reader should know about how it was run, beyond the target's own notes."""
        if not self._jit_watch.out_of_sight:
            return []
        return [
            "Its process is out of sight, so warm-up could not watch for a compiler at work, and "
            "went by its rate alone."
        ]

    @cached_property
    def _jit_watch(self) -> JitWatch:
        return JitWatch(self.address, self.pid)

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Send it a few requests meanwhile, to see whether it only passes them on."""
        watch = RelayWatch(self.pid, self.address.port) if self.pid else None
        yield
        if watch and self.alive():
            self.stands_in = self.stands_in or watch.finding()

    def log_tail(self) -> str:
        return self._shell.log.tail() if self._shell else ""

    def reset(self) -> None:
        if self._shell and self._target.reset:
            self._shell.run(self._target.reset, "reset", _STEP_TIMEOUT_SECONDS)

    def stop(self) -> None:
        """It is not ours to stop."""


class StartedServer(Server):
    """A server that is run from the target's `command`."""

    _shell: Shell
    _process: Process | None = None
    _stopped = False

    def start(self) -> None:
        for database in self.databases:
            try:
                database.create()
            except StackmeterError as error:
                raise StackmeterError(f"Target {self.name}: {error}") from None
        for step in self._target.setup:
            self._shell.run(step, "setup", _STEP_TIMEOUT_SECONDS)
        assert self._target.command
        variables = {**self._shell.variables, **self._tiering}
        shell = replace(self._shell, variables=variables)
        self._process = shell.start(self._target.command, self._target.stop_signal)
        self.pid = self._process.pid
        began = time.monotonic()
        self._await_ready(self._process)
        self.start_seconds = time.monotonic() - began
        if (status := self._process.status()) is not None:  # it left its listening to a daemon
            raise self._left_foreground(status)

    def alive(self) -> bool:
        return self._process is not None and self._process.status() is None

    def notes(self) -> list[str]:
        if DOTNET not in self._jit_watch.runtimes:
            return super().notes()
        return [
            f"It runs with {name}={value}, so that .NET waits no longer between tiers of "
            "compilation on one core than it does on several. It reaches the same final rate, "
            f"sooner. Set {name} in the target's env to choose otherwise."
            for name, value in self._tiering.items()
        ]

    @property
    def _tiering(self) -> dict[str, str]:
        """Every command gets these, since its runtime is known only once it runs."""
        return prompt_tiering({**os.environ, **self._shell.variables})

    def stop(self) -> None:
        if self._process:
            self._process.stop()
        if not self._stopped:
            self._stopped = True
            self._tear_down()
            for database in self.databases:
                database.drop()
        shutil.rmtree(self._shell.variables["SCRATCH_DIR"], ignore_errors=True)

    def _tear_down(self) -> None:
        """What was measured stands whatever happens here, and a later step may still clean up."""
        for step in self._target.teardown:
            try:
                self._shell.run(step, "teardown", _STEP_TIMEOUT_SECONDS)
            except StackmeterError as error:
                console.print(printable(str(error)), style="yellow")

    def _await_ready(self, process: Process) -> None:
        pace = LogPace()
        while obstacle := self._not_ready():
            pace.remind(self._shell.log.masked(f"Waiting for {self.name}: {obstacle}"))
            if (status := process.status(wait=_POLL_SECONDS)) is not None:
                raise self._left_foreground(status)
            if pace.seconds > self._target.ready_timeout:
                raise self._shell.failure(
                    f"not ready after {self._target.ready_timeout:g} s: {obstacle}. It must listen "
                    f"on {self.address.host} ($HOST), on the port in $PORT; if it is only slow, "
                    "raise ready-timeout."
                )

    def _left_foreground(self, status: int) -> Exception:
        return self._shell.failure(
            f"its command exited with status {status} before it was ready. "
            "It must stay in the foreground and listen on the port in $PORT."
        )

    def _not_ready(self) -> str | None:
        if not self.address.accepts_connections():
            return f"nothing accepts connections on port {self.address.port}"
        if self._target.ready is None:
            return None
        path = quote("/" + self._target.ready.lstrip("/"), safe="/?&=%")
        try:
            status = self._status_of(path)
        except (OSError, http.client.HTTPException) as error:
            if isinstance(error, http.client.BadStatusLine) and wants_http2(self.address):
                return _ONLY_HTTP2
            return f"{path} gives no answer ({error})"
        if self._target.tls and status >= http.HTTPStatus.BAD_REQUEST and wants_http2(self.address):
            return _ONLY_HTTP2
        return None if status == http.HTTPStatus.OK else f"{path} answers {status}"

    def _status_of(self, path: str) -> int:
        host, port = self.address.host, self.address.port
        connection = http.client.HTTPConnection(host, port, timeout=5)
        if self._target.tls:
            trust = ssl.create_default_context(cafile=self._shell.variables["TLS_CA_FILE"])
            connection = http.client.HTTPSConnection(host, port, timeout=5, context=trust)
        try:
            connection.request("GET", path)
            response = connection.getresponse()
            response.read(65536)  # closing on unread data would show as an error in its log
            return response.status
        finally:
            connection.close()


def _either_family(localhost: Address) -> Address:
    """Systems and runtimes disagree on whether the name means 127.0.0.1, ::1 or both."""
    ipv4, ipv6 = (replace(localhost, host=host) for host in (LOOPBACK, "[::1]"))
    if ipv4.accepts_connections():
        return localhost if localhost.accepts_connections() else ipv4
    return ipv6 if ipv6.accepts_connections() else ipv4
