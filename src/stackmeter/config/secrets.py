"""Mask a value where its place shows that it is one: in a URL, a header or a body.

The rule is the same everywhere: a value is shown only if it is known to be harmless.
`known_secrets.py` finds the same values in text that has no such structure.
"""

import re
from collections.abc import Callable, Iterator

from stackmeter.config.harmless import (
    is_a_choice,
    is_plain,
    is_reference,
    is_standard_header,
    is_wordlike,
)

MASK = "***"
SECRET_NAME = re.compile(
    r"password|passwd|secret|token|api.?key|credential|authorization", re.IGNORECASE
)
# Wider. Under such a name even a small number is hidden.
CREDENTIAL_NAME = re.compile(
    rf"{SECRET_NAME.pattern}|cookie|session|[cx]srf|jwt|signature|passphrase|passcode"
    r"|(?<![a-z])(auth|key|pass|pwd|pin|otp|sig|sid|cv[cv])(?![a-z])"
    r"|(access|private|subscription).?key",
    re.IGNORECASE,
)

_NAME = r"(?P<name>[\w.\[\]%-]{1,200})"
# As in a query or a form, in JSON, in XML and in a multipart body.
_NAMED_VALUES = [
    re.compile(pattern)
    for pattern in (
        rf"""(?<![\w.\[\]%-]){_NAME}=(?P<value>[^&\s"'<>;]+)""",
        rf'"{_NAME}"\s*:\s*"(?P<value>(?:\\.|[^"\\])+)"',
        rf"<(?:\w+:)?{_NAME}>(?P<value>[^<]+)</",
        rf'name="{_NAME}"\r\n\r\n(?P<value>[^\r\n]+)',
    )
]
_ANY_NAME = re.compile("")
_LOGIN = re.compile(r"(?<=://)(?P<value>[^/?#\s]*|[^/=\s]*)@")
_FIELD = re.compile(r"(?<![^&;#?])(?:(?P<name>[^&;#?=]*)=)?(?P<value>[^&#]+)")
# In a sentence a URL ends at a space or a quote, and the sentence's punctuation is no part of it.
_FIELD_IN_TEXT = re.compile(
    rf"""(?:[?&;#]{_NAME}=|\?)(?P<value>[^&#\s"'<>`]*[^&#\s"'<>`.,;:)\]])"""
)
_JSON_PART = re.compile(
    r'"(?P<key>(?:\\.|[^"\\])*)"\s*:|"(?P<text>(?:\\.|[^"\\])*)"?|(?P<bare>[^\s"\[\]{},:]+)'
)
_FORM = re.compile(r"[\w.\[\]%+-]+=[^&\n]*(&[^&\n]*)*")
_LONG_RUN = re.compile(r"[A-Za-z0-9]{8,}")
_UUID = re.compile(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")

_Span = tuple[str, int, int]  # a value's name, start and end


def is_harmless(name: str, value: str) -> bool:
    if value in (MASK, "true", "false", "null") or is_reference(value):
        return True
    return not CREDENTIAL_NAME.search(name) and (is_plain(value) or is_a_choice(name, value))


def masked(name: str, value: str) -> str:
    return value if is_harmless(name, value) else MASK


def masked_header(name: str, value: str) -> str:
    return value if is_standard_header(name) else masked(name, value)


def masked_url(url: str) -> str:
    """A whole URL or a path, without its credentials and the values of its query."""
    url = re.sub(r"^(\w+://)?([^/?#]*|[^/=]*)@", rf"\1{MASK}@", url)
    return _without(url, _query_spans(url))


def masked_urls_in(text: str) -> str:
    text = _LOGIN.sub(f"{MASK}@", text)
    return _without(text, _field_spans(_FIELD_IN_TEXT.finditer(text)))


def masked_body(body: str) -> str:
    """JSON and forms keep their names. Of any other body, nothing is known to be harmless."""
    if _is_json(body):
        return only_words(_without(body, _json_spans(body)))
    if _FORM.fullmatch(body):
        return only_words(_without(body, _field_spans(_FIELD.finditer(body))))
    return masked("", body)


def masked_answer(body: str) -> str:
    """Of a success, which may have been a login. A page keeps its words."""
    return masked_body(body) if _is_json(body) else only_words(body)


def only_words(text: str) -> str:
    """For what a server said, which is quoted for its words: without anything like a key."""
    text = _UUID.sub(MASK, text)
    return _LONG_RUN.sub(lambda run: run[0] if is_wordlike(run[0]) else MASK, text)


def keys_in(text: str) -> Iterator[str]:
    """What `only_words` would hide."""
    yield from (each[0] for each in _UUID.finditer(text))
    yield from (run for run in _LONG_RUN.findall(text) if not is_wordlike(run))


def values_of_url(url: str) -> Iterator[tuple[str, str]]:
    for login in _LOGIN.finditer(url):
        user, colon, password = login["value"].partition(":")
        yield "password", password if colon else user
    yield from ((name, url[start:end]) for name, start, end in _query_spans(url))


def values_of_body(body: str) -> Iterator[tuple[str, str]]:
    if _is_json(body):
        yield from ((name, body[start:end]) for name, start, end in _json_spans(body))
    yield from ((pair["name"], pair["value"]) for pair in named_values(body, _ANY_NAME))


def named_values(text: str, names: re.Pattern[str] = SECRET_NAME) -> Iterator[re.Match[str]]:
    """The pairs in `text` whose `name` marks their `value` as secret."""
    if names.search(text):
        for pattern in _NAMED_VALUES:
            yield from (pair for pair in pattern.finditer(text) if names.search(pair["name"]))


def without_values_of(text: str, chosen: Callable[[str], object]) -> str:
    """Masks the pairs whose names are `chosen`, wherever in `text` they are."""
    pairs = (pair for pair in named_values(text, _ANY_NAME) if chosen(pair["name"]))
    return _without(text, ((pair["name"], *pair.span("value")) for pair in pairs))


def _is_json(body: str) -> bool:
    return body.lstrip().startswith(("{", "["))


def _query_spans(url: str) -> Iterator[_Span]:
    if start := re.search(r"[?#;]", url):
        yield from _field_spans(_FIELD.finditer(url, start.end()))


def _field_spans(fields: Iterator[re.Match[str]]) -> Iterator[_Span]:
    """A field with no `=` is a name if it reads like one, as in `?wsdl`."""
    for field in fields:
        name = field["name"] or ""
        if not is_wordlike(name) and not field["value"].strip("="):  # base64 and its padding
            yield "", field.start("name"), field.end()
        elif name or not is_wordlike(field["value"]):
            yield name, *field.span("value")


def _json_spans(text: str) -> Iterator[_Span]:
    """Not by a parser, since the text may be cut short or hold a plan's `${...}`."""
    name = ""
    for part in _JSON_PART.finditer(text):
        if part.lastgroup == "key":
            name = part["key"]
        else:
            yield name, *part.span(part.lastgroup or 0)


def _without(text: str, spans: Iterator[_Span]) -> str:
    parts, edge = [], 0
    for name, start, end in sorted(spans, key=lambda span: span[1:]):
        if end > edge and not is_harmless(name, text[start:end]):
            parts += [text[edge:start], MASK] if start >= edge else []
            edge = end
    return "".join([*parts, text[edge:]])
