"""Taurus reads these files for real, and stackmeter checks them before it fetches anything."""

import pytest
from bzt import TaurusConfigError

from stackmeter.bundled import bundled
from stackmeter.errors import StackmeterError
from stackmeter.taurus.request import read_request
from tests.support import plans
from tests.support.engines import configured_engine

PAGE = {"scenario": {"script": "plans/page.jmx"}}
FIXED = {"domain": "localhost", "port": "8080"}


@pytest.fixture
def engine_for(tmp_path, monkeypatch):
    monkeypatch.setenv("STACKMETER_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)

    def configure(*executions, **comparison):
        config = {
            "comparison": {"targets": ["express", "aspnet"], **comparison},
            "execution": list(executions or [PAGE]),
            "scenarios": {"page": PAGE["scenario"]},
            "provisioning": "stackmeter",
        }
        return configured_engine(config, tmp_path)

    yield configure
    assert not (tmp_path / "cache").exists()


def refusal(engine):
    with pytest.raises(StackmeterError) as refused:
        read_request(engine)
    return str(refused.value)


def levels(engine):
    (plan,) = read_request(engine)[0].plans
    return [(level.users, level.requests) for level in plan.load.levels]


@pytest.mark.parametrize(
    ("execution", "words"),
    [
        (PAGE | {"concurency": 10}, "Did you mean concurrency?"),
        (PAGE | {"concurrency": "many"}, "execution.concurrency"),
        (PAGE | {"hold-for": "long"}, "not a duration"),
        (PAGE | {"distributed": ["one", "two"]}, "comparison.workers"),
        (PAGE | {"users": 10}, "belongs under that entry's `comparison:`"),
        (PAGE | {"comparision": {}}, "Did you mean comparison?"),
        (PAGE | {"comparison": {"round": 3}}, "Did you mean rounds?"),
        (PAGE | {"executor": "locust"}, "JMeter plans"),
        ({"scenario": "pgae"}, "Did you mean page?"),
        ({"scenario": {"script": "gone.jmx"}}, "gone.jmx was not found"),
        ({"scenario": {"script": "taurus.json"}}, "is a Taurus file"),
        ({"scenario": {"headers": {}}}, "needs a `script`"),
        (
            {"scenario": PAGE["scenario"] | {"properties": {"n": [15, 20]}}},
            "properties.n takes one",
        ),
        ({"scenario": {"requests": [{"url": "/", "headers": {"A": [1]}}]}}, "headers.A takes one"),
        ({"scenario": {"requests": [{"url": "/", "body-file": "gone"}]}}, "gone was not found"),
        ({"scenario": {"requests": [{"method": "GET"}]}}, "Taurus could not build it"),
    ],
)
def test_a_wrong_execution_is_refused_with_the_remedy(engine_for, execution, words):
    assert words in refusal(engine_for(execution))


@pytest.mark.parametrize(
    ("comparison", "words"),
    [
        ({"targets": ["exprss"]}, "Did you mean express?"),
        ({"targets": ["express", "express"]}, "two targets are named express"),
        ({"study": "iiss"}, "iis"),
        ({"requests": 999}, "Raise comparison.requests to 1000"),
    ],
)
def test_a_wrong_comparison_is_refused_with_the_remedy(engine_for, comparison, words):
    assert words in refusal(engine_for(**comparison))


def test_one_scenario_twice_is_refused(engine_for):
    assert "twice" in refusal(engine_for({"scenario": "page"}, {"scenario": "page"}))


def test_every_problem_of_a_file_is_named_at_once(engine_for, tmp_path):
    two_hosts = plans.request("/", **FIXED) + plans.request("/", domain="other.test")
    script = plans.write_plan(tmp_path / "p.jmx", plans.feed("gone.csv"), plans.group(two_hosts))
    executions = [{"scenario": script}, {"scenario": "pgae"}, PAGE | {"hold-for": "long"}]
    message = refusal(engine_for(*executions, targets=["exprss", "aspnt"], round=2))
    assert message.startswith("There are 7 problems.")
    for words in ("rounds?", "express?", "aspnet?", "page?", "duration", "gone.csv", "other.test"):
        assert words in message


def test_a_credential_that_is_not_exported_is_named(engine_for):
    engine = engine_for()
    engine.config.merge({"settings": {"env": {"TOKEN": "${SHOP_TOKEN_UNSET}"}}})
    assert "SHOP_TOKEN_UNSET is not set" in refusal(engine)


def test_the_levels_are_the_plans_own_unless_given(engine_for):
    assert levels(engine_for()) == [(users, 1000) for users in (10, 100, 200, 500, 1000)]


def test_groups_disabled_in_the_gui_or_changed_by_properties_change_the_levels(
    engine_for, tmp_path
):
    text = bundled("plans", "page.jmx").read_text(encoding="utf-8")
    name = 'testname="Level 1 (10 users by default)"'
    (tmp_path / "copy.jmx").write_text(text.replace(name, f'{name} enabled="false"'))
    scenario = {"script": "copy.jmx", "properties": {"users2": 7, "users5": 0, "requests": 600}}
    assert levels(engine_for({"scenario": scenario})) == [(7, 600), (200, 600), (500, 600)]


def test_an_element_added_to_one_level_alone_is_refused_not_dropped(engine_for, tmp_path):
    text = bundled("plans", "page.jmx").read_text(encoding="utf-8")
    added = text.replace("<ModuleController", plans.request("/extra") + "<ModuleController", 1)
    (tmp_path / "copy.jmx").write_text(added)
    assert "Move it into the Workload" in refusal(engine_for({"scenario": "copy.jmx"}))


def test_a_taurus_without_the_plug_in_fails_before_any_load(engine_for):
    engine = engine_for()
    del engine.config["modules"]["stackmeter"]
    engine.config["services"].clear()
    with pytest.raises(TaurusConfigError, match="'stackmeter' not found"):
        engine.prepare()


def test_a_label_in_may_differ_must_be_one_of_the_plans(engine_for):
    assert read_request(engine_for(**{"may-differ": "page"}))[0].comparison.may_differ == ["page"]
    assert "label pgae. Did you mean page?" in refusal(engine_for(**{"may-differ": ["pgae"]}))
