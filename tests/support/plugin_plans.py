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


def graph():
    package = "kg.apc.jmeter.vizualizers"
    gui = f"{package}.ResponseTimesOverTimeGui"
    return element(f"{package}.CorrectedResultCollector", "Times", gui=gui)
