"""The Taurus configuration that sends one request to each of several URLs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from stackmeter.config.secrets import MASK, SECRET_NAME
from stackmeter.errors import StackmeterError

_TOKEN = r"[!#$%&'*+.^_`|~0-9A-Za-z-]+"


@dataclass(frozen=True)
class Request:
    method: str | None = None
    headers: Sequence[str] = ()
    body: str | None = None
    expected_status: int | None = None
    expected_text: str | None = None


def url_targets(urls: Sequence[str], names: Sequence[str]) -> list[dict[str, Any]]:
    if names and len(names) != len(urls):
        raise StackmeterError(f"Give --name once for each of the {len(urls)} URLs, or not at all.")
    shown = list(names) or [public_url(url).replace(f"{MASK}@", "") for url in urls]
    targets = []
    for index, (url, name) in enumerate(zip(urls, shown, strict=True)):
        address, _, query = url.partition("#")[0].partition("?")
        # A target's URL is a prefix, so what cannot end a prefix goes in the request.
        prefix = address.rstrip("/")
        ending = address[len(prefix) :] + (f"?{query}" if query else "")
        repeats = shown[:index].count(name)
        targets.append(
            {
                "name": f"{name} ({repeats + 1})" if repeats else name,
                "url": prefix if "://" in prefix else f"http://{prefix}",
                "properties": {"ending": ending},
            }
        )
    return targets


def public_url(url: str) -> str:
    """`url` with its credentials masked, and any query value whose name marks it as secret."""
    url = re.sub(r"^(\w+://)?([^/?#]*|[^/=]*)@", rf"\1{MASK}@", url)
    return re.sub(
        r"(?<=[?&])([^=&]+)=[^&]*",
        lambda pair: f"{pair[1]}={MASK}" if SECRET_NAME.search(pair[1]) else pair[0],
        url,
    )


def scenario_for(request: Request) -> dict[str, Any]:
    """The user's texts travel as properties, since JMeter would evaluate `${...}` in a plan."""
    method = (request.method or ("GET" if request.body is None else "POST")).upper()
    if not re.fullmatch(r"[A-Z-]+", method):
        raise StackmeterError(f"--method {method} is not an HTTP method. Give one such as POST.")
    properties: dict[str, str] = {}

    def passed(name: str, text: str) -> str:
        properties[name] = text
        return f"${{__P({name})}}"

    headers = {
        name: passed(f"header{number}", value)
        for number, (name, value) in enumerate(map(_header, request.headers), start=1)
    }
    assertions: list[dict[str, Any]] = []
    if request.expected_status:
        status = {"subject": "http-code", "contains": [str(request.expected_status)]}
        assertions.append(status | {"regexp": False, "assume-success": True})
    if request.expected_text:
        assertions.append({"contains": [passed("text", request.expected_text)], "regexp": False})
    sampler = {
        "label": method,
        "url": "${__P(ending)}",
        "method": method,
        "headers": headers,
        "assert": assertions,
        "content-encoding": "UTF-8",
        "follow-redirects": False,
    }
    if request.body is not None:
        sampler["body"] = passed("body", request.body)
    return {"requests": [sampler], "properties": properties, "store-cookie": False}


def _header(line: str) -> tuple[str, str]:
    match = re.fullmatch(rf"\s*({_TOKEN})\s*:([^\r\n]*)", line)
    if not match:
        # The line is not repeated, since it may be a secret.
        raise StackmeterError("Write each --header on one line as 'Name: value'.")
    return match[1], match[2].strip()
