"""A plan made ready for measuring: checked, given its levels, and wrapped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from stackmeter.config.comparison import Comparison, Load, levels_of
from stackmeter.config.level import Level
from stackmeter.config.target import Target
from stackmeter.jmeter import groups, wrapping
from stackmeter.jmeter.addressing import ADDRESS_PROPERTIES, check_follows_targets
from stackmeter.jmeter.jmx import Node
from stackmeter.jmeter.masking import secrets_in
from stackmeter.jmeter.variables import Variables


@dataclass(frozen=True)
class Scenario:
    """A plan as the user gave it."""

    name: str
    source: str | None  # None when Taurus built it from `requests:`
    tree: Node
    folder: Path  # where its relative paths lead from
    properties: Mapping[str, str]
    load: Load


@dataclass(frozen=True)
class Plan:
    scenario: Scenario  # its tree is wrapped by now
    levels: list[Level]
    gated: bool
    keepalive: bool
    secrets: list[str]

    @property
    def name(self) -> str:
        return self.scenario.name

    @property
    def most_users(self) -> int:
        return self.levels[-1].users

    @property
    def same_requests_every_pass(self) -> bool:
        """Whether two targets' answers to one pass can be set side by side."""
        tree = self.scenario.tree
        feeds = any(
            node.kind.endswith(("CSVDataSet", "DataSetConfig")) for node in tree.descendants()
        )
        return self.scenario.source is None and not feeds


def prepare_plan(scenario: Scenario, comparison: Comparison, targets: Sequence[Target]) -> Plan:
    name, tree, load = scenario.name, scenario.tree, scenario.load
    variables = Variables(tree, scenario.properties)
    gated = groups.can_be_gated(name, tree)
    check_follows_targets(name, tree, variables, targets)
    levels = _levels(scenario, variables, gated)

    if load.keepalive is not None:
        wrapping.set_keepalive(tree, load.keepalive)
    wrapping.set_timeout(
        tree, comparison.timeout, override="timeout" in comparison.model_fields_set
    )
    wrapping.anchor_includes(tree, scenario.folder)
    secrets = list(secrets_in(tree, variables, scenario.properties))
    if any(target.url_credentials for target in targets):
        wrapping.add_login(tree)
    wrapping.add_recorder(tree)
    if gated:
        wrapping.add_gate(tree, levels[-1].users, variables.following(_properties_of(targets)))
    return Plan(scenario, levels, gated, wrapping.uses_keepalive(tree), secrets)


def _properties_of(targets: Sequence[Target]) -> set[str]:
    """The properties that change with the target whose turn it is."""
    generated = ["username", "password"] if any(target.credentials for target in targets) else []
    return {*ADDRESS_PROPERTIES, *generated, *(key for t in targets for key in t.properties)}


def _levels(scenario: Scenario, variables: Variables, gated: bool) -> list[Level]:
    name, tree, load = scenario.name, scenario.tree, scenario.load
    if load.users:
        users = load.users
    elif gated:
        users = groups.own_users(name, tree, variables)
    else:
        users = [groups.all_users(tree, variables)]
    return levels_of(name, users, load.requests or [groups.own_requests(tree, variables, users)])
