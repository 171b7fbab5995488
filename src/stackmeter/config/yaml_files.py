"""What a YAML reader would take without a word: a key given twice, or a huge file."""

from pathlib import Path

import yaml

from stackmeter.console import console, printable
from stackmeter.errors import StackmeterError


def check_size(file: Path, limit: int) -> None:
    if file.stat().st_size > limit:
        raise StackmeterError(
            f"{file} is over the limit of {limit // 1_000_000} MB for such a file. "
            "Move large data into files of its own."
        )


def note_repeated_keys(file: Path, document: yaml.Node | None) -> None:
    pending, seen = [document], set[int]()
    while pending:
        node = pending.pop()
        if id(node) in seen:  # an alias
            continue
        seen.add(id(node))
        if isinstance(node, yaml.SequenceNode):
            pending += node.value
        elif isinstance(node, yaml.MappingNode):
            _check_mapping(file, node)
            pending += [value for _, value in node.value]


def _check_mapping(file: Path, mapping: yaml.MappingNode) -> None:
    earlier: dict[str, tuple[int, yaml.Node]] = {}
    for key, value in mapping.value:
        if not isinstance(key, yaml.ScalarNode) or key.value == "<<":
            continue
        line, first = earlier.setdefault(key.value, (key.start_mark.line + 1, value))
        if first is not value and yaml.serialize(first) != yaml.serialize(value):
            notice = (
                f"{file}: {key.value} is given twice, on lines {line} and "
                f"{key.start_mark.line + 1}, and only the last counts. Keep one, or join them."
            )
            console.print(printable(notice), style="yellow")
