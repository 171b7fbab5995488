"""A plan is read as JMeter and its plugins read it, and what has no value is named."""

import zipfile

import pytest

from stackmeter.errors import StackmeterError
from stackmeter.jmeter.jmx import http_samplers
from stackmeter.taurus.request import read_request
from tests.support import plugin_plans
from tests.support.engines import configured_engine
from tests.support.plans import element, group, headers, request, script, variables, write_plan

ONE = request("/a")


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def plan_of(*children, properties=None, jmeter=None, **comparison):
        file = write_plan(tmp_path / "p.jmx", *children, address={"domain": "shop.test"})
        config = {
            "comparison": {"targets": ["http://127.0.0.1:1"], **comparison},
            "execution": [{"scenario": {"script": file, "properties": properties}}],
            "modules": {"jmeter": jmeter or {}},
        }
        return read_request(configured_engine(config, tmp_path))[0].plans[0]

    return plan_of


def refusal(read, *children, **keys):
    with pytest.raises(StackmeterError) as refused:
        read(*children, **keys)
    return str(refused.value)


def levels(plan):
    return list(map(str, plan.load.levels))


def paths(plan):
    return [sampler.get("HTTPSampler.path") for sampler in http_samplers(plan.scenario.tree)]


def notes(plan):
    return "\n".join(plan.notes)


def nodes(plan, kind):
    return [node for node in plan.scenario.tree.descendants() if node.kind.endswith(kind)]


@pytest.mark.parametrize(
    ("parts", "words"),
    [
        (request("/${__P(q)}", "search"), "'search' reads the property q, which has no value"),
        (request("/${__property(q)}"), "would take the text q"),
        (request("/${__property(q,saved)}"), "-J q=VALUE"),
        (headers(Tenant="${__P(user.tenant)}") + ONE, "-J user.tenant=VALUE"),
        (variables(a="${__P(q)}", b="x${a}") + request("/${b}", "far"), "'far' reads"),
        (request("/${__urlencode(${__P(q)})}"), "-J q=VALUE"),
    ],
)
def test_a_property_with_no_value_is_refused_until_it_is_given(read, parts, words):
    assert words in refusal(read, group(parts))
    assert "-J" not in notes(read(group(parts), properties={"q": "", "user.tenant": "t"}))


@pytest.mark.parametrize(
    "parts",
    [
        request("/${__P(q,)}/${__property(q,,none)}"),
        request("/", body=r"\${__P(q)} and \${__env(X)}"),
        request("/${__P(user.dir)}/${__P(port)}/${__P(START.MS)}/${__P(of.java)}"),
        request("/${__VIEWSTATE}/${__threadNum}/${__jm__Users__idx}"),
        variables(unread="${__P(q)} ${__env(X)}") + ONE,
        variables(site="${__P(server)}") + request("/a", domain="${site}"),
        request("/${__P(q)}", children=script("PreProcessor", "Set", 'props.put("q", "7");')),
        request("/${__setProperty(q,7)}") + request("/${__P(q)}"),
        request("/", children=script("PreProcessor", "Old", "// ${__P(q)} ${__env(X)}")),
        element("IfController", "If", request("/${__P(q)}"), condition="${__isPropDefined(q)}"),
    ],
)
def test_an_expression_that_has_a_value_or_is_never_read_is_let_through(read, parts):
    plan = read(group(parts), jmeter={"system-properties": {"of.java": 1}})
    assert "-J" not in notes(plan)


def test_a_property_is_only_named_where_1_is_a_count_or_a_script_may_set_it(read):
    assert "so JMeter takes 1. Give it with -J n=VALUE" in notes(read(group(ONE, "${__P(n)}", 5)))
    loads = script("PreProcessor", "Load", 'props.load(new FileReader("my.properties"));')
    assert "Unless the plan sets it" in notes(read(group(loads + request("/${__P(q)}"))))


def test_an_undefined_thread_count_is_named_and_a_property_fills_it(read):
    crowd = group(ONE, "${users}", "${loops}")
    assert "reads ${users}, which is not defined" in refusal(read, crowd)
    assert "-J users=VALUE" in refusal(read, crowd)
    assert "-J loops=VALUE" in notes(read(crowd, users=2))
    assert levels(read(crowd, properties={"users": 7, "loops": 3})) == ["7 users, 21 requests"]
    own = read(variables(users=2, loops=2), crowd, properties={"users": 7})
    assert levels(own) == ["2 users, 4 requests"]


def test_a_function_that_jmeter_lacks_is_named_with_its_plugin_or_its_spelling(read):
    message = refusal(read, group(headers(Tenant="${__env(TENANT)}") + request("/${__uuid()}")))
    assert "jpgc-functions for __env in 'Headers'" in message
    assert "-J NAME=VALUE" in message
    assert "Did you mean __UUID?" in message


def test_a_function_from_a_jar_beside_the_plan_needs_no_plugin(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "acme.jar", "w") as jar:
        jar.writestr("com/acme/functions/Sign.class", b"\x01\x00\x06__sign\x01")
    assert paths(read(group(request("/${__sign(a)}")))) == ["/${__sign(a)}"]
    assert "calls __sig," in refusal(read, group(request("/${__sig(a)}")))


@pytest.mark.parametrize(
    ("users", "loops", "said"),
    [
        (1, 1, "One user and one loop are too few to measure by, so each trial has 1 user, 1000"),
        (3, -1, "It has no count of loops to measure by, so each trial has 3 users, 1000"),
        (3, 4, "From its thread groups, each trial has 3 users, 12 requests."),
    ],
)
def test_a_load_that_is_not_the_plans_own_is_said_to_be_chosen(read, users, loops, said):
    assert said in notes(read(group(ONE, users, loops)))


@pytest.mark.parametrize("kind", ["ThreadGroup", "SetupThreadGroup", "PostThreadGroup"])
def test_a_thread_group_of_0_loops_sends_nothing(read, kind):
    plan = read(group(request("/wipe"), 5, "${__P(wipes,0)}", kind, "Wipe"), group(ONE, 2, 3))
    assert (paths(plan), levels(plan)) == (["/a"], ["2 users, 6 requests"])
    assert "'Wipe' has no threads or no loops, so it does not run." in plan.notes


def test_a_plan_with_nothing_but_0_loops_is_refused(read):
    assert "have 0 loops" in refusal(read, group(ONE, 2, 0))


def test_a_module_controller_takes_the_last_element_with_its_path(read):
    def part(*steps):
        inner = "".join(element("GenericController", name, request(path)) for name, path in steps)
        return element("TestFragmentController", "Parts", inner)

    steps = "".join(f"<stringProp>{name}</stringProp>" for name in ("Root", "Plan", "Parts", "Pay"))
    module = element("ModuleController", "Use", extra=f"<collectionProp>{steps}</collectionProp>")
    parts = part(("Pay", "/1")), part(("Pay", "/2"), ("Pay", "/3")), part(("Other", "/4"))
    assert paths(read(*parts, group(module))) == ["/3"]


@pytest.mark.parametrize(
    ("rate", "profile", "a_minute"),
    [
        (0.5, None, 30),
        ("${__P(pace,12.5)}", None, 750),
        (100, "const(2,10s) LINE(2, 7, 1m30s)", 420),
        (100, "step(5,22,5,1m)", 1200),  # 5, 10, 15 and 20
        (100, "step(9,1,4,1m)", 540),
    ],
)
def test_a_shaping_timer_is_held_at_the_peak_that_the_plugin_reads(read, rate, profile, a_minute):
    plan = read(group(plugin_plans.shaping_timer(rate) + ONE), properties={"load_profile": profile})
    assert float(nodes(plan, "ConstantThroughputTimer")[0].get("throughput")) == a_minute


@pytest.mark.parametrize(
    ("rate", "profile", "words"),
    [
        (0, None, "lets no request through"),
        ("${pace}", None, "its rate ${pace} is not a plain number"),
        (5, "const(2.5,1m)", "const(2.5,1m) in the property load_profile cannot be read"),
        (5, "const(2,1x)", "cannot be read"),
    ],
)
def test_a_shaping_timer_that_cannot_be_read_is_refused(read, rate, profile, words):
    paced = group(plugin_plans.shaping_timer(rate) + ONE)
    assert words in refusal(read, paced, properties={"load_profile": profile})


def test_threads_schedule_takes_the_place_of_an_ultimate_groups_table(read):
    waves = plugin_plans.ultimate_group(ONE, (50, 0, 0, 9, 0))
    schedule = "spawn(4,0s,1s,5s,1s) spawn(3,2s,1s,2,1s) spawn(6,1m,1s,1s,1s)"
    assert levels(read(waves, properties={"threads_schedule": schedule})) == ["7 users for 5 s"]
    assert "spawn(4,1s)" in refusal(read, waves, properties={"threads_schedule": "spawn(4,1s)"})
    old = waves.replace("ultimatethreadgroupdata", "threads_schedule")
    assert levels(read(old)) == ["50 users for 9 s"]


def test_a_parallel_controllers_parent_sample_becomes_a_transaction(read, tmp_path):
    with zipfile.ZipFile(tmp_path / "parallel.jar", "w") as jar:
        jar.writestr("com/blazemeter/jmeter/controller/ParallelSampler.class", "")
    inner = plugin_plans.parallel_controller("side", request("/b"))
    plan = read(group(plugin_plans.parallel_controller("page", ONE + inner)))
    assert [node.name for node in nodes(plan, "TransactionController")] == ["page", "side"]
    assert [node.get("PARENT_SAMPLE") for node in nodes(plan, "ParallelSampler")] == ["false"] * 2
    assert paths(plan) == ["/a", "/b"]
