"""Label each request by its template, so that an id in its name does not split its figures."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from lxml import etree

from stackmeter.config.problems import suggestion
from stackmeter.errors import Problems
from stackmeter.jmeter.data_sets import plan_data_sets
from stackmeter.jmeter.jmx import Node
from stackmeter.jmeter.variables import Variables, pieces

_MOST_NAMES = 20  # a variable with more values than this holds data, not the names of requests
_VARIABLE = re.compile(r"\$\{([^${}()]+)\}")
_PROPERTY = re.compile(r"\$\{__(?:P|property)\(\s*([\w.-]+)")
_FUNCTION = re.compile(r"\$\{(__\w+)(\([\d,. -]+\))?")
_PATH = re.compile(r"/.*\w|\w.*/")
_RENAMES = re.compile(r"setSampleLabel|setName|sampleLabel")


def label_by_templates(plan: Node, properties: Mapping[str, str], folder: Path) -> None:
    """`/items/${id}` becomes `/items/{id}`, which JMeter leaves alone. Constants are filled in.

    A name such as `${step}` still takes each of its values, where those are known to be few.
    """
    nodes = [node for node in _labelled(plan) if "${" in node.name]
    if not nodes:
        return
    variables = Variables(plan, properties)
    for name in variables.expressions.keys() & set(_assigned(plan)):
        del variables.expressions[name]
    few = {f"${{{name}}}" for name in _with_few_values(plan, properties, folder)}
    for node in nodes:
        parts = list(pieces(node.name))
        is_path = _PATH.search("".join(part for part in parts if not part.startswith("${")))
        label = ""
        for part in parts:
            in_query = "?" in label  # whose values may be secret
            for piece in pieces(part if in_query else variables.resolve(part)):
                stays = not piece.startswith("${") or (piece in few and not (is_path or in_query))
                label += piece if stays else _placeholder(piece)
        node.element.set("testname", label)


def check_may_differ(labels: Sequence[str], plans: Sequence[Node]) -> None:
    by_plan, problems = [_known_labels(plan) for plan in plans], Problems()
    known = [label for each in by_plan for label in each or ()]
    for label in labels:
        if label not in known and None not in by_plan:
            advice = suggestion(label, known)
            problems.add(f"comparison.may-differ: no request has the label {label}. {advice}")
    problems.raise_all()


def _known_labels(plan: Node) -> list[str] | None:
    """None where only the running plan can tell."""
    labels = [node.name for node in _labelled(plan)]
    scripts = (node for node in plan.descendants() if re.match("JSR223|BeanShell", node.kind))
    renames = any(node.get("filename") or _RENAMES.search(_text_of(node)) for node in scripts)
    return None if renames or any("${" in label for label in labels) else labels


def _labelled(plan: Node) -> list[Node]:
    return [node for node in plan.descendants() if re.search("Sampler|Transaction", node.kind)]


def _placeholder(expression: str) -> str:
    """A function's arguments are shown only if they are numbers, since others may be secret."""
    names = _VARIABLE.findall(expression) or _PROPERTY.findall(expression)
    if names and not names[0].startswith("__"):
        return f"{{{names[0]}}}"
    function = _FUNCTION.match(expression)
    return f"{{{function[1]}{function[2] or ''}}}" if function else "{}"


def _assigned(plan: Node) -> Iterator[str]:
    """The variables that an extractor, a counter or a script sets while the plan runs."""
    for node in plan.descendants():
        yield from re.findall(r"""vars\.put\w*\(\s*["']([^"']+)""", _text_of(node))
        for field in node.element.iterchildren("*"):
            if re.search(r"(?i)(ref|reference|variable|\.)names?$", field.get("name", "")):
                yield from re.split(r"\s*[,;]\s*", ",".join(map(str, field.itertext())))


def _with_few_values(plan: Node, properties: Mapping[str, str], folder: Path) -> Iterator[str]:
    for node in plan.descendants():
        if node.kind == "UserParameters" and "${" not in _text_of(node):
            names = node.element.iterfind("*[@name='UserParameters.names']/stringProp")
            yield from (name.text or "" for name in names)
    for data_set in plan_data_sets(plan, properties, folder):
        if data_set.file and data_set.element.get("stackmeter.checked"):  # so it is plain CSV
            given = data_set.element.get("variableNames")
            yield from _short_columns(data_set.file, given.split(",") if given else None)


def _short_columns(file: Path, names: list[str] | None) -> Iterator[str]:
    with file.open(encoding="utf-8", newline="") as text:
        rows = csv.DictReader(text, names)
        values = {name: set[str]() for name in rows.fieldnames or ()}
        for row in rows:
            for name, seen in values.items():
                seen.add(row[name])
            if not (values := {n: seen for n, seen in values.items() if len(seen) <= _MOST_NAMES}):
                break
    yield from map(str.strip, values)


def _text_of(node: Node) -> str:
    return etree.tostring(node.element, method="text", encoding="unicode")
