"""A run's connection to a worker. A message is a line of JSON, then any bytes it announces."""

import hashlib
import json
import socket
from collections.abc import Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter

from stackmeter.generator import Order
from stackmeter.tools.plugins import Plugins

BEAT_SECONDS = 0.5  # a worker that is at work says so this often
SILENCE_SECONDS = 15

Message = tuple[dict[str, Any], bytes]

# An idle connection is probed, so that a worker notices a machine that vanished.
_TCP_OPTIONS = {
    "TCP_NODELAY": 1,
    "TCP_KEEPIDLE": 10,
    "TCP_KEEPINTVL": 5,
    "TCP_KEEPCNT": 4,
    "TCP_USER_TIMEOUT": 30_000,
}


def build() -> str:
    """The version, with a checksum of the code that both ends run: checkouts share a version."""
    package = Path(__file__).parents[1]
    sources = sorted([*package.rglob("*.py"), *package.rglob("*.java")])
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources))
    return f"{version('stackmeter')}+{digest.hexdigest()[:8]}"


class Connection:
    """Every failure of the connection is an OSError."""

    def __init__(self, opened: socket.socket) -> None:
        self._socket = opened
        self._incoming = opened.makefile("rb")
        opened.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in _TCP_OPTIONS.items():
            if hasattr(socket, name):
                opened.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)

    def send(self, fields: Mapping[str, object], payload: bytes = b"") -> None:
        self._socket.sendall(json.dumps({**fields, "bytes": len(payload)}).encode() + b"\n")
        self._socket.sendall(payload)

    def beat(self) -> None:
        self._socket.sendall(b"\n")

    def receive(self) -> Message:
        while (head := self._incoming.readline()) == b"\n":
            pass
        if head.endswith(b"\n"):
            fields = json.loads(head)
            size = fields.pop("bytes")
            if len(payload := self._incoming.read(size)) == size:
                return fields, payload
        raise ConnectionError("it closed the connection")

    def cut(self) -> None:
        """Wake any thread that is using it. TLS's own shutdown is not safe beside one."""
        with suppress(OSError):
            socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def close(self) -> None:
        self._incoming.close()
        self._socket.close()


ORDER = TypeAdapter(Order)


class Job(BaseModel):
    """Its paths are those of the run's machine."""

    name: str
    users: int  # of all the workers together
    arrivals: bool
    long_lived: bool
    properties: dict[str, str]  # the plan's, and those that Taurus gives every JMeter
    system_properties: dict[str, str]
    plugins: Plugins
    jars: list[str]
    plan_folder: str
    working_folder: str
