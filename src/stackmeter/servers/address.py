"""Where a server listens: choose its address and port, and give them as plans take them."""

import os
import random
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from ipaddress import IPv4Address
from urllib.parse import urlsplit

import psutil

from stackmeter.errors import StackmeterError

LOOPBACK = "127.0.0.1"

# Below the ranges from which systems number outgoing connections, as are their twins.
_PORTS = range(20_000, 26_000)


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


def own_address(wanted: str | None) -> str:
    """The address that `comparison.listen` names, once it is known to be this machine's."""
    if wanted is None:
        return LOOPBACK
    with suppress(ValueError, OSError):
        address = IPv4Address(wanted.strip())
        if not (address.is_unspecified or address.is_multicast or address.is_reserved):
            socket.create_server((str(address), 0)).close()
            return str(address)
    interfaces = psutil.net_if_addrs().values()
    own = [each.address for some in interfaces for each in some if each.family == socket.AF_INET]
    raise StackmeterError(
        f"comparison.listen is {wanted}, which is not an IPv4 address of this machine. Give the "
        f"one by which the load reaches it: {' or '.join(own)}."
    )


class Ports:
    """Hands out no port twice: a connection kept from an earlier start would fail on it."""

    def __init__(self) -> None:
        self._unused = random.SystemRandom().sample(_PORTS, len(_PORTS))

    def take(self, wanted: int | None = None) -> int:
        with self.reserved(LOOPBACK, wanted) as port:
            return port

    @contextmanager
    def reserved(self, host: str, wanted: int | None = None) -> Iterator[int]:
        """A free port. Holding its twin keeps every other run off it while the server starts."""
        if wanted:
            _require_free(host, wanted)
            yield wanted
            return
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        while self._unused:
            port = self._unused.pop()
            with socket.socket() as twin:
                try:
                    twin.bind((LOOPBACK, port + len(_PORTS)))
                    socket.create_server((host, port), family=family).close()
                except OSError:
                    continue
                yield port
                return
        raise StackmeterError(
            f"No port from {_PORTS[0]} to {_PORTS[-1]} is left to listen on. Check that the "
            "loopback interface is up, and stop the programs that hold those ports."
        )


def _require_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port)).close()
    except OSError as error:
        raise StackmeterError(
            f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}. "
            "Stop the program that is using it, or choose another port with --port."
        ) from None
