"""Write imported requests as a Taurus scenario, in which their text stays text."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import quote

from stackmeter.importing.credentials import Credentials
from stackmeter.importing.requests import STAND_IN, Header, Imported, Request, bytes_of, stand_in

USERS = 10
REQUESTS = 1000

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
# Taurus takes a URL apart and puts it together again, which would lose these.
_LOST_FROM_A_URL = re.compile(r"(?<=^/)/|\?$|;(?=\?|$)")
_CHARACTERS = {stand_in(each): f"${{__char({ord(each)})}}" for each in "/?;"}


def usual_load(imported: Imported) -> dict[str, int]:
    """About as many requests in a trial, however many an iteration has."""
    return {"users": USERS, "requests": max(USERS, REQUESTS // len(imported.requests))}


def credentials_in(imported: Imported) -> Credentials:
    credentials = Credentials()
    for name, text in imported.wanted.items():
        credentials.add_variable(name, text)
    for name, value in imported.from_environment.items():
        credentials.add_variable(name, value)
    for name, value in imported.cookies:
        credentials.add(f"COOKIE_{name}", value)
    for request in imported.requests:
        for header, text in [
            *request.all_headers,
            (None, _url(request)),
            (None, request.body_text),
        ]:
            credentials.find_in(text, header, but_not=STAND_IN)
    return credentials


def scenario_of(
    imported: Imported, credentials: Credentials, refer: Callable[[str], str]
) -> dict[str, Any]:
    """`refer` writes the reference to a credential, given its variable's name."""

    def with_escapes(text: str, header: str | None, plain: Callable[[str], str]) -> str:
        result = credentials.replaced(text, header, plain, refer)
        for mark, function in (_CHARACTERS | dict(imported.functions)).items():
            result = result.replace(mark, function)
        return result

    def written(text: str, header: str | None = None) -> str:
        result = with_escapes(text, header, _with_functions_hidden)
        # JMeter reads a backslash as an escape, but only in a text that has a function.
        return with_escapes(text, header, _with_backslashes_doubled) if "${__" in result else result

    each = [
        {key: written(value, name) for key, (name, value) in header_table(r.all_headers).items()}
        for r in imported.requests
    ]
    repeated = {key.partition("${")[0].lower() for own in each for key in own if "${" in key}
    common = {
        key: value
        for key, value in each[0].items()
        if all(own.get(key) == value for own in each)
        and key.partition("${")[0].lower() not in repeated
    }
    first = imported.requests[0]
    scenario = {
        "default-address": next(filter(None, (r.origin for r in imported.requests)), None),
        "follow-redirects": False,
        "store-cookie": imported.keeps_cookies,
        "content-encoding": "UTF-8" if any(r.body for r in imported.requests) else None,
        "cookies": [
            {
                "name": name,
                "value": written(value, "cookie"),
                "domain": first.host,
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


def header_table(headers: Sequence[Header]) -> dict[str, Header]:
    """Taurus keeps one header of each name, so a repeat's gets an ending that comes to nothing."""
    table, seen = {}, Counter[str]()
    for name, value in headers:
        repeats = seen[name.lower()]
        table[name + (f"${{__P(stackmeter.repeat{repeats},)}}" if repeats else "")] = name, value
        seen[name.lower()] += 1
    return table


def in_ascii(url: str) -> str:
    return re.sub(r"[^\x00-\x7f]+", lambda text: quote(bytes_of(text[0])), url)


def _url(request: Request) -> str:
    return _LOST_FROM_A_URL.sub(lambda lost: stand_in(lost[0]), in_ascii(request.path_and_query))


def _step(request: Request, headers: dict[str, str], written: Callable[[str], str]) -> object:
    url, method, status = written(_url(request)), request.method, request.recorded_status
    label = request.path if method == "GET" and not request.label else request.name
    label = re.sub(r"\$\{[^}]*\}", "...", written(label))
    step = {
        "label": label if label != url else None,
        "url": url,
        "method": method if method != "GET" else None,
        "headers": headers,
        "body": written(request.body_text),
        "content-encoding": isinstance(request.body, bytes) and request.body_encoding,
        "follow-redirects": request.follow_redirects,
        "assert": status and [{"subject": "http-code", "contains": [f"{status // 100}.."]}],
    }
    step = {key: value for key, value in step.items() if value}
    return url if list(step) == ["url"] else step


def _with_functions_hidden(text: str) -> str:
    text = text.replace("${", "${__char(36)}{")
    return _NOT_IN_XML.sub(lambda character: f"${{__char({ord(character[0])})}}", text)


def _with_backslashes_doubled(text: str) -> str:
    return _with_functions_hidden(text.replace("\\", "\\\\"))
