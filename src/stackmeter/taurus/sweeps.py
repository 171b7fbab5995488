"""Read the sweeps of a Taurus file: their values as typed, and a plan for each of them."""

import copy
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import yaml
from bzt.engine import Engine
from bzt.utils import BetterDict
from pydantic import Field

from stackmeter.config.comparison import MAX_PLANS
from stackmeter.config.problems import validated
from stackmeter.config.sweep import Sweep, combinations
from stackmeter.config.target import Target
from stackmeter.config.values import Block
from stackmeter.errors import StackmeterError
from stackmeter.jmeter.addressing import ADDRESS_PROPERTIES
from stackmeter.jmeter.expressions import may_read_property
from stackmeter.jmeter.plan import Scenario
from stackmeter.taurus.config_files import config_files
from stackmeter.taurus.scenarios import definition_of

_OVERRIDE = re.compile(r"(?:-o|--option=)?([\w.~^$-]+)=(.*)", re.DOTALL)


class Execution(NamedTuple):
    entry: BetterDict
    name: str  # of its scenario
    definition: BetterDict  # likewise
    swept: dict[str, str]  # the values that it stands for, as they may be shown


class _Swept(Block):
    sweep: Sweep = Field(default_factory=dict)


def restore_typed_values(engine: Engine) -> None:
    """Taurus has read 010 as 8, 1.10 as 1.1 and on as true, but a sweep's values are text."""
    typed: dict[tuple[str, str], set[tuple[str, ...]]] = {}
    for name, nodes in _written_lists(engine):
        read = [yaml.SafeLoader("").construct_object(node) for node in nodes]
        typed.setdefault((name, _outline(read)), set()).add(tuple(node.value for node in nodes))
    for sweep in _sweeps_in([engine.config.get(key, None) for key in ("comparison", "execution")]):
        for name, values in sweep.items():
            texts = typed.get((name, _outline(values)), set()) if isinstance(values, list) else ()
            if len(texts) > 1:
                raise StackmeterError(
                    f"Two sweeps of {name} spell their values differently, and YAML reads both "
                    "alike. Put the values in quotes."
                )
            for own in texts:
                pairs = zip(values, own, strict=True)
                sweep[name] = [was if isinstance(was, str | None) else text for was, text in pairs]


def _outline(values: Sequence[object]) -> str:
    """Texts stand as they are, since Taurus may have put a variable's value into one."""
    return repr(["" if isinstance(each, str) and "$" in each else each for each in values])


def _sweeps_in(block: object) -> Iterator[dict[str, Any]]:
    if isinstance(block, dict):
        if isinstance(sweep := block.get("sweep", None), dict):
            yield sweep
        block = list(block.values())
    for inner in block if isinstance(block, list) else ():
        yield from _sweeps_in(inner)


def _written_lists(engine: Engine) -> Iterator[tuple[str, list[yaml.ScalarNode]]]:
    """Each parameter with its values, from the files and from the command line."""
    sources = [("", file.read_text(encoding="utf-8-sig")) for file in config_files(engine)]
    sources += [(found[1], found[2]) for found in map(_OVERRIDE.fullmatch, sys.argv[1:]) if found]
    for path, text in sources:
        with suppress(yaml.YAMLError):  # Taurus has read it, so it is JSON or plain text
            for document in yaml.compose_all(text.expandtabs(4)) if "sweep" in path + text else ():
                yield from _lists_under(path.split("."), document, ())


def _lists_under(
    path: Sequence[str], node: yaml.Node, parents: tuple[yaml.Node, ...]
) -> Iterator[tuple[str, list[yaml.ScalarNode]]]:
    keys = [key.lstrip("~$") for key in path[-2:]]
    if node in parents:  # an alias of itself
        return
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            own = keys if key.value == "<<" else [*keys, str(key.value)]
            yield from _lists_under(own, value, (*parents, node))
    elif isinstance(node, yaml.SequenceNode):
        if keys[:-1] == ["sweep"] and all(isinstance(e, yaml.ScalarNode) for e in node.value):
            yield keys[-1], node.value
        for each in node.value:
            yield from _lists_under([], each, (*parents, node))


def swept_executions(engine: Engine, execution: BetterDict) -> Iterator[Execution]:
    """One for each value of its sweep. Without a sweep, itself."""
    blocks = [execution, execution.get("comparison", None)]
    given = [each.pop("sweep") for each in blocks if isinstance(each, dict) and "sweep" in each]
    if len(given) > 1:
        raise StackmeterError("An execution has a sweep, and so has its `comparison:`. Keep one.")
    keys = {"sweep": given[0]} if given and given[0] is not None else {}
    sweep = validated(_Swept, keys, "execution").sweep
    name, definition = definition_of(engine, execution)
    if not sweep:
        yield Execution(execution, name, definition, {})
        return
    for values, shown in combinations(sweep, MAX_PLANS, "plans", "execution"):
        own = copy.deepcopy(execution)
        own["scenario"] = scenario = copy.deepcopy(definition)
        if isinstance(properties := scenario.get("properties", None) or BetterDict(), dict):
            properties.update(values)
            scenario["properties"] = properties
        yield Execution(own, name, scenario, shown)


def refuse_idle_sweep(scenario: Scenario, targets: Sequence[Target]) -> None:
    """Its plans would all be the same, and the flat curve would pass for a finding."""
    if not (variant := scenario.variant):
        return
    for key in variant.values:
        setters = [each.name for each in targets if key in each.properties]
        if setters or key in ADDRESS_PROPERTIES:
            raise StackmeterError(
                f"Plan {variant.of} sweeps the property {key}, which "
                f"{f'target {setters[0]}' if setters else 'each target'} sets for itself. "
                "Sweep another, or make each value a target."
            )
        if not (scenario.taurus_loads or may_read_property(scenario.tree, key)):
            raise StackmeterError(
                f"Plan {variant.of} sweeps the property {key}, which it never reads. Check the "
                f"spelling, or read it in the plan as ${{__P({key})}}."
            )
