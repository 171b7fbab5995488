"""Refuse targets that the workers could not send to."""

import ipaddress
import socket
from collections.abc import Sequence
from urllib.parse import urlsplit

from stackmeter.config.target import Target
from stackmeter.config.workers import WorkerAddress
from stackmeter.errors import StackmeterError


def check_reach(workers: Sequence[str], targets: Sequence[Target], listen: str | None) -> None:
    """To a worker on another machine, a loopback address means that machine itself."""
    afar = next((w for w in workers if not _is_loopback(WorkerAddress.parse(w).host)), None)
    for target in targets if afar else []:
        if target.url and _is_loopback(urlsplit(target.url).hostname or ""):
            raise StackmeterError(
                f"Worker {afar} cannot reach target {target.name}, whose url is on loopback. "
                "Give a url with an address that the workers can reach."
            )
        if not target.url and (not listen or _is_loopback(listen)):
            raise StackmeterError(
                f"Worker {afar} cannot reach target {target.name}, which listens only on "
                "loopback. Set comparison.listen to an address of this machine that the workers "
                "can reach. Anyone on that network can then reach the targets."
            )


def _is_loopback(host: str) -> bool:
    try:
        addresses = {str(found[4][0]) for found in socket.getaddrinfo(host, None)}
    except (OSError, UnicodeError):
        return False
    return all(ipaddress.ip_address(address).is_loopback for address in addresses)
