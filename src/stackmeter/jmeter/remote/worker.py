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
from stackmeter.jmeter.remote.connection import SILENCE_SECONDS, Connection, build
from stackmeter.jmeter.remote.key import Key
from stackmeter.jmeter.remote.session import WorkerSession

_HANDOVER_SECONDS = 3  # for a run that has just ended, or was killed, to be cleared away


class Worker:
    def __init__(self, host: str, port: int, key: Key) -> None:
        self._key = key
        self._tls = key.tls(worker=True)
        self._build = build()
        self._change = threading.Condition()
        self._connections: set[Connection] = set()  # one for each plan of the run in hand
        self._run = self._caller = ""
        try:
            family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
            self._listener = socket.create_server(address, family=family)
        except (OSError, UnicodeError) as error:
            raise StackmeterError(
                f"Cannot listen on {WorkerAddress(host, port)}: {error}. Choose a free --port, "
                "and give --listen an address of this machine."
            ) from error
        self.address = WorkerAddress(*self._listener.getsockname()[:2])

    def serve(self) -> None:
        """Until interrupted."""
        try:
            with self._listener:
                while True:
                    try:
                        accepted, (caller, *_) = self._listener.accept()
                    except OSError:  # too many callers at once, which must not end a run
                        time.sleep(1)
                    else:
                        call = (accepted, caller)
                        threading.Thread(target=self._serve_caller, args=call, daemon=True).start()
        finally:
            with self._change:
                for connection in self._connections:
                    connection.cut()
                self._change.wait_for(lambda: not self._connections, SILENCE_SECONDS)

    def _serve_caller(self, accepted: socket.socket, caller: str) -> None:
        accepted.settimeout(SILENCE_SECONDS)
        try:
            secured = self._tls.wrap_socket(accepted, server_side=True)
        except OSError as error:
            if not isinstance(error, ssl.SSLEOFError):
                console.print(f"Refused {caller}, which did not show this group's key.")
            return
        with closing(Connection(secured)) as connection, suppress(OSError):
            hello, _ = connection.receive()
            try:
                with self._engaged(connection, hello["build"], hello["run"], caller):
                    connection.send({})
                    secured.settimeout(None)  # a plan is idle while the others have their turn
                    WorkerSession(connection, self._key, secured.getsockname()[0]).work()
            except StackmeterError as refusal:
                connection.send({"error": str(refusal)})

    @contextmanager
    def _engaged(
        self, connection: Connection, their_build: str, run: str, caller: str
    ) -> Iterator[None]:
        if their_build != self._build:
            raise StackmeterError(
                f"it runs stackmeter {self._build}, and this is {their_build}. Install the same "
                "version on both machines, and start the worker again."
            )
        with self._change:
            if not self._change.wait_for(
                lambda: not self._connections or run == self._run, _HANDOVER_SECONDS
            ):
                raise StackmeterError(
                    f"it is busy with a run from {self._caller}. Wait for that to end, and see "
                    "that comparison.workers does not give one worker two names."
                )
            if not self._connections:
                console.print(f"Working for a run from {caller}.")
            self._run, self._caller = run, caller
            self._connections.add(connection)
        try:
            yield
        finally:
            with self._change:
                self._connections.remove(connection)
                if not self._connections:
                    console.print("That run is over.")
                self._change.notify_all()
