"""Plugins by name: how users spell them, which are locked, and which one holds a class."""

import json
import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path

import yaml

from stackmeter.errors import StackmeterError
from stackmeter.tools.jmeter import LOCKED_PLUGINS

PLUGINS_KEY = "modules.jmeter.plugins"

_SPELLING = re.compile(r"\s*(\w[\w.-]*)\s*(?:==?\s*(\w[\w.+-]*)\s*)?", re.ASCII)


def wanted_versions(spellings: Iterable[object]) -> dict[str, str | None]:
    """Each plugin's version, or None where any will do."""
    wanted: dict[str, str | None] = {}
    for spelling in spellings:
        if not (parts := _SPELLING.fullmatch(str(spelling))):
            raise StackmeterError(
                f"{PLUGINS_KEY}: {spelling!r} is not a plugin's name. Write its id, with a version "
                "if you need one, as in [jpgc-casutg, jpgc-dummy=0.4]."
            )
        name, version = parts.groups()
        if version and wanted.get(name) not in (None, version):
            raise StackmeterError(
                f"{PLUGINS_KEY} asks for {name} {wanted[name]} and {version}. Keep one of them. "
                "Taurus joins the lists of all your files, ~/.bzt-rc among them."
            )
        wanted[name] = version or wanted.get(name)
    return wanted


def spelt(wanted: Mapping[str, str | None]) -> tuple[str, ...]:
    return tuple(f"{name}={version}" if version else name for name, version in wanted.items())


def locked_versions() -> dict[str, str]:
    catalogue = json.loads(LOCKED_PLUGINS.read_bytes())
    return {plugin["id"]: version for plugin in catalogue for version in plugin["versions"]}


def plugin_of(class_name: str) -> str | None:
    holders = (name for name, starts in _classes().items() if class_name.startswith(tuple(starts)))
    return next(holders, None)


def plugin_of_function(function: str) -> str | None:
    return next((name for name, held in _classes().items() if function in held), None)


def nearest_hint(names: Iterable[str], others: Iterable[str] = ()) -> str:
    """A sentence for each of `names` that looks like a slip for a known plugin or for another."""
    known = {*_classes(), *others}
    near = (get_close_matches(name.lower(), known, 1, 0.85) for name in names if name not in known)
    return "".join(f"Did you mean {found[0]}? " for found in near if found)


@cache
def _classes() -> dict[str, list[str]]:
    table: dict[str, list[str]] = yaml.safe_load(
        Path(__file__).with_name("plugin_classes.yml").read_bytes()
    )
    return table
