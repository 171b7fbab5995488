"""Find the values in a plan, and keep them out of its labels and of its saved copy."""

import csv
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from lxml import etree

from stackmeter.config.harmless import is_a_place, is_short_word, is_standard_header, is_wordlike
from stackmeter.config.known_secrets import Secrets
from stackmeter.config.secrets import (
    CREDENTIAL_NAME,
    MASK,
    masked,
    masked_url,
    masked_urls_in,
    only_words,
    without_values_of,
)
from stackmeter.jmeter.data_sets import plan_data_sets
from stackmeter.jmeter.jmx import Node, copy_of_plan, plan_xml
from stackmeter.jmeter.variables import Variables

# The fields that say what a plan does. Any other, a plugin's too, may hold what it sends.
_STRUCTURE = re.compile(
    r"(.*\.)?(domain|port|protocol|method|implementation|path|filename|mimetype|paramname"
    r"|(content|file)Encoding|name|metadata|variableNames|delimiter|shareMode|on_sample_error"
    r"|refname|referenceNames|regex|template|jsonPathExprs|JSON_PATH|scriptLanguage|test_field"
    r"|scope|policy)"
)
_PAIRS = ("Header.value", "Argument.value", "Cookie.value")
_MOST_ROWS = 10_000
_MOST_BYTES = 1_000_000
_LITERAL = re.compile(r"""["']([^"'\s]{4,})["']""")


@dataclass(frozen=True)
class _Field:
    element: etree._Element
    kind: Literal["structure", "url", "header", "parameter", "body", "credential", "other"]
    name: str

    @property
    def text(self) -> str:
        return self.element.text or ""

    @property
    def sent(self) -> str:
        """The part that goes into a query, a header or a body."""
        if self.kind == "url":
            return self.text.partition("?")[2]
        return "" if self.kind in ("structure", "other") else self.text

    @property
    def is_renewable(self) -> bool:
        return self.kind in ("header", "credential") or bool(CREDENTIAL_NAME.search(self.name))


class PlanValues:
    """`properties` has one set of them for each target."""

    def __init__(self, plan: Node, properties: Sequence[Mapping[str, str]], folder: Path) -> None:
        self._folder = folder
        self._plan, self._fields = plan, list(_fields(plan))
        distinct = {tuple(each.items()): each for each in properties}.values()
        self._variants = [(each, Variables(plan, each)) for each in distinct]

    @property
    def labels(self) -> list[str]:
        return [node.name for node in self._plan.descendants()]

    def add_to(self, secrets: Secrets) -> None:
        secrets.add_public(map(masked_urls_in, self.labels))
        for properties, variables in self._variants:
            sent = self._properties_behind(variables, [field.sent for field in self._fields])
            for field in self._fields:
                _add_field(secrets, field, variables.resolve(field.text))
            for name, value in properties.items():
                secrets.add_url(value)
                if name in sent or CREDENTIAL_NAME.search(name) or not is_wordlike(value):
                    secrets.add_setting(name, value)

    def add_files_to(self, secrets: Secrets) -> None:
        """The files that are sent as bodies, and the columns of data files that are sent."""
        properties, variables = self._variants[0]
        for field in self._fields:
            file = (
                self._folder / variables.resolve(field.text) if field.name == "File.path" else None
            )
            if file and os.path.isfile(file):  # noqa: PTH113
                with suppress(OSError, UnicodeError), file.open(encoding="utf-8") as text:
                    secrets.add_body(text.read(_MOST_BYTES))
        sent = set(re.findall(r"\$\{([\w.-]+)\}", "\n".join(field.sent for field in self._fields)))
        for data_set in plan_data_sets(self._plan, properties, self._folder):
            if data_set.file and data_set.element.get("stackmeter.checked"):  # so it is plain CSV
                names = data_set.element.get("variableNames")
                for name, value in _cells(data_set.file, names.split(",") if names else None):
                    if name in sent and (CREDENTIAL_NAME.search(name) or not is_wordlike(value)):
                        secrets.add_setting(name, value)

    def shown(self, properties: Mapping[str, str]) -> dict[str, str]:
        """A word or a file may be shown too, if no request sends it."""
        sent = self._properties_behind(self._variants[0][1], [each.sent for each in self._fields])
        return {
            name: value
            if (is_short_word(value) or is_a_place(value))
            and not (name in sent or CREDENTIAL_NAME.search(name))
            else masked("password" if name in self._renewable_properties() else name, value)
            for name, value in properties.items()
        }

    def lasting(self, properties: Mapping[str, str]) -> Iterator[str]:
        """The masked values that must be the same when a run is resumed. Credentials need not."""
        renewable = self._renewable_properties()
        fields = (f.text for f in self._fields if f.kind != "structure" and not f.is_renewable)
        values = (
            value
            for name, value in properties.items()
            if not (name in renewable or CREDENTIAL_NAME.search(name))
        )
        return (without_values_of(text, CREDENTIAL_NAME.search) for text in (*fields, *values))

    def rename(self, labels: Mapping[str, str]) -> None:
        """In the plan itself, so that nothing after JMeter sees the old label."""
        for node in self._plan.descendants():
            if node.name in labels:
                node.element.set("testname", labels[node.name])

    def _renewable_properties(self) -> set[str]:
        texts = [field.text for field in self._fields if field.is_renewable]
        return self._properties_behind(self._variants[0][1], texts)

    @staticmethod
    def _properties_behind(variables: Variables, texts: Sequence[str]) -> set[str]:
        return variables.properties_behind("\n".join(texts))


def masked_xml(plan: Node, secrets: Secrets) -> bytes:
    copy = copy_of_plan(plan)
    document = copy.element.getroottree()
    etree.strip_tags(document, etree.Comment)
    for field in _fields(copy):
        field.element.text = secrets.hide(_shown(field))
        if field.text == MASK and field.name.lstrip("-").isdecimal():  # JMeter's hash of the text
            field.element.set("name", "0")
    for element in document.iter("*"):
        if name := element.get("testname"):
            element.set("testname", secrets.hide(name))
        if element.tag == "elementProp" and (name := element.get("name")):
            element.set("name", only_words(secrets.hide(name)))
    return plan_xml(copy)


def _shown(field: _Field) -> str:
    match field.kind:
        case "structure":
            return only_words(field.text) if field.name == "Argument.name" else field.text
        case "url":
            return masked_url(field.text)
        case "credential":
            return masked("password", field.text)
        case _:
            return masked(field.name, field.text)


def _add_field(secrets: Secrets, field: _Field, value: str) -> None:
    match field.kind:
        case "structure":
            secrets.add_public([value] if field.name.endswith(("domain", "filename")) else [])
        case "url":
            secrets.add_public([value.partition("?")[0].rpartition("@")[2]])
            secrets.add_url(value)
        case "header":
            secrets.add_header(field.name, value)
        case "parameter":
            secrets.add_field(field.name, value)
        case "body":
            secrets.add_body(value)
        case "credential":
            secrets.add([value])
        case _:
            _add_other(secrets, field.name, value)


def _add_other(secrets: Secrets, name: str, value: str) -> None:
    """Of a script, only the texts in quotes are values."""
    if CREDENTIAL_NAME.search(name):
        secrets.add_setting(name, value)
    for each in _LITERAL.findall(f'"{value}"' if value.split() == [value] else value):
        if not (is_wordlike(each) or "${" in each):
            secrets.add_setting("", each)


def _cells(file: Path, names: list[str] | None) -> Iterator[tuple[str, str]]:
    with suppress(csv.Error), file.open(encoding="utf-8", newline="") as text:
        for row in islice(csv.DictReader(text, names), _MOST_ROWS):
            yield from ((name.strip(), value) for name, value in row.items() if name and value)


def _fields(plan: Node) -> Iterator[_Field]:
    """Those of elements that are switched off too."""
    for element in plan.element.getroottree().iter("stringProp", "value"):
        key, row = element.get("name", ""), element.getparent()
        if row is None or not (element.text or "").strip():
            continue
        name = row.findtext(f"*[@name='{key[:-6]}.name']", "") if key in _PAIRS else key
        if key == "Header.value":
            yield _Field(element, "structure" if is_standard_header(name) else "header", name)
        elif key == "Argument.value" and row.get("elementType") == "HTTPArgument":
            yield _Field(element, "parameter" if name else "body", name)
        elif key in ("HTTPSampler.path", "Authorization.url"):
            yield _Field(element, "url", key)
        elif key in ("Authorization.password", "Cookie.value", "HTTPSampler.proxyPass"):
            yield _Field(element, "credential", name)
        else:
            yield _Field(element, "structure" if _STRUCTURE.fullmatch(key) else "other", name)
