"""Turn a plan into the one that is measured.

Behind the barrier it keeps one endless thread group, which makes users for each target. The
barrier lets a level's users through for their share of a trial and holds all the others.
"""

import copy
from collections.abc import Mapping
from pathlib import Path

from lxml import etree

from stackmeter.jmeter.groups import shared_workload, thread_groups
from stackmeter.jmeter.jmx import Node, http_samplers

LOGIN_PROPERTIES = ("stackmeter.login.url", "stackmeter.login.user", "stackmeter.login.password")

_BARRIER_GROUP = "stackmeter.BarrierThreadGroup"
_TIMEOUTS = ("HTTPSampler.connect_timeout", "HTTPSampler.response_timeout")

# A request may rightly outlast its timeout: that holds for each connection, read and redirect.
TIMEOUTS_UNTIL_STUCK = 10
LEAST_SECONDS_UNTIL_STUCK = 60


def add_barrier(plan: Node, target_variables: Mapping[str, str]) -> None:
    group, *others = thread_groups(plan)
    if shared_workload(plan):
        for other in others:
            plan.remove(other)
        for child in filter(_names_level, group.children):
            group.remove(child)
    _run_for_ever(group)
    group.element.tag = _BARRIER_GROUP
    group.element.set("testclass", _BARRIER_GROUP)
    variables = etree.SubElement(group.element, "collectionProp", name="stackmeter.variables")
    for name, expression in target_variables.items():
        etree.SubElement(variables, "stringProp", name=name).text = expression
    # JMeter calls the last one added first, so a data file is read only after the barrier opens.
    plan.add(Node.new("stackmeter.Barrier", "Barrier"))


def for_workers(wrapped: Node) -> Node:
    """A copy with no listener that would write to a worker's disk."""
    root = copy.deepcopy(wrapped.element.getroottree().getroot())
    plan = Node(root.findall("hashTree/TestPlan")[0], root.findall("hashTree/hashTree")[0])
    for node in list(plan.descendants()):
        if node.kind.endswith("ResultCollector"):
            node.element.set("enabled", "false")
    return plan


def add_recorder(plan: Node) -> None:
    """With retries off, so that the server gets just the requests that are recorded."""
    plan.add(Node.new("stackmeter.NoRetries", "No retries"))
    plan.add(Node.new("stackmeter.Recorder", "Recorder", "SimpleDataWriter"))


def add_login(plan: Node) -> None:
    """Send the credentials in a target's URL, which reach JMeter as properties of the trial."""
    manager = Node.new("AuthManager", "Credentials of the target", "AuthPanel")
    logins = etree.SubElement(manager.element, "collectionProp", name="AuthManager.auth_list")
    login = etree.SubElement(logins, "elementProp", name="", elementType="Authorization")
    for field, key in zip(("url", "username", "password"), LOGIN_PROPERTIES, strict=True):
        value = etree.SubElement(login, "stringProp", name=f"Authorization.{field}")
        value.text = f"${{__P({key},none)}}"
    plan.add(manager)


def set_keepalive(plan: Node, keepalive: bool) -> None:
    for sampler in http_samplers(plan):
        sampler.set("HTTPSampler.use_keepalive", keepalive)


def uses_keepalive(plan: Node) -> bool:
    samplers = http_samplers(plan)
    return not samplers or any(s.get("HTTPSampler.use_keepalive") == "true" for s in samplers)


def set_timeout(plan: Node, seconds: float, *, override: bool) -> None:
    """Bound every request. A plan's own timeouts stand unless `override` is set."""
    defaults = (node for node in plan.descendants() if node.kind == "ConfigTestElement")
    if override or not any(node.get(_TIMEOUTS[1]) for node in defaults):
        for sampler in http_samplers(plan):
            if override or not sampler.get(_TIMEOUTS[1]):
                for key in _TIMEOUTS:
                    sampler.set(key, str(round(seconds * 1000)))
    _add_watchdog(plan, seconds)


def anchor_includes(plan: Node, folder: Path) -> None:
    """Included plans are loaded before the recorder can point JMeter at the plan's folder."""
    for node in plan.descendants():
        if path := node.get("IncludeController.includepath"):
            node.set("IncludeController.includepath", str(folder / path))


def _add_watchdog(plan: Node, timeout: float) -> None:
    own = (node.get(_TIMEOUTS[1]) for node in plan.descendants())
    longest = max([timeout, *(int(millis) / 1000 for millis in own if millis.isdecimal())])
    seconds = max(round(longest * TIMEOUTS_UNTIL_STUCK), LEAST_SECONDS_UNTIL_STUCK)
    watchdog = Node.new("stackmeter.Watchdog", "Watchdog")
    watchdog.set("seconds", str(seconds))
    plan.add(watchdog)


def _names_level(node: Node) -> bool:
    """Whether it only puts the group's level into labels, for the plan's Summary Report."""
    names = node.element.iterfind("*[@name='UserParameters.names']/stringProp")
    return [name.text for name in names] == ["level"]


def _run_for_ever(group: Node) -> None:
    if group.get("ThreadGroup.on_sample_error") != "continue":
        # A stopped thread would never reach the barrier.
        group.set("ThreadGroup.on_sample_error", "startnextloop")
    group.unset("ThreadGroup.main_controller")
    loop = etree.SubElement(
        group.element,
        "elementProp",
        name="ThreadGroup.main_controller",
        elementType="LoopController",
    )
    etree.SubElement(loop, "intProp", name="LoopController.loops").text = "-1"
    etree.SubElement(loop, "boolProp", name="LoopController.continue_forever").text = "false"
