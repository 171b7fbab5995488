"""Find the expressions in a plan that have no value, for which JMeter would silently use another.

It sends a function that it lacks as text, and 1 for a property that nobody has set.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from stackmeter.errors import Problems
from stackmeter.jmeter.addresses import FIELDS, is_defaults
from stackmeter.jmeter.jmx import Node
from stackmeter.jmeter.variables import Variables

# Each pattern passes over a character that a backslash escapes.
_FUNCTION = re.compile(r"\\.|\$\{(__\w+)\(")
_VARIABLE = re.compile(r"\\.|\$\{([^${}()]+)\}")
_NO_DEFAULT = re.compile(r"\\.|\$\{__(?:P\(([^${}(),]+)|property\(([^${}(),]+)(?:,[^(),]*)?)\)\}")
_COMMENTED_LINE = re.compile(r"^\s*//.*", re.MULTILINE)
_SETS_PROPERTIES = re.compile(
    r"setProperty|\bprops\s*(\.\s*(put|load|merge|compute|\w+\s*=[^=])|\[|<<)|getJMeterProperties"
)
# Java or JMeter sets these.
_ALWAYS_SET = re.compile(
    r"user\.(dir|home|name|language|country|timezone)|(file|line|path)\.separator|file\.encoding"
    r"|(java|os|sun|jmeter|httpclient4?|httpsampler|stackmeter|START|TESTSTART)\..*"
)
# Where JMeter's 1 is what a plan's author may well have meant: a count or a delay.
_COUNTS = re.compile(r".*(ThreadGroup|Timer|LoopController|RunTime|TestAction)")
_SCRIPT_FILES = ("filename", "BeanShellSampler.filename")


@dataclass(frozen=True)
class _Use:
    element: Node  # that reads the text, itself or through variables
    text: str


def functions_used(plan: Node) -> dict[str, Node]:
    """Each with the first element that calls it."""
    found: dict[str, Node] = {}
    for use in _uses(plan, Variables(plan, {})):
        if use.element.kind.endswith("BarrierThreadGroup"):  # its own schedule is not run
            continue
        for function in filter(None, _FUNCTION.findall(use.text)):
            found.setdefault(function, use.element)
    return found


def variables_read(plan: Node) -> list[str]:
    names = (
        name for use in _uses(plan, Variables(plan, {})) for name in _VARIABLE.findall(use.text)
    )
    return list(dict.fromkeys(filter(None, names)))


def let_properties_fill_counts(group: Node, variables: Variables) -> None:
    """A thread group can read no variable but a User Defined one, so -J may give any other."""

    def filled(found: re.Match[str]) -> str:
        given = found[1] in variables.properties and found[1] not in variables.expressions
        return f"${{__P({found[1]})}}" if given else found[0]

    for field in group.element.iter("stringProp"):
        field.text = field.text and _VARIABLE.sub(filled, field.text)


def undefined_variables(group: Node, variables: Variables) -> list[str]:
    """Those that a thread group reads."""
    names = (
        name
        for text in _texts(group)
        for name in filter(None, _VARIABLE.findall(variables.resolve(text)))
    )
    return [name for name in dict.fromkeys(names) if not name.startswith("__")]


def check_properties(
    name: str, plan: Node, variables: Variables, given_later: Collection[str]
) -> list[str]:
    """Refuses what is sure to be wrong. Returns a note on each property that only may be."""
    uses = list(_uses(plan, variables))
    setters = [text for text in _all_texts(plan) if _SETS_PROPERTIES.search(text)]
    guards = [use.text for use in uses if "__isPropDefined" in use.text]
    may_be_set = bool(setters) or any(map(_may_do_anything, plan.descendants()))
    notes, problems = {}, Problems()
    refused = set[str]()
    for use in uses:
        for short, long in _NO_DEFAULT.findall(use.text):
            key = (short or long).strip()
            known = key in variables.properties or key in given_later or _ALWAYS_SET.fullmatch(key)
            if not key or known or key in refused or _is_named_in(key, [*setters, *guards]):
                continue
            lack = f"'{use.element.name}' reads the property {key}, which has no value"
            stand_in = "1" if short else f"the text {key}"
            if _COUNTS.fullmatch(use.element.kind):
                notes[key] = f"{lack}, so JMeter takes {stand_in}. {remedy_for(key)}"
            elif may_be_set:
                notes[key] = (
                    f"{lack}. Unless the plan sets it, JMeter takes {stand_in}. {remedy_for(key)}"
                )
            else:
                refused.add(key)
                problems.add(
                    f"Plan {name}: {lack}, so JMeter would take {stand_in}. {remedy_for(key)}"
                )
    problems.raise_all()
    return list(notes.values())


def may_read_property(plan: Node, key: str) -> bool:
    """A name with a dot may be one of JMeter's own settings, and a script may read any."""
    if "." in key or any(map(_may_do_anything, plan.descendants())):
        return True
    quoted, text = re.escape(key), "\n".join(_all_texts(plan))
    reads = rf"(__P|__property|__V)\(\s*({quoted}\s*[,)]|[^,)]*\$)|\$\{{{quoted}\}}"
    in_a_script = rf"""\bprops\.{quoted}\b|(props|[pP]rop\w*)\W.*["']{quoted}["']"""
    return bool(re.search(f"{reads}|{in_a_script}", text))


def remedy_for(key: str) -> str:
    return f"Give it with -J {key}=VALUE, or in a Taurus file under the scenario's `properties`."


def _is_named_in(key: str, texts: list[str]) -> bool:
    """Other than where it is read."""
    named = re.compile(rf"(?<![\w-])(?<!__P\()(?<!__property\(){re.escape(key)}(?![\w-])")
    return any(map(named.search, texts))


def _may_do_anything(node: Node) -> bool:
    """A script in a file, or a plugin's configuration element, which may load properties."""
    if node.kind.startswith(("JSR223", "BeanShell")):
        return any(map(node.get, _SCRIPT_FILES))
    return "." in node.kind and bool(re.search("(?i)config|propert", node.kind))


def _uses(plan: Node, variables: Variables) -> Iterator[_Use]:
    """A variable that nothing reads does no harm, as when it held the address of the service."""
    for node in plan.descendants():
        if node.kind == "Arguments":
            continue
        pending, seen = list(_texts(node)), set[str]()
        while pending:
            yield _Use(node, text := pending.pop(0))
            names = [each for each in variables.read_by(text) if each not in seen]
            seen.update(names)
            pending += (variables.expressions[each] for each in names)


def _texts(node: Node) -> Iterator[str]:
    """Every request has been given an address of its own by now, so the defaults' is not read."""
    unread = {"TestPlan.comments", *(FIELDS.values() if is_defaults(node) else ())}
    for field in node.element.iter("stringProp"):
        if field.text and field.get("name") not in unread:
            is_script = node.kind.startswith(("JSR223", "BeanShell"))
            yield _COMMENTED_LINE.sub("", field.text) if is_script else field.text


def _all_texts(plan: Node) -> Iterator[str]:
    for node in [plan, *plan.descendants()]:
        yield from _texts(node)
