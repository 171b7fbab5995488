"""A run's connection to one worker, for one plan."""

import socket
import ssl
import time
from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from stackmeter.config.workers import WorkerAddress
from stackmeter.generator import GeneratorStoppedError, Order, Outcome
from stackmeter.jmeter.local import OUTCOME
from stackmeter.jmeter.remote.connection import (
    ORDER,
    SILENCE_SECONDS,
    Connection,
    Job,
    Message,
    build,
)
from stackmeter.jmeter.remote.key import Key

_CLOCK_READINGS = 5


@dataclass(frozen=True)
class WorkerPart:
    """One worker's part of a trial."""

    outcome: Outcome  # its samples are on this machine's clock
    seconds: float
    busy_seconds: float  # its JMeter's CPU time for each of its cores


class Client:
    def __init__(self, name: str, key: Key) -> None:
        self.name = name
        self._ahead_millis = 0
        try:
            opened = socket.create_connection(WorkerAddress.parse(name), SILENCE_SECONDS)
            self._host: str = opened.getpeername()[0]
            self.connection = Connection(key.tls(worker=False).wrap_socket(opened))
        except ssl.SSLCertVerificationError as error:
            raise GeneratorStoppedError(
                f"Worker {name} has another key than {key.path}. Copy that file to the worker's "
                "machine and start the worker again with it, or set comparison.worker-key."
            ) from error
        except (OSError, UnicodeError) as error:
            raise GeneratorStoppedError(
                f"No worker answers at {name}: {error}. Start one there with `stackmeter worker "
                "--listen ADDRESS --port PORT`, and let this machine through its firewall."
            ) from error

    def engage(self, run: str) -> None:
        """A worker takes several plans at once, if they are of one `run`."""
        self._ask({"build": build(), "run": run})

    def open(self, job: Job, place: tuple[int, int], files: bytes) -> str:
        """Has the worker start a JMeter server, and returns the URL of its RMI registry."""
        server, _ = self._ask({"job": job.model_dump(mode="json"), "place": place}, files)
        registry = WorkerAddress(server["host"], server["port"])
        if registry.host != self._host:
            raise GeneratorStoppedError(
                f"Worker {self.name} has the address {registry.host}, and JMeter's remote mode "
                "does not pass through address translation. List it by that address."
            )
        try:
            socket.create_connection(registry, SILENCE_SECONDS).close()
        except OSError as error:
            raise GeneratorStoppedError(
                f"Worker {self.name} answers, but its JMeter at {registry} does not: {error}. "
                "JMeter takes any free port, so its firewall must let this machine reach them all."
            ) from error
        return f"rmi://{registry}"

    def gather(self, order: Order) -> None:
        self._ahead_millis = self._read_clock()
        self._ask({"do": "gather", "order": ORDER.dump_python(order, mode="json")})

    def run(self) -> WorkerPart:
        reply, samples = self._ask({"do": "run"})
        rows = pl.read_csv(samples, infer_schema=False, encoding="utf8-lossy")
        rows = rows.with_columns(pl.col("timeStamp").cast(pl.Int64) - self._ahead_millis)
        fields = reply.pop("outcome") | {"samples": rows.write_csv().encode()}
        return WorkerPart(OUTCOME.validate_python(fields), **reply)

    def disconnect(self) -> None:
        self._ask({"do": "disconnect"})

    def _read_clock(self) -> int:
        """How far its JMeter's clock is ahead of this machine's, by the quickest of a few looks."""
        readings = []
        for _ in range(_CLOCK_READINGS):
            asked, began = time.time(), time.perf_counter()
            theirs = self._ask({"do": "clock"})[0]["millis"]
            seconds = time.perf_counter() - began
            readings.append((seconds, theirs - int((asked + seconds / 2) * 1000)))
        return int(min(readings)[1])

    def _ask(self, request: Mapping[str, object], payload: bytes = b"") -> Message:
        try:
            self.connection.send(request, payload)
            reply, payload = self.connection.receive()
        except OSError as error:
            self.connection.cut()
            why = f"silent for {SILENCE_SECONDS} s" if isinstance(error, TimeoutError) else error
            raise GeneratorStoppedError(f"Worker {self.name} was lost ({why}).") from error
        if "error" in reply:
            raise GeneratorStoppedError(f"Worker {self.name}: {reply['error']}")
        return reply, payload
