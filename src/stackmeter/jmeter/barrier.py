"""Run trials in a JMeter whose users wait at a barrier between them (see java/Driver.java)."""

import json
import secrets
import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from stackmeter.config.comparison import MAX_REQUESTS
from stackmeter.config.loads import Rate, TimedLevel
from stackmeter.errors import StackmeterError
from stackmeter.generator import Order, Outcome, Slicing, SlicingGenerator, SteppingGenerator
from stackmeter.jmeter.local import OUTCOME, Launcher, LocalGenerator
from stackmeter.jmeter.properties import ARRIVAL_PROPERTIES


class BarrierGenerator(LocalGenerator, SlicingGenerator, SteppingGenerator):
    """Runs all of a plan's trials in one JMeter, in which each target has users of its own."""

    def __init__(
        self,
        launcher: Launcher,
        results: Path,
        plan_folder: Path,
        users: int,
        *,
        arrivals: bool = False,
        groups: int = 1,
    ) -> None:
        super().__init__(launcher, results, plan_folder)
        self._tuning = ARRIVAL_PROPERTIES if arrivals else {}
        self._users = users
        self._groups = groups
        self._starts: dict[str, object] = {}  # what each target's users were made for
        self._slices: dict[str, list[tuple[float, bytes]]] = {}  # seconds and rows, by target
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
        level, start = order.level, (order.start, dict(order.properties))
        fields: dict[str, object] = {
            "target": order.target,
            "users": level.users or min(self._users, max(level.requests, self._groups)),
            "iterations": level.requests,
            "stage": order.stage,
            "verify": order.verify,
            "stepwise": order.stepwise,
            "exchanges": order.keep_exchanges,
        }
        if self._starts.get(order.target) != start:
            self._starts[order.target] = start
            fields |= {"new": True} | {f"property.{k}": v for k, v in order.properties.items()}
        if order.left_out:
            fields["left_out"] = json.dumps(list(order.left_out))
        if order.pairing is not None:
            fields["pairing"] = order.pairing
        if order.slices > 1:
            fields["slices"], self._slices[order.target] = order.slices, []
        if isinstance(level, TimedLevel):
            fields |= {"seconds": level.duration, "iterations": MAX_REQUESTS}
        if isinstance(level, Rate):
            fields |= {"rate": level.rate, "patience": order.patience}
        self.cores = self._ask({"do": "gather", **fields})["cores"]

    def run(self) -> Outcome:
        reply = self._ask({"do": "run"})
        rows = self._new_rows()
        return OUTCOME.validate_python({**reply, "samples": self._header + rows})

    def run_slice(self, target: str) -> Outcome | None:
        reply = self._ask({"do": "slice", "target": target})
        self._slices[target].append((reply["seconds"], self._new_rows()))
        if "outcome" not in reply:
            return None
        seconds, rows = zip(*self._slices.pop(target), strict=True)
        slicing = Slicing(count=len(seconds), seconds=sum(seconds))
        whole = {"samples": self._header + b"".join(rows), "slicing": slicing}
        return OUTCOME.validate_python(reply["outcome"] | whole)

    def run_stepwise(
        self, before: Callable[[], None], after: Callable[[], None]
    ) -> list[str | None]:
        looks, failure = cycle([before, after]), None
        while "labels" not in (reply := self._ask({"do": "step"})):
            try:
                if not failure:
                    next(looks)()
            except StackmeterError as error:  # its users must first get back to the barrier
                failure = error
        self._new_rows()
        if failure:
            raise failure
        return list(reply["labels"])

    def disconnect(self) -> None:
        if self._connection:
            self._ask({"do": "disconnect"})

    def clock_millis(self) -> int:
        """The time by the clock that stamps the samples. Ask between trials."""
        return int(self._ask({"do": "clock"})["millis"])

    def stop(self) -> None:
        super().stop()
        self._listener.close()
        if self._connection:
            self._connection.close()
            self._connection = None

    def _ask(self, fields: Mapping[str, object]) -> dict[str, Any]:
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
        return dict(json.loads(reply))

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

    def _new_rows(self) -> bytes:
        with self._results.open("rb") as file:
            file.seek(self._read_up_to)
            self._header = self._header or file.readline()
            rows = file.read()
            self._read_up_to = file.tell()
        return rows
