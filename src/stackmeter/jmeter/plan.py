"""A plan made ready for measuring: checked, given its levels, and wrapped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from stackmeter.config.comparison import Comparison, LoadKeys
from stackmeter.config.load_choice import fixed_users, open_model
from stackmeter.config.loads import Load
from stackmeter.config.target import Target
from stackmeter.errors import StackmeterError
from stackmeter.jmeter import groups, wrapping
from stackmeter.jmeter.addressing import ADDRESS_PROPERTIES, check_follows_targets
from stackmeter.jmeter.jmx import Node
from stackmeter.jmeter.masking import secrets_in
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


@dataclass(frozen=True)
class Plan:
    scenario: Scenario  # its tree is wrapped by now
    load: Load
    has_barrier: bool
    keepalive: bool
    secrets: list[str]

    @property
    def name(self) -> str:
        return self.scenario.name

    @property
    def pauses(self) -> bool:
        kinds = (node.kind for node in self.scenario.tree.descendants())
        return any(kind.endswith("Timer") and kind != "SyncTimer" for kind in kinds)

    @property
    def same_requests_every_iteration(self) -> bool:
        """Whether two targets' answers to one iteration can be set side by side."""
        tree = self.scenario.tree
        reads_data = any(
            node.kind.endswith(("CSVDataSet", "DataSetConfig")) for node in tree.descendants()
        )
        return self.scenario.source is None and not reads_data


def prepare_plan(scenario: Scenario, comparison: Comparison, targets: Sequence[Target]) -> Plan:
    name, tree, keys = scenario.name, scenario.tree, scenario.keys
    variables = Variables(tree, scenario.properties)
    has_barrier = groups.fits_barrier(name, tree)
    check_follows_targets(name, tree, variables, targets)
    load = _load(scenario, variables, has_barrier=has_barrier)

    if keys.keepalive is not None:
        wrapping.set_keepalive(tree, keys.keepalive)
    wrapping.set_timeout(
        tree, comparison.timeout, override="timeout" in comparison.model_fields_set
    )
    wrapping.anchor_includes(tree, scenario.folder)
    secrets = list(secrets_in(tree, variables, scenario.properties))
    if any(target.url_credentials for target in targets):
        wrapping.add_login(tree)
    mark_scripts_that_send_nothing(tree, variables, scenario.folder)
    wrapping.add_recorder(tree)
    if has_barrier:
        wrapping.add_barrier(tree, variables.following(_properties_of(targets)))
    keepalive = wrapping.uses_keepalive(tree)
    return Plan(scenario, load, has_barrier, keepalive, secrets)


def _load(scenario: Scenario, variables: Variables, *, has_barrier: bool) -> Load:
    """The user's keys, and where those are silent the plan's own thread groups."""
    name, tree, keys = scenario.name, scenario.tree, scenario.keys
    if keys.capacity or keys.rate:
        if not has_barrier:
            raise StackmeterError(
                f"Plan {name} runs unchanged, so its own thread groups set its pace, and "
                "comparison.rate and comparison.capacity cannot. Give it one ordinary thread "
                "group, or a Workload fragment."
            )
        if timer := next((n for n in tree.descendants() if n.kind == "SyncTimer"), None):
            raise StackmeterError(
                f"Plan {name}: the Synchronizing Timer '{timer.name}' would hold iterations back "
                "after they are due, so it cannot run at a rate. Disable it, or set "
                "comparison.users."
            )
        return open_model(name, keys)
    if has_barrier:
        users = keys.users or groups.own_users(name, tree, variables)
    else:
        users = keys.users or [groups.all_users(tree, variables)]
    requests = keys.requests or [groups.own_requests(tree, variables, users)]
    return fixed_users(name, keys, users, requests)


def _properties_of(targets: Sequence[Target]) -> set[str]:
    """The properties that change with the target whose turn it is."""
    generated = ["username", "password"] if any(target.credentials for target in targets) else []
    return {*ADDRESS_PROPERTIES, *generated, *(key for t in targets for key in t.properties)}
