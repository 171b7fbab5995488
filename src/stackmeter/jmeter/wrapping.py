"""Turn a plan into the one that is measured.

Behind the barrier its thread groups are endless, and make users for each target. The
barrier lets a level's users through for their share of a trial and holds all the others.
"""

from collections.abc import Iterator, Mapping, Sequence

from lxml import etree

from stackmeter.config.comparison import MAX_REQUESTS
from stackmeter.jmeter.groups import Group, run_consecutively, thread_groups
from stackmeter.jmeter.jmx import Node, http_samplers
from stackmeter.jmeter.schedules import peak_rate
from stackmeter.jmeter.variables import Variables

LOGIN_PROPERTIES = ("stackmeter.login.url", "stackmeter.login.user", "stackmeter.login.password")

_BARRIER_GROUP = "stackmeter.BarrierThreadGroup"
_TIMEOUTS = ("HTTPSampler.connect_timeout", "HTTPSampler.response_timeout")

# A request may rightly outlast its timeout: that holds for each connection, read and redirect.
TIMEOUTS_UNTIL_STUCK = 10
LEAST_SECONDS_UNTIL_STUCK = 60
LONGEST_ENDLESS_STAGE_SECONDS = 60  # for a setUp or tearDown group with no end of its own
_SHARED_BY_ALL, _SHARED_BY_GROUP = "3", "4"  # modes of the Constant Throughput Timer


def keep_only(plan: Node, groups: Sequence[Group], *, unnamed_levels: bool) -> None:
    kept = [group.node for group in groups]
    for node in thread_groups(plan):
        if node not in kept:
            plan.remove(node)
        for child in filter(_names_level, node.children if unnamed_levels else ()):
            node.remove(child)


def add_barrier(plan: Node, groups: Sequence[Group], target_variables: Mapping[str, str]) -> None:
    """java/BarrierThreadGroup.java reads these fields."""
    for index, group in enumerate(groups):
        node, endless = group.node, group.stage != "load" and not group.loops
        fields = {
            "index": index,
            "stage": group.stage,
            "users": group.users or 1,
            "loops": MAX_REQUESTS if endless else min(group.loops or 1, MAX_REQUESTS),
            "seconds": group.seconds or (LONGEST_ENDLESS_STAGE_SECONDS if endless else 0),
        }
        _run_for_ever(node, may_stop=group.stage != "load")
        node.become(_BARRIER_GROUP, "ThreadGroupGui")
        for key, value in fields.items():
            node.set(f"stackmeter.{key}", str(value))
        node.set("stackmeter.consecutive", len(groups) > 1 and run_consecutively(plan))
    last = groups[-1].node
    last.set("stackmeter.last", True)
    variables = etree.SubElement(last.element, "collectionProp", name="stackmeter.variables")
    for name, expression in target_variables.items():
        etree.SubElement(variables, "stringProp", name=name).text = expression
    plan.set("TestPlan.serialize_threadgroups", False)  # or the later ones would never start
    # JMeter calls the last one added first, so a data file is read only after the barrier opens.
    plan.add(Node.new("stackmeter.Barrier", "Barrier"))


def hold_shaping_timers_at_their_peak(name: str, plan: Node, variables: Variables) -> Iterator[str]:
    """Their schedule would run from JMeter's start, and then stop the test. Yields a note each."""
    for timer in [n for n in plan.descendants() if n.kind.endswith("VariableThroughputTimer")]:
        peak = peak_rate(name, timer, variables)
        timer.become("ConstantThroughputTimer", "TestBeanGUI")
        timer.element[:] = []
        timer.set("throughput", str(peak * 60))
        mode = etree.SubElement(timer.element, "intProp", name="calcMode")
        mode.text = _SHARED_BY_ALL if timer in plan.children else _SHARED_BY_GROUP
        yield f"'{timer.name}' is held at its peak of {peak:,g} requests a second."


def add_recorder(plan: Node) -> None:
    """JMeter's Transaction Controllers give way to ours, which time more finely."""
    for node in [each for each in plan.descendants() if each.kind == "TransactionController"]:
        node.become("stackmeter.TransactionController", "TransactionControllerGui")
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


def _run_for_ever(group: Node, *, may_stop: bool) -> None:
    on_error = group.get("ThreadGroup.on_sample_error")
    if on_error.startswith("stop") and may_stop:
        group.set("ThreadGroup.on_sample_error", "stopthread")
    elif on_error != "continue":  # a stopped thread would never reach the barrier
        group.set("ThreadGroup.on_sample_error", "startnextloop")
    group.unset("ThreadGroup.num_threads")
    group.unset("ThreadGroup.main_controller")
    loop = etree.SubElement(
        group.element,
        "elementProp",
        name="ThreadGroup.main_controller",
        elementType="LoopController",
    )
    etree.SubElement(loop, "intProp", name="LoopController.loops").text = "-1"
    etree.SubElement(loop, "boolProp", name="LoopController.continue_forever").text = "false"
