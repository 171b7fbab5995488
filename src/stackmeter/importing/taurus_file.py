"""The Taurus file that `stackmeter import` writes. It holds no credential."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from stackmeter.config.options import Options
from stackmeter.config.secrets import SECRET_NAME
from stackmeter.errors import StackmeterError
from stackmeter.importing.credentials import Credentials
from stackmeter.importing.requests import Imported
from stackmeter.importing.scenario import credentials_in, scenario_of, usual_load
from stackmeter.importing.sources import Script, Source, TaurusFile
from stackmeter.jmeter.addressing import UnlistedHostsError, aim_at_targets
from stackmeter.jmeter.flattening import resolve_references
from stackmeter.jmeter.jmx import read_plan
from stackmeter.jmeter.variables import Variables

_HEAD = """\
# Put the URLs of your own services under `targets`. The first is the baseline.
# `stackmeter check` then tries this file with one user, and `bzt` runs it.
"""
PLACEHOLDER_TARGETS = [
    {"name": "old", "url": "http://127.0.0.1:8080"},
    {"name": "new", "url": "http://127.0.0.1:8081"},
]
_SETTINGS = {"check-updates": False, "artifacts-dir": "~/.bzt/artifacts/%Y-%m-%d_%H-%M-%S.%f"}
_FILE_KEYS = ("script", "body-file", "script-file", "path", "data-sources", "included-configs")
_MOST_VALUES = 100_000


@dataclass(frozen=True)
class Written:
    text: str
    notes: Sequence[str]


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True


def _sequence(dumper: _Dumper, items: list[Any]) -> yaml.Node:
    """Every request of a recording has an assertion, so each gets one line."""
    asserts = any(isinstance(each, dict) and "subject" in each for each in items)
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=asserts)


def _string(dumper: _Dumper, text: str) -> yaml.Node:
    """PyYAML would read these back as line breaks, unless they are escaped."""
    style = '"' if re.search("[\n\x85\u2028\u2029]", text) else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(list, _sequence)
_Dumper.add_representer(str, _string)


def taurus_file(source: Source, name: str, folder: Path) -> Written:
    """`folder` is where the file is to be saved, and `name` that of its scenario."""
    credentials, comparison = Credentials(), dict[str, Any](targets=PLACEHOLDER_TARGETS)
    notes: list[str] = []
    config: dict[str, Any] = {"execution": [{"scenario": name}]}
    match source:
        case Imported():
            credentials, notes = credentials_in(source), list(source.notes)
            config["scenarios"] = {name: scenario_of(source, credentials, _reference)}
            comparison |= usual_load(source)
        case Script(path):
            config["scenarios"] = {name: {"script": os.path.relpath(path, folder)}}
            if hosts := _suggested_hosts(path):
                comparison["hosts"] = hosts
                notes.append("The plan names several addresses. Check `hosts` before you run it.")
        case TaurusFile(path):
            config = _Copier(credentials, path.parent, folder).copy(source.config, "", ())
            comparison |= config.pop("comparison", None) or {}
            if dropped := [key for key in ("reporting", "services") if config.pop(key, None)]:
                notes.append(f"Left out its {' and '.join(dropped)}.")
    settings: dict[str, Any] = {**(config.pop("settings", None) or {}), **_SETTINGS}
    if variables := credentials.variables:
        references = {name: _reference(exported) for name, exported in variables.items()}
        settings["env"] = (settings.get("env") or {}) | references
        names = ", ".join(variables.values())
        notes.append(f"Credentials are not in the file. Export them as: {names}.")
    config.pop("provisioning", None)
    blocks = [{"comparison": comparison}, *({key: value} for key, value in config.items())]
    blocks.append({"provisioning": "stackmeter", "settings": settings})
    options: dict[str, Any] = {"sort_keys": False, "allow_unicode": True, "width": 10_000}
    texts = (yaml.dump(block, Dumper=_Dumper, **options) for block in blocks)
    return Written(_HEAD + "\n".join(texts), notes)


def _reference(name: str) -> str:
    return f"${{{name}}}"


def _suggested_hosts(path: Path) -> dict[str, str]:
    """None is kept unasked, since the file would then send it load."""
    plan = read_plan(path)
    resolve_references(path.stem, plan, Variables(plan, {}), path.parent)
    try:
        aim_at_targets(path.stem, plan, Variables(plan, {}), {}, Options(), from_requests=False)
    except UnlistedHostsError as error:
        return {
            address: "skip" if rule == "keep" else rule for address, rule in error.rules.items()
        }
    return {}


class _Copier:
    """Copies a Taurus file's content to another folder, without its credentials."""

    def __init__(self, credentials: Credentials, source: Path, destination: Path) -> None:
        self._credentials = credentials
        self._source = source
        self._destination = destination
        self._values = 0

    def copy(self, value: Any, key: str, within: tuple[str, ...]) -> Any:
        self._values += 1
        if self._values > _MOST_VALUES or len(within) > 100:
            raise StackmeterError("That Taurus file is too large to copy. Run it with --plan.")
        if isinstance(value, dict):
            return {k: self.copy(v, str(k), (*within, key)) for k, v in value.items()}
        if isinstance(value, list):
            return [self.copy(each, key, (*within, key)) for each in value]
        if (
            isinstance(value, bool)
            or value is None
            or ("${" in str(value) and _is_reference(value))
        ):
            return value
        with suppress(OSError, ValueError):
            if key in _FILE_KEYS and (file := self._source / str(value)).is_file():
                return os.path.relpath(file, self._destination)
        name = self._name_of(key, within)
        self._credentials.find_in(str(value), name, but_not="${")
        copied = self._credentials.replaced(str(value), name, str, _reference)
        return value if copied == str(value) else copied

    def _name_of(self, key: str, within: tuple[str, ...]) -> str | None:
        if "cookies" in within:
            return "cookie" if key == "value" else None
        extracts = any(each.startswith("extract-") for each in within)
        return key if "headers" in within or (SECRET_NAME.search(key) and not extracts) else None


def _is_reference(value: object) -> bool:
    return bool(re.fullmatch(r"(\w+ )?\$\{.*\}", str(value)))
