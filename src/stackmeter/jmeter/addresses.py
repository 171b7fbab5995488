"""Find where each of a plan's requests would go, however its address is written."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from stackmeter.config.hosts import address_name
from stackmeter.jmeter.jmx import Node
from stackmeter.jmeter.variables import Variables, pieces

FIELDS = {key: f"HTTPSampler.{key}" for key in ("protocol", "domain", "port", "path")}

_LOOPBACK = ("localhost", "127.0.0.1", "[::1]", "0.0.0.0")
_SCHEME = re.compile(r"(https?|\$\{[^/]*\})://", re.IGNORECASE)
_AUTHORITY = re.compile(r"(?:[^/?#@]*@)?((?:\$\{[^/]*\}|[^/?#])*)")
_HOST_AND_PORT = re.compile(r"(.+?)(?::(\d*|\$\{[^:]*\}))?")
# With no value to give, such an expression can only be meant to come from outside the plan.
_FROM_OUTSIDE = re.compile(r"\$\{__\w+\(.*(url|host|address|server|domain)", re.IGNORECASE)


@dataclass(frozen=True)
class PlanAddress:
    name: str  # as `hosts` spells it; with an expression where only the running plan can tell
    follows_target: bool
    rest: str  # the path and query, as written


@dataclass(frozen=True)
class PlanRequest:
    sampler: Node
    fields: dict[str, str]  # with the nearest defaults filled in
    address: PlanAddress | None  # None if it names no host at all


def is_defaults(node: Node) -> bool:
    return node.element.get("guiclass") == "HttpDefaultsGui"


def requests_of(node: Node, variables: Variables, given: dict[str, str]) -> Iterator[PlanRequest]:
    fields = dict(given)
    for source in [*reversed([child for child in node.children if is_defaults(child)]), node]:
        fields |= {key: value for key, field in FIELDS.items() if (value := source.get(field))}
    if node.kind.startswith("HTTPSampler") and fields.get("protocol", "").lower() != "file":
        yield PlanRequest(node, fields, _address(fields, variables))
    for child in node.children:
        yield from requests_of(child, variables, fields)


def address_in_url(url: str, variables: Variables) -> PlanAddress | None:
    """None unless `url` comes to a whole one. Only as much of it is resolved as its host needs."""
    todo, written, origin = list(pieces(url.strip())), "", ""
    while todo:
        coming = variables.resolve(todo[0])
        scheme = _SCHEME.match(origin)
        if scheme and (host := origin[scheme.end() :]) and not host.endswith((":", ".", "-")):
            if re.search(r"[/?#]", re.sub(r"\$\{.*\}", "", host)):
                break
            if coming.startswith(("/", "?", "${")):
                break
        written, origin = written + todo.pop(0), origin + coming
    if not (scheme := _SCHEME.match(origin)):
        return None
    authority = _AUTHORITY.match(origin, scheme.end())
    if not (authority and (parts := _HOST_AND_PORT.fullmatch(authority[1]))):
        return None
    follows = _follows(written, written, parts[1], variables)
    rest = origin[authority.end() :] + "".join(todo)
    return PlanAddress(address_name(parts[1], parts[2]), follows, rest)


def _address(fields: dict[str, str], variables: Variables) -> PlanAddress | None:
    domain, port, path = (fields.get(key, "") for key in ("domain", "port", "path"))
    if whole := address_in_url(path, variables):  # it overrides the other fields
        return whole
    if host := variables.resolve(domain).strip():
        if misplaced := address_in_url(host, variables):
            return PlanAddress(misplaced.name, False, misplaced.rest.rstrip("/") + path)
        if "${" not in host and "/" in host:  # JMeter lets a path follow the name
            host, _, prefix = host.partition("/")
            path = f"/{prefix}/".replace("//", "/") + path.removeprefix("/")
        follows = _follows(domain, port, host, variables)
        return PlanAddress(address_name(host, variables.resolve(port)), follows, path)
    first, *rest = list(pieces(path)) or [""]
    if _FROM_OUTSIDE.match(unknown := variables.resolve(first)):
        return PlanAddress(unknown, False, "".join(rest))
    return None


def _follows(host_field: str, port_field: str, host: str, variables: Variables) -> bool:
    """A fixed port on the target's host is another service, and so is a fixed host elsewhere."""
    own_host = "host" in variables.properties_behind(host_field) or host in _LOOPBACK
    return own_host and "port" in variables.properties_behind(port_field)
