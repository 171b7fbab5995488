"""Plans as a JMeter user might write them, built from small pieces of XML."""

FOLLOWING = {"domain": "${SERVER}", "port": "${__P(port,8080)}"}


def element(kind, name, children="", gui="SimpleConfigGui", extra="", **properties):
    fields = "".join(f'<stringProp name="{k}">{v}</stringProp>' for k, v in properties.items())
    return (
        f'<{kind} guiclass="{gui}" testclass="{kind}" testname="{name}">{fields}{extra}</{kind}>'
        f"<hashTree>{children}</hashTree>"
    )


def request(path, **address):
    fields = {f"HTTPSampler.{key}": value for key, value in address.items()}
    fields |= {"HTTPSampler.path": path, "HTTPSampler.method": "GET"}
    keepalive = '<boolProp name="HTTPSampler.use_keepalive">true</boolProp>'
    return element("HTTPSamplerProxy", path, gui="HttpTestSampleGui", extra=keepalive, **fields)


def defaults(**address):
    fields = {f"HTTPSampler.{key}": value for key, value in address.items()}
    return element("ConfigTestElement", "Defaults", gui="HttpDefaultsGui", **fields)


def feed(filename, *, recycle=True):
    flags = {"recycle": recycle, "stopThread": not recycle}
    extra = "".join(f'<boolProp name="{k}">{str(v).lower()}</boolProp>' for k, v in flags.items())
    fields = {"filename": filename, "variableNames": "word", "delimiter": ","}
    return element("CSVDataSet", "Feed", gui="TestBeanGUI", extra=extra, **fields)


def variables(**values):
    rows = "".join(
        f'<elementProp name="{name}" elementType="Argument">'
        f'<stringProp name="Argument.name">{name}</stringProp>'
        f'<stringProp name="Argument.value">{value}</stringProp></elementProp>'
        for name, value in values.items()
    )
    table = f'<collectionProp name="Arguments.arguments">{rows}</collectionProp>'
    return element("Arguments", "Variables", gui="ArgumentsPanel", extra=table)


def group(children, users=1, loops=1, kind="ThreadGroup"):
    loop = (
        '<elementProp name="ThreadGroup.main_controller" elementType="LoopController">'
        '<boolProp name="LoopController.continue_forever">false</boolProp>'
        f'<stringProp name="LoopController.loops">{loops}</stringProp></elementProp>'
    )
    fields = {"ThreadGroup.num_threads": users, "ThreadGroup.on_sample_error": "continue"}
    return element(kind, "Users", children, gui=f"{kind}Gui", extra=loop, **fields)


def write_plan(path, *children, address=FOLLOWING):
    """By default the host reaches the requests through a variable, as in many real plans."""
    content = variables(SERVER="${__P(host,localhost)}") + defaults(**address) + "".join(children)
    plan = element("TestPlan", "Plan", content, gui="TestPlanGui")
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        '<jmeterTestPlan version="1.2" properties="5.0" jmeter="5.6.3">'
        f"<hashTree>{plan}</hashTree></jmeterTestPlan>",
        encoding="utf-8",
    )
    return str(path)
