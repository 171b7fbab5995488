"""A plan's CSV data sets: the files from which its users take their values."""

import codecs
import csv
import filecmp
import hashlib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from stackmeter.console import console, printable
from stackmeter.errors import Problems
from stackmeter.jmeter.csv_file import CsvFile, CsvOptions
from stackmeter.jmeter.jmx import Node
from stackmeter.jmeter.variables import Variables


@dataclass(frozen=True)
class DataSet:
    element: Node  # its `filename` names the file
    file: Path | None  # None where only the running plan can tell, or writes the file itself


def plan_data_sets(plan: Node, properties: Mapping[str, str], folder: Path) -> list[DataSet]:
    """`folder` is where the plan's relative paths lead from."""
    variables = Variables(plan, properties)
    return [
        DataSet(node, _file(plan, variables.resolve(node.get("filename")).strip(), folder))
        for node in plan.descendants()
        if node.kind.endswith(("CSVDataSet", "CSVDataSetConfig"))
    ]


def find_moved_files(plan: Node, properties: Mapping[str, str], folder: Path) -> Iterator[str]:
    """Plans often keep a path from their author's machine. Yields a note for each file found."""
    variables = Variables(plan, properties)
    for data_set in plan_data_sets(plan, properties, folder):
        if data_set.file and not data_set.file.exists():
            written = variables.resolve(data_set.element.get("filename")).strip()
            steps = re.split(r"[\\/]+", written)
            ends = (folder.joinpath(*steps[first:]) for first in range(len(steps)))
            if found := next(filter(Path.is_file, ends), None):
                data_set.element.set("filename", str(found.absolute()))
                near = found.relative_to(folder)
                yield f"There is no file {written}, so {near} beside the plan is read."


def recycle_rows(plan: Node) -> Iterator[str]:
    """A comparison sends far more requests than one test. Yields a note for each change."""
    for node in plan.descendants():
        key = {"CSVDataSet": "recycle"}.get(node.kind, "rewindOnTheEndOfList")
        if node.get(key) == "false":
            node.set(key, True)
            yield f"'{node.name}' starts over at the end of its file."


def clean_data_sets(plan: Node, properties: Mapping[str, str], folder: Path, copies: Path) -> None:
    """Refuse a file that gives no values, and point the plan at a clean copy of an untidy one.

    JMeter takes every line for values, and sends a variable's name where it has none.
    """
    variables, problems = Variables(plan, properties), Problems()
    for data_set in plan_data_sets(plan, properties, folder):
        element = data_set.element
        if not (data_set.file and (options := _options(element, variables))):
            continue
        with problems.noting():
            source = CsvFile(data_set.file, options, variables.read_but_not_defined)
            element.set("filename", _written(source, copies) or element.get("filename"))
            element.set("fileEncoding", "UTF-8")
            element.set("delimiter", ",")
            element.set("quotedData", True)
            element.set("stackmeter.checked", True)  # see java/DataSet.java
            for note in source.notes:
                console.print(printable(f"Data file {data_set.file}: {note}"), style="yellow")
    problems.raise_all()


def _file(plan: Node, name: str, folder: Path) -> Path | None:
    if "${" in name or (name and _named_in_a_script(plan, Path(name).name)):
        return None
    # As in JMeter, the working folder comes first.
    return Path(name).absolute() if name and Path(name).exists() else folder / name


def _named_in_a_script(plan: Node, name: str) -> bool:
    return any(
        name in etree.tostring(node.element, encoding="unicode")
        for node in plan.descendants()
        if re.match("JSR223|BeanShell|SystemSampler", node.kind)
    )


def _options(element: Node, variables: Variables) -> CsvOptions | None:
    """None where only JMeter can make them out."""
    keys = ("delimiter", "fileEncoding", "variableNames", "ignoreFirstLine", "quotedData")
    values = [variables.resolve(element.get(key)) for key in keys]
    delimiter, encoding, names, ignore_first, quoted = values
    if any("${" in value for value in values):
        return None
    try:
        codec = codecs.lookup(encoding.strip() or "utf-8")
    except LookupError:
        return None
    return CsvOptions(
        separator=delimiter.replace("\\t", "\t") or ",",
        encoding=codec.name,
        names=tuple(name.strip() for name in names.split(",")) if names else (),
        has_header=not names or ignore_first == "true",
        quoted=quoted == "true" or element.kind != "CSVDataSet",
    )


def _written(source: CsvFile, copies: Path) -> str | None:
    """The clean copy's path, unless it would be the same as the file."""
    # Elements that share a file must share its copy, since JMeter keeps one place in each file.
    key = hashlib.sha256(repr((source.path, source.options, source.header)).encode())
    copy = copies / f"feed-{key.hexdigest()[:12]}.csv"
    with copy.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(source.rows())
    if not filecmp.cmp(source.path, copy, shallow=False):
        return str(copy)
    copy.unlink()
    return None
