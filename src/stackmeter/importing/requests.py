"""What every source is read into: requests, as they are to go on the wire."""

import base64
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

Header = tuple[str, str]  # each character of its value is one byte
Body = str | bytes  # text is sent as UTF-8

FORM = "application/x-www-form-urlencoded"
STAND_IN = "stackmeter-stand-in-"


@dataclass(frozen=True)
class Request:
    method: str
    url: str  # whole, or else from the path on
    headers: Sequence[Header] = ()
    body: Body | None = None
    follow_redirects: bool = False
    label: str | None = None
    recorded_status: int | None = None

    @property
    def origin(self) -> str:
        url = self._split
        return f"{url[0]}://{url[1].rpartition('@')[2]}".lower() if url[1] else ""

    @property
    def host(self) -> str:
        return re.sub(r"^\w+://|:\d*$", "", self.origin)

    @property
    def path(self) -> str:
        return self.path_and_query.partition("?")[0]

    @property
    def path_and_query(self) -> str:
        rest = self._split[2].partition("#")[0]
        return rest if rest.startswith("/") else f"/{rest}"

    @property
    def name(self) -> str:
        """It holds no value from a query."""
        return self.label or f"{self.method} {self.path}"

    @property
    def body_text(self) -> str:
        """What JMeter turns into the body, with `body_encoding`."""
        return self.body.decode("latin-1") if isinstance(self.body, bytes) else self.body or ""

    @property
    def body_encoding(self) -> str:
        return "ISO-8859-1" if isinstance(self.body, bytes) else "UTF-8"

    @property
    def all_headers(self) -> list[Header]:
        """With the one that a user and password in the URL stand for."""
        login, given, _ = self._split[1].rpartition("@")
        if not given or self.header("Authorization"):
            return list(self.headers)
        user, _, password = login.partition(":")
        return [*self.headers, basic_login(f"{unquote(user)}:{unquote(password)}")]

    def header(self, name: str) -> str | None:
        return header_in(self.headers, name)

    @property
    def _split(self) -> tuple[str, str, str]:
        """The scheme, the authority, and the rest with every character that it was given."""
        parts = re.fullmatch(r"(?s)(\w+)://([^/?#]*)(.*)", self.url)
        return (parts[1], parts[2], parts[3]) if parts else ("", "", self.url)


@dataclass(frozen=True)
class Imported:
    requests: Sequence[Request]
    notes: Sequence[str] = ()  # what was left out or changed, why, and what to do about it
    left_out: int = 0
    keeps_cookies: bool = False
    cookies: Sequence[tuple[str, str]] = ()  # that each user has from the start
    # By the name of an environment variable: what stands in for one that the source asks for,
    # and the value of one that it has read.
    wanted: Mapping[str, str] = field(default_factory=dict)
    from_environment: Mapping[str, str] = field(default_factory=dict)
    functions: Mapping[str, str] = field(default_factory=dict)  # JMeter's, by their stand-ins
    params: Mapping[str, str] = field(default_factory=dict)  # that the user gave


def stand_in(name: str) -> str:
    """Text for a value that is known only later. No URL's encoding changes it."""
    return f"{STAND_IN}{name.encode().hex()}-"


def header_in(headers: Sequence[Header], name: str) -> str | None:
    return next((value for key, value in headers if key.lower() == name.lower()), None)


def with_defaults(headers: Sequence[Header], defaults: Sequence[Header]) -> list[Header]:
    return [*(each for each in defaults if header_in(headers, each[0]) is None), *headers]


def bytes_of(text: Body) -> bytes:
    """A shell's argument may hold bytes that are not UTF-8."""
    return text if isinstance(text, bytes) else text.encode(errors="surrogateescape")


def body_of(data: bytes) -> Body:
    """Text where it can be, so that people can read and edit it."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data


def in_utf8(header: Header) -> Header:
    return header[0], bytes_of(header[1]).decode("latin-1")


def as_javascript_sends(header: Header) -> Header:
    """In Latin-1. Text beyond that comes from a tool that shows the bytes as UTF-8."""
    return header if max(header[1], default="") <= "\xff" else in_utf8(header)


def basic_login(user_and_password: str) -> Header:
    return "Authorization", f"Basic {base64.b64encode(bytes_of(user_and_password)).decode()}"
