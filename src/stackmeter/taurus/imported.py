"""Make a Taurus configuration say what its user meant by the files and flags that they brought."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import yaml
from bzt.engine import Engine
from bzt.utils import BetterDict

from stackmeter.config.problems import validated
from stackmeter.config.values import Block
from stackmeter.console import console
from stackmeter.errors import StackmeterError
from stackmeter.importing.choices import Choices
from stackmeter.importing.requests import Imported
from stackmeter.importing.scenario import usual_load
from stackmeter.importing.sources import is_plan, read_source
from stackmeter.importing.taurus_file import PLACEHOLDER_TARGETS
from stackmeter.jmeter.jmx import Node
from stackmeter.jmeter.properties import property_texts
from stackmeter.taurus.brought import imported_scenario
from stackmeter.taurus.config_files import config_files
from stackmeter.taurus.execution_keys import states_a_load
from stackmeter.taurus.one_request import urls_have_paths
from stackmeter.taurus.scenarios import definition_of, find_file


class _ImportKeys(Block):
    """A scenario's own, in the place of the flags of the same names."""

    static: bool = False
    writes: bool = False
    site: str | None = None
    params: dict[Any, Any] = {}  # noqa: RUF012


def settle_brought(engine: Engine) -> None:
    """`run` and `check` leave their flags under `modules.stackmeter`."""
    flags = engine.config["modules"]["stackmeter"]
    BetterDict.traverse(engine.config, _join_surrogates)
    _drop_placeholder_targets(engine)
    loads: dict[int, dict[str, int] | None] = {}  # two executions may share a scenario
    for execution, name, definition in _scenarios(engine):
        if id(definition) not in loads:
            loads[id(definition)] = _import_script(engine, name, definition, flags)
        if load := loads[id(definition)]:
            _give_load(engine, execution, load)
            # A scenario that is written in place is named after its script, which is gone.
            if (
                engine.config.get("scenarios", force_set=True).setdefault(name, definition)
                is definition
            ):
                execution["scenario"] = name
        if given := flags.get("properties", None):
            own = definition.get("properties", None) or {}
            if isinstance(own, dict):
                definition["properties"] = BetterDict.from_dict({**own, **given})
    if flags.get("choices", {}).get("params", None) and not any(loads.values()):
        raise StackmeterError(
            "No scenario's `script` is a description or a collection, so nothing takes --param. "
            "Set a plan's properties with -J."
        )


def explain_expected_statuses(plan: Node) -> None:
    """In place of JMeter's "code expected to contain /2../"."""
    for node in plan.descendants():
        patterns = [each.text or "" for each in node.element.iterfind("collectionProp/stringProp")]
        if (
            node.get("Assertion.test_field") == "Assertion.response_code"
            and node.get("Assertion.test_type") == "2"
            and re.fullmatch(r"\d\.\.", "".join(patterns))
        ):
            node.set(
                "Assertion.custom_message",
                f"A status of {patterns[0][0]}xx is expected, as it was recorded. If a login has "
                "expired, record again, or give `stackmeter run` -b or -H. Otherwise edit its "
                "`assert` in the file from `stackmeter import`.",
            )


def _join_surrogates(value: object, key: Any, container: Any) -> None:
    """Taurus reads JSON as YAML, which leaves an escaped emoji in two halves."""
    if isinstance(value, str) and not value.isascii():
        units = value.encode("utf-16-le", "surrogatepass")
        container[key] = units.decode("utf-16-le", "surrogatepass")


def _drop_placeholder_targets(engine: Engine) -> None:
    """Taurus adds a second file's list to the first's."""
    comparison = engine.config.get("comparison", None)
    targets = comparison.get("targets", None) if isinstance(comparison, dict) else None
    if not isinstance(targets, list) or not targets[len(PLACEHOLDER_TARGETS) :]:
        return
    if all(each in targets for each in PLACEHOLDER_TARGETS) and _a_file_has_only_those(engine):
        for each in PLACEHOLDER_TARGETS:
            targets.remove(each)
        console.print("The targets that you name take the place of the imported file's examples.")


def _a_file_has_only_those(engine: Engine) -> bool:
    for file in config_files(engine):
        with suppress(yaml.YAMLError, AttributeError):
            for document in yaml.load_all(file.read_bytes(), yaml.CSafeLoader):
                if document.get("comparison", {}).get("targets") == PLACEHOLDER_TARGETS:
                    return True
    return False


def _scenarios(engine: Engine) -> Iterator[tuple[BetterDict, str, BetterDict]]:
    """What is wrong with the others is said when the executions are read."""
    for execution in engine.config.get("execution", []):
        try:
            yield execution, *definition_of(engine, execution)
        except StackmeterError:
            continue


def _import_script(
    engine: Engine, name: str, definition: BetterDict, flags: BetterDict
) -> dict[str, int] | None:
    """Puts requests in the place of a `script` that is not a plan. Returns their usual load."""
    try:
        script = definition.get("script", None)
        if not script or is_plan(path := find_file(engine, str(script), "The plan")):
            return None
    except StackmeterError:
        return None
    own = {key: definition.pop(key) for key in _ImportKeys.model_fields if key in definition}
    keys, given = validated(_ImportKeys, own, f"scenarios.{name}"), flags.get("choices", {})
    choices = Choices(
        keys.static or given.get("static", False),
        keys.writes or given.get("writes", False),
        given.get("site", None) or keys.site,
        property_texts({**keys.params, **given.get("params", {})}),
        with_base=not urls_have_paths(_target_urls(engine)),
    )
    if not isinstance(source := read_source(path, choices), Imported):
        raise StackmeterError(
            f"Scenario {name}: its script {script} is a Taurus file. Name it under "
            "`included-configs` instead."
        )
    headers = definition.get("headers", None)
    replaced = {str(key).lower() for key in headers} if isinstance(headers, dict) else set()
    requests = [
        replace(each, headers=[h for h in each.headers if h[0].lower() not in replaced])
        for each in source.requests
    ]
    scenario = BetterDict.from_dict(imported_scenario(path, replace(source, requests=requests), ()))
    del definition["script"]
    definition.update(scenario.merge({k: v for k, v in definition.items() if v is not None}))
    return usual_load(source)


def _target_urls(engine: Engine) -> list[str]:
    comparison = engine.config.get("comparison", None)
    targets = comparison.get("targets", []) if isinstance(comparison, dict) else []
    entries = targets if isinstance(targets, list) else str(targets).replace(",", " ").split()
    urls = (each.get("url", "") if isinstance(each, dict) else each for each in entries)
    return [url for url in map(str, urls) if "://" in url]


def _give_load(engine: Engine, execution: BetterDict, load: dict[str, int]) -> None:
    """As `run --plan` does, for what the file leaves unsaid."""
    blocks = [each.get("comparison", None) or {} for each in (engine.config, execution)]
    if states_a_load(execution) or not all(isinstance(each, dict) for each in blocks):
        return
    stated = {**blocks[0], **blocks[1]}
    if not stated.keys() & {"rate", "capacity"}:
        most_users = max(map(int, re.findall(r"\d+", str(stated.get("users")))), default=0)
        load = load | {"requests": max(load["requests"], most_users)}
        unsaid = load.keys() - stated.keys() - ({"requests"} if "duration" in stated else set())
        execution.merge({"comparison": {key: load[key] for key in unsaid}})
