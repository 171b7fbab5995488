"""What JMeter sent and accepted, in the form that `turns.lua` reads."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from urllib.parse import urlsplit

from stackmeter.generator import Exchange

READS = ("GET", "HEAD", "OPTIONS")

# A date, a token or a count in a body changes its size a little from one answer to the next.
_SLACK, _LEAST_SLACK_BYTES = 0.1, 8
_ANY_SIZE = 2**50


@dataclass(frozen=True)
class Workload:
    origin: str
    requests: Sequence[bytes] = field(repr=False)  # they may hold secrets
    sizes: Sequence[tuple[int, int, int]]  # a status, and the least and most bytes of its body

    @classmethod
    def of(cls, exchanges: Sequence[Exchange]) -> "Workload":
        exchanges = over_http(exchanges)
        return cls(origin(exchanges[0]), [_on_the_wire(e) for e in exchanges], _sizes(exchanges))

    def for_thread(self, users: int, share: float) -> bytes:
        """The thread begins that share of the way through the requests."""
        count = len(self.requests)
        return b"".join(
            [
                b"%d %d %d %d\n" % (users, int(share * count), count, len(self.sizes)),
                *(b"%d\n%b" % (len(request), request) for request in self.requests),
                *(b"%d %d %d\n" % size for size in self.sizes),
            ]
        )


def moved(exchanges: Sequence[Exchange], port: int, new_port: int) -> Sequence[Exchange]:
    """As they would have been sent to the same server on another port."""
    if port == new_port:
        return exchanges
    host = urlsplit(over_http(exchanges)[0].url).netloc.rpartition("@")[2]
    new_host = f"{host.removesuffix(f':{port}')}:{new_port}"
    return [
        replace(
            each,
            url=each.url.replace(host, new_host),
            headers=tuple((name, value.replace(host, new_host)) for name, value in each.headers),
            body=each.body.replace(host, new_host),
        )
        for each in exchanges
    ]


def over_http(exchanges: Sequence[Exchange]) -> list[Exchange]:
    """A Debug Sampler, for one, sends nothing."""
    return [exchange for exchange in exchanges if exchange.method]


def origin(exchange: Exchange) -> str:
    """The scheme, host and port, with no credentials."""
    url = urlsplit(exchange.url)
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}"


def _on_the_wire(exchange: Exchange) -> bytes:
    path = re.sub(r"^\w+://[^/?#]*/?", "/", exchange.url.partition("#")[0])
    framing = ("content-length", "transfer-encoding")
    headers = [(name, value) for name, value in exchange.headers if name.lower() not in framing]
    if exchange.body or len(headers) < len(exchange.headers):
        headers.append(("Content-Length", str(len(exchange.body))))
    if not any(name.lower() == "host" for name, _ in headers):
        headers.append(("Host", origin(exchange).partition("://")[2]))
    lines = [f"{exchange.method} {path} HTTP/1.1", *(f"{n}: {value}" for n, value in headers)]
    # As in JMeter's client, a line break in a value cannot begin another header.
    head = "".join(re.sub(r"[\r\n]", " ", line) + "\r\n" for line in lines)
    return f"{head}\r\n{exchange.body}".encode("latin-1", errors="replace")


def _sizes(exchanges: Sequence[Exchange]) -> list[tuple[int, int, int]]:
    """One range for each label and status, with those that overlap joined."""
    seen: dict[tuple[int, str], list[int]] = defaultdict(list)
    for exchange in exchanges:
        if exchange.success:
            seen[exchange.status, exchange.label].append(exchange.size)
    may_grow = any(exchange.method not in READS for exchange in exchanges)
    ranges = sorted(
        (status, min(sizes) - _slack(min(sizes)), max(sizes) + _slack(max(sizes)))
        for (status, _), sizes in seen.items()
    )
    joined: list[tuple[int, int, int]] = []
    for status, least, most in ranges:
        if joined and joined[-1][0] == status and least <= joined[-1][2]:
            _, least, earlier = joined.pop()
            most = max(most, earlier)
        joined.append((status, least, _ANY_SIZE if may_grow else most))
    return joined


def _slack(size: int) -> int:
    return max(round(size * _SLACK), _LEAST_SLACK_BYTES)
