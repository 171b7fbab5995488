"""A worker: it lets in those who hold the group's key, and works for one run at a time."""

import socket
import ssl
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from stackmeter.config.workers import WorkerAddress
from stackmeter.console import console
from stackmeter.errors import StackmeterError
from stackmeter.jmeter.remote.key import Key
from stackmeter.jmeter.remote.line import SILENCE_SECONDS, Line, build
from stackmeter.jmeter.remote.shift import Shift

_HANDOVER_SECONDS = 3  # for a run that has just ended, or was killed, to be cleared away


class Worker:
    def __init__(self, host: str, port: int, key: Key) -> None:
        self._key = key
        self._tls = key.tls(worker=True)
        self._build = build()
        self._change = threading.Condition()
        self._lines: set[Line] = set()  # one for each plan of the run in hand
        self._run = self._caller = ""
        try:
            family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
            self._door = socket.create_server(address, family=family)
        except (OSError, UnicodeError) as error:
            raise StackmeterError(
                f"Cannot listen on {WorkerAddress(host, port)}: {error}. Choose a free --port, "
                "and give --listen an address of this machine."
            ) from error
        self.address = WorkerAddress(*self._door.getsockname()[:2])

    def serve(self) -> None:
        """Until interrupted."""
        try:
            with self._door:
                while True:
                    try:
                        connection, (caller, *_) = self._door.accept()
                    except OSError:  # too many callers at once, which must not end a run
                        time.sleep(1)
                    else:
                        call = (connection, caller)
                        threading.Thread(target=self._take_call, args=call, daemon=True).start()
        finally:
            with self._change:
                for line in self._lines:
                    line.cut()
                self._change.wait_for(lambda: not self._lines, SILENCE_SECONDS)

    def _take_call(self, connection: socket.socket, caller: str) -> None:
        connection.settimeout(SILENCE_SECONDS)
        try:
            secured = self._tls.wrap_socket(connection, server_side=True)
        except OSError as error:
            if not isinstance(error, ssl.SSLEOFError):
                console.print(f"Refused {caller}, which did not show this group's key.")
            return
        with closing(Line(secured)) as line, suppress(OSError):
            hello, _ = line.receive()
            try:
                with self._engaged(line, hello["build"], hello["run"], caller):
                    line.send({})
                    secured.settimeout(None)  # a plan is idle while the others have their turn
                    Shift(line, self._key, secured.getsockname()[0]).work()
            except StackmeterError as refusal:
                line.send({"error": str(refusal)})

    @contextmanager
    def _engaged(self, line: Line, their_build: str, run: str, caller: str) -> Iterator[None]:
        if their_build != self._build:
            raise StackmeterError(
                f"it runs stackmeter {self._build}, and this is {their_build}. Install the same "
                "version on both machines, and start the worker again."
            )
        with self._change:
            if not self._change.wait_for(
                lambda: not self._lines or run == self._run, _HANDOVER_SECONDS
            ):
                raise StackmeterError(
                    f"it is busy with a run from {self._caller}. Wait for that to end, and see "
                    "that comparison.workers does not give one worker two names."
                )
            if not self._lines:
                console.print(f"Working for a run from {caller}.")
            self._run, self._caller = run, caller
            self._lines.add(line)
        try:
            yield
        finally:
            with self._change:
                self._lines.remove(line)
                if not self._lines:
                    console.print("That run is over.")
                self._change.notify_all()
