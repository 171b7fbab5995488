"""Read a plan's thread groups: whether the barrier can hold them, and what load they ask for."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from stackmeter.errors import StackmeterError
from stackmeter.generator import Stage
from stackmeter.jmeter.expressions import let_properties_fill_counts
from stackmeter.jmeter.jmx import Node
from stackmeter.jmeter.schedules import peak_users
from stackmeter.jmeter.variables import Variables

_LOOPS = "*[@name='ThreadGroup.main_controller']/*[@name='LoopController.loops']"
# Groups that start iterations by a schedule are not among these; see `_peak_rate`.
_STAGES: dict[str, Stage] = {
    "ThreadGroup": "load",
    "ConcurrencyThreadGroup": "load",
    "SteppingThreadGroup": "load",
    "UltimateThreadGroup": "load",
    "SetupThreadGroup": "setUp",
    "PostThreadGroup": "tearDown",
}
_RATE = re.compile(r"rate\(\s*(\d+\.?\d*)\s*(?:(?:/|per)\s*(ms|[smhd])[a-z]*\s*)?\)", re.IGNORECASE)
_SECONDS_IN = {"ms": 0.001, "": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}
_LOOPS_OF_THE_BUSIEST = 1000
# What a group needs in order to name its level and run the shared workload.
_GROUP_FITTINGS = ("UserParameters", "ModuleController", "ResultCollector")


@dataclass(frozen=True)
class Group:
    node: Node
    name: str  # with its number, if another group has the same
    kind: str  # its class, without the package
    stage: Stage | None  # None if the barrier cannot hold it
    users: int | None  # at its peak; None where only the running plan can tell
    loops: int | None  # None when it has no end, or ends by the clock
    seconds: int | None
    dropped: Sequence[str]  # what a trial has no place for, such as "ramp-up"
    rate: float | None = None  # iterations a second at its peak, if it starts them by a schedule

    @property
    def labels(self) -> list[str]:
        return list(dict.fromkeys(node.name for node in _labelled(self.node)))


def thread_groups(plan: Node) -> list[Node]:
    return [child for child in plan.children if child.kind.endswith("ThreadGroup")]


def read_groups(name: str, plan: Node, variables: Variables) -> list[Group]:
    """Without those that have no threads or no loops, in which JMeter sends nothing."""
    nodes = thread_groups(plan)
    for node in nodes:
        let_properties_fill_counts(node, variables)
    uses = Counter(node.name for node in nodes)
    groups = [
        _read(name, node, node.name + (f" {number}" if uses[node.name] > 1 else ""), variables)
        for number, node in enumerate(nodes, start=1)
    ]
    if not groups:
        raise StackmeterError(f"Plan {name} has no enabled thread group. Add or enable one.")
    if not (groups := [group for group in groups if group.loops != 0]):
        raise StackmeterError(
            f"Plan {name} sends nothing, since its thread groups have 0 loops. Give one a count."
        )
    groups = [group for group in groups if group.users != 0] or groups
    if all(group.stage in ("setUp", "tearDown") for group in groups):  # so they are its load
        return [replace(group, stage="load") for group in groups]
    if all(group.rate for group in groups if group.stage in ("load", None)):
        busiest = max(group.rate or 0 for group in groups)
        return [_held_at_its_rate(group, busiest) for group in groups]
    return groups


def _held_at_its_rate(group: Group, busiest: float) -> Group:
    """Arrivals are shared among groups by their users times their loops."""
    if not group.rate:
        return group
    loops = max(1, round(_LOOPS_OF_THE_BUSIEST * group.rate / busiest))
    dropped = ["schedule", "new thread for each arrival"]
    return replace(group, stage="load", users=1, loops=loops, seconds=None, dropped=dropped)


def shares_one_workload(name: str, plan: Node) -> bool:
    """Whether each thread group is a level of one `Workload` fragment, as in the bundled plans."""
    groups = thread_groups(plan)
    if not any(c.kind == "TestFragmentController" and c.name == "Workload" for c in plan.children):
        return False
    if not all(group.kind == "ThreadGroup" and _runs_workload(group) for group in groups):
        return False
    for group in groups if len(groups) > 1 else []:
        for child in group.descendants():
            if child.kind not in _GROUP_FITTINGS:
                raise StackmeterError(
                    f"Plan {name}: '{child.name}' is inside the thread group '{group.name}', but "
                    "a comparison runs the same Workload at every level. Move it into the "
                    "Workload fragment."
                )
    return True


def run_consecutively(plan: Node) -> bool:
    return plan.get("TestPlan.serialize_threadgroups") == "true"


def tell_labels_apart(groups: Sequence[Group]) -> None:
    """A label that two groups use gets its group's name in front, so that each has its figures."""
    uses = Counter(label for group in groups for label in group.labels)
    for group in groups:
        for node in _labelled(group.node):
            if uses[node.name] > 1:
                node.element.set("testname", f"{group.name}: {node.name}")


def _labelled(group: Node) -> Iterator[Node]:
    for node in group.descendants():
        sends = "Sampler" in node.kind and node.kind != "DebugSampler"
        if sends or node.kind.endswith("TransactionController"):
            yield node


def _read(plan_name: str, node: Node, name: str, variables: Variables) -> Group:
    def number(key: str) -> int | None:
        return variables.count(node.get(key))

    kind = node.kind.rpartition(".")[2]
    users, loops = number("ThreadGroup.num_threads"), None
    waits = {}
    if kind == "ConcurrencyThreadGroup":
        users, loops = number("TargetLevel"), number("Iterations") or None
        seconds = (number("Hold") or 0) * (60 if node.get("Unit") == "M" else 1) or None
        waits = {"ramp-up": number("RampUp")}
    elif kind == "SteppingThreadGroup":
        seconds, waits = number("flighttime"), {"steps": 1}
    elif kind == "UltimateThreadGroup":
        users, seconds = peak_users(plan_name, node, variables)
        waits = {"schedule": 1}
    else:
        scheduled = node.get("ThreadGroup.scheduler") == "true"
        loops = variables.count(node.element.findtext(_LOOPS, ""))
        seconds = number("ThreadGroup.duration") if scheduled else None
        ramp_up = (users or 0) > 1 and (number("ThreadGroup.ramp_time") or 0) > 1
        waits = {"ramp-up": ramp_up, "startup delay": scheduled and number("ThreadGroup.delay")}
    dropped = [what for what, present in waits.items() if present]
    rate = _peak_rate(node, kind, variables)
    return Group(node, name, kind, _STAGES.get(kind), users, loops, seconds, dropped, rate)


def _peak_rate(node: Node, kind: str, variables: Variables) -> float | None:
    """None where only the running plan can tell, or where the plan follows each level itself."""
    if kind == "OpenModelThreadGroup":
        written = node.get("OpenModelThreadGroup.schedule")
    elif kind == "ArrivalsThreadGroup":
        written = f"rate({node.get('TargetLevel')}/{node.get('Unit') or 'M'})"
    else:
        return None
    schedule = re.sub(r"(?s:/\*.*?\*/)|//.*", "", variables.resolve(written))
    rates = [float(n) / _SECONDS_IN[unit.lower()] for n, unit in _RATE.findall(schedule)]
    follows_level = {"users", "requests"}.intersection(variables.properties_behind(written))
    if follows_level or "${" in schedule or len(rates) != schedule.lower().count("rate("):
        return None
    return max(rates, default=0) or None


def _runs_workload(group: Node) -> bool:
    return any(
        module.element.findtext("collectionProp/stringProp[last()]") == "Workload"
        for module in group.descendants()
        if module.kind == "ModuleController"
    )
