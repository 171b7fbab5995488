"""`comparison.hosts`: what to do with each address that a plan names."""

import json
import re
from collections.abc import Mapping
from typing import Annotated, Literal, get_args
from urllib.parse import urlsplit

from pydantic import BeforeValidator

from stackmeter.config.options import Options

Rule = Literal["target", "skip", "keep"]

MEANINGS = (
    "`target` sends those requests to each target in turn, `skip` leaves them out, and `keep` "
    "sends them where they say, outside the figures."
)


def address_name(host: str, port: str | int | None) -> str:
    """As `hosts` spells it. The usual ports of HTTP and HTTPS count as one address."""
    host = host.strip() if "${" in host else host.strip().lower()
    return host if str(port or "").strip() in ("", "80", "443") else f"{host}:{str(port).strip()}"


def rule_for(address: str, hosts: Mapping[str, Rule]) -> Rule | None:
    """A host with no port stands for all of its ports that have no rule of their own."""
    return hosts.get(address) or hosts.get(re.sub(r":\d+$", "", address))


def hosts_setting(rules: Mapping[str, Rule], comments: Mapping[str, str], options: Options) -> str:
    """Ready to be pasted."""
    if options.flags:
        uses = "".join(f"  {address}: {comment}\n" for address, comment in comments.items())
        flags = (f"--hosts '{address}={rule}'" for address, rule in rules.items())
        return f"{uses}Add: {' '.join(flags)}"
    lines = ["comparison:", "  hosts:"]
    for address, rule in rules.items():
        key = address if re.fullmatch(r"[a-z][\w.-]*\.[a-z]+", address) else json.dumps(address)
        comment = f"  # {comments[address]}" if address in comments else ""
        lines.append(f"    {key}: {rule}{comment}")
    return "\n".join(lines)


def _rules(value: object) -> object:
    """Also as `a.example=target,b.example=skip`, since `-o` takes a dot for a deeper key."""
    if isinstance(value, str | list | tuple):
        texts = [value] if isinstance(value, str) else map(str, value)
        pairs = [pair for text in texts for pair in re.split(r",(?![^{]*\})", text)]
        value = {address: rule for address, _, rule in (pair.rpartition("=") for pair in pairs)}
    if not isinstance(value, Mapping):
        return {} if value is None else value
    rules: dict[str, str] = {}
    for address, given in value.items():
        rule = str(given).strip().lower()
        if not address or rule not in get_args(Rule):
            raise ValueError("give each address target, skip or keep, as in cdn.example=skip")
        if rules.setdefault(name := _name(str(address).strip()), rule) != rule:
            raise ValueError(f"{name} is given twice, with different rules; keep one")
    return rules


def _name(typed: str) -> str:
    if "{" in typed:  # only the running plan can work it out
        return re.sub(r"^\{", "${", typed)  # Taurus takes a dollar sign off the front of a key
    url = urlsplit(typed if "://" in typed else f"//{typed}")
    if not url.hostname or "*" in url.hostname:
        raise ValueError(f"{typed} is not a host or host:port; name each address in full")
    return address_name(f"[{url.hostname}]" if ":" in url.hostname else url.hostname, url.port)


Hosts = Annotated[dict[str, Rule], BeforeValidator(_rules)]
