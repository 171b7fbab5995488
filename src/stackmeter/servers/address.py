"""Where a server listens, in the four parts that plans take as properties."""

import os
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

from stackmeter.errors import StackmeterError

LOOPBACK = "127.0.0.1"


@dataclass(frozen=True)
class Address:
    protocol: str
    host: str  # an IPv6 address has its brackets, as JMeter needs
    port: int
    base: str = ""  # empty, or a path with no slash at its end

    @classmethod
    def of_url(cls, url: str) -> "Address":
        parts = urlsplit(url)
        host = parts.hostname or ""
        port = parts.port or (443 if parts.scheme == "https" else 80)
        return cls(parts.scheme, f"[{host}]" if ":" in host else host, port, parts.path)

    @property
    def url(self) -> str:
        return f"{self.protocol}://{self.host}:{self.port}{self.base}"

    def __str__(self) -> str:
        return self.url

    def connect(self, timeout: float) -> socket.socket:
        """Tries each of the host's addresses in turn."""
        return socket.create_connection((self.host.strip("[]"), self.port), timeout)

    def accepts_connections(self) -> bool:
        try:
            self.connect(timeout=2).close()
        except OSError:
            return False
        return True


class Ports:
    """Hands out no port twice: a connection kept from an earlier start would fail on it."""

    def __init__(self) -> None:
        self._used: set[int] = set()

    def take(self, wanted: int | None = None) -> int:
        port = _bindable(wanted or 0)
        while wanted is None and port in self._used:
            port = _bindable(0)
        self._used.add(port)
        return port


def _bindable(port: int) -> int:
    try:
        with socket.create_server((LOOPBACK, port)) as probe:
            return int(probe.getsockname()[1])
    except OSError as error:
        raise StackmeterError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
            "Stop the program that is using it, or choose another port with --port."
        ) from None
