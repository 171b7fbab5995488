"""Read a Taurus file's `execution` entries as scenarios to compare on."""

from pathlib import Path
from typing import Any

from bzt.engine import Engine
from bzt.utils import BetterDict

from stackmeter.bundled import bundled
from stackmeter.config.comparison import MAX_PLANS, Comparison, Load
from stackmeter.config.problems import suggestion, validated
from stackmeter.errors import StackmeterError
from stackmeter.jmeter.addressing import aim_at_targets
from stackmeter.jmeter.plan import Scenario
from stackmeter.taurus.executor import TrialExecutor

# Taurus would rewrite the thread groups for these, and so change the load unseen.
_INSTEAD_OF = {
    "concurrency": "set comparison.users",
    "iterations": "set comparison.requests",
    "hold-for": "set comparison.requests for a trial's length and comparison.rounds for how many",
    "ramp-up": "set comparison.warmup",
    "steps": "list the steps in comparison.users",
    "throughput": "set comparison.users, and pace them with think-time",
    "properties": "put them under the scenario's properties",
    "distributed": "run it on one machine",
    "delay": "leave it out, as plans take turns",
    "start-at": "leave it out, as plans take turns",
}
_KNOWN_KEYS = ("scenario", "comparison", "executor", "env", "files", "criteria", "write-xml-jtl")


def read_executions(engine: Engine, comparison: Comparison) -> list[tuple[Scenario, TrialExecutor]]:
    executions = engine.config.get("execution", [])
    if not 1 <= len(executions) <= MAX_PLANS:
        raise StackmeterError(
            f"A comparison needs from 1 to {MAX_PLANS} entries under `execution`, such as "
            f"`- scenario: page`, and this has {len(executions)}."
        )
    pairs = [_read(engine, execution, comparison) for execution in executions]
    names = [scenario.name for scenario, _ in pairs]
    if twice := [name for name in names if names.count(name) > 1]:
        raise StackmeterError(
            f"Scenario {twice[0]} is under `execution` twice. Give its levels in one entry, or "
            "copy the scenario under another name."
        )
    return pairs


def _read(
    engine: Engine, execution: dict[str, Any], comparison: Comparison
) -> tuple[Scenario, TrialExecutor]:
    _check_keys(execution)
    load = validated(Load, execution.get("comparison") or {}, "execution.comparison")
    name, definition = _definition(engine, execution)
    source = definition.get("script", None)
    script = _find_script(engine, str(source)) if source else None
    if not script and not definition.get("requests", None):
        raise StackmeterError(f"Scenario {name} needs a `script` (a .jmx plan) or `requests`.")

    executor = TrialExecutor()
    executor.engine, executor.execution = engine, execution
    executor.log = engine.log.getChild("jmeter")
    tree = executor.build(script)
    if not script:
        aim_at_targets(tree)
    folder = script.parent if script else Path.cwd()
    properties = executor.scenario_properties
    return Scenario(name, source, tree, folder, properties, load.over(comparison)), executor


def _check_keys(execution: dict[str, Any]) -> None:
    for key in execution:
        if key in _INSTEAD_OF:
            raise StackmeterError(
                f"execution.{key} does not apply in a comparison: {_INSTEAD_OF[key]}."
            )
        if key in Load.model_fields:
            raise StackmeterError(f"execution.{key} belongs under that entry's `comparison:`.")
        if key not in _KNOWN_KEYS:
            raise StackmeterError(
                f"execution.{key} is not a known key. {suggestion(str(key), _KNOWN_KEYS)}"
            )
    if execution["executor"] != "jmeter":
        raise StackmeterError(
            f"A comparison runs JMeter plans, not {execution['executor']}. Remove `executor`."
        )


def _definition(engine: Engine, execution: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    """Taurus takes a scenario by name, written in place, or as a plan's path."""
    scenario, scenarios = execution.get("scenario", ""), engine.config.get("scenarios")
    if isinstance(scenario, dict):
        return Path(scenario.get("script", "requests")).stem, scenario
    name = str(scenario)
    if isinstance(scenarios.get(name, None), dict):
        return name, scenarios[name]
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
