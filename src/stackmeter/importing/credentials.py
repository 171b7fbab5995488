"""Take the credentials out of requests, and put references to them in their place."""

import re
from collections.abc import Callable, Iterator

from stackmeter.config.secrets import CREDENTIAL_NAME, named_values

_JSON_WEB_TOKEN = re.compile(r"eyJ[\w-]+\.[\w-]+\.[\w-]*")
_SCHEME = re.compile(r"(Bearer|Basic|Token|Digest) +", re.IGNORECASE)
_TELLING_LENGTH = 8  # a shorter credential is not looked for elsewhere in the text


class Credentials:
    def __init__(self) -> None:
        self.names: dict[str, str] = {}  # of the variables that are referred to, by value
        self.exported_as: dict[str, str] = {}  # where the environment has one under another name
        self.used: set[str] = set()

    def add_variable(self, name: str, value: str) -> None:
        """One that the source has named. A short value cannot be told from other text."""
        if len(value) >= _TELLING_LENGTH and value not in self.names:
            self.add(name, value)
            self.exported_as[self.names[value]] = name

    def add(self, name: str, value: str) -> None:
        if value and value not in self.names:
            words = re.findall(r"[A-Za-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name))
            stem = re.sub(r"^(?=\d)", "_", "_".join(words).upper())
            # A run refuses to start without one whose name marks it as a credential.
            stem = stem if CREDENTIAL_NAME.search(stem) else f"{stem}_SECRET"
            spellings = (f"{stem}_{number}" for number in range(2, len(self.names) + 3))
            taken = set(self.names.values())
            self.names[value] = next(each for each in (stem, *spellings) if each not in taken)

    @property
    def variables(self) -> dict[str, str]:
        """The environment's name for each that has been referred to."""
        used = (name for name in self.names.values() if name in self.used)
        return {name: self.exported_as.get(name, name) for name in used}

    def find_in(self, text: str, header: str | None, but_not: str | None = None) -> None:
        """Values that hold `but_not` are passed over."""
        for name, value, _ in _found(text, header):
            if not (but_not and but_not in value):
                self.add(name, value)

    def replaced(
        self,
        text: str,
        header: str | None,
        plain: Callable[[str], str],
        refer: Callable[[str], str],
    ) -> str:
        """`plain` writes the text between credentials, and `refer` a credential's variable."""
        places = [(at, value) for _, value, at in _found(text, header) if value in self.names]
        for value in self.names:
            if len(value) >= _TELLING_LENGTH and value in text:
                places += [(each.start(), value) for each in re.finditer(re.escape(value), text)]
        written, done = "", 0
        for start, value in sorted(places, key=lambda place: (place[0], -len(place[1]))):
            if start >= done:
                written += plain(text[done:start]) + refer(self.names[value])
                done = start + len(value)
                self.used.add(self.names[value])
        return written + plain(text[done:])


def _found(text: str, header: str | None) -> Iterator[tuple[str, str, int]]:
    """Each credential's name, value and place. `header` is the name that the whole text has."""
    if header and CREDENTIAL_NAME.search(header):
        scheme = _SCHEME.match(text)
        start = scheme.end() if scheme else 0
        name = header if not scheme else "CREDENTIALS" if "asic" in scheme[0] else "TOKEN"
        yield name, text[start:], start
        return
    for pair in named_values(text, CREDENTIAL_NAME):
        yield pair["name"], pair["value"], pair.start("value")
    for token in _JSON_WEB_TOKEN.finditer(text):
        yield "TOKEN", token[0], token.start()
    for login in re.finditer(r"://[^/\s:@]*:([^/\s@]+)@", text):
        yield "PASSWORD", login[1], login.start(1)
