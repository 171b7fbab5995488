"""What every source is read into: requests, as they are to go on the wire."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

Header = tuple[str, str]


@dataclass(frozen=True)
class Request:
    method: str
    url: str  # whole, or else from the path on
    headers: Sequence[Header] = ()
    body: str | None = None
    follow_redirects: bool = False
    label: str | None = None

    @property
    def origin(self) -> str:
        url = urlsplit(self.url)
        return f"{url.scheme}://{url.netloc.rpartition('@')[2]}".lower() if url.netloc else ""

    @property
    def path(self) -> str:
        return urlsplit(self.url).path or "/"

    @property
    def path_and_query(self) -> str:
        return self.path + (f"?{query}" if (query := urlsplit(self.url).query) else "")

    @property
    def all_headers(self) -> list[Header]:
        """With the one that a user and password in the URL stand for."""
        url = urlsplit(self.url)
        if url.username is None or self.header("Authorization"):
            return list(self.headers)
        return [
            *self.headers,
            basic_login(f"{unquote(url.username)}:{unquote(url.password or '')}"),
        ]

    def header(self, name: str) -> str | None:
        return next((value for key, value in self.headers if key.lower() == name.lower()), None)


@dataclass(frozen=True)
class Imported:
    requests: Sequence[Request]
    notes: Sequence[str] = ()  # what was left out, and why
    keeps_cookies: bool = False
    cookies: Sequence[tuple[str, str]] = ()  # that each user has from the start
    # Credentials that the source asks for and does not hold: what stands in for each in the
    # requests, by the name of its environment variable.
    wanted: dict[str, str] = field(default_factory=dict)


def basic_login(user_and_password: str) -> Header:
    return "Authorization", f"Basic {base64.b64encode(user_and_password.encode()).decode()}"


def is_worth_sending(name: str) -> bool:
    """Whether a recorded header means the same on another connection, to another server."""
    of_the_connection = ("host", "content-length", "transfer-encoding", "connection", "keep-alive")
    return not name.startswith(":") and name.lower() not in of_the_connection


def decodable(header: Header) -> Header:
    """JMeter could not read an answer in zstd, which browsers accept."""
    name, value = header
    if name.lower() != "accept-encoding":
        return header
    known = [
        each.strip() for each in value.split(",") if each.strip() not in ("zstd", "dcb", "dcz")
    ]
    return name, ", ".join(known) or "identity"
