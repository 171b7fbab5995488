"""The one rule of importing: a request is sent as its source means, or it is named."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from stackmeter.config.problems import suggestion
from stackmeter.errors import StackmeterError
from stackmeter.importing.requests import Header, Imported, Request, bytes_of

MAX_REQUESTS = 2000
# JMeter makes each control character anew for every request.
MAX_CONTROL_CHARACTERS = 20_000

READS = ("GET", "HEAD")
ONLY_WITH_WRITES = "Anything but GET and HEAD is sent only with --writes."

# Taurus takes a key that begins with ^, ~ or $ as an order.
_HEADER_NAME = re.compile(r"(?![$^~])[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_HEADER_VALUE = re.compile(r"[\t\x20-\x7e\x80-\xff]*")
_CONTROL = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")
_OF_THE_FRAMING = ("content-length", "transfer-encoding")
_UNREADABLE_CODINGS = ("zstd", "dcb", "dcz")
_OF_A_WRONG_STRUCTURE = (
    AttributeError,
    LookupError,
    TypeError,
    ValueError,
    ArithmeticError,
    RecursionError,
)
_MOST_NAMED = 8


class LeftOutError(StackmeterError):
    """Why one request cannot be sent, and the remedy. The others go on."""


class Selection:
    """The requests of one source that will be sent, and what became of the others."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.requests: list[Request] = []
        self._left_out = defaultdict[tuple[str, bool], list[str]](list)
        self._notes = defaultdict[str, list[str]](list)

    @contextmanager
    def trying(self, name: str, malformed: str | None = None) -> Iterator[None]:
        """`malformed` is the reason to give where the source's structure has not been checked."""
        try:
            yield
        except LeftOutError as error:
            self.leave_out(name, str(error))
        except _OF_A_WRONG_STRUCTURE:
            if not malformed:
                raise
            self.leave_out(name, malformed)

    def leave_out(self, name: str, why: str, *, routine: bool = False) -> None:
        """Of the `routine` ones, such as a page's images, only the first few are named."""
        self._left_out[why, routine].append(name)

    def note(self, text: str, about: str | None = None) -> None:
        """Everything that the same `text` is `about` is listed after it."""
        self._notes[text] += [about] if about else []

    def add(self, request: Request) -> None:
        check_sendable(request)
        headers = []
        for name, value in request.headers:
            if name.lower() == "accept-encoding" and (readable := _readable(value)) != value:
                self.note("Accept-Encoding no longer offers zstd, which JMeter cannot read.")
                value = readable
            if name.lower() == "transfer-encoding":
                self.note("The body is sent with its length, not in chunks, by", request.name)
            if name.lower() not in _OF_THE_FRAMING:
                headers.append((name, value))
        if request.body and not request.header("Content-Type"):
            self.note("JMeter adds Content-Type: text/plain to the untyped body of", request.name)
        self.requests.append(replace(request, headers=headers))

    def keep_one_site(self, wanted: str | None, usual: str | None = None) -> None:
        """Unless one is named, the one with the most requests. A bare path belongs to any."""
        origins = Counter(each.origin for each in self.requests if each.origin)
        if not origins:
            return
        site = site_named(wanted, origins) if wanted else usual or origins.most_common(1)[0][0]
        for request in self.requests:
            if request.origin not in (site, ""):
                self.leave_out(request.name, another_site(request.origin))
        self.requests = [each for each in self.requests if each.origin in (site, "")]

    def imported(self) -> Imported:
        notes = [
            f"Left out {_listed(names, routine=routine)}. {why}"
            for (why, routine), names in self._left_out.items()
        ]
        for text, names in self._notes.items():
            notes.append(f"{text}: {', '.join(dict.fromkeys(names))}." if names else text)
        if not self.requests:
            nothing = f"{self.source} has no request that can be sent."
            raise StackmeterError("\n".join([nothing, *notes]))
        if len(self.requests) > MAX_REQUESTS:
            raise StackmeterError(
                f"That is {len(self.requests):,} requests, and the limit is {MAX_REQUESTS:,}. "
                "Record or describe only those that you want to measure."
            )
        return Imported(self.requests, notes, sum(map(len, self._left_out.values())))


def site_named(wanted: str, origins: Iterable[str]) -> str:
    known = list(dict.fromkeys(origins))
    for origin in known:
        if wanted.lower().rstrip("/") in (origin, origin.partition("://")[2]):
            return origin
    raise StackmeterError(f"There is no request to {wanted}. {suggestion(wanted, known)}")


def another_site(origin: str) -> str:
    return f"One site is measured at a time: --site {origin} chooses that one."


def check_sendable(request: Request) -> None:
    """Refuses what JMeter would send as something else."""
    if request.method == "CONNECT":
        raise LeftOutError("CONNECT only opens a proxy's tunnel, so there is nothing to measure.")
    if not re.fullmatch(r"[A-Z-]+", request.method):
        raise LeftOutError(f"{request.method} is not an HTTP method. Give one such as POST.")
    if re.search(r"[\x00-\x20\x7f]", request.path_and_query):
        raise LeftOutError("A URL cannot hold a space or a line break. Write a space as %20.")
    if re.search(r"[\ud800-\udc7f\udd00-\udfff]", request.url + request.body_text + request.name):
        raise LeftOutError("It holds half of a character, such as of an emoji. Mend the source.")
    check_headers(request.headers)
    if request.body and request.method == "HEAD":
        raise LeftOutError("JMeter sends no body with HEAD. Remove the body, or use GET.")
    if len(_CONTROL.findall(bytes_of(request.body or ""))) > MAX_CONTROL_CHARACTERS:
        raise LeftOutError(
            "So large a binary body cannot be kept in a plan. Save it as a file, and name that as "
            "`body-file` in a Taurus file."
        )


def check_headers(headers: Sequence[Header]) -> None:
    for name, value in headers:
        if not _HEADER_NAME.fullmatch(name):  # it is not repeated, since it may be a secret
            raise LeftOutError("A header's name has a character that cannot be sent. Mend it.")
        if not _HEADER_VALUE.fullmatch(value):
            raise LeftOutError(
                f"The header {name} has a character that JMeter cannot send. Percent-encode it."
            )


def _readable(codings: str) -> str:
    offered = [each.strip() for each in codings.split(",")]
    kept = [each for each in offered if each.partition(";")[0].strip() not in _UNREADABLE_CODINGS]
    return codings if kept == offered else ", ".join(kept) or "identity"


def _listed(names: Sequence[str], *, routine: bool) -> str:
    each = list(dict.fromkeys(names))
    shown = each[:_MOST_NAMED] if routine else each
    more = f" and {len(each) - len(shown)} more" if len(shown) < len(each) else ""
    count = f"{len(names)} requests: " if names[1:] else ""
    return f"{count}{', '.join(shown)}{more}"
