"""Users' plans with the locked plugins, run by bzt and counted at the server."""

from collections import Counter

import pytest

from stackmeter.errors import StackmeterError
from stackmeter.jmeter.jmx import read_plan
from stackmeter.jmeter.plugin_needs import check_plugins
from stackmeter.tools.plugins import Plugins, install_plugins
from tests.support import plans, plugin_plans
from tests.support.dead_ends import dead_end
from tests.support.runs import BLANK_CHARTS, COLD, requests_in, run_bzt, toy

pytestmark = pytest.mark.integration

LOCKED = {"jpgc-casutg": "2.10", "jpgc-tst": "2.5", "jpgc-graphs-basic": "2.0"}
NAMED = ("jpgc-casutg=2.10", "jpgc-tst", "jpgc-graphs-basic")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugins")
    workload = plans.request("/crowd") + plugin_plans.shaping_timer(20)
    crowd = plugin_plans.concurrency_group(workload, users=3)
    checked = {"url": "/json", "assert-jsonpath": ["$.absent"]}
    steps = {"transaction": "both", "force-parent-sample": True, "do": ["/first", "/second"]}
    config = {
        "comparison": {"targets": [toy("toy", LOG=folder / "requests.log")], **COLD},
        "execution": [
            {"scenario": "crowd", "comparison": {"duration": 1}},
            {"scenario": "built", "comparison": {"users": 2, "requests": 5}},
        ],
        "scenarios": {
            "crowd": {
                "script": plans.write_plan(folder / "crowd.jmx", crowd, plugin_plans.graph())
            },
            # Verification has one user, so it never gets that far.
            "built": {"requests": [steps, {"if": "${__threadNum} == 2", "then": [checked]}]},
        },
        "modules": {"jmeter": {"plugins": list(NAMED)}},
    }
    with dead_end() as proxy:  # which load on loopback must not go through
        run = run_bzt(
            config | {"settings": {"proxy": {"address": proxy}}}, folder, env=BLANK_CHARTS
        )
    assert run.status == 0, run.output
    run.served = Counter(request["path"] for request in requests_in(folder / "requests.log"))
    return run


def cell_of(run, plan):
    return next(cell for cell in run.results["cells"] if cell["plan"] == plan)


def test_a_concurrency_thread_group_sends_what_the_report_counts(run):
    cell = cell_of(run, "crowd")

    assert run.served["/crowd"] - 1 == cell["requests"]  # one verified it
    assert 15 <= cell["requests"] <= 24  # the timer's 20 a second, and each user's last
    assert (cell["level"]["users"], cell["failed"]) == (3, 0)


def test_the_plugins_and_their_versions_are_in_the_results_and_the_report(run):
    versions = run.results["environment"]["versions"]

    assert {name: version for name, version in versions.items() if "jpgc" in name} == LOCKED
    assert "jpgc-graphs-basic" in (run.folder / "index.html").read_text(encoding="utf-8")


def test_a_transaction_that_would_hide_its_requests_has_them_counted(run):
    rows = {c["label"]: (c["requests"], c["transaction"]) for c in run.results["labels"]}

    assert (rows["/first"], rows["/second"], rows["both"]) == ((5, False), (5, False), (5, True))


def test_assert_jsonpath_judges_answers_without_its_plugin(run):
    assert cell_of(run, "built")["failed"] == run.served["/json"] == 2


def test_a_plan_that_needs_one_plugin_more_gets_the_whole_line(run, tmp_path):
    dummy = plans.element("kg.apc.jmeter.samplers.DummySampler", "Stub")
    script = tmp_path / "more.jmx"
    plans.write_plan(script, plugin_plans.concurrency_group(dummy, 1), plugin_plans.graph())
    library = install_plugins(Plugins(NAMED)).home / "lib"

    with pytest.raises(StackmeterError) as refused:
        check_plugins("more", read_plan(script), NAMED, [library, library / "ext"])

    assert "needs the JMeter plugin jpgc-dummy for 'Stub'." in str(refused.value)
    assert f"plugins: [{', '.join(NAMED)}, jpgc-dummy]" in str(refused.value)
