"""Which plugins a Taurus file asks for, and which its plans need. Nothing is fetched."""

import zipfile

import pytest

from stackmeter.errors import StackmeterError
from stackmeter.taurus.request import read_request
from stackmeter.tools.plugins import Plugins
from tests.support import plans, plugin_plans
from tests.support.engines import configured_engine

PLAIN = plans.group(plans.request("/"))
ARRIVALS = plans.element(
    "com.blazemeter.jmeter.threads.arrivals.ArrivalsThreadGroup", "Crowd", plans.request("/")
)
PACED = ARRIVALS + plugin_plans.shaping_timer(5) + plugin_plans.graph()


@pytest.fixture
def executor_for(tmp_path, monkeypatch):
    monkeypatch.setenv("STACKMETER_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)

    def build(jmeter, scenario=PLAIN):
        if isinstance(scenario, str):
            scenario = {"script": plans.write_plan(tmp_path / "plans" / "mine.jmx", scenario)}
        config = {
            "comparison": {"targets": ["express"]},
            "execution": [{"scenario": scenario}],
            "modules": {"jmeter": jmeter},
        }
        engine = configured_engine(config, tmp_path)
        (executor,) = read_request(engine)[1].values()
        return executor

    yield build
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    ("jmeter", "names"),
    [
        ({}, ()),
        ({"plugins": None}, ()),
        ({"plugins": ["jpgc-casutg"]}, ("jpgc-casutg",)),
        ({"~plugins": ["jpgc-casutg", "jpgc-dummy"]}, ("jpgc-casutg", "jpgc-dummy")),
        ({"plugins": "jpgc-tst, jpgc-json = 2.7"}, ("jpgc-tst", "jpgc-json=2.7")),
        ({"plugins": ["jpgc-tst==2.5", "jpgc-tst"]}, ("jpgc-tst=2.5",)),
    ],
)
def test_only_the_users_own_plugins_are_asked_for(executor_for, jmeter, names):
    assert executor_for(jmeter).plugins == Plugins(names)


def test_a_catalogue_is_given_as_it_is_to_taurus(executor_for, tmp_path):
    executor = executor_for({"properties": {"jpgc.repo.address": "site.json"}})

    assert executor.plugins.catalogue == str(tmp_path / "site.json")


@pytest.mark.parametrize(
    ("jmeter", "scenario", "words"),
    [
        ({"plugins": ["Custom Thread Groups"]}, PLAIN, "is not a plugin's name"),
        ({"plugins": [{"jpgc-casutg": 2.10}]}, PLAIN, "jpgc-dummy=0.4"),
        ({"plugins": ["jpgc-tst=2.5", "jpgc-tst=2.6"]}, PLAIN, "jpgc-tst 2.5 and 2.6"),
        ({}, ARRIVALS, "plugin jpgc-casutg for 'Crowd'"),
        ({}, PACED, "{plugins: [jpgc-casutg, jpgc-tst]}"),
        ({}, PLAIN + plans.element("com.acme.Pace", "Pace"), "'Pace' is a com.acme.Pace"),
        ({}, {"requests": "/"}, "as in `requests: [/page]`"),
        ({}, {"requests": ["/"], "properties": ["n=1"]}, "as in `properties: {n: 25}`"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_refused_with_the_remedy(executor_for, jmeter, scenario, words):
    with pytest.raises(StackmeterError) as refused:
        executor_for(jmeter, scenario)

    assert words in str(refused.value)


def test_a_class_from_a_jar_beside_the_plan_needs_no_plugin(executor_for, tmp_path):
    (tmp_path / "plans").mkdir()
    with zipfile.ZipFile(tmp_path / "plans" / "acme.jar", "w") as jar:
        jar.writestr("com/acme/Pace.class", "")

    assert executor_for({}, PLAIN + plans.element("com.acme.Pace", "Pace")).plugins == Plugins()


def test_a_jmeter_of_the_users_own_is_not_ignored_in_silence(executor_for, capsys):
    executor_for({"path": "/opt/jmeter", "version": 5.5})

    assert "modules.jmeter.path or modules.jmeter.version" in capsys.readouterr().err
