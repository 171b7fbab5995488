"""Plans as a JMeter user might write them, built from small pieces of XML."""

FOLLOWING = {"domain": "${SERVER}", "port": "${__P(port,8080)}"}


def element(kind, name, children="", gui="SimpleConfigGui", extra="", **properties):
    fields = "".join(f'<stringProp name="{k}">{v}</stringProp>' for k, v in properties.items())
    return (
        f'<{kind} guiclass="{gui}" testclass="{kind}" testname="{name}">{fields}{extra}</{kind}>'
        f"<hashTree>{children}</hashTree>"
    )


def request(path, label=None, children="", body="", **address):
    fields = {f"HTTPSampler.{key}": value for key, value in address.items()}
    fields = {"HTTPSampler.path": path, "HTTPSampler.method": "GET"} | fields
    extra = '<boolProp name="HTTPSampler.use_keepalive">true</boolProp>'
    if body:
        extra += (
            '<boolProp name="HTTPSampler.postBodyRaw">true</boolProp>'
            '<elementProp name="HTTPsampler.Arguments" elementType="Arguments">'
            '<collectionProp name="Arguments.arguments">'
            '<elementProp name="" elementType="HTTPArgument">'
            f'<stringProp name="Argument.value">{body}</stringProp>'
            "</elementProp></collectionProp></elementProp>"
        )
    return element(
        "HTTPSamplerProxy", label or path, children, "HttpTestSampleGui", extra, **fields
    )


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


def table(name, kind, *rows, prefix=None):
    """The rows of a Header, Cookie or Authorization Manager."""
    cells = (
        "".join(f'<stringProp name="{prefix or kind}.{k}">{v}</stringProp>' for k, v in row.items())
        for row in rows
    )
    items = "".join(
        f'<elementProp name="n" testname="n" elementType="{kind}">{c}</elementProp>' for c in cells
    )
    return f'<collectionProp name="{name}">{items}</collectionProp>'


def headers(**values):
    rows = ({"name": name, "value": value} for name, value in values.items())
    return element(
        "HeaderManager", "Headers", extra=table("HeaderManager.headers", "Header", *rows)
    )


def script(kind, name, text, language="beanshell"):
    return element(f"JSR223{kind}", name, gui="TestBeanGUI", scriptLanguage=language, script=text)


def group(children, users=1, loops=1, kind="ThreadGroup", name="Users", **more):
    loop = (
        '<elementProp name="ThreadGroup.main_controller" elementType="LoopController">'
        '<boolProp name="LoopController.continue_forever">false</boolProp>'
        f'<stringProp name="LoopController.loops">{loops}</stringProp></elementProp>'
    )
    fields = {"ThreadGroup.num_threads": users, "ThreadGroup.on_sample_error": "continue"}
    fields |= {f"ThreadGroup.{key}": value for key, value in more.items()}
    return element(kind, name, children, gui=f"{kind}Gui", extra=loop, **fields)


def write_plan(path, *children, address=FOLLOWING, consecutive=False):
    """By default the host reaches the requests through a variable, as in many real plans."""
    content = variables(SERVER="${__P(host,localhost)}") + defaults(**address) + "".join(children)
    order = {"TestPlan.serialize_threadgroups": str(consecutive).lower()}
    plan = element("TestPlan", "Plan", content, gui="TestPlanGui", **order)
    path.parent.mkdir(exist_ok=True)
    path.write_text(
        '<jmeterTestPlan version="1.2" properties="5.0" jmeter="5.6.3">'
        f"<hashTree>{plan}</hashTree></jmeterTestPlan>",
        encoding="utf-8",
    )
    return str(path)
