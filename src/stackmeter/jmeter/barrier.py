"""Run trials in a JMeter whose users wait at a barrier between them (see java/Driver.java)."""

import secrets
import socket
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from stackmeter.config.loads import Rate
from stackmeter.generator import Order, Outcome
from stackmeter.jmeter.local import Launcher, LocalGenerator
from stackmeter.jmeter.properties import ARRIVAL_PROPERTIES


class BarrierGenerator(LocalGenerator):
    """Runs all of a plan's trials in one JMeter, with the same threads and connections."""

    def __init__(
        self,
        launcher: Launcher,
        results: Path,
        plan_folder: Path,
        users: int,
        plan_properties: Mapping[str, str],
        *,
        arrivals: bool = False,
    ) -> None:
        super().__init__(launcher, results, plan_folder)
        self._tuning = ARRIVAL_PROPERTIES if arrivals else {}
        self._users = users
        self._plan_properties = plan_properties
        self._overridden: set[str] = set()
        self._token = secrets.token_hex(16)
        self._listener = socket.socket()
        self._connection: socket.socket | None = None
        self._header = b""
        self._read_up_to = 0
        self.cores = 1  # as JMeter counts them, which heeds a container's quota

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process and self._process.poll() is None else None

    def start(self) -> None:
        self._listener.bind(("127.0.0.1", 0))
        self._listener.listen()
        self._listener.settimeout(1)
        port = self._listener.getsockname()[1]
        self._launch(self._tuning | {"stackmeter.port": str(port), "stackmeter.token": self._token})

    def gather(self, order: Order) -> None:
        fields: dict[str, object] = {
            "users": order.level.users or self._users,
            "iterations": order.level.requests,
            "answers": order.keep_answers,
        }
        if isinstance(order.level, Rate):
            fields |= {"rate": order.level.rate, "patience": order.patience}
        self.cores = int(self._ask(fields | self._property_changes(order.properties))["cores"])

    def run(self) -> Outcome:
        reply = self._ask({"start": True})
        abandoned, answers = reply["abandoned"] == "true", reply.get("answers", "")
        return Outcome(self._new_samples(), abandoned, answers, int(reply["unsent"]))

    def disconnect(self) -> None:
        if self._connection:
            self._ask({"users": self._users, "iterations": 0, "disconnect": True})
            self._ask({"start": True})

    def clock_millis(self) -> int:
        """The time by the clock that stamps the samples. Ask between trials."""
        return int(self._ask({"clock": True})["millis"])

    def stop(self) -> None:
        super().stop()
        self._listener.close()
        if self._connection:
            self._connection.close()
            self._connection = None

    def _property_changes(self, wanted: Mapping[str, str]) -> dict[str, str]:
        """Set this target's properties, and undo those that only the last target had."""
        undone, self._overridden = self._overridden - wanted.keys(), set(wanted)
        restored = {
            key: self._plan_properties[key] for key in undone & self._plan_properties.keys()
        }
        changes = {f"property.{key}": value for key, value in {**restored, **wanted}.items()}
        return changes | {f"unset.{key}": key for key in undone - restored.keys()}

    def _ask(self, fields: Mapping[str, object]) -> dict[str, str]:
        if not self._connection:
            self._await(self._accept)
        connection, reply = self._connection, bytearray()
        assert connection

        def read_reply() -> None:
            while not reply.endswith(b"\n"):
                if not (more := connection.recv(65_536)):
                    raise ConnectionError
                reply.extend(more)

        try:
            connection.sendall(urlencode(fields).encode() + b"\n")
            self._await(read_reply)
        except (ConnectionError, TimeoutError):
            raise self._stopped() from None
        return dict(parse_qsl(reply.decode().strip()))

    def _accept(self) -> None:
        """Orders carry credentials, so they go only to the JMeter that we started."""
        while not self._connection:
            if not self.pid:
                raise self._stopped()
            with self._listener.accept()[0] as caller, suppress(ConnectionError):
                caller.settimeout(5)
                with caller.makefile("rb") as said:
                    if said.readline(100).strip() == self._token.encode():
                        self._connection = caller.dup()
                        self._connection.settimeout(1)
        self._listener.close()

    def _new_samples(self) -> bytes:
        with self._results.open("rb") as file:
            file.seek(self._read_up_to)
            self._header = self._header or file.readline()
            rows = file.read()
            self._read_up_to = file.tell()
        return self._header + rows
