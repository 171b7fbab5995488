"""Find the scenario that an `execution` entry names, and check what Taurus would take on trust."""

import csv
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from bzt.engine import Engine
from bzt.utils import BetterDict, guess_csv_dialect

from stackmeter.bundled import bundled
from stackmeter.config.problems import suggestion
from stackmeter.errors import Problems, StackmeterError
from stackmeter.jmeter.csv_file import opened

_SHAPES: dict[str, tuple[type, str]] = {
    "requests": (list, "[/page]"),
    "properties": (dict, "{n: 25}"),
    "variables": (dict, "{n: 25}"),
    "headers": (dict, "{Accept: text/html}"),
}
_SINGLE_VALUES = ("properties", "variables", "headers", "set-variables")
_FILE_KEYS = ("body-file", "script-file")


def definition_of(engine: Engine, execution: BetterDict) -> tuple[str, BetterDict]:
    """Taurus takes a scenario by name, written in place, or as a plan's path."""
    scenario, scenarios = execution.get("scenario", ""), engine.config.get("scenarios")
    if isinstance(scenario, dict):
        return Path(str(scenario.get("script", None) or "requests")).stem, scenario
    name = str(scenario)
    if isinstance(scenarios.get(name, None), dict):
        return name, scenarios[name]
    if name in scenarios:
        raise StackmeterError(f"Scenario {name} needs keys of its own, as in `script: my.jmx`.")
    if name.lower().endswith(".jmx"):
        execution["scenario"] = BetterDict.from_dict({"script": name})
        return definition_of(engine, execution)
    raise StackmeterError(
        f"There is no scenario {name} under `scenarios`. {suggestion(name, map(str, scenarios))}"
    )


def settle(engine: Engine, name: str, definition: BetterDict, problems: Problems) -> None:
    """Check it, and give each file that it reads its whole path."""
    if not (definition.get("script", None) or definition.get("requests", None)):
        raise StackmeterError(f"Scenario {name} needs a `script` (a .jmx plan) or `requests`.")
    for key, (kind, example) in _SHAPES.items():
        if definition.get(key, None) is None:  # a key with nothing after it
            definition.pop(key, None)
        elif not isinstance(definition[key], kind):
            problems.add(f"Scenario {name}: write `{key}` as in `{key}: {example}`.")
            del definition[key]
    scenarios = engine.config.get("scenarios")
    for block in _blocks(definition, scenarios, set()):
        _settle_block(engine, name, block, problems)


def _settle_block(engine: Engine, name: str, block: dict[str, Any], problems: Problems) -> None:
    for key in _SINGLE_VALUES:
        with problems.noting():
            check_single_values(f"Scenario {name}: {key}", block.get(key))
    for key in _FILE_KEYS:
        if isinstance(path := block.get(key), str) and "${" not in path:
            with problems.noting():
                block[key] = str(find_file(engine, path, f"Scenario {name}: its {key}"))
    if given := block.get("data-sources"):
        block["data-sources"] = []
        for source in given if isinstance(given, list) else [given]:
            with problems.noting():
                block["data-sources"].append(_settled(engine, source))


def check_single_values(where: str, table: object) -> None:
    """JMeter would get a list as Python prints it."""
    if isinstance(table, dict):
        for key in [key for key, value in table.items() if isinstance(value, list | dict)]:
            raise StackmeterError(
                f"{where}.{key} takes one value, not a list or a mapping. To try several, give "
                "each a scenario of its own."
            )


def find_file(engine: Engine, given: str, what: str) -> Path:
    for folder in [Path.cwd(), *map(Path, engine.file_search_paths), bundled()]:
        if (path := folder / Path(given).expanduser()).is_file():
            return path.resolve()
    raise StackmeterError(
        f"{what} {given} was not found. Give its path from the working folder or from the "
        "Taurus file's."
    )


def _blocks(block: object, scenarios: BetterDict, seen: set[int]) -> Iterator[dict[str, Any]]:
    """The scenario, its requests however deep they lie, and the scenarios that it includes."""
    if id(block) in seen:
        return
    seen.add(id(block))
    if isinstance(block, list):
        for each in block:
            yield from _blocks(each, scenarios, seen)
    elif isinstance(block, dict):
        yield block
        included = scenarios.get(str(block.get("include-scenario", "")), None)
        inner = (
            block.get(key, None) for key in ("requests", "do", "then", "else", "once", "jsr223")
        )
        for each in filter(None, [included, *inner]):
            yield from _blocks(each, scenarios, seen)


def _settled(engine: Engine, given: object) -> Any:
    """With a delimiter, since Taurus's own guess crashes on a file that is not UTF-8."""
    source: dict[str, Any] = dict(given) if isinstance(given, Mapping) else {"path": given}
    if not source.get("path") or not isinstance(source["path"], str):
        raise StackmeterError("Each of data-sources needs a file, as in `- path: items.csv`.")
    if isinstance(source.get("variable-names"), list):
        source["variable-names"] = ",".join(map(str, source["variable-names"]))
    if "${" not in source["path"]:
        source["path"] = engine.find_file(source["path"])
        with opened(Path(source["path"])) as file:
            beginning = file.read(4096)
        if not source.get("delimiter"):
            # A header shows its own delimiter.
            source["delimiter"] = _guessed(beginning) if source.get("variable-names") else ","
    return BetterDict.from_dict(source)


def _guessed(text: str) -> str:
    try:
        return str(guess_csv_dialect(text).delimiter)
    except csv.Error:  # one column
        return ","
