"""A plan made ready for measuring: checked, aimed, given its levels, and wrapped."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from stackmeter.config.comparison import ComparisonKeys, LoadKeys
from stackmeter.config.loads import FixedUsers, Level, Load
from stackmeter.config.options import Options
from stackmeter.config.sweep import Variant
from stackmeter.config.target import Target
from stackmeter.errors import Problems
from stackmeter.generator import Stage
from stackmeter.jmeter import flattening, groups, wrapping
from stackmeter.jmeter.addressing import ADDRESS_PROPERTIES, aim_at_targets
from stackmeter.jmeter.data_sets import clean_data_sets, find_moved_files, recycle_rows
from stackmeter.jmeter.expressions import check_properties, remedy_for, undefined_variables
from stackmeter.jmeter.groups import Group
from stackmeter.jmeter.jmx import Node, allow_expressions
from stackmeter.jmeter.labels import label_by_templates
from stackmeter.jmeter.levels import Shape, TaurusLoad
from stackmeter.jmeter.scripts import mark_scripts_that_send_nothing
from stackmeter.jmeter.variables import Variables


@dataclass(frozen=True)
class Scenario:
    """A plan as the user gave it."""

    name: str
    source: str | None  # None when Taurus built it from `requests:`
    tree: Node
    folder: Path  # where its relative paths lead from
    properties: Mapping[str, str]
    keys: LoadKeys
    general_properties: Mapping[str, str] = field(default_factory=dict)  # of every scenario
    taurus_loads: Sequence[TaurusLoad] = ()  # one for each `execution` entry that states one
    notes: Sequence[str] = ()
    system_properties: Collection[str] = ()  # their names; `__P` reads these too
    variant: Variant | None = None  # its values are in `properties`


@dataclass(frozen=True)
class Plan:
    scenario: Scenario  # its tree is wrapped by now
    load: Load
    has_barrier: bool
    keepalive: bool
    groups: Sequence[Group]  # those behind the barrier
    notes: Sequence[str]  # what was changed or dropped, in sentences
    # The labels that verification finds only some targets to have. They are sent to none.
    left_out: set[str] = field(default_factory=set)

    @property
    def name(self) -> str:
        return self.scenario.name

    @property
    def least_users(self) -> int:
        """One for each thread group."""
        return len(self.groups_of("load")) or 1

    @property
    def is_consecutive(self) -> bool:
        return self.least_users > 1 and _is_consecutive(self.groups)

    def groups_of(self, stage: Stage) -> list[Group]:
        return [group for group in self.groups if group.stage == stage]

    @property
    def pauses(self) -> bool:
        return _has_pauses(self.scenario.tree)

    @property
    def same_requests_every_iteration(self) -> bool:
        """Whether two targets' answers to one iteration can be set side by side."""
        tree = self.scenario.tree
        reads_data = any(
            node.kind.endswith(("CSVDataSet", "DataSetConfig")) for node in tree.descendants()
        )
        return self.scenario.source is None and not reads_data


def prepare_plan(
    scenario: Scenario,
    comparison: ComparisonKeys,
    targets: Sequence[Target],
    copies: Path | None = None,
    options: Options = Options(),  # noqa: B008
    check_plugins: Callable[[], None] = lambda: None,
) -> Plan:
    """`copies` is a folder for tidied data files. Without it, they are left to JMeter."""
    name, tree, problems = scenario.name, scenario.tree, Problems()
    properties = {**scenario.general_properties, **scenario.properties}
    groups_are_levels = groups.shares_one_workload(name, tree)
    flattening.resolve_references(name, tree, Variables(tree, properties), scenario.folder)
    listeners = flattening.remove_listeners(tree)
    allow_expressions(tree)
    notes = list(scenario.notes)
    if listeners and scenario.source and not groups_are_levels:
        notes.append(f"Its listeners are switched off: {', '.join(dict.fromkeys(listeners))}.")
    variables = Variables(tree, properties)
    written = groups.thread_groups(tree)
    found = groups.read_groups(name, tree, variables)
    if not groups_are_levels:
        notes += _notes_on_groups(written, found, variables)
    has_barrier = all(group.stage for group in found)
    loaded = [group for group in found if group.stage in ("load", None)]
    shape = Shape(name, tree, variables, loaded, groups_are_levels, has_barrier)
    running = found[:1] if groups_are_levels else found
    if has_barrier:
        wrapping.keep_only(tree, running, unnamed_levels=groups_are_levels)

    changing = _properties_of(targets)
    with problems.noting():
        built = scenario.source is None
        open_ = {key: f"${{{key}}}" for key in changing.difference(ADDRESS_PROPERTIES)}
        hosts, unaimed = comparison.hosts, Variables(tree, properties | open_)
        notes += aim_at_targets(name, tree, unaimed, hosts, options, from_requests=built)
        # Only once it is aimed, since a property that held its address is no longer read.
        levels = () if has_barrier else ("users", "requests")
        later = {*changing, *levels, *scenario.system_properties}
        notes += check_properties(name, tree, Variables(tree, properties), later)
    with problems.noting():
        load = shape.load(scenario.keys, scenario.taurus_loads if has_barrier else ())
    with problems.noting():
        # A data file that changes with the target is left to JMeter.
        known = properties | dict.fromkeys(changing, "${of the target}")
        notes += find_moved_files(tree, known, scenario.folder)
        notes += recycle_rows(tree) if comparison.recycle_data else ()
        if copies:
            clean_data_sets(tree, known, scenario.folder, copies)
        label_by_templates(tree, properties | {k: f"${{{k}}}" for k in changing}, scenario.folder)
    _wrap(scenario, comparison, targets, variables)
    if has_barrier:
        groups.tell_labels_apart([] if groups_are_levels else loaded)
        with problems.noting():
            held = wrapping.hold_shaping_timers_at_their_peak(name, tree, variables)
            notes += dict.fromkeys(held)
        wrapping.add_barrier(tree, running, Variables(tree, properties).following(changing))
    with problems.noting():
        check_plugins()  # only now, since the barrier takes the place of some
    problems.raise_all()
    if has_barrier and (scenario.taurus_loads or not groups_are_levels):
        notes += _notes_on_shape(shape, running, load, scenario, options)
    elif not has_barrier:
        ignored = " Taurus's load keys do not apply." if scenario.taurus_loads else ""
        notes.append(f"It runs unchanged, so every trial lasts for its whole schedule.{ignored}")
    keepalive = wrapping.uses_keepalive(tree)
    return Plan(scenario, load, has_barrier, keepalive, running if has_barrier else (), notes)


def _wrap(
    scenario: Scenario, comparison: ComparisonKeys, targets: Sequence[Target], variables: Variables
) -> None:
    tree = scenario.tree
    if scenario.keys.keepalive is not None:
        wrapping.set_keepalive(tree, scenario.keys.keepalive)
    wrapping.set_timeout(
        tree, comparison.timeout, override="timeout" in comparison.model_fields_set
    )
    if any(target.url_credentials for target in targets):
        wrapping.add_login(tree)
    mark_scripts_that_send_nothing(tree, variables, scenario.folder)
    wrapping.add_recorder(tree)


def _notes_on_groups(
    written: Sequence[Node], found: Sequence[Group], variables: Variables
) -> Iterator[str]:
    for node in written:
        if all(node != group.node for group in found):
            yield f"'{node.name}' has no threads or no loops, so it does not run."
        for key in undefined_variables(node, variables):
            yield f"'{node.name}' reads ${{{key}}}, which is not defined. {remedy_for(key)}"


def _notes_on_shape(
    shape: Shape, running: Sequence[Group], load: Load, scenario: Scenario, options: Options
) -> Iterator[str]:
    if shape.least_users > 1:
        how = "one after another" if _is_consecutive(shape.groups) else "side by side"
        what = "iterations" if shape.groups[0].rate else "users"
        parts = " : ".join(f"{group.rate or group.users or 1:g}" for group in shape.groups)
        yield f"Its thread groups run {how}, and share each level's {what} as {parts}."
        for group in shape.groups:
            yield f"'{group.name}' has the labels {', '.join(group.labels)}."
    for group in running:
        if group.stage != "load":
            yield (
                f"The {group.stage} group '{group.name}' runs once for each start of each "
                "target, and is not measured."
            )
        dropped = [
            *group.dropped,
            *(["duration"] if group.seconds and group.stage == "load" else []),
        ]
        if dropped:
            yield f"Dropped from '{group.name}': its {' and '.join(dropped)}."
    keys = scenario.keys
    chosen_here = not (keys.requests or keys.duration or keys.rate or keys.capacity)
    if chosen_here and (scenario.source or scenario.taurus_loads):
        levels = "; ".join(map(str, load.levels))
        limit = "" if isinstance(load, FixedUsers) else f", from at most {load.max_users} users"
        source = "Taurus's load keys" if scenario.taurus_loads else "its thread groups"
        counted = isinstance(load.levels[0], Level)
        if counted and not (shape.own_requests or any(t.iterations for t in scenario.taurus_loads)):
            is_new = all(group.loops for group in shape.groups)
            lack = "One user and one loop are too few" if is_new else "It has no count of loops"
            yield (
                f"{lack} to measure by, so each trial has {levels}. Choose another load with "
                f"{options.key('users')} and {options.key('requests')}."
            )
        else:
            yield f"From {source}, each trial has {levels}{limit}."
        if counted and _has_pauses(scenario.tree):
            yield "Its timers may make that long. A `duration` ends each trial by the clock."


def _has_pauses(tree: Node) -> bool:
    kinds = (node.kind for node in tree.descendants())
    return any(kind.endswith("Timer") and kind != "SyncTimer" for kind in kinds)


def _is_consecutive(wrapped: Sequence[Group]) -> bool:
    return wrapped[0].node.get("stackmeter.consecutive") == "true"


def _properties_of(targets: Sequence[Target]) -> set[str]:
    """The properties that change with the target whose turn it is."""
    generated = ["username", "password"] if any(target.credentials for target in targets) else []
    return {*ADDRESS_PROPERTIES, *generated, *(key for t in targets for key in t.properties)}
