"""What a plan's User Defined Variables come to, and which properties they rest on."""

import re
from collections.abc import Collection, Iterator, Mapping

from lxml import etree

from stackmeter.jmeter.jmx import Node

_VARIABLE = re.compile(r"\$\{([^${}()]+)\}")
_PROPERTY = re.compile(r"\$\{__(P|property)\(([^${}()]*)\)\}")
_PROPERTY_WITH_NO_DEFAULT = re.compile(r"\$\{__P\([^${}(),]*\)\}")  # JMeter gives 1 for it
# The last form is a script's `props.get("host")`.
_PROPERTY_NAME = re.compile(r"""(?:__P|__property|props\.get(?:Property)?)\(\s*["']?([\w.-]+)""")
_VARIABLE_NAME = re.compile(r"""(?:\$\{|vars\.get\(["'])([\w.-]+)""")


def pieces(text: str) -> Iterator[str]:
    """Its plain parts and its outermost `${...}` expressions, in order."""
    start = depth = 0
    for mark in re.finditer(r"\$\{|[{}]", text):
        if mark[0] == "${" and not depth:
            yield from filter(None, [text[start : mark.start()]])
            start, depth = mark.start(), 1
        elif depth and not (depth := depth + (-1 if mark[0] == "}" else 1)):
            yield text[start : mark.end()]
            start = mark.end()
    yield from filter(None, [text[start:]])


def with_properties(text: str, properties: Mapping[str, str]) -> str:
    """`text` with each property's value or default filled in."""

    def value(call: re.Match[str]) -> str:
        name, *rest = call[2].split(",")
        defaults = rest if call[1] == "P" else rest[1:]
        return properties.get(name.strip(), defaults[0] if defaults else call[0])

    return _PROPERTY.sub(value, text)


class Variables:
    def __init__(self, plan: Node, properties: Mapping[str, str]) -> None:
        self._plan = plan
        self.properties = properties
        self.expressions: dict[str, str] = {}
        for table in [plan, *(node for node in plan.descendants() if node.kind == "Arguments")]:
            for row in table.element.iterfind(".//elementProp[@elementType='Argument']"):
                name = row.findtext("*[@name='Argument.name']", "").strip()
                # A later table overrides an earlier one, and is worked out after it.
                self.expressions.pop(name, None)
                self.expressions[name] = row.findtext("*[@name='Argument.value']", "")

    @property
    def read_but_not_defined(self) -> set[str]:
        """The variables that must come from elsewhere, such as a CSV data set."""
        text = etree.tostring(self._plan.below, method="text", encoding="unicode")
        return {*_VARIABLE.findall(text), *_VARIABLE_NAME.findall(text)} - self.expressions.keys()

    def resolve(self, text: str) -> str:
        """`text` with variables and properties filled in. Other functions stay as written."""
        for _ in range(len(self.expressions) + 2):
            filled = _VARIABLE.sub(lambda found: self.expressions.get(found[1], found[0]), text)
            filled = with_properties(filled, self.properties)
            if filled == text or len(filled) > 1_000_000:  # a variable may name itself
                break
            text = filled
        return text

    def as_jmeter_would(self, text: str) -> str:
        """Resolved, and with JMeter's 1 for each property that has neither value nor default."""
        return _PROPERTY_WITH_NO_DEFAULT.sub("1", self.resolve(text)).strip()

    def count(self, text: str) -> int | None:
        """The whole number that `text` comes to, where that can be told without running it."""
        resolved = self.as_jmeter_would(text)
        return int(resolved) if resolved.isdecimal() else None

    def read_by(self, text: str) -> list[str]:
        """The defined variables that `text` itself reads."""
        names = dict.fromkeys([*_VARIABLE.findall(text), *_VARIABLE_NAME.findall(text)])
        return [name for name in names if name in self.expressions]

    def properties_behind(self, text: str) -> set[str]:
        """The properties that `text` reads, itself or through variables."""
        properties: set[str] = set()
        pending, seen = [text], set[str]()
        while pending:
            current = pending.pop()
            properties.update(_PROPERTY_NAME.findall(current))
            names = set(self.read_by(current)) - seen
            seen |= names
            pending.extend(self.expressions[name] for name in names)
        return properties

    def following(self, properties: Collection[str]) -> dict[str, str]:
        """The variables that change when any of `properties` does, in the order defined."""
        return {
            name: expression
            for name, expression in self.expressions.items()
            if not self.properties_behind(expression).isdisjoint(properties)
        }
