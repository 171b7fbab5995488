"""The Taurus configuration that sends one request to each of several URLs."""

from collections.abc import Sequence
from typing import Any

from stackmeter.config.secrets import MASK, masked_url
from stackmeter.errors import StackmeterError
from stackmeter.importing.requests import Request
from stackmeter.importing.scenario import header_table, in_ascii


def url_targets(urls: Sequence[str], names: Sequence[str]) -> list[dict[str, Any]]:
    if names and len(names) != len(urls):
        raise StackmeterError(f"Give --name once for each of the {len(urls)} URLs, or not at all.")
    shown = list(names) or [masked_url(url).replace(f"{MASK}@", "") for url in urls]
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
                "properties": {"ending": in_ascii(ending)},
            }
        )
    return targets


def prefix_targets(urls: Sequence[str], names: Sequence[str]) -> list[dict[str, Any]]:
    """For a plan, which has paths of its own."""
    if any("?" in url for url in urls):
        raise StackmeterError("With a plan, a URL only begins each request, so it takes no query.")
    return [{"name": each["name"], "url": each["url"]} for each in url_targets(urls, names)]


def urls_have_paths(urls: Sequence[str]) -> bool:
    return any("/" in url.rpartition("://")[2].rstrip("/") for url in urls)


def scenario_for(request: Request, status: int | None, text: str | None) -> dict[str, Any]:
    """The user's texts travel as properties, since JMeter would evaluate `${...}` in a plan."""
    properties: dict[str, str] = {}

    def passed(name: str, value: str) -> str:
        properties[name] = value
        return f"${{__P({name})}}"

    headers = {
        key: passed(f"header{number}", value)
        for number, (key, (_, value)) in enumerate(header_table(request.headers).items(), start=1)
    }
    assertions: list[dict[str, Any]] = []
    if status:
        code = {"subject": "http-code", "contains": [str(status)]}
        assertions.append(code | {"regexp": False, "assume-success": True})
    if text:
        assertions.append({"contains": [passed("text", text)], "regexp": False})
    sampler = {
        "label": request.method,
        "url": "${__P(base,)}${__P(ending,)}",
        "method": request.method,
        "headers": headers,
        "assert": assertions,
        "content-encoding": request.body_encoding,
        "follow-redirects": request.follow_redirects,
    }
    if request.body is not None:
        sampler["body"] = passed("body", request.body_text)
    return {"requests": [sampler], "properties": properties, "store-cookie": False}
