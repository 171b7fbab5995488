"""Work out the request that curl would send for its flags."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from http.cookiejar import LoadError, MozillaCookieJar
from pathlib import Path
from urllib.parse import quote, quote_plus

from stackmeter.importing.bodies import Part, multipart, read_body
from stackmeter.importing.requests import (
    FORM,
    Body,
    Header,
    Request,
    basic_login,
    body_of,
    bytes_of,
    header_in,
    in_utf8,
    with_defaults,
)
from stackmeter.importing.selection import LeftOutError, check_headers, check_sendable

DATA_FLAGS = ("data", "data_raw", "data_binary", "data_urlencode", "json")
FORM_FLAGS = ("form", "form_string")

_QUOTED_OR_BARE = r'\s*(?:"((?:\\.|[^"\\])*)"|([^;]*?))\s*(?:;|\Z)'


@dataclass(frozen=True)
class CurlFlags:
    """Named after curl's long options."""

    method: str | None = None
    header: Sequence[str] = ()
    # Each is a flag's name and its value, in the order typed.
    data: Sequence[tuple[str, str]] = ()
    form: Sequence[tuple[str, str]] = ()
    upload_file: str | None = None
    url_query: Sequence[str] = ()
    user: str | None = None
    oauth2_bearer: str | None = None
    cookie: Sequence[str] = ()
    user_agent: str | None = None
    referer: str | None = None
    range: str | None = None
    compressed: bool = False
    location: bool = False
    head: bool = False
    get: bool = False
    stdin: bytes | None = None  # what @- stands for

    def request(self, url: str) -> Request:
        kind, body = self._body()
        queries = [q[1:] if q.startswith("+") else self._urlencoded(q) for q in self.url_query]
        if self.get and self.data and body is not None:
            queries, body = [bytes_of(body).decode(errors="surrogateescape")], None
        url = self._with(url.partition("#")[0], "&".join(queries))
        usual = "PUT" if self.upload_file else "GET" if body is None else "POST"
        method = (self.method or ("HEAD" if self.head else usual)).upper()
        is_json = any(flag == "json" for flag, _ in self.data)
        implied = [("Accept", "application/json" if is_json else "*/*")]
        if is_json or (kind and body is not None):
            implied.append(("Content-Type", "application/json" if is_json else kind))
        headers = self.headers(url, implied)
        if self.form:  # curl adds its boundary to a type that is given
            headers = [(k, kind if k.lower() == "content-type" else v) for k, v in headers]
        request = Request(method, url, headers, body, self.location)
        check_sendable(request)
        return request

    def headers(self, url: str, implied: Sequence[Header] = ()) -> list[Header]:
        """One that is given takes the place of any that another flag implies."""
        if self.user is not None and ":" not in self.user:
            raise LeftOutError("Give --user as name:password. The number of users is --users.")
        others = {
            "User-Agent": self.user_agent,
            "Referer": self.referer and self.referer.removesuffix(";auto"),
            "Cookie": ";".join(filter(None, (_cookies(each, url) for each in self.cookie))),
            "Accept-Encoding": "deflate, gzip, br" if self.compressed else None,
            "Range": self.range and f"bytes={self.range}",
            "Authorization": self.oauth2_bearer and f"Bearer {self.oauth2_bearer}",
        }
        if self.user and not self.oauth2_bearer:
            others["Authorization"] = basic_login(self.user)[1]
        implied = [*implied, *((name, value) for name, value in others.items() if value)]
        implied = [each for each in implied if each[0].lower() not in self._removed]
        headers = list(map(in_utf8, with_defaults(self._given, implied)))
        check_headers(headers)
        return headers

    def differences(self) -> Iterator[str]:
        """How JMeter's request will be unlike curl's, beyond what the manual says of them all."""
        if self.method and self.method != self.method.upper():
            yield "The method is sent in capitals."
        if self.user_agent == "" or self._removed & {"user-agent", "host"}:
            yield "User-Agent and Host cannot be removed, so JMeter sends its own."

    @property
    def _lines(self) -> list[tuple[str, str | None]]:
        """`Name:` with no value removes a header, and `Name;` sends it empty."""
        lines: list[str] = []
        for given in self.header:
            if given.startswith("@"):
                text = self._file(given[1:]).decode(errors="surrogateescape")
                lines += filter(None, re.split(r"[\r\n]", text))
            else:
                lines.append(given)
        pairs = []
        for line in lines:
            if not (parts := re.fullmatch(r"\s*([^\s:;]+)\s*(?::([^\r\n]*)|;)", line)):
                # The line is not repeated, since it may be a secret.
                raise LeftOutError("Write each --header on one line as 'Name: value'.")
            pairs.append((parts[1], "" if parts[2] is None else parts[2].strip(" \t") or None))
        return pairs

    @property
    def _given(self) -> list[Header]:
        return [(name, value) for name, value in self._lines if value is not None]

    @property
    def _removed(self) -> set[str]:
        return {name.lower() for name, value in self._lines if value is None}

    def _with(self, url: str, query: str) -> str:
        address, mark, own = url.partition("?")
        if self.upload_file and self.upload_file != "-" and address.endswith("/"):
            address += quote(Path(self.upload_file).name)
        return f"{address}?{own and own + '&'}{query}" if query else address + mark + own

    def _body(self) -> tuple[str, Body | None]:
        """With its type."""
        if sum(map(bool, (self.data, self.form, self.upload_file))) > 1:
            raise LeftOutError("curl sends only one of --data, --form and --upload-file. Keep one.")
        if self.range and (self.data or self.form or self.upload_file) and not self.get:
            raise LeftOutError("With a body, give --range as a Content-Range header.")
        if self.upload_file:
            return "", body_of(self._file(self.upload_file))
        if self.form:
            parts = [self._form_part(flag, value) for flag, value in self.form]
            return multipart(parts, header_in(self._given, "Content-Type"))
        joined = b""
        for number, (flag, value) in enumerate(self.data):
            joined += (b"&" if number and flag != "json" else b"") + self._data(flag, value)
        return FORM, body_of(joined) if self.data else None

    def _data(self, flag: str, value: str) -> bytes:
        if flag == "data_urlencode":
            return bytes_of(self._urlencoded(value))
        if flag == "data_raw" or not value.startswith("@"):
            return bytes_of(value)
        content = self._file(value[1:])
        return re.sub(rb"[\r\n\0]", b"", content) if flag == "data" else content

    def _urlencoded(self, value: str) -> str:
        if "=" in value:
            name, _, text = value.partition("=")
            content = bytes_of(text)
        elif "@" in value:
            name, _, file = value.partition("@")
            content = self._file(file)
        else:
            name, content = "", bytes_of(value)
        return (f"{name}=" if name else "") + quote_plus(content)

    def _form_part(self, flag: str, given: str) -> Part:
        name, equals, value = given.partition("=")
        if not equals:
            raise LeftOutError("Write each --form as name=value or name=@file.")
        if flag == "form_string":
            return Part(name, value)
        mark = value[0] if value.startswith(("@", "<")) else ""
        content, rest = _form_word(value[len(mark) :])
        options = {"filename": Path(content).name} if mark == "@" else {}
        while rest:
            key, _, rest = rest.lstrip().partition("=")
            text, rest = _form_word(rest)
            if key == "charset" and "type" in options:
                options["type"] += f"; charset={text}"
            elif key in ("type", "filename"):
                options[key] = text
            else:
                raise LeftOutError(
                    "After a ; in --form, only type= and filename= are read. To send a ; as text, "
                    "use --form-string."
                )
        data = self._file(content) if mark else content
        return Part(name, data, options.get("filename"), options.get("type"))

    def _file(self, name: str) -> bytes:
        if name != "-":
            return read_body(Path(name))
        if self.stdin is None:
            raise LeftOutError("What is piped into curl is not known. Give it as @FILE.")
        return self.stdin


def _form_word(text: str) -> tuple[str, str]:
    """The text up to the next semicolon outside quotes, and the rest."""
    word = re.match(_QUOTED_OR_BARE, text, re.DOTALL | re.ASCII)
    assert word  # it matches any text
    return word[2] or re.sub(r'\\([\\"])', r"\1", word[1] or ""), text[word.end() :]


def _cookies(value: str, url: str) -> str:
    """To curl, a value with no equals sign names a cookie jar, which may serve other sites too."""
    if "=" in value or not value:
        return value
    jar = MozillaCookieJar()
    try:
        jar.load(value, ignore_discard=True, ignore_expires=True)
    except (OSError, LoadError, UnicodeError):
        raise LeftOutError(
            "Give --cookie as 'name=value', or as a file that `curl --cookie-jar` wrote."
        ) from None
    host = Request("GET", url if "://" in url else f"http://{url}").host
    own = [each for each in jar if f".{host}".endswith(f".{each.domain.lstrip('.')}")]
    if not own:
        raise LeftOutError(f"{value} holds no cookie for {host}. Give --cookie as 'name=value'.")
    return "; ".join(f"{cookie.name}={cookie.value}" for cookie in own)
