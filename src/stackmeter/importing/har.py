"""Read the main site's requests from a browser's recording."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from urllib.parse import quote_plus, unquote_plus

from pydantic import BaseModel, Field

from stackmeter.config.problems import suggestion, validated
from stackmeter.errors import StackmeterError
from stackmeter.importing.requests import Imported, Request, decodable, is_worth_sending

_STATIC_KINDS = ("image", "stylesheet", "script", "font", "media", "manifest")
_STATIC_TYPE = re.compile(r"(image|font|audio|video)/|text/css|.*(java|ecma)script|.*wasm|.*font-")
_STATIC_PATH = re.compile(
    r"\.(m?js|css|map|png|jpe?g|gif|svg|ico|webp|avif|woff2?|[ot]tf|eot|mp[34]|webm|wasm)$", re.I
)
# They would turn answers into 304s, or say only which browser it was.
_OF_THAT_BROWSER = re.compile(r"if-(none-match|modified-since|range)|sec-.*|priority|te|dnt", re.I)
_MOST_NAMED = 8


class _Pair(BaseModel):
    name: str
    value: str = ""
    file_name: str | None = Field(None, alias="fileName")


class _Content(BaseModel):
    mime_type: str | None = Field(None, alias="mimeType")


class _PostData(_Content):
    text: str | None = None
    params: list[_Pair] = []


class _Request(BaseModel):
    method: str
    url: str
    headers: list[_Pair] = []
    post_data: _PostData | None = Field(None, alias="postData")


class _Response(BaseModel):
    status: int = 200
    headers: list[_Pair] = []
    cookies: list[_Pair] = []
    content: _Content | None = None


class _Entry(BaseModel):
    began: datetime | None = Field(None, alias="startedDateTime")
    request: _Request
    response: _Response = _Response()
    kind: str | None = Field(None, alias="_resourceType")

    @property
    def bare(self) -> Request:
        return Request(self.request.method.upper(), self.request.url)

    @property
    def answer_type(self) -> str:
        return ((self.response.content and self.response.content.mime_type) or "").lower()

    @property
    def is_static(self) -> bool:
        named = _STATIC_TYPE.match(self.answer_type) or _STATIC_PATH.search(self.bare.path)
        return self.bare.method == "GET" and (self.kind in _STATIC_KINDS or bool(named))

    @property
    def sets_cookies(self) -> set[str]:
        lines = (h.value for h in self.response.headers if h.name.lower() == "set-cookie")
        names = {each.partition("=")[0].strip() for line in lines for each in line.splitlines()}
        return names | {cookie.name for cookie in self.response.cookies}


class _Log(BaseModel):
    entries: list[_Entry]


def read_har(name: str, log: object, site: str | None, *, static: bool) -> Imported:
    entries = [e for e in validated(_Log, log, name).entries if e.request.url.startswith("http")]
    if not entries:
        raise StackmeterError(f"{name} holds no HTTP request. Record again, and save it as HAR.")
    if all(entry.began for entry in entries):
        entries.sort(key=lambda entry: entry.began.timestamp() if entry.began else 0)
    origin = _chosen(entries, site) if site else _main_site(entries)
    kept, left_out = [], defaultdict[str, list[str]](list)
    for entry in entries:
        if entry.bare.origin != origin:
            left_out["to other sites, of which --site chooses one"].append(entry.bare.origin)
        elif reason := _reason_to_skip(entry, static=static):
            left_out[reason].append(entry.bare.path)
        else:
            kept.append(entry)
    notes = [f"Left out {_listed(names, reason)}" for reason, names in left_out.items()]
    if not kept:
        raise StackmeterError(" ".join([f"{name} has no request to {origin} to replay.", *notes]))
    return _with_cookies(kept, notes)


def _main_site(entries: Sequence[_Entry]) -> str:
    """That of the first page that was shown, or else the one that got the most requests."""
    for entry in entries:
        is_page = entry.kind == "document" or (not entry.kind and "html" in entry.answer_type)
        if is_page and entry.response.status in (200, 304):
            return entry.bare.origin
    counts = Counter(entry.bare.origin for entry in entries if not entry.is_static)
    return max(counts, key=counts.__getitem__, default=entries[0].bare.origin)


def _chosen(entries: Sequence[_Entry], site: str) -> str:
    origins = dict.fromkeys(entry.bare.origin for entry in entries)
    for origin in origins:
        if site.lower().rstrip("/") in (origin, origin.partition("://")[2]):
            return origin
    raise StackmeterError(f"The recording has no request to {site}. {suggestion(site, origins)}")


def _reason_to_skip(entry: _Entry, *, static: bool) -> str | None:
    posted, status = entry.request.post_data, entry.response.status
    preflight = any(
        h.name.lower() == "access-control-request-method" for h in entry.request.headers
    )
    found = {
        "for static files, which --static keeps": entry.is_static and not static,
        "that failed in the recording": status <= 0 or status >= 400,
        "that never end": status == 101 or "event-stream" in entry.answer_type,
        "that only ask whether another may be sent": preflight,
        "that upload a file, which a recording lacks": posted is not None
        and (
            any(each.file_name for each in posted.params)
            or bool(re.search(r'[\x00-\x08\x0b\x0c\x0e-\x1f]|; filename="[^"]', posted.text or ""))
        ),
    }
    return next((reason for reason, holds in found.items() if holds), None)


def _listed(names: Sequence[str], reason: str) -> str:
    each = list(dict.fromkeys(names))
    more = f" and {len(each) - _MOST_NAMED} more" if each[_MOST_NAMED:] else ""
    count = "1 request" if len(names) == 1 else f"{len(names)} requests"
    return f"{count} {reason}: {', '.join(each[:_MOST_NAMED])}{more}."


def _with_cookies(entries: Sequence[_Entry], notes: Sequence[str]) -> Imported:
    """Where the site sets cookies, each user keeps its own and needs only those from before."""
    requests = list(map(_request, entries))
    if not any(entry.sets_cookies for entry in entries):
        return Imported(
            requests, notes, keeps_cookies=not any(r.header("Cookie") for r in requests)
        )
    given: set[str] = set()
    earlier: dict[str, str] = {}
    for entry, request in zip(entries, requests, strict=True):
        for cookie in filter(None, (request.header("Cookie") or "").split(";")):
            name, _, value = cookie.strip().partition("=")
            if name not in given:
                earlier.setdefault(name, value)
        given |= entry.sets_cookies
    bare = [
        replace(r, headers=[h for h in r.headers if h[0].lower() != "cookie"]) for r in requests
    ]
    return Imported(bare, notes, keeps_cookies=True, cookies=list(earlier.items()))


def _request(entry: _Entry) -> Request:
    headers = [
        decodable((each.name, each.value))
        for each in entry.request.headers
        if is_worth_sending(each.name) and not _OF_THAT_BROWSER.fullmatch(each.name)
    ]
    # HTTP/2 sends each cookie in a header of its own.
    if cookies := [value for name, value in headers if name.lower() == "cookie"]:
        headers = [h for h in headers if h[0].lower() != "cookie"] + [
            ("Cookie", "; ".join(cookies))
        ]
    request = replace(entry.bare, headers=headers)
    if not (posted := entry.request.post_data):
        return request
    if posted.mime_type and not request.header("Content-Type"):
        headers.append(("Content-Type", posted.mime_type))
    # Browsers differ on whether these are still encoded.
    pairs = ((quote_plus(unquote_plus(t)) for t in (p.name, p.value)) for p in posted.params)
    return replace(request, body=posted.text or "&".join(map("=".join, pairs)) or None)
