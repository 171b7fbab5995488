"""Values that must never reach the run folder, and the one rule by which they are known."""

import re
from collections.abc import Iterable, Iterator

MASK = "***"
SECRET_NAME = re.compile(
    r"password|passwd|secret|token|api.?key|credential|authorization", re.IGNORECASE
)
# Wider, for what is written to a file that people share. A harmless match costs only an export.
CREDENTIAL_NAME = re.compile(
    rf"{SECRET_NAME.pattern}|cookie|session|[cx]srf|jwt|signature|passphrase|passcode"
    r"|(?<![a-z])(auth|key|pass|pwd|pin|otp|sig|sid)(?![a-z])|(access|private|subscription).?key",
    re.IGNORECASE,
)

# Shorter values, such as WORKERS=4, cannot be told from ordinary text. No setting is written to
# the run folder with them; only a target that echoes one could put it there.
SHORTEST = 4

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


def named_values(text: str, names: re.Pattern[str] = SECRET_NAME) -> Iterator[re.Match[str]]:
    """The pairs in `text` whose `name` marks their `value` as secret."""
    if names.search(text):
        for pattern in _NAMED_VALUES:
            yield from (pair for pair in pattern.finditer(text) if names.search(pair["name"]))


def without_named_secrets(text: str) -> str:
    edge = len(text)
    for start, end in sorted((pair.span("value") for pair in named_values(text)), reverse=True):
        text, edge = text[:start] + MASK + text[min(end, edge) :], start
    return text


class Secrets:
    def __init__(self) -> None:
        self._values: set[str] = set()

    def add(self, values: Iterable[str]) -> None:
        for value in values:
            # A server may echo just the token of "Bearer TOKEN" or of "session=TOKEN".
            tokens = re.findall(r"[^\s=;,]{8,}", value)
            self._values.update(each for each in [value, *tokens] if len(each) >= SHORTEST)

    def scrub(self, text: str) -> str:
        for value in sorted(self._values, key=len, reverse=True):
            text = text.replace(value, MASK)
        return without_named_secrets(text)
