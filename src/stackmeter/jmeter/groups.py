"""Tell from a plan's thread groups whether it fits the barrier, and what load it asks for."""

from stackmeter.errors import StackmeterError
from stackmeter.jmeter.jmx import Node
from stackmeter.jmeter.variables import Variables

DEFAULT_REQUESTS = 1000
LOOPS = "*[@name='ThreadGroup.main_controller']/*[@name='LoopController.loops']"

# What a group needs in order to name its level and run the shared workload.
_GROUP_FITTINGS = ("UserParameters", "ModuleController", "ResultCollector")


def thread_groups(plan: Node) -> list[Node]:
    return [child for child in plan.children if child.kind.endswith("ThreadGroup")]


def shared_workload(plan: Node) -> Node | None:
    """The `Workload` fragment, where every thread group runs it."""
    fragment = next(
        (c for c in plan.children if c.kind == "TestFragmentController" and c.name == "Workload"),
        None,
    )
    return fragment if all(_runs_workload(group) for group in thread_groups(plan)) else None


def fits_barrier(name: str, plan: Node) -> bool:
    groups = thread_groups(plan)
    if not groups:
        raise StackmeterError(f"Plan {name} has no enabled thread group. Add or enable one.")
    if any(group.kind != "ThreadGroup" for group in groups):
        return False
    if any(node.kind.endswith("VariableThroughputTimer") for node in plan.descendants()):
        return False  # its schedule runs from JMeter's start, and then stops the test
    if len(groups) == 1:
        return True
    if shared_workload(plan) is None:
        return False
    for group in groups:
        for child in group.descendants():
            if child.kind not in _GROUP_FITTINGS:
                raise StackmeterError(
                    f"Plan {name}: '{child.name}' is inside the thread group '{group.name}', but "
                    "a comparison runs the same Workload at every level. Move it into the "
                    "Workload fragment."
                )
    return True


def own_users(name: str, plan: Node, variables: Variables) -> list[int]:
    """The levels that the plan's enabled thread groups give."""
    counts = [variables.count(g.get("ThreadGroup.num_threads")) for g in thread_groups(plan)]
    if None in counts or not any(counts):
        raise StackmeterError(
            f"Plan {name}: its thread groups do not give a plain number of users. "
            "Set comparison.users, as in users: [10, 100]."
        )
    return sorted({count for count in counts if count})


def all_users(plan: Node, variables: Variables) -> int:
    """How many users a plan that runs unchanged starts, as far as that can be read from it."""
    counts = [
        variables.count(group.get("ThreadGroup.num_threads") or group.get("TargetLevel"))
        for group in thread_groups(plan)
        if group.kind not in ("SetupThreadGroup", "PostThreadGroup")
    ]
    return sum(filter(None, counts)) or 1


def own_requests(plan: Node, variables: Variables, users: list[int]) -> int:
    """A plan's `requests`, or else its threads times their loops, or else the usual number."""
    if stated := variables.count("${requests}") or variables.count("${__P(requests)}"):
        return stated
    iterations = sum(
        (variables.count(group.get("ThreadGroup.num_threads")) or 0)
        * (variables.count(group.element.findtext(LOOPS, "")) or 0)
        for group in thread_groups(plan)
    )
    # One user and one loop is what a new thread group says: nobody chose it.
    return max(iterations if iterations > 1 else DEFAULT_REQUESTS, *users)


def _runs_workload(group: Node) -> bool:
    return any(
        module.element.findtext("collectionProp/stringProp[last()]") == "Workload"
        for module in group.descendants()
        if module.kind == "ModuleController"
    )
