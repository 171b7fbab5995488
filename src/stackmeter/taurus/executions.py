"""Read a Taurus file's `execution` entries as scenarios to compare on."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bzt.engine import Engine
from bzt.utils import BetterDict, guess_csv_dialect

from stackmeter.bundled import bundled
from stackmeter.config.comparison import MAX_PLANS, Comparison, LoadKeys
from stackmeter.config.problems import suggestion, validated
from stackmeter.config.target import Target
from stackmeter.console import console
from stackmeter.errors import StackmeterError
from stackmeter.jmeter.addressing import ADDRESS_PROPERTIES, aim_at_targets
from stackmeter.jmeter.csv_file import opened
from stackmeter.jmeter.data_sets import clean_data_sets
from stackmeter.jmeter.plan import Scenario
from stackmeter.jmeter.properties import property_texts
from stackmeter.taurus.executor import TrialExecutor
from stackmeter.tools.jmeter import JMETER_VERSION

# Taurus would rewrite the thread groups for these, and so change the load unseen.
_INSTEAD_OF = {
    "concurrency": "set comparison.users",
    "iterations": "set comparison.requests",
    "hold-for": "set comparison.duration with comparison.rate, or else comparison.requests",
    "ramp-up": "set comparison.warmup",
    "steps": "list the steps in comparison.users or comparison.rate",
    "throughput": "set comparison.rate",
    "properties": "put them under the scenario's properties",
    "distributed": "list the machines in comparison.workers, and run `stackmeter worker` on each",
    "delay": "leave it out, as plans take turns",
    "start-at": "leave it out, as plans take turns",
}
_KNOWN_KEYS = ("scenario", "comparison", "executor", "env", "files", "criteria", "write-xml-jtl")
_SHAPES: dict[str, tuple[type, str]] = {
    "requests": (list, "[/page]"),
    "properties": (dict, "{n: 25}"),
}


def read_executions(engine: Engine, comparison: Comparison) -> list[tuple[Scenario, TrialExecutor]]:
    executions = engine.config.get("execution", [])
    if not 1 <= len(executions) <= MAX_PLANS:
        raise StackmeterError(
            f"A comparison needs from 1 to {MAX_PLANS} entries under `execution`, such as "
            f"`- scenario: page`, and this has {len(executions)}."
        )
    _note_unused_settings(engine)
    pairs = [_read(engine, execution, comparison) for execution in executions]
    names = [scenario.name for scenario, _ in pairs]
    if twice := [name for name in names if names.count(name) > 1]:
        raise StackmeterError(
            f"Scenario {twice[0]} is under `execution` twice. Give its levels in one entry, or "
            "copy the scenario under another name."
        )
    return pairs


def _note_unused_settings(engine: Engine) -> None:
    settings = engine.config["modules"]["jmeter"]
    unused = [f"modules.jmeter.{key}" for key in ("path", "gui") if settings.get(key, None)]
    if str(settings.get("version", "auto")) not in ("auto", JMETER_VERSION):
        unused.append("modules.jmeter.version")
    if unused:
        console.print(
            f"A comparison runs its own JMeter {JMETER_VERSION} with no window, and so does not "
            f"use {' or '.join(unused)}."
        )


def _read(
    engine: Engine, execution: BetterDict, comparison: Comparison
) -> tuple[Scenario, TrialExecutor]:
    _check_keys(execution)
    load = validated(LoadKeys, execution.get("comparison") or {}, "execution.comparison")
    name, definition = _definition(engine, execution)
    _check_shape(name, definition)
    source = definition.get("script", None)
    script = _find_script(engine, str(source)) if source else None

    _settle_data_sources(engine, definition)
    executor = TrialExecutor()
    executor.engine, executor.execution = engine, execution
    executor.log = engine.log.getChild("jmeter")
    tree = executor.build(name, script)
    if not script:
        aim_at_targets(tree)
    folder = script.parent if script else Path.cwd()
    properties = executor.scenario_properties
    return Scenario(name, source, tree, folder, properties, load.over(comparison)), executor


def _check_keys(execution: BetterDict) -> None:
    for key in execution:
        if key in _INSTEAD_OF:
            raise StackmeterError(
                f"execution.{key} does not apply in a comparison: {_INSTEAD_OF[key]}."
            )
        if str(key).replace("-", "_") in LoadKeys.model_fields:
            raise StackmeterError(f"execution.{key} belongs under that entry's `comparison:`.")
        if key not in _KNOWN_KEYS:
            raise StackmeterError(
                f"execution.{key} is not a known key. {suggestion(str(key), _KNOWN_KEYS)}"
            )
    if execution["executor"] != "jmeter":
        raise StackmeterError(
            f"A comparison runs JMeter plans, not {execution['executor']}. Remove `executor`."
        )


def _check_shape(name: str, definition: BetterDict) -> None:
    """Taurus takes these on trust, and ends in a traceback."""
    if not (definition.get("script", None) or definition.get("requests", None)):
        raise StackmeterError(f"Scenario {name} needs a `script` (a .jmx plan) or `requests`.")
    for key, (kind, example) in _SHAPES.items():
        if definition.get(key, None) is None:  # a key with nothing after it
            definition.pop(key, None)
        elif not isinstance(definition[key], kind):
            raise StackmeterError(f"Scenario {name}: write `{key}` as in `{key}: {example}`.")


def _definition(engine: Engine, execution: BetterDict) -> tuple[str, BetterDict]:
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
        return _definition(engine, execution)
    raise StackmeterError(
        f"There is no scenario {name} under `scenarios`. {suggestion(name, map(str, scenarios))}"
    )


def _find_script(engine: Engine, source: str) -> Path:
    folders = [Path.cwd(), *map(Path, engine.file_search_paths), bundled()]
    for folder in folders:
        if (path := folder / Path(source).expanduser()).is_file():
            return path.resolve()
    raise StackmeterError(
        f"The plan {source} was not found. Give its path from the working folder or from the "
        "Taurus file's."
    )


def _settle_data_sources(engine: Engine, scenario: dict[str, Any]) -> None:
    """Give each a delimiter, since Taurus's own guess crashes on a file that is not UTF-8."""
    if given := scenario.get("data-sources"):
        listed = given if isinstance(given, list) else [given]
        scenario["data-sources"] = [_settled(engine, source) for source in listed]


def prepare_data_sets(engine: Engine, scenario: Scenario, targets: Sequence[Target]) -> None:
    general = engine.config["modules"]["jmeter"].get("properties")
    # A data file that changes with the target is left to JMeter.
    changing = [*ADDRESS_PROPERTIES, *(key for target in targets for key in target.properties)]
    properties = {
        **property_texts(general),
        **scenario.properties,
        **dict.fromkeys(changing, "${of the target}"),
    }
    clean_data_sets(scenario.tree, properties, scenario.folder, Path(engine.artifacts_dir))


def _settled(engine: Engine, given: object) -> Any:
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
