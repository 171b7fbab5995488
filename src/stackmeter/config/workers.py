"""The addresses of remote workers, as `comparison.workers` gives them."""

import ipaddress
import re
from typing import Annotated, NamedTuple

from pydantic import AfterValidator, BeforeValidator, Field

from stackmeter.config.values import words

DEFAULT_PORT = 1099  # JMeter's own
MAX_WORKERS = 32

_ADDRESS = re.compile(r"(?:\[(?P<ipv6>[^]]+)\]|(?P<host>\w[\w.-]*))(?::(?P<port>[0-9]{1,5}))?")


class WorkerAddress(NamedTuple):
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "WorkerAddress":
        match = _ADDRESS.fullmatch(text.strip().lower())
        if not match or match[0].isdecimal():
            raise ValueError(
                f"{text!r} is not a worker's address; write it as host:{DEFAULT_PORT}, or as "
                f"'[::1]:{DEFAULT_PORT}' for IPv6"
            )
        port = int(match["port"] or DEFAULT_PORT)
        if not 1 <= port <= 65_535:
            raise ValueError(f"the port of {text} is not from 1 to 65535")
        return cls(match["host"] or str(ipaddress.IPv6Address(match["ipv6"])), port)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def _spelt_in_full(value: object) -> str:
    return str(WorkerAddress.parse(str(value)))


def _each_once(addresses: list[str]) -> list[str]:
    if twice := [address for address in addresses if addresses.count(address) > 1]:
        raise ValueError(f"{twice[0]} is listed twice; name each worker once")
    return addresses


WorkerAddresses = Annotated[
    list[Annotated[str, BeforeValidator(_spelt_in_full)]],
    Field(max_length=MAX_WORKERS),
    BeforeValidator(words),
    AfterValidator(_each_once),
]
