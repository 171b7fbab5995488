"""A comparison by a user who is not root, with feeds as a spreadsheet saves them."""

import os
import pwd
import subprocess

import pytest

from stackmeter.jmeter.jar import elements_jar
from stackmeter.tools.toolbox import require
from tests.support import plans
from tests.support.runs import BLANK_CHARTS, COLD, bzt_command, finish, requests_in, start, toy

pytestmark = pytest.mark.integration

USER = pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())
# Root's Python and cache lie where no one else may look, so the user keeps the right to read.
# It can write only its own files, and has none of root's other rights.
AS_NOBODY = [
    "setpriv",
    f"--reuid={USER.pw_uid}",
    f"--regid={USER.pw_gid}",
    "--clear-groups",
    "--securebits=+no_setuid_fixup",
    "--inh-caps=-all,+dac_read_search",
    "--ambient-caps=+dac_read_search",
]
ITEMS = '\ufeffPrices in May;\r\n;\r\nItem;Price\r\n"tea; green";2,50\r\n;\r\n"5"" pot";7\r\n;\r\n'


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    prefix = AS_NOBODY if os.geteuid() == 0 else []
    if prefix and subprocess.run([*prefix, "true"]).returncode:
        pytest.skip("This root cannot hand on the right to read. Run the tests as another user.")
    home = tmp_path_factory.mktemp("home")
    os.chown(home, USER.pw_uid, -1)
    cache = elements_jar().parents[1]
    require(["jmeter"])

    (home / "items.csv").write_bytes(ITEMS.encode())
    group = plans.group(plans.request("/word/${word}"))
    script = plans.write_plan(home / "mine" / "words.jmx", plans.feed("words.csv"), group)
    (home / "mine" / "words.csv").write_bytes("\ufeffone\r\n\r\ntwo\r\n\r\n".encode())
    buy = {"url": "/buy", "method": "POST", "body": "${item} at ${price}"}
    targets = [toy(name, LOG=home / f"{name}.log") for name in "ab"]
    config = {
        "comparison": COLD | {"targets": targets, "users": 2, "requests": 4, "cpus": "split"},
        "execution": [
            {"scenario": {"data-sources": ["items.csv"], "requests": [buy]}},
            {"scenario": {"script": script}},
        ],
    }
    env = BLANK_CHARTS | {"HOME": str(home), "STACKMETER_CACHE": str(cache)}
    run = finish(start([*prefix, *bzt_command(config, home)], home, env=env), home)
    assert run.status == 0, run.output
    return run


def test_the_run_is_whole_and_belongs_to_that_user(run):
    assert run.results["complete"]
    assert [(cell["requests"], cell["failed"]) for cell in run.results["cells"]] == [(4, 0)] * 4
    assert {path.stat().st_uid for path in run.folder.rglob("*")} == {USER.pw_uid} != {0}


def test_cores_are_pinned_and_cpu_and_memory_are_read(run):
    assert run.results["environment"]["target_cpus"] or len(os.sched_getaffinity(0)) == 1
    for total in run.results["totals"]:
        assert total["target_usage"]["peak_bytes"] > 0
        assert total["generator_usage"]["cpu_ms_per_request"]["value"] > 0


def test_the_server_gets_the_feeds_values_and_nothing_else(run):
    sent = {
        request["body"] or request["path"] for request in requests_in(run.folder.parent / "a.log")
    }
    assert sent == {"tea; green at 2,50", '5" pot at 7', "/word/one", "/word/two"}
    assert {path.name for path in (run.folder.parent / "mine").iterdir()} == {
        "words.jmx",
        "words.csv",
    }
