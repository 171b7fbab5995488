"""Elements of JMeter plugins, as the GUI saves them."""

from tests.support.plans import element


def concurrency_group(children, users):
    kind = "com.blazemeter.jmeter.threads.concurrency.ConcurrencyThreadGroup"
    controller = (
        '<elementProp name="ThreadGroup.main_controller" '
        'elementType="com.blazemeter.jmeter.control.VirtualUserController"/>'
    )
    fields = {"TargetLevel": users, "Hold": 2, "Unit": "S"}
    fields["ThreadGroup.on_sample_error"] = "continue"
    return element(kind, "Crowd", children, gui=f"{kind}Gui", extra=controller, **fields)


def shaping_timer(rate):
    kind = "kg.apc.jmeter.timers.VariableThroughputTimer"
    row = "".join(
        f'<stringProp name="{n}">{v}</stringProp>' for n, v in enumerate((rate, rate, 60))
    )
    profile = (
        f'<collectionProp name="load_profile"><collectionProp name="0">{row}</collectionProp>'
        "</collectionProp>"
    )
    return element(kind, "Pace", gui=f"{kind}Gui", extra=profile)


def parallel_controller(name, children):
    kind = "com.blazemeter.jmeter.controller.ParallelSampler"
    return element(kind, name, children, PARENT_SAMPLE="true")


def graph():
    package = "kg.apc.jmeter.vizualizers"
    gui = f"{package}.ResponseTimesOverTimeGui"
    return element(f"{package}.CorrectedResultCollector", "Times", gui=gui)


def stepping_group(children, users):
    kind = "kg.apc.jmeter.threads.SteppingThreadGroup"
    fields = {"ThreadGroup.num_threads": users, "flighttime": 600}
    return element(kind, "Steps", children, gui=f"{kind}Gui", **fields)


def ultimate_group(children, *rows):
    """Each row has its users, and then the seconds of its delay, rise, hold and fall."""
    kind = "kg.apc.jmeter.threads.UltimateThreadGroup"
    cells = ("".join(f'<stringProp name="n">{n}</stringProp>' for n in row) for row in rows)
    lines = "".join(f'<collectionProp name="row">{each}</collectionProp>' for each in cells)
    schedule = f'<collectionProp name="ultimatethreadgroupdata">{lines}</collectionProp>'
    return element(kind, "Waves", children, gui=f"{kind}Gui", extra=schedule)


# Only the running plan can tell this rate. JMeter interrupts what is left after the pause, and a
# cold JVM on a busy machine is slow.
UNREADABLE_SCHEDULE = "rate(${__Random(6,6)}/sec) even_arrivals(1 sec) pause(7 sec)"


def arrivals_group(children, schedule=UNREADABLE_SCHEDULE):
    """JMeter's own Open Model Thread Group. With the default schedule, it runs unchanged."""
    kind = "OpenModelThreadGroupController"
    controller = f'<elementProp name="ThreadGroup.main_controller" elementType="{kind}"/>'
    fields = {"OpenModelThreadGroup.schedule": schedule}
    fields["ThreadGroup.on_sample_error"] = "continue"
    return element("OpenModelThreadGroup", "Arrivals", children, extra=controller, **fields)
