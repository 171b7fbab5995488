"""The values that a run was given, and their search in logs, messages and labels."""

import base64
import html
import json
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from urllib.parse import quote, quote_plus, unquote_plus

from stackmeter.config.harmless import (
    describes_the_system,
    is_a_choice,
    is_a_place,
    is_reference,
    is_short_word,
    is_standard_header,
    is_wordlike,
)
from stackmeter.config.secrets import (
    CREDENTIAL_NAME,
    MASK,
    is_harmless,
    keys_in,
    masked_urls_in,
    values_of_body,
    values_of_url,
    without_values_of,
)

# A shorter value, or a short word, is masked only where its name is beside it.
_SHORTEST = 4
# SESSION_TOKEN is a credential, and SESSION_TABLE is not.
_IS_A_CREDENTIAL = re.compile(rf"({CREDENTIAL_NAME.pattern})(s|.?id)?\W*$", re.IGNORECASE)
# What a server made up itself. After a slash it is more likely the name of a file.
_KEY = re.compile(
    r"eyJ[\w-]{8,}\.[\w.-]+|(?:(?<=Bearer )|(?<=Basic ))[\w.+/=-]{8,}"
    r"|(?<![\w/.-])(?![0-9a-f]{40}\b)(?=[\w-]*?\d[A-Za-z]+\d+[A-Za-z])[\w-]{20,}"
)
_WORD_BEGINS = re.compile(r"(?<![A-Za-z0-9])|(?<=%\w\w)")
_WORD_ENDS = re.compile(r"(?![A-Za-z0-9])")


class _Search:
    """For many values in one pass, since a data file gives thousands and a log may be long."""

    def __init__(self, values: Iterable[str]) -> None:
        self._values = {each for each in values if len(each) >= _SHORTEST and each.strip("*")}
        self._lengths: dict[str, set[int]] = defaultdict(set)  # by how the values begin
        for value in self._values:
            self._lengths[value[:_SHORTEST]].add(len(value))

    def masked(self, text: str) -> str:
        parts, edge, lengths = [], 0, self._lengths
        for start in [i for i in range(len(text)) if text[i : i + _SHORTEST] in lengths]:
            ends = (start + length for length in lengths[text[start : start + _SHORTEST]])
            end = max((end for end in ends if self._is_at(text, start, end)), default=0)
            if end > edge:
                parts += [text[edge:start], MASK] if start >= edge else []
                edge = end
        return "".join([*parts, text[edge:]])

    def _is_at(self, text: str, start: int, end: int) -> bool:
        """Words count only whole, since a longer word may have them in it by chance."""
        if end > len(text) or (value := text[start:end]) not in self._values:
            return False
        is_whole = _WORD_BEGINS.match(text, start) and _WORD_ENDS.match(text, end)
        return bool(is_whole) or not is_wordlike(value)


class Secrets:
    def __init__(self) -> None:
        self._credentials: set[str] = set()
        self._suspects: set[str] = set()
        self._names: set[str] = set()
        self._public: set[str] = set()
        self._labels: dict[str, str] = {}
        self._taken: set[str] = set()
        self._repeats = Counter[str]()
        self._sought: _Search | None = None

    @classmethod
    def inherited(cls) -> "Secrets":
        """Those of this process's environment, which targets get and a Taurus file can read."""
        secrets = cls()
        for name, value in os.environ.items():
            is_word = value.isalpha() and is_wordlike(value) and not _IS_A_CREDENTIAL.search(name)
            if describes_the_system(name) or is_word:
                secrets._add_parts(value)
            else:
                secrets.add_setting(name, value)
        return secrets

    def add(self, values: Iterable[str]) -> None:
        """Values that are credentials for certain."""
        for value in values:
            self.add_setting("password", value)

    def add_setting(self, name: str, value: str) -> None:
        """A value that is secret unless it is known to be harmless."""
        is_credential = _IS_A_CREDENTIAL.search(name)
        if is_harmless(name if is_credential else "", value) or is_a_choice(name, value):
            return
        if is_a_place(value) and not (is_credential and "/" not in value):
            return
        # A server may echo just the token of "Bearer TOKEN", or one line of a key.
        lines = [value, *value.splitlines(), *re.findall(r"^\w+ +(\S+)$", value)]
        found = {
            form
            for line in map(str.strip, lines)
            if not is_reference(line)
            for form in _encodings(line)
        }
        (self._credentials if is_credential else self._suspects).update(found)
        self._add_parts(value)
        self._suspects.update(keys_in(value))
        self._sought = None

    def add_field(self, name: str, value: str) -> None:
        """One that is sent. Its name is kept, since other rows of a data file have other values."""
        self._names.update(filter(None, [name]))
        self.add_setting(name, value)

    def add_url(self, url: str) -> None:
        for name, value in values_of_url(url):
            self.add_field(name, value)

    def add_header(self, name: str, value: str) -> None:
        if not is_standard_header(name):
            self.add_field(name.lower(), value)
            for pair in values_of_body(value):  # cookies
                self.add_field(*pair)
            with suppress(ValueError):
                if value.startswith("Basic "):
                    self.add(base64.b64decode(value[6:]).decode().split(":", 1)[1:])

    def add_body(self, body: str) -> None:
        for name, value in values_of_body(body):
            self.add_field(name, value)
        self.add_setting("", body)

    def add_request(self, url: str, headers: Iterable[tuple[str, str]], body: str) -> None:
        self.add_url(url)
        for name, value in headers:
            self.add_header(name, value)
        self.add_body(body)

    def add_public(self, texts: Iterable[str]) -> None:
        """Names and paths. A setting whose words are among them, such as a table, is no secret."""
        self._public.update(texts)
        self._sought = None

    def exempt(self, values: Iterable[str]) -> None:
        """Values that the report shows in any case, such as a commit that a variable named."""
        self._suspects.difference_update(values)
        self._sought = None

    def without_known(self, text: str) -> str:
        if self._sought is None:
            public = "\n".join(self._public)
            suspects = (each for each in self._suspects if not _is_ordinary(each, public))
            self._sought = _Search(self._credentials.union(suspects))
        return self._sought.masked(text)

    def hide(self, text: str) -> str:
        """For the user's own words, such as a name: it masks known values and URLs' queries."""
        return masked_urls_in(self.without_known(text))

    def scrub(self, text: str) -> str:
        """For what a server or a tool may have said. It also masks what only looks secret."""
        text = self.hide(text)
        if self._names or CREDENTIAL_NAME.search(text):
            text = without_values_of(text, self._has_secret_values)
        return _KEY.sub(lambda key: key[0] if is_wordlike(key[0]) else MASK, text)

    def label(self, label: str) -> str:
        """The same for the same label and different for another, so that no figure changes."""
        if label not in self._labels:
            shown = hidden = self.hide(label)
            while shown in self._taken:
                self._repeats[hidden] += 1
                shown = f"{hidden} ({self._repeats[hidden] + 1})"
            self._labels[label] = shown
            self._taken.add(shown)
        return self._labels[label]

    def labels(self, labels: Iterable[str]) -> dict[str, str]:
        """Those that change. The others come first, so that they keep their names."""
        new = list(dict.fromkeys(labels))
        new.sort(key=lambda label: label not in self._labels and self.hide(label) != label)
        return {label: shown for label in new if (shown := self.label(label)) != label}

    def _has_secret_values(self, name: str) -> bool:
        return bool({name, name.lower()} & self._names or _IS_A_CREDENTIAL.search(name))

    def _add_parts(self, value: str) -> None:
        """Such as the password in a database's URL."""
        pairs = [pair for pair in values_of_body(value) if _IS_A_CREDENTIAL.search(pair[0])]
        for pair in [*pairs, *(values_of_url(value) if "://" in value else ())]:
            if len(pair[1]) < len(value):
                self.add_setting(*pair)


def _is_ordinary(value: str, public: str) -> bool:
    if is_short_word(value):
        return True
    whole = f"(?:{_WORD_BEGINS.pattern}){re.escape(value)}{_WORD_ENDS.pattern}"
    return is_wordlike(value) and value in public and bool(re.search(whole, public))


def _encodings(value: str) -> set[str]:
    """As a URL, JSON or HTML would carry it, and as it is once they are undone."""
    plain = {value, unquote_plus(value)}
    with suppress(ValueError):
        plain.add(json.loads(f'"{value}"'))
    encoders = (
        str,
        html.escape,
        lambda text: quote(text, safe="", errors="replace"),
        lambda text: quote_plus(text, errors="replace"),
        lambda text: json.dumps(text)[1:-1],
    )
    return {encode(each) for each in plain for encode in encoders}
