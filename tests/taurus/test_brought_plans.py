"""The addresses and levels that are read from plans and Taurus files written for another use."""

import pytest
import yaml
from bzt import TaurusConfigError

from stackmeter.errors import StackmeterError
from stackmeter.jmeter.jmx import http_samplers
from stackmeter.taurus.request import read_request
from tests.support import plugin_plans
from tests.support.engines import configured_engine
from tests.support.plans import FOLLOWING, element, feed, group, request, variables, write_plan

SHOP = {"domain": "shop.test"}


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def plans_of(*executions, **comparison):
        config = {"comparison": {"targets": ["http://127.0.0.1:1"], **comparison}}
        engine = configured_engine(config | {"execution": list(executions)}, tmp_path)
        return read_request(engine)[0].plans

    return plans_of


@pytest.fixture
def plan(tmp_path):
    def execution(*children, name="p", address=SHOP, **keys):
        return {
            "scenario": write_plan(tmp_path / f"{name}.jmx", *children, address=address),
            **keys,
        }

    return execution


def paths(plan):
    aimed = [s for s in http_samplers(plan.scenario.tree) if s.get("stackmeter.aimed")]
    return [sampler.get("HTTPSampler.path") for sampler in aimed]


@pytest.mark.parametrize(
    ("path", "address", "named", "left"),
    [
        ("/a", {"domain": "Shop.test", "protocol": "https", "port": 443}, "shop.test", "/a"),
        ("/a", {"domain": "${__P(server,shop.test)}", "port": 81}, "shop.test:81", "/a"),
        ("/a", {"domain": "${__env(HOST)}"}, "${__env(HOST)}", "/a"),
        ("/a", {"domain": "shop.test", "port": "${__P(port,81)}"}, "shop.test:81", "/a"),
        ("https://ann:pw@shop.test:8443/a?b=http://c", {}, "shop.test:8443", "/a?b=http://c"),
        ("${api}/a/${id}", {}, "shop.test", "/v1/a/${id}"),
        ("https://shop.test${rest}", {}, "shop.test", "${rest}"),
        ("http://${__P(stage,eu)}.shop.test:${__P(p,81)}", {}, "eu.shop.test:81", "/"),
        ("${__P(baseUrl)}/a", {}, "${__P(baseUrl)}", "/a"),
        ("a", {"domain": "shop.test/rest/v2", "port": 81}, "shop.test:81", "/rest/v2/a"),
        ("http://[::1]:81/a", {}, "[::1]:81", "/a"),
    ],
)
def test_a_plans_one_address_is_aimed_at_the_target_and_named(
    read, plan, path, address, named, left
):
    given = variables(api="https://shop.test/v1", id="7", rest="/default")
    (found,) = read(plan(given, group(request(path)), address=address))
    assert paths(found) == [left]
    assert f"Requests to {named} go to each target instead." in found.notes


def test_several_addresses_get_one_block_for_all_plans_which_is_enough_once_pasted(read, plan):
    first = plan(group(2 * request("/a") + request("/logo", domain="cdn.test", port=8443)))
    second = plan(group(2 * request("/b") + request("/in", domain="${__env(LOGIN_URL)}")), name="q")
    with pytest.raises(StackmeterError) as refused:
        read(first, second)
    block = yaml.safe_load("comparison:" + str(refused.value).partition("\ncomparison:")[2])
    assert block["comparison"]["hosts"] == {
        "shop.test": "target",
        "cdn.test:8443": "skip",
        "${__env(LOGIN_URL)}": "skip",
    }
    assert list(map(paths, read(first, second, **block["comparison"]))) == [["/a"] * 2, ["/b"] * 2]


def test_a_request_that_kept_a_fixed_address_is_refused_until_hosts_says_what_it_is(read, plan):
    half_edited = plan(group(request("/a") + request("/b", port=9000)), address=FOLLOWING)
    with pytest.raises(StackmeterError, match='"localhost:9000": keep  # /b'):
        read(half_edited)
    assert paths(*read(half_edited, hosts="http://LocalHost:9000/=Target")) == ["/a", "/b"]


@pytest.mark.parametrize(
    ("hosts", "words"),
    [
        ({"shop.test": "skip"}, "leaves no request for the targets"),
        ({"shop.test": "drop"}, "target, skip or keep"),
        ({"*.test": "skip"}, "name each address in full"),
        ({"shop.test": "skip", "https://shop.test": "keep"}, "given twice"),
    ],
)
def test_wrong_hosts_are_refused(read, plan, hosts, words):
    with pytest.raises(StackmeterError, match=words):
        read(plan(group(request("/a"))), hosts=hosts)


def test_a_url_that_a_program_is_given_must_be_kept(read, plan):
    curl = element("SystemSampler", "Curl", arguments="-s https://shop.test/a")
    with pytest.raises(StackmeterError, match="the program of Curl"):
        read(plan(group(request("/a") + curl)))


def test_addresses_in_included_plans_and_modules_count_and_disabled_ones_do_not(read, plan):
    plan(element("TestFragmentController", "Part", request("/in", domain="cdn.test")), name="part")
    include = element("IncludeController", "More", **{"IncludeController.includepath": "part.jmx"})
    steps = "".join(f"<stringProp>{name}</stringProp>" for name in ("Root", "Plan", "Shared"))
    module = element("ModuleController", "Use", extra=f"<collectionProp>{steps}</collectionProp>")
    off = request("/off", domain="off.test").replace("testname", 'enabled="false" testname')
    shared = element("TestFragmentController", "Shared", request("/module") + off)
    execution = plan(shared, group(include + module))
    with pytest.raises(StackmeterError, match=r"cdn\.test") as refused:
        read(execution)
    assert "off.test" not in str(refused.value)
    hosts = {"cdn.test": "target", "shop.test": "target"}
    assert paths(*read(execution, hosts=hosts)) == ["/in", "/module"]
    with pytest.raises(StackmeterError, match="leads back to itself"):
        read(plan(element("TestFragmentController", "Shared", module), group(module)))


ONE = request("/a")


@pytest.mark.parametrize(
    ("groups", "level"),
    [
        ([group(ONE, 3, 4), group(ONE, 1, 2), group(ONE, 0, 9)], "4 users, 14 requests"),
        ([group(ONE, 3, -1, scheduler="true", duration=4), group(ONE)], "4 users for 4 s"),
        ([group(ONE, 3, -1)], "3 users, 1000 requests"),
        ([group(ONE, "${__P(threads)}", 5)], "1 user, 5 requests"),
        ([group(ONE, 5, 2, "SetupThreadGroup")], "5 users, 10 requests"),
        ([plugin_plans.concurrency_group(ONE, 7)], "7 users for 2 s"),
        ([plugin_plans.stepping_group(ONE, 8)], "8 users for 10 s"),
        (
            [plugin_plans.ultimate_group(ONE, (5, 0, 0, 9, 0), (3, 2, 1, 2, 0), (6, 30, 1, 1, 1))],
            "8 users for 9 s",
        ),
    ],
)
def test_thread_groups_run_warm_at_their_peak_with_no_plugin(read, plan, groups, level):
    (found,) = read(plan(*groups, plugin_plans.graph()))
    assert found.has_barrier
    assert list(map(str, found.load.levels)) == [level]


def test_a_level_needs_a_user_for_each_thread_group(read, plan):
    with pytest.raises(StackmeterError, match="has 2 thread groups, and each needs a user"):
        read(plan(group(ONE), group(ONE)), users=[1, 10])


@pytest.mark.parametrize(
    ("keys", "comparison", "levels"),
    [
        ({"concurrency": 5, "iterations": 4}, {}, ["5 users, 20 requests"]),
        ({"concurrency": {"local": 5, "cloud": 500}, "hold-for": "5m"}, {}, ["5 users for 10 s"]),
        ({"concurrency": "${__P(n,6)}", "hold-for": 3, "steps": 2}, {}, ["6 users for 3 s"]),
        ({"concurrency": 5, "throughput": 100, "hold-for": "1m"}, {}, ["50 a second for 10 s"]),
        (
            {"concurrency": 5, "hold-for": 3},
            {"users": [1, 2]},
            ["1 user for 3 s", "2 users for 3 s"],
        ),
        ({"concurrency": 5, "hold-for": 3}, {"requests": 50}, ["5 users, 50 requests"]),
        ({"concurrency": 5, "hold-for": 3}, {"rate": 7}, ["7 a second for 10 s"]),
        ({}, {"users": 4, "duration": "2s"}, ["4 users for 2 s"]),
        ({"comparison": {"users": 2}}, {"users": 4, "duration": 2}, ["2 users for 2 s"]),
    ],
)
def test_taurus_load_keys_become_levels_unless_the_comparison_gives_its_own(
    read, keys, comparison, levels
):
    steps = [{"once": ["/login"]}, "http://shop.test/a", "/b"]
    scenario = {"default-address": "http://shop.test", "requests": steps}
    (found,) = read({"scenario": scenario, **keys}, **comparison)
    assert list(map(str, found.load.levels)) == levels
    assert paths(found) == ["/login", "/a", "/b"]


def test_a_comparison_never_goes_to_the_cloud(tmp_path):
    config = {"provisioning": "cloud", "comparison": {"targets": ["express"]}}
    engine = configured_engine(config | {"execution": [{"scenario": "p.jmx"}]}, tmp_path)
    engine.config["services"].clear()
    with pytest.raises(TaurusConfigError, match="not in the cloud"):
        engine.prepare()


def data_set_of(plan):
    return next(node for node in plan.scenario.tree.descendants() if node.kind == "CSVDataSet")


@pytest.mark.parametrize("written", ["/home/ann/shop/data/w.csv", r"C:\Users\ann\data\w.csv"])
def test_a_data_file_with_its_authors_path_is_found_beside_the_plan(read, plan, tmp_path, written):
    (tmp_path / "data").mkdir()
    for name in ("w.csv", "data/w.csv"):
        (tmp_path / name).write_text("one\n")
    (found,) = read(plan(group(feed(written) + request("/${word}"))))
    assert data_set_of(found).get("filename") == str(tmp_path / "data" / "w.csv")
    assert f"There is no file {written}, so data/w.csv beside the plan is read." in found.notes


@pytest.mark.parametrize("asked", [False, True])
def test_rows_that_the_plan_uses_once_are_sent_again_only_if_asked(read, plan, tmp_path, asked):
    (tmp_path / "w.csv").write_text("one\n")
    execution = plan(group(feed("w.csv", recycle=False) + request("/${word}")))
    (found,) = read(execution, **{"recycle-data": asked})
    assert data_set_of(found).get("recycle") == str(asked).lower()
    assert ("'Feed' starts over at the end of its file." in found.notes) is asked


def test_an_expression_typed_into_a_numbers_field_becomes_text_that_jmeter_can_load(read, plan):
    typed = "<doubleProp><name>throughput</name><value>${__P(pace,60)}</value></doubleProp>"
    timer = element("ConstantThroughputTimer", "Pace", extra=typed)
    (found,) = read(plan(group(timer + request("/a"))))
    field = found.scenario.tree.below.find(".//ConstantThroughputTimer/*")
    assert (field.tag, field.get("name"), field.text) == (
        "stringProp",
        "throughput",
        "${__P(pace,60)}",
    )


def test_groups_of_one_name_are_told_apart_by_their_number(read, plan):
    (found,) = read(plan(group(request("/a")), group(request("/b"))))
    assert "'Users 2' has the labels /b." in found.notes


@pytest.mark.parametrize(
    ("schedule", "rate", "seconds"),
    [
        ("rate(0) random_arrivals(1 min) rate(50/sec) /* rate(99/sec) */ pause(1 min)", 50, 10),
        ("rate(${__P(pace,120)} per min) even_arrivals(1 hour)", 2, 10),
        ("rate(0.6/min) random_arrivals(17 min)", 0.01, 100),
    ],
)
def test_an_open_model_group_is_held_at_its_peak_rate(read, plan, schedule, rate, seconds):
    (found,) = read(plan(plugin_plans.arrivals_group(request("/a"), schedule)))
    assert found.has_barrier
    assert [(level.rate, level.duration) for level in found.load.levels] == [(rate, seconds)]


def test_an_arrivals_group_is_held_at_its_target_rate(read, plan):
    kind = "com.blazemeter.jmeter.threads.arrivals.ArrivalsThreadGroup"
    (found,) = read(plan(element(kind, "Visits", request("/a"), TargetLevel=300, Unit="M")))
    assert [level.rate for level in found.load.levels] == [5]


@pytest.mark.parametrize(
    ("schedule", "other"),
    [
        ("rate(${__P(users,5)}/sec) even_arrivals(1 min)", ""),
        (plugin_plans.UNREADABLE_SCHEDULE, ""),
        ("rate(5/sec) even_arrivals(1 min)", group(request("/b"))),
    ],
)
def test_a_schedule_that_no_one_rate_can_stand_for_runs_unchanged(read, plan, schedule, other):
    (found,) = read(plan(plugin_plans.arrivals_group(request("/a"), schedule), other))
    assert not found.has_barrier
    assert any("runs unchanged" in note for note in found.notes)


@pytest.mark.parametrize(("keys", "warned"), [({}, True), ({"hold-for": "5s"}, False)])
def test_a_counted_trial_with_timers_is_said_to_be_long(read, plan, keys, warned):
    pause = element("ConstantTimer", "Pause", **{"ConstantTimer.delay": 5000})
    (found,) = read(plan(group(pause + request("/a"), users=2, loops=50), **keys))
    assert any("timers may make that long" in note for note in found.notes) is warned
