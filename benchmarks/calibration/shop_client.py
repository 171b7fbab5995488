"""What an edit does to the shop, by a plain HTTP client that owes nothing to JMeter or the gate."""

import os
import random
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from statistics import fmean, median, quantiles

import psutil

from benchmarks.calibration.lab import CORES
from benchmarks.calibration.shop import EXAMPLE
from stackmeter.errors import StackmeterError
from stackmeter.measuring.cores import pinned_to
from stackmeter.servers.address import Ports

PATHS = {"products": "/products", "search": "/search?q=green", "cart": "/cart", "orders": "/orders"}
# Changing servers at every request would slow both, and so hide part of their difference.
_TURN = [*PATHS] * 10


@dataclass
class Customer:
    """One user of one running shop."""

    connection: HTTPConnection
    server: psutil.Process
    cookie: str = ""
    last_ms: float = 0
    ms: dict[str, list[float]] = field(default_factory=dict)

    def send(self, path: str, form: str | None = None) -> tuple[int, bytes]:
        began = time.perf_counter()
        self.connection.request("POST" if form else "GET", path, form, {"Cookie": self.cookie})
        # The shop answers in one write. Our own parsing of it would pull every ratio towards 1.
        self.connection.sock.recv(1, socket.MSG_PEEK)
        self.last_ms = (time.perf_counter() - began) * 1000
        response = self.connection.getresponse()
        self.cookie = response.headers.get("Set-Cookie", self.cookie).partition(";")[0]
        return response.status, response.read()

    def log_in(self) -> None:
        self.send("/login", "user=customer1&password=open-sesame")

    def visit(self, label: str) -> bytes:
        status, body = self.send(PATHS[label])
        self.ms.setdefault(label, []).append(self.last_ms)
        if status != 200:
            raise StackmeterError(f"The shop answered {PATHS[label]} with {status}: {body!r}")
        return body

    @property
    def p99(self) -> float:
        return quantiles([ms for own in self.ms.values() for ms in own], n=100)[-1]

    @property
    def megabytes(self) -> float:
        return self.server.memory_info().rss / 1e6


@contextmanager
def customer_of(folder: Path) -> Iterator[Customer]:
    """Starts the shop that is in `folder`."""
    port = Ports().take()
    with tempfile.TemporaryDirectory() as scratch:
        env = os.environ | {"HOST": "127.0.0.1", "PORT": str(port), "SCRATCH_DIR": scratch}
        with subprocess.Popen([sys.executable, "shop.py"], cwd=folder, env=env) as server:
            try:
                while not _listening(port):
                    if server.poll() is not None:
                        raise StackmeterError(f"The shop in {folder} did not start.")
                    time.sleep(0.02)
                with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
                    yield Customer(connection, psutil.Process(server.pid))
            finally:
                server.kill()


def _listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def against_example(edited: Path, turns: int = 200) -> str:
    """The versions take short turns, in a random order, so that drift falls on both."""
    dice = random.Random(1)
    with pinned_to(CORES.targets), customer_of(EXAMPLE) as old, customer_of(edited) as new:
        old.log_in()
        new.log_in()
        with pinned_to(CORES.generator):
            for _ in range(turns):
                for customer in dice.sample([old, new], 2):
                    for label in _TURN:
                        customer.visit(label)
        lines = [
            f"{label}: mean {fmean(old.ms[label]):.2f} to {fmean(new.ms[label]):.2f} ms, "
            f"a ratio of {fmean(new.ms[label]) / fmean(old.ms[label]):.2f} "
            f"({median(new.ms[label]) / median(old.ms[label]):.2f} by the median)"
            for label in PATHS
        ]
        lines += [f"all: p99 {old.p99:.1f} to {new.p99:.1f} ms"]
        lines += [f"RSS at the end: {old.megabytes:.1f} to {new.megabytes:.1f} MB"]
    title = f"By a plain client, with one user and {turns * len(_TURN):,} requests to each:"
    return "\n  ".join([title, *lines])
