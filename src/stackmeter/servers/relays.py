"""Tell when a command only stands in for its server, as a `docker` client or a proxy does.

Its CPU time and memory then say nothing about the code that answers.
"""

import os
import socket
import struct
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from stackmeter.servers.usage import process_tree

# Programs that listen on behalf of a server that runs elsewhere.
FORWARDERS = (
    *("docker", "rootless", "pasta", "slirp4netns", "conmon", "kubectl", "ssh", "socat"),
    *("nginx", "haproxy", "envoy", "caddy", "traefik", "systemd"),
)
_SAME_BYTES = 0.9  # a server that asks a database seldom comes this close in both directions

# From linux/sock_diag.h, inet_diag.h and tcp.h. Only the kernel counts each socket's bytes.
_SOCK_DIAG, _BY_FAMILY, _DUMP_REQUEST, _TCP_INFO = 4, 20, 0x301, 2
_TIME_WAIT, _LISTEN = 6, 10
_HEADER, _SOCKET = struct.Struct("=IHHII"), struct.Struct("=xB2x2s2s32x4x8s16xI")
_BYTES_ACKED_AND_RECEIVED = struct.Struct("=120xQQ")


class _Socket(NamedTuple):
    state: int
    port: int
    peer_port: int
    cookie: bytes  # unique, and kept after it is closed
    inode: int  # 0 once it is closed
    sent: int
    received: int


class RelayWatch:
    """Make it just before a server's first requests, and ask it just after them."""

    def __init__(self, pid: int, port: int) -> None:
        self._pid, self._port = pid, port
        self._before = {each.cookie: each for each in _sockets()}

    def finding(self) -> str | None:
        """Why what its processes use is not what the server uses, as a clause."""
        sockets = _sockets()
        listening = [s for s in sockets if (s.state, s.port) == (_LISTEN, self._port)]
        try:
            owners = {inode: pid for pid in process_tree([self._pid]) for inode in _inodes(pid)}
        except PermissionError:
            return None  # a process that has changed its user
        if not sockets:
            return None
        if not (listeners := [owners[s.inode] for s in listening if s.inode in owners]):
            return "no process of its command listens on its port, so the server runs elsewhere"
        if self._passes_on(sockets, set(owners), listeners[0]):
            return "its command passes the requests on to a server that runs elsewhere"
        return None

    def _passes_on(self, sockets: Sequence[_Socket], own: set[int], listener: int) -> bool:
        ports = {s.port for s in sockets if s.state == _LISTEN and s.inode in own}
        outside = [s for s in sockets if ports.isdisjoint((s.port, s.peer_port))]
        answered, asked = self._bytes([s for s in sockets if s.port == self._port])
        passed_on, got_back = self._bytes([s for s in outside if s.inode in own])
        if _about_equal(asked, passed_on) and _about_equal(answered, got_back):
            return True
        # A proxy that rewrites or encrypts what it passes on is known only by its name.
        closed = any(s.state == _TIME_WAIT and s.cookie not in self._before for s in outside)
        return (closed or passed_on > 0) and _is_forwarder(listener)

    def _bytes(self, sockets: Sequence[_Socket]) -> tuple[int, int]:
        """Sent and received since the watch began."""
        earlier = [self._before[s.cookie] for s in sockets if s.inode and s.cookie in self._before]
        return (
            sum(s.sent for s in sockets) - sum(s.sent for s in earlier),
            sum(s.received for s in sockets) - sum(s.received for s in earlier),
        )


def _about_equal(one: int, other: int) -> bool:
    return min(one, other) > _SAME_BYTES * max(one, other) > 0


def _is_forwarder(pid: int) -> bool:
    with suppress(psutil.Error):
        return psutil.Process(pid).name().startswith(FORWARDERS)
    return False


def _inodes(pid: int) -> Iterator[int]:
    with suppress(FileNotFoundError, ProcessLookupError):
        for descriptor in Path(f"/proc/{pid}/fd").iterdir():
            with suppress(FileNotFoundError):
                if (link := os.fspath(descriptor.readlink())).startswith("socket:["):
                    yield int(link.removeprefix("socket:[").removesuffix("]"))


def _sockets() -> list[_Socket]:
    """Every TCP socket of this machine, or none where the system does not tell."""
    with suppress(OSError, AttributeError):
        return [_parsed(m) for family in (socket.AF_INET, socket.AF_INET6) for m in _dump(family)]
    return []


def _dump(family: int) -> Iterator[bytes]:
    query = struct.pack("=BBBxi48x", family, socket.IPPROTO_TCP, 1 << (_TCP_INFO - 1), -1)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _SOCK_DIAG) as kernel:
        kernel.send(
            _HEADER.pack(_HEADER.size + len(query), _BY_FAMILY, _DUMP_REQUEST, 0, 0) + query
        )
        while data := kernel.recv(1 << 16):
            while data:
                length, kind, *_ = _HEADER.unpack_from(data)
                if kind != _BY_FAMILY:  # the end
                    return
                yield data[_HEADER.size : length]
                data = data[length + -length % 4 :]


def _parsed(message: bytes) -> _Socket:
    state, port, peer_port, cookie, inode = _SOCKET.unpack_from(message)
    attributes, counts = message[_SOCKET.size :], (0, 0)
    while attributes:
        length, kind = struct.unpack_from("=HH", attributes)
        if kind == _TCP_INFO and length >= 4 + _BYTES_ACKED_AND_RECEIVED.size:
            counts = _BYTES_ACKED_AND_RECEIVED.unpack_from(attributes, 4)
        attributes = attributes[length + -length % 4 :]
    return _Socket(state, int.from_bytes(port), int.from_bytes(peer_port), cookie, inode, *counts)
