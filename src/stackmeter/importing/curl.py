"""Work out the request that curl would send for its flags, or for a whole copied command."""

import getopt
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from http.cookiejar import LoadError, MozillaCookieJar
from pathlib import Path
from typing import Any
from urllib.parse import quote_plus

from stackmeter.console import console, printable
from stackmeter.errors import StackmeterError
from stackmeter.importing.requests import (
    Header,
    Imported,
    Request,
    basic_login,
    decodable,
    is_worth_sending,
)

MAX_BODY_BYTES = 10_000_000

_TOKEN = r"[!#$%&'*+.^_`|~0-9A-Za-z-]+"
_SHORT = {
    **{"X": "request", "H": "header", "d": "data", "u": "user", "b": "cookie", "A": "user-agent"},
    **{"e": "referer", "L": "location", "I": "head", "G": "get"},
}
_SYNONYMS = {"request": "method", "data-ascii": "data"}
# These change only what curl prints, or what JMeter does anyway. In getopt's notation.
_IDLE_SHORT = "sSvikgfNo:w:m:c:"
_IDLE_LONG = (
    "silent show-error verbose include insecure globoff fail http1.1 http2 path-as-is no-buffer "
    "basic output= write-out= max-time= connect-timeout= cookie-jar= retry="
)
_SHELL = re.compile(
    r"""(?s)\$'(?P<escaped>(?:\\.|[^'\\])*)'|'[^']*'|"(?:\\.|[^"\\])*"|(?P<continued>\\\r?\n)|\\."""
    r"|(?P<end>[;\n]|&&|\s[|&])"
)
_END = "\ud800"  # of a command; no text has this character


@dataclass(frozen=True)
class CurlFlags:
    """Named after curl's long options."""

    method: str | None = None
    header: Sequence[str] = ()
    data: Sequence[str] = ()
    data_raw: Sequence[str] = ()
    data_binary: Sequence[str] = ()
    data_urlencode: Sequence[str] = ()
    json: Sequence[str] = ()
    user: str | None = None
    cookie: Sequence[str] = ()
    user_agent: str | None = None
    referer: str | None = None
    compressed: bool = False
    location: bool = False
    head: bool = False
    get: bool = False

    def request(self, url: str) -> Request:
        body, kind = self._body(), "application/x-www-form-urlencoded"
        if self.get and body is not None:
            url, body = url + ("&" if "?" in url else "?") + body, None
        usual = "HEAD" if self.head else "GET" if body is None else "POST"
        if not re.fullmatch(r"[A-Z-]+", method := (self.method or usual).upper()):
            raise StackmeterError(
                f"--method {method} is not an HTTP method. Give one such as POST."
            )
        implied = [("Accept", "application/json" if self.json else "*/*")]
        if body is not None:
            implied.append(("Content-Type", "application/json" if self.json else kind))
        return Request(method, url, self.headers(implied), body, self.location)

    def headers(self, implied: Sequence[Header] = ()) -> list[Header]:
        """One that is given takes the place of any that another flag implies."""
        given = list(map(_header, self.header))
        others = {
            "User-Agent": self.user_agent,
            "Referer": self.referer,
            "Cookie": "; ".join(map(_cookies, self.cookie)),
            "Accept-Encoding": "deflate, gzip, br" if self.compressed else None,
        }
        if self.user is not None and ":" not in self.user:
            raise StackmeterError("Give --user as name:password. The number of users is --users.")
        implied = [*implied, *((name, value) for name, value in others.items() if value)]
        implied += [basic_login(self.user)] if self.user else []
        names = {name.lower() for name, _ in given}
        return [each for each in implied if each[0].lower() not in names] + given

    def _body(self) -> str | None:
        parts = [
            *map(_form_data, self.data),
            *self.data_raw,
            *map(_text_or_file, self.data_binary),
            *map(_urlencoded, self.data_urlencode),
        ]
        if self.json:
            parts.append("".join(map(_text_or_file, self.json)))
        return "&".join(parts) if parts else None


def read_curl(text: str) -> Imported:
    """One or more commands, as a browser's "Copy as cURL" gives them for bash."""
    if re.search(r'\^"|\^\r?\n', text):
        raise StackmeterError(
            "That command is quoted for Windows' cmd. Copy it again with Copy as cURL (bash)."
        )
    requests = [each for words in _commands(text) for each in _requests(words)]
    if not requests:
        raise StackmeterError("The curl command has no URL. Copy it again, whole.")
    site = requests[0].origin
    others = dict.fromkeys(each.origin for each in requests if each.origin != site)
    notes = [f"Left out the requests to other sites: {', '.join(others)}."] if others else []
    return Imported([each for each in requests if each.origin == site], notes)


def read_body(file: Path) -> str:
    if not file.is_file():
        raise StackmeterError(f"There is no file {file} to send. Check its path.")
    if file.stat().st_size > MAX_BODY_BYTES:
        raise StackmeterError(f"{file} is over the limit of {MAX_BODY_BYTES:,} bytes for a body.")
    try:
        return file.read_bytes().decode()
    except UnicodeDecodeError:
        raise StackmeterError(
            f"{file} is not UTF-8 text. To send other bytes, use body-file in a Taurus file."
        ) from None


def _commands(text: str) -> list[list[str]]:
    marked = _SHELL.sub(_for_shlex, text.strip().removeprefix("$ "))
    try:
        commands = [shlex.split(command) for command in marked.split(_END)]
    except ValueError as error:
        raise StackmeterError(
            f"The curl command cannot be read: {error}. Copy it again, whole."
        ) from None
    return [command[1:] for command in commands if command[:1] in (["curl"], ["curl.exe"])]


def _for_shlex(part: re.Match[str]) -> str:
    """shlex knows neither a continued line nor bash's $'...', which browsers use for escapes."""
    if part["escaped"] is not None:
        text = part["escaped"].encode("latin-1", "backslashreplace").decode("unicode_escape")
        return shlex.quote(text.encode("utf-16", "surrogatepass").decode("utf-16"))
    return _END if part["end"] else " " if part["continued"] else part[0]


def _requests(words: list[str]) -> list[Request]:
    defaults = {each.name.replace("_", "-"): each.default for each in fields(CurlFlags)}
    long = [name + ("" if usual is False else "=") for name, usual in defaults.items()]
    long += [*_IDLE_LONG.split(), "url=", *(f"{name}=" for name in _SYNONYMS)]
    short = "".join(c + ("" if name in long else ":") for c, name in _SHORT.items()) + _IDLE_SHORT
    try:
        options, urls = getopt.gnu_getopt(words, short, long)
    except getopt.GetoptError as error:
        raise StackmeterError(
            f"The curl command cannot be imported: {error}. Remove that option, and add what it "
            "does to the Taurus file afterwards, such as `upload-files` for a form with files."
        ) from None
    given: dict[str, Any] = {}
    for option, value in options:
        name = _SHORT.get(option[1:], option[2:])
        usual = defaults.get(name := _SYNONYMS.get(name, name), "idle")
        if name == "url":
            urls.append(value)
        elif usual == ():
            given[name] = [*given.get(name, ()), value]
        elif name in defaults:
            given[name] = usual is False or value
    flags = CurlFlags(**{name.replace("-", "_"): value for name, value in given.items()})
    requests = (flags.request(url if "://" in url else f"http://{url}") for url in urls)
    return [replace(each, headers=_sendable(each.headers)) for each in requests]


def _sendable(headers: Sequence[Header]) -> list[Header]:
    """A Host or a Connection that is in a command was put there on purpose."""
    typed = ("host", "connection")
    return [decodable(h) for h in headers if is_worth_sending(h[0]) or h[0].lower() in typed]


def _header(line: str) -> Header:
    match = re.fullmatch(rf"\s*({_TOKEN})\s*(?::([^\r\n]*)|;)", line)
    if not match:
        # The line is not repeated, since it may be a secret.
        raise StackmeterError("Write each --header on one line as 'Name: value'.")
    return match[1], (match[2] or "").strip()


def _text_or_file(value: str) -> str:
    return read_body(Path(value[1:])) if value.startswith("@") else value


def _form_data(value: str) -> str:
    if value.startswith("@") and Path(value[1:]).exists():
        return re.sub(r"[\r\n]", "", _text_or_file(value))
    if value.startswith("@"):
        console.print(printable(f"There is no file {value[1:]}, so {value} is sent as text."))
    return value


def _urlencoded(value: str) -> str:
    if "=" in value:
        name, _, content = value.partition("=")
    elif "@" in value:
        name, _, file = value.partition("@")
        content = read_body(Path(file))
    else:
        name, content = "", value
    return (f"{name}=" if name else "") + quote_plus(content)


def _cookies(value: str) -> str:
    """To curl, a value with no equals sign names a cookie jar."""
    if "=" in value:
        return value
    jar = MozillaCookieJar()
    try:
        jar.load(value, ignore_discard=True, ignore_expires=True)
    except (OSError, LoadError, UnicodeError):
        raise StackmeterError(
            "Give --cookie as 'name=value', or as a file that `curl --cookie-jar` wrote."
        ) from None
    return "; ".join(f"{cookie.name}={cookie.value}" for cookie in jar)
