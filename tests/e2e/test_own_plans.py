"""Users' own requests and plans, in one run."""

from collections import Counter

import pytest

from stackmeter.tools.jmeter import jmeter_home
from stackmeter.tools.toolbox import require
from tests.support import plans, plugin_plans
from tests.support.runs import BLANK_CHARTS, requests_in, run_bzt, running_toy, toy

pytestmark = pytest.mark.integration

FOLDER_OF_THE_PLAN = "org.apache.jmeter.services.FileServer.getFileServer().getBaseDir()"
HEADER_SECRET, ENV_SECRET = "hush-4f9a1c", "hush-77e0b2"


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("own")
    (scratch / "items.csv").write_text("item\n" + "".join(f"i{n}\n" for n in range(100)))
    one_group = plans.write_plan(
        scratch / "mine" / "one.jmx",
        plans.feed("words.csv"),
        plans.variables(home=f"${{__BeanShell({FOLDER_OF_THE_PLAN})}}"),
        plans.group(
            plans.request(
                "/one/${word}/${__P(style,plain)}", children=plans.headers(Home="${home}")
            ),
            users=2,
            loops=3,
        ),
    )
    (scratch / "mine" / "words.csv").write_text("".join(f"w{n}\n" for n in range(100)))
    unchanged = plans.write_plan(
        scratch / "mine" / "two.jmx",
        plans.group(plans.request("/setup"), kind="SetupThreadGroup"),
        plugin_plans.arrivals_group(plans.request("/two")),
    )
    shop = {
        "headers": {"X-Key": HEADER_SECRET},
        "data-sources": ["items.csv"],
        "requests": [
            {"label": "look", "url": "/look/${item}", "extract-regexp": {"last": "test (\\w+)"}},
            {
                "label": "buy",
                "url": "/buy?key=${KEY}",
                "method": "POST",
                "body": "${last} for ${item}",
                "think-time": "10ms",
                "assert": ["End of"],
            },
        ],
    }
    targets = [toy(name, LOG=scratch / f"{name}.log") for name in "ab"]
    targets[1]["properties"] = {"style": "fancy"}
    config = {
        "comparison": {"targets": targets, "warmup": 0, "rounds": 1, "seed": 1},
        "execution": [
            {"scenario": "shop", "comparison": {"users": 2, "requests": 5, "rounds": 2}},
            {"scenario": {"script": one_group}, "comparison": {"rounds": 4, "keepalive": True}},
            {"scenario": {"script": unchanged}},
        ],
        "scenarios": {"shop": shop},
        "settings": {"env": {"KEY": "${MY_KEY}"}},
    }
    run = run_bzt(config, scratch, "comparison.starts=1", env=BLANK_CHARTS | {"MY_KEY": ENV_SECRET})
    assert run.status == 0, run.output
    return run


def received(run, target, prefix):
    log = requests_in(run.folder.parent / f"{target}.log")
    return [request for request in log if request["path"].startswith(prefix)]


def test_taurus_requests_keep_their_data_extractors_headers_and_bodies(run):
    looks, buys = received(run, "b", "/look/"), received(run, "b", "/buy")
    assert len(looks) == len({look["path"] for look in looks}) == 1 + 2 * 5
    items = [look["path"].removeprefix("/look/") for look in looks]
    assert sorted(buy["body"] for buy in buys) == sorted(f"page for {item}" for item in items)
    assert {(buy["path"], buy["headers"]["x-key"]) for buy in buys} == {
        (f"/buy?key={ENV_SECRET}", HEADER_SECRET)
    }


def test_results_are_given_for_each_label(run):
    labels = [each for each in run.results["labels"] if each["plan"] == "shop" and each["level"]]
    assert {(each["target"], each["label"], each["requests"]) for each in labels} == {
        (target, label, 10) for target in "ab" for label in ("look", "buy")
    }


def test_a_plan_with_one_group_keeps_its_own_load_and_finds_its_data_file(run):
    paths = [request["path"] for target in "ab" for request in received(run, target, "/one/")]
    assert len(set(paths)) == len(paths) == 2 * (1 + 4 * 6)
    assert run.results["run"]["plans"][1]["levels"] == [{"users": 2, "requests": 6}]


def test_a_plan_that_asks_jmeter_for_its_folder_gets_the_originals(run):
    homes = {each["headers"]["home"] for each in received(run, "a", "/one/")}
    assert homes == {str(run.folder.parent / "mine")}


def test_a_targets_properties_hold_for_its_own_trials_only(run):
    for target, style in (("a", "plain"), ("b", "fancy")):
        assert {each["path"].split("/")[-1] for each in received(run, target, "/one/")} == {style}


def test_a_plan_with_a_schedule_of_arrivals_runs_unchanged_once_per_trial_and_the_report_says_so(
    run,
):
    for target in "ab":
        sent = Counter(each["path"] for each in received(run, target, ("/setup", "/two")))
        assert sent == {"/setup": 1, "/two": 6}
    assert [warning["plan"] for warning in run.warnings("not-gated")] == ["two"]


def test_secrets_are_nowhere_in_the_run_folder(run):
    files = [path for path in run.folder.rglob("*") if path.is_file()]
    assert any(path.suffix == ".jmx" for path in files)
    assert [path for path in files if b"hush-" in path.read_bytes()] == []
    assert (run.folder.parent / "bzt").stat().st_mode & 0o077 == 0


def test_nothing_is_written_beside_a_plan(run):
    names = {path.name for path in (run.folder.parent / "mine").iterdir()}
    assert names == {"one.jmx", "two.jmx", "words.csv"}


def test_a_file_with_no_comparison_runs_as_in_stock_taurus(tmp_path):
    with running_toy(LOG=tmp_path / "log") as port:
        scenario = {"requests": [f"http://127.0.0.1:{port}/"]}
        jmeter = {"path": str(jmeter_home() / "bin" / "jmeter"), "detect-plugins": False}
        config = {
            "provisioning": "local",
            "execution": [{"concurrency": 2, "iterations": 3, "scenario": scenario}],
            "modules": {"jmeter": jmeter | {"version": "5.6.3"}},
        }
        java = {"PATH": require(["java"]).env["PATH"]}
        run = run_bzt(config, tmp_path, "^comparison=null", env=java)
    assert run.status == 0, run.output
    assert "Samples count: 6" in run.output
    assert len(requests_in(tmp_path / "log")) == 6
