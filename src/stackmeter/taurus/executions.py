"""Read a Taurus file's `execution` entries as scenarios to compare on."""

from dataclasses import dataclass, replace
from pathlib import Path

from bzt.engine import Engine
from bzt.utils import BetterDict

from stackmeter.config.comparison import MAX_PLANS, LoadKeys
from stackmeter.config.problems import validated
from stackmeter.config.sweep import Variant
from stackmeter.console import console
from stackmeter.errors import Problems, StackmeterError
from stackmeter.jmeter.levels import TaurusLoad
from stackmeter.jmeter.plan import Scenario
from stackmeter.jmeter.properties import property_texts
from stackmeter.taurus.brought import NOTES_KEY
from stackmeter.taurus.execution_keys import drop_other_keys, take_load
from stackmeter.taurus.executor import TrialExecutor
from stackmeter.taurus.imported import explain_expected_statuses
from stackmeter.taurus.scenarios import check_single_values, find_file, settle
from stackmeter.taurus.sweeps import Execution, swept_executions
from stackmeter.tools.jmeter import JMETER_VERSION


@dataclass(frozen=True)
class _Entry:
    execution: BetterDict
    name: str
    definition: BetterDict
    keys: LoadKeys
    loads: tuple[TaurusLoad, ...]
    notes: tuple[str, ...]
    swept: dict[str, str]  # its values, if it is a part of a sweep

    @property
    def variant(self) -> Variant | None:
        return Variant(of=self.name, values=self.swept) if self.swept else None

    @property
    def plan_name(self) -> str:
        return self.variant.name if self.variant else self.name

    def is_another_level_of(self, other: "_Entry") -> bool:
        kinds = {bool(load.throughput) for load in (*self.loads, *other.loads)}
        alike = (self.plan_name, self.definition, self.keys) == (
            other.plan_name,
            other.definition,
            other.keys,
        )
        return alike and bool(self.loads and other.loads) and len(kinds) == 1


def read_executions(
    engine: Engine, general: LoadKeys, problems: Problems
) -> list[tuple[Scenario, TrialExecutor]]:
    """Those that can be read. What is wrong with the others is added to `problems`."""
    executions = engine.config.get("execution", [])
    entries: list[_Entry] = []
    _note_unused_settings(engine)
    properties = engine.config["modules"]["jmeter"].get("properties")
    with problems.noting():
        check_single_values("modules.jmeter.properties", properties)
    for execution in executions:
        with problems.noting():
            for each in swept_executions(engine, execution):
                _join(entries, _entry(each, property_texts(properties), problems))
    if len(entries) > MAX_PLANS and any(entry.swept for entry in entries):
        problems.add(
            f"With its sweeps, `execution` has {len(entries)} plans, and a run can have at most "
            f"{MAX_PLANS}. List fewer values or fewer entries."
        )
        return []
    if not executions or len(entries) > MAX_PLANS:
        problems.add(
            f"A comparison needs from 1 to {MAX_PLANS} entries under `execution`, such as "
            f"`- scenario: page`, and this has {len(executions)}."
        )
        return []
    pairs, names = [], set[str]()
    for entry in entries:
        spellings = (f"{entry.name}-{number}" for number in range(2, MAX_PLANS + 2))
        renamed = (replace(entry, name=each) for each in (entry.name, *spellings))
        named = next(each for each in renamed if each.plan_name not in names)
        names.add(named.plan_name)
        with problems.noting():
            pairs.append(_built(engine, named, general, problems))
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


def _entry(given: Execution, properties: dict[str, str], problems: Problems) -> _Entry:
    execution, name, definition, swept = given
    notes, keys, load = list[str](), LoadKeys(), None
    with problems.noting():
        notes += drop_other_keys(execution)
    with problems.noting():
        keys = validated(LoadKeys, execution.get("comparison") or {}, "execution.comparison")
    notes += definition.get(NOTES_KEY, ())
    own = definition.get("properties", None)
    with problems.noting():
        load = take_load(
            execution, properties | property_texts(own if isinstance(own, dict) else {})
        )
    return _Entry(execution, name, definition, keys, (load,) if load else (), tuple(notes), swept)


def _join(entries: list[_Entry], entry: _Entry) -> None:
    """One scenario at several of Taurus's loads is one plan with several levels."""
    for index, earlier in enumerate(entries):
        if entry.is_another_level_of(earlier):
            notes = tuple(dict.fromkeys(earlier.notes + entry.notes))
            entries[index] = replace(earlier, loads=earlier.loads + entry.loads, notes=notes)
            return
        if replace(entry, execution=earlier.execution) == earlier:
            raise StackmeterError(
                f"Scenario {entry.name} is under `execution` twice with the same load. Remove one."
            )
    entries.append(entry)


def _built(
    engine: Engine, entry: _Entry, general: LoadKeys, problems: Problems
) -> tuple[Scenario, TrialExecutor]:
    settle(engine, entry.name, entry.definition, problems)
    source = entry.definition.get("script", None)
    script = find_file(engine, str(source), "The plan") if source else None
    executor = TrialExecutor()
    executor.engine, executor.execution = engine, entry.execution
    executor.log = engine.log.getChild("jmeter")
    tree = executor.build(entry.name, script)
    if not script:
        explain_expected_statuses(tree)
    scenario = Scenario(
        entry.plan_name,
        source,
        tree,
        script.parent if script else Path.cwd(),
        executor.scenario_properties,
        entry.keys.over(general),
        property_texts(engine.config["modules"]["jmeter"].get("properties")),
        entry.loads,
        entry.notes,
        executor.system_properties,
        entry.variant,
    )
    return scenario, executor
