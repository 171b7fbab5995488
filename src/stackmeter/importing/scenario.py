"""Write imported requests as a Taurus scenario, in which their text stays text."""

import re
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import urlsplit

from stackmeter.errors import StackmeterError
from stackmeter.importing.credentials import Credentials
from stackmeter.importing.requests import Header, Imported, Request

MAX_REQUESTS = 2000

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def credentials_in(imported: Imported) -> Credentials:
    credentials = Credentials()
    for name, stand_in in imported.wanted.items():
        credentials.add(name, stand_in)
    for name, value in imported.cookies:
        credentials.add(f"COOKIE_{name}", value)
    for request in imported.requests:
        texts = [*_joined(request.all_headers).items(), (None, request.path_and_query)]
        for header, text in [*texts, (None, request.body or "")]:
            if not any(stand_in in text for stand_in in imported.wanted.values()):
                credentials.find_in(text, header)
    return credentials


def scenario_of(
    imported: Imported, credentials: Credentials, refer: Callable[[str], str]
) -> dict[str, Any]:
    """`refer` writes the reference to a credential, given its variable's name."""
    if len(imported.requests) > MAX_REQUESTS:
        raise StackmeterError(
            f"That is {len(imported.requests):,} requests, and the limit is {MAX_REQUESTS:,}. "
            "Record or describe only those that you want to measure."
        )

    def written(text: str, header: str | None = None) -> str:
        result = credentials.replaced(text, header, _with_functions_hidden, refer)
        # JMeter reads a backslash as an escape, but only in a text that has a function.
        if "${__" in result:
            result = credentials.replaced(text, header, _with_backslashes_doubled, refer)
        return result

    each = [
        {k: written(v, k) for k, v in _joined(r.all_headers).items()} for r in imported.requests
    ]
    common = {k: v for k, v in each[0].items() if all(own.get(k) == v for own in each)}
    first = imported.requests[0]
    scenario = {
        "default-address": first.origin or None,
        "follow-redirects": False,
        "store-cookie": imported.keeps_cookies,
        "content-encoding": "UTF-8" if any(r.body for r in imported.requests) else None,
        "cookies": [
            {
                "name": name,
                "value": written(value, "cookie"),
                "domain": urlsplit(first.url).hostname,
            }
            for name, value in imported.cookies
        ],
        "headers": common,
        "requests": [
            _step(request, {k: v for k, v in own.items() if k not in common}, written)
            for request, own in zip(imported.requests, each, strict=True)
        ],
    }
    return {key: value for key, value in scenario.items() if value or value is False}


def _step(request: Request, headers: dict[str, str], written: Callable[[str], str]) -> object:
    url, method = written(request.path_and_query), request.method
    label = request.label or (request.path if method == "GET" else f"{method} {request.path}")
    label = re.sub(r"\$\{[^}]*\}", "...", written(label))
    step = {
        "label": label if label != url else None,
        "url": url,
        "method": method if method != "GET" else None,
        "headers": headers,
        "body": request.body and written(request.body),
        "follow-redirects": request.follow_redirects,
    }
    step = {key: value for key, value in step.items() if value}
    return url if list(step) == ["url"] else step


def _joined(headers: Sequence[Header]) -> dict[str, str]:
    """Taurus has one value for each name. HTTP gives a list the same meaning as a repeat."""
    joined: dict[str, str] = {}
    spellings: dict[str, str] = {}
    for given, value in headers:
        name = spellings.setdefault(given.lower(), given)
        separator = "; " if name.lower() == "cookie" else ", "
        joined[name] = joined[name] + separator + value if name in joined else value
    return joined


def _with_functions_hidden(text: str) -> str:
    text = text.replace("${", "${__char(36)}{")
    return _NOT_IN_XML.sub(lambda character: f"${{__char({ord(character[0])})}}", text)


def _with_backslashes_doubled(text: str) -> str:
    return _with_functions_hidden(text.replace("\\", "\\\\"))
