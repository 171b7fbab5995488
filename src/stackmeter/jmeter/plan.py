"""A plan made ready for measuring: checked, given its levels, and wrapped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from stackmeter.config.comparison import Comparison, Load
from stackmeter.config.level import AnyLevel
from stackmeter.config.target import Target
from stackmeter.jmeter import groups, wrapping
from stackmeter.jmeter.addressing import ADDRESS_PROPERTIES, check_follows_targets
from stackmeter.jmeter.jmx import Node
from stackmeter.jmeter.levels import plan_levels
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
    levels: list[AnyLevel]  # none for a capacity search
    most_users: int
    gated: bool
    keepalive: bool
    secrets: list[str]

    @property
    def name(self) -> str:
        return self.scenario.name

    @property
    def has_arrivals(self) -> bool:
        """Whether its requests fall due on a schedule, instead of following answers."""
        return bool(self.scenario.load.rate or self.scenario.load.capacity)

    @property
    def by_latency(self) -> bool:
        return self.has_arrivals or self.scenario.load.judge_by == "latency"

    @property
    def pauses(self) -> bool:
        kinds = (node.kind for node in self.scenario.tree.descendants())
        return any(kind.endswith("Timer") and kind != "SyncTimer" for kind in kinds)

    @property
    def round_levels(self) -> list[AnyLevel | None]:
        """Where it has rounds: at each level, or at None for a capacity search."""
        return [*self.levels] or [None]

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
    levels = plan_levels(name, tree, load, variables, gated=gated)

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
        wrapping.add_gate(tree, levels.most_users, variables.following(_properties_of(targets)))
    keepalive = wrapping.uses_keepalive(tree)
    return Plan(scenario, levels.levels, levels.most_users, gated, keepalive, secrets)


def _properties_of(targets: Sequence[Target]) -> set[str]:
    """The properties that change with the target whose turn it is."""
    generated = ["username", "password"] if any(target.credentials for target in targets) else []
    return {*ADDRESS_PROPERTIES, *generated, *(key for t in targets for key in t.properties)}
