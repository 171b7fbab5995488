"""Tell what kind of file a user has brought, by its content, and read it."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from stackmeter.errors import StackmeterError
from stackmeter.importing.curl import read_curl
from stackmeter.importing.har import read_har
from stackmeter.importing.openapi import read_openapi
from stackmeter.importing.requests import Imported
from stackmeter.jmeter.jmx import read_plan

MAX_SOURCE_BYTES = 200_000_000  # a HAR holds every answer too
MAX_YAML_BYTES = 10_000_000

_CURL = re.compile(r"\s*(\$ )?curl(\.exe)?\s")
_TAURUS_KEYS = {"execution", "~execution", "scenarios", "comparison", "included-configs"}


@dataclass(frozen=True)
class Choices:
    static: bool = False
    writes: bool = False
    site: str | None = None
    with_base: bool = True  # False where the targets' URLs have a path of their own


@dataclass(frozen=True)
class Script:
    """A JMeter plan."""

    path: Path


@dataclass(frozen=True)
class TaurusFile:
    path: Path
    config: dict[str, Any]


Source = Script | TaurusFile | Imported


class _Loader(yaml.CSafeLoader):
    """It leaves a date as it was typed, which is how a request has to send it."""


_Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)


def is_curl(text: str) -> bool:
    return bool(_CURL.match(text))


def read_source(path: Path, choices: Choices) -> Source:
    if not path.is_file():
        raise StackmeterError(f"There is no file {path}. Check its path.")
    if path.stat().st_size > MAX_SOURCE_BYTES:
        raise StackmeterError(
            f"{path} is over the limit of {MAX_SOURCE_BYTES // 1_000_000} MB. Record less, or save "
            "it without the answers' content."
        )
    with path.open("rb") as file:
        if b"<jmeterTestPlan" in file.read(4096) or path.suffix.lower() == ".jmx":
            read_plan(path)
            return Script(path)
    try:
        return read_text(path, path.read_text(encoding="utf-8-sig"), choices)
    except UnicodeDecodeError:
        raise StackmeterError(f"{path} is not text in UTF-8. Save it as that.") from None


def read_text(path: Path, text: str, choices: Choices) -> Source:
    try:
        if is_curl(text):
            return read_curl(text)
        return _by_its_keys(path, _document(path, text), choices)
    except ValueError as error:  # from a URL that cannot be one
        raise StackmeterError(
            f"{path} has a value that cannot be read: {error}. Mend it."
        ) from None


def _by_its_keys(path: Path, document: object, choices: Choices) -> Source:
    keys = document if isinstance(document, dict) else {}
    if "log" in keys:
        return read_har(f"{path}: log", keys["log"], choices.site, static=choices.static)
    if str(keys.get("openapi")).startswith("3"):
        return read_openapi(str(path), keys, writes=choices.writes, with_base=choices.with_base)
    if "swagger" in keys or "openapi" in keys:
        raise StackmeterError(f"{path} is not of OpenAPI's version 3. Convert it to that first.")
    if not _TAURUS_KEYS.isdisjoint(keys):
        return TaurusFile(path, keys)
    raise StackmeterError(
        f"{path} is none of a JMeter plan, a Taurus file, a HAR, an OpenAPI 3 description and a "
        "curl command. Give one of those."
    )


def _document(path: Path, text: str) -> object:
    try:
        if re.match(r'\s*\{\s*"', text):
            return json.loads(text)
        if len(text) > MAX_YAML_BYTES:
            raise StackmeterError(
                f"{path} is over the limit of {MAX_YAML_BYTES // 1_000_000} MB for YAML. Split it."
            )
        # As Taurus reads it: tabs may indent, and later documents add to the first.
        spaced = re.sub(r"(?m)^\t+", lambda tabs: "    " * len(tabs[0]), text)
        parts = [each for each in yaml.load_all(spaced, _Loader) if isinstance(each, dict)]
        return {key: value for part in parts for key, value in part.items()}
    except (json.JSONDecodeError, yaml.YAMLError, RecursionError) as error:
        raise StackmeterError(
            f"{path} is not valid JSON or YAML: {' '.join(str(error).split())}. If it was cut "
            "short, save it again."
        ) from None
