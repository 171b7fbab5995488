"""Read the main site's requests from a browser's recording."""

import base64
import binascii
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from urllib.parse import quote_plus, unquote_plus

from pydantic import AliasChoices, BaseModel, Field

from stackmeter.config.problems import validated
from stackmeter.errors import StackmeterError
from stackmeter.importing.bodies import Part, multipart
from stackmeter.importing.requests import (
    Body,
    Header,
    Imported,
    Request,
    as_javascript_sends,
    body_of,
    bytes_of,
    header_in,
)
from stackmeter.importing.selection import LeftOutError, Selection, another_site, site_named

_STATIC_KINDS = ("image", "stylesheet", "script", "font", "media", "manifest")
_STATIC_TYPE = re.compile(r"(image|font|audio|video)/|text/css|.*(java|ecma)script|.*wasm|.*font-")
_STATIC_PATH = re.compile(
    r"\.(m?js|css|map|png|jpe?g|gif|svg|ico|webp|avif|woff2?|[ot]tf|eot|mp[34]|webm|wasm)$", re.I
)
_OF_THE_CONNECTION = re.compile(
    r":.*|host|(proxy-)?connection|keep-alive|te|proxy-authorization", re.I
)
_OF_THE_CACHE = re.compile(r"if-(none-match|modified-since|range)", re.I)
_EMPTY_FILE = re.compile(r'filename="[^"]+"(\r\n[^\r\n]+)*\r\n\r\n\r\n--')
_BY_HAND = "Add it by hand to the file that `stackmeter import` writes"
_LACKS_BODY = f"The recording lacks the body, or a file in it. {_BY_HAND}, with its `body-file`."


class _Pair(BaseModel, coerce_numbers_to_str=True):
    name: str
    value: str | None = None
    file_name: str | None = Field(None, alias="fileName")
    content_type: str | None = Field(None, alias="contentType")


class _Content(BaseModel):
    mime_type: str | None = Field(None, alias="mimeType")


class _PostData(_Content):
    text: str | None = None
    params: list[_Pair] | None = None
    encoding: str | None = Field(None, validation_alias=AliasChoices("encoding", "_encoding"))


class _Message(BaseModel):
    headers: list[_Pair] = []
    cookies: list[_Pair] | None = None

    @property
    def pairs(self) -> list[Header]:
        return [(each.name, each.value or "") for each in self.headers]


class _Request(_Message):
    method: str
    url: str
    post_data: _PostData | None = Field(None, alias="postData")
    body_size: int | None = Field(None, alias="bodySize")

    @property
    def length(self) -> int | None:
        """Of the body that the browser sent."""
        stated = (header_in(self.pairs, "Content-Length") or "").strip()
        return int(stated) if stated.isdecimal() else None

    @property
    def had_a_body(self) -> bool:
        if self.length is not None:
            return self.length > 0
        if header_in(self.pairs, "Transfer-Encoding") or (self.body_size or 0) > 0:
            return True
        posted = self.post_data
        return self.body_size != 0 and bool(posted and posted.mime_type and posted.text is None)


class _Response(_Message):
    status: int | None = None
    content: _Content | None = None


class _HarEntry(BaseModel):
    began: datetime | None = Field(None, alias="startedDateTime")
    request: _Request
    response: _Response = _Response()
    kind: str | None = Field(None, alias="_resourceType")

    @property
    def bare(self) -> Request:
        return Request(self.request.method.upper(), self.request.url)

    @property
    def is_http(self) -> bool:
        return bool(re.match(r"(?i)https?://", self.request.url)) and self.bare.method != "CONNECT"

    @property
    def answer_type(self) -> str:
        return ((self.response.content and self.response.content.mime_type) or "").lower()

    @property
    def is_static(self) -> bool:
        named = _STATIC_TYPE.match(self.answer_type) or _STATIC_PATH.search(self.bare.path)
        return self.bare.method == "GET" and (self.kind in _STATIC_KINDS or bool(named))

    @property
    def sets_cookies(self) -> set[str]:
        lines = (value for name, value in self.response.pairs if name.lower() == "set-cookie")
        names = {each.partition("=")[0].strip() for line in lines for each in line.splitlines()}
        return names | {cookie.name for cookie in self.response.cookies or ()}


class _Creator(BaseModel):
    name: str = ""


class _HarLog(BaseModel):
    creator: _Creator = _Creator()
    entries: list[_HarEntry]


def read_har(name: str, given: object, site: str | None, *, static: bool) -> Imported:
    log, selection = validated(_HarLog, given, f"{name}: log"), Selection(name)
    if all(entry.began for entry in log.entries):
        log.entries.sort(key=lambda entry: entry.began.timestamp() if entry.began else 0)
    if not (over_http := [entry for entry in log.entries if entry.is_http]):
        raise StackmeterError(f"{name} holds no HTTP request. Record again, and save it as HAR.")
    origin = site_named(site, (e.bare.origin for e in over_http)) if site else _main_site(over_http)
    sent = []
    for entry in log.entries:
        if not entry.is_http:
            scheme = f"{entry.request.url.partition(':')[0][:20]}:"
            what = "CONNECT" if entry.bare.method == "CONNECT" else scheme
            selection.leave_out(what, "Tunnels, sockets and inline data cannot be measured.")
        elif entry.bare.origin != origin:
            selection.leave_out(entry.bare.origin, another_site("ADDRESS"), routine=True)
        elif entry.is_static and not static:
            why = "Static files are sent only with --static."
            selection.leave_out(entry.bare.path, why, routine=True)
        else:
            with selection.trying(entry.bare.name):
                _check_replayable(entry)
                selection.add(_request(entry, selection))
                sent.append(entry)
    if _was_sanitized(log):
        selection.note(
            "The recording has no cookie and no Authorization header, which Chrome and Edge remove "
            "unless you export it 'with sensitive data'. If the site needs a login, export it in "
            "that way, or give -b or -H."
        )
    return _with_cookies(sent, selection.imported())


def _main_site(entries: Sequence[_HarEntry]) -> str:
    """That of the first page that was shown, or else the one that got the most requests."""
    for entry in entries:
        is_page = entry.kind == "document" or (not entry.kind and "html" in entry.answer_type)
        if is_page and entry.response.status in (200, 304, None):
            return entry.bare.origin
    counts = Counter(entry.bare.origin for entry in entries if not entry.is_static)
    return max(counts, key=counts.__getitem__, default=entries[0].bare.origin)


def _was_sanitized(log: _HarLog) -> bool:
    messages = (each for entry in log.entries for each in (entry.request, entry.response))
    names = {name.lower() for message in messages for name, _ in message.pairs}
    sensitive = names & {"cookie", "set-cookie", "authorization"}
    return log.creator.name == "WebInspector" and not sensitive


def _check_replayable(entry: _HarEntry) -> None:
    status = entry.response.status
    if status is not None and not 0 < status < 400:
        raise LeftOutError(f"What failed in the recording would count as a failure. {_BY_HAND}.")
    if status == 101 or "event-stream" in entry.answer_type:
        raise LeftOutError("An answer that never ends cannot be timed.")
    if header_in(entry.request.pairs, "Access-Control-Request-Method"):
        raise LeftOutError(f"A browser seldom repeats a CORS preflight. {_BY_HAND}.")


def _with_cookies(entries: Sequence[_HarEntry], imported: Imported) -> Imported:
    """Where the site sets cookies, each user keeps its own and needs only those from before."""
    requests = imported.requests
    if not any(entry.sets_cookies for entry in entries):
        return replace(imported, keeps_cookies=not any(r.header("Cookie") for r in requests))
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
    return replace(imported, requests=bare, keeps_cookies=True, cookies=list(earlier.items()))


def _request(entry: _HarEntry, selection: Selection) -> Request:
    recorded, headers, cookies = entry.request, [], []
    for name, value in recorded.pairs:
        header = as_javascript_sends((name, value))
        if _OF_THE_CACHE.fullmatch(name) and entry.bare.method in ("GET", "HEAD"):
            selection.note("So that whole answers are measured, these headers are not sent", name)
        elif name.lower() == "cookie":  # HTTP/2 has a header for each
            cookies.append(header[1])
        elif not _OF_THE_CONNECTION.fullmatch(name):
            headers.append(header)
    if cookies := cookies or [f"{each.name}={each.value or ''}" for each in recorded.cookies or ()]:
        headers.append(("Cookie", "; ".join(cookies)))
    kind, body = _body(recorded)
    if kind and kind != header_in(headers, "Content-Type"):
        headers = [*(h for h in headers if h[0].lower() != "content-type"), ("Content-Type", kind)]
    if body and recorded.length not in (None, len(bytes_of(body))):
        selection.note(
            "The body in the file is sent, though the browser's had another length, by",
            entry.bare.name,
        )
    status = 200 if entry.response.status == 304 else entry.response.status
    return replace(entry.bare, headers=headers, body=body or None, recorded_status=status)


def _body(recorded: _Request) -> tuple[str | None, Body]:
    """With its type."""
    posted = recorded.post_data or _PostData.model_validate({})
    kind = header_in(recorded.pairs, "Content-Type") or posted.mime_type
    if posted.text and posted.encoding == "base64":
        try:
            return kind, body_of(base64.b64decode("".join(posted.text.split()), validate=True))
        except (binascii.Error, ValueError):
            raise LeftOutError(f"The body is marked as base64, and is not. {_BY_HAND}.") from None
    if posted.text:
        return kind, _from_text(posted.text, recorded)
    if not posted.params:
        if recorded.had_a_body:
            raise LeftOutError(_LACKS_BODY)
        return kind, ""
    if any(each.file_name and each.value in (None, "", "(binary)") for each in posted.params):
        raise LeftOutError(_LACKS_BODY)
    if (kind or "").lower().startswith("multipart/"):
        parts = [Part(p.name, p.value or "", p.file_name, p.content_type) for p in posted.params]
        return multipart(parts, kind)
    pairs = [(each.name, each.value or "") for each in posted.params]
    # Browsers differ on whether these are still encoded, which only the length can show.
    decoded = "&".join(f"{quote_plus(name)}={quote_plus(value)}" for name, value in pairs)
    encoded = "&".join("=".join(quote_plus(unquote_plus(t)) for t in pair) for pair in pairs)
    return kind, decoded if len(decoded) == recorded.length else encoded


def _from_text(text: str, recorded: _Request) -> Body:
    """A browser writes bytes that are not text as Latin-1, or else loses them."""
    size = len(text.encode(errors="replace"))
    if recorded.length == size:
        return text
    if recorded.length == len(text) and max(text) <= "\xff":
        return text.encode("latin-1")
    damaged = re.search(r"[\x00-\x08\ud800-\udfff\ufffd]", text) or _EMPTY_FILE.search(text)
    if damaged or header_in(recorded.pairs, "Content-Encoding"):
        raise LeftOutError(_LACKS_BODY)
    return text
