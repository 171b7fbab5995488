"""Read a source's text as JSON or YAML."""

import json
import re
from pathlib import Path
from typing import Any

import yaml
from ruamel.yaml import YAML
from ruamel.yaml.constructor import DuplicateKeyError, SafeConstructor
from ruamel.yaml.error import YAMLError
from ruamel.yaml.scanner import ScannerError

from stackmeter.errors import StackmeterError

MAX_SOURCE_BYTES = 200_000_000  # a HAR holds every answer too
MAX_YAML_BYTES = 10_000_000
_DEEPEST = 200  # libyaml's composer would overflow the stack


class _Whole(int):
    typed: str


class _Fraction(float):
    typed: str


def as_typed(value: Any) -> Any:
    """A number in YAML as its author wrote it, such as 007 or 1.10, for a field that is text."""
    return value.typed if isinstance(value, _Whole | _Fraction) else value


class _CoreSchema(SafeConstructor):
    """YAML 1.2's own types. A date stays as it was typed, which is how a request sends it."""

    def number(self, node: Any) -> object:
        if re.search(r"_|0b", node.value) and not node.value.startswith("0x"):
            return node.value
        number: _Whole | _Fraction
        if str(node.tag).endswith("int"):
            number = _Whole(self.construct_yaml_int(node))
        else:
            number = _Fraction(self.construct_yaml_float(node))
        number.typed = node.value
        return number


for _tag in ("int", "float"):
    _CoreSchema.add_constructor(f"tag:yaml.org,2002:{_tag}", _CoreSchema.number)
for _tag in ("timestamp", "value"):
    _CoreSchema.add_constructor(f"tag:yaml.org,2002:{_tag}", lambda _, node: node.value)


class _AsTaurusReads(yaml.CSafeLoader):
    """YAML 1.1, with dates left as they were typed."""


_AsTaurusReads.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def text_of(path: Path) -> str:
    if path.stat().st_size > MAX_SOURCE_BYTES:
        raise StackmeterError(
            f"{path} is over the limit of {MAX_SOURCE_BYTES // 1_000_000} MB. Record less, or save "
            "it without the answers' content."
        )
    return decoded(str(path), path.read_bytes())


def decoded(name: str, data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise StackmeterError(f"{name} is not text in UTF-8. Save it as that.") from None


def document_in(name: str, text: str, *, yaml_1_2: bool) -> Any:
    """OpenAPI is written in YAML 1.2, and a Taurus file in 1.1."""
    try:
        if re.match(r'\s*\{\s*"', text):
            return json.loads(text)
        if len(text) > MAX_YAML_BYTES:
            raise StackmeterError(
                f"{name} is over the limit of {MAX_YAML_BYTES // 1_000_000} MB for YAML. Split it."
            )
        return _yaml(text, yaml_1_2=yaml_1_2)
    except RecursionError:
        raise StackmeterError(f"{name} is nested too deeply to be read. Flatten it.") from None
    except DuplicateKeyError as error:
        raise StackmeterError(f"{name} gives a key twice{_place(error)}. Keep one.") from None
    except (ValueError, TypeError, yaml.YAMLError, YAMLError) as error:
        problem = getattr(error, "problem", None) or " ".join(str(error).split())
        raise StackmeterError(
            f"{name} is not valid JSON or YAML: {problem}{_place(error)}. If it was cut short, "
            "save it again."
        ) from None


def _yaml(text: str, *, yaml_1_2: bool) -> Any:
    """As in Taurus, tabs may indent, and later documents add to the first."""
    spaced = re.sub(r"(?m)^\t+", lambda tabs: "    " * len(tabs[0]), text)
    try:
        _check_depth(spaced)
        parts = _in_1_2(spaced) if yaml_1_2 else list(yaml.load_all(spaced, _AsTaurusReads))
    except (yaml.YAMLError, ScannerError):
        if not yaml_1_2:
            raise
        # libyaml is far faster, but refuses some of 1.2, such as [http://shop.example].
        parts = _in_1_2(spaced, pure=True)
    if len(parts) == 1:
        return parts[0]
    return {key: value for part in parts if isinstance(part, dict) for key, value in part.items()}


def _check_depth(text: str) -> None:
    depth = 0
    for event in yaml.parse(text, yaml.CSafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > _DEEPEST:
            raise RecursionError


def _in_1_2(text: str, *, pure: bool = False) -> list[Any]:
    reader = YAML(typ="safe", pure=pure)
    reader.Constructor = _CoreSchema
    return list(reader.load_all(text))


def _place(error: Exception) -> str:
    mark = getattr(error, "problem_mark", None)
    return f", on line {mark.line + 1}" if mark else ""
