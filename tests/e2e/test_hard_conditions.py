"""Two runs at once: one loses its database, and the other has all that a machine can do to it."""

import os
import shlex
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from stackmeter.tools.cache import cache_dir
from stackmeter.tools.jmeter import home_name, jmeter_home
from tests.support.faults import Hold, in_namespaces, started_by
from tests.support.runs import BLANK_CHARTS, TOY_SERVER, bzt_command, finish, start, toy

pytestmark = pytest.mark.integration

REQUESTS = 40
URL_PORT = 8099  # in a network of its own


def cache_with_links(cache):
    """Java and JMeter are those of the usual cache. The rest is built in this one."""
    cache.mkdir()
    home = jmeter_home()
    for java in cache_dir().glob("java-*"):
        (cache / java.name).symlink_to(java)
    with patch.dict(os.environ, STACKMETER_CACHE=str(cache)):
        (cache / home_name()).symlink_to(home)
        (cache / f"{home_name()}.complete").symlink_to(f"{home}.complete")
    return cache


def start_on_a_bad_machine(scratch, hold, env):
    """Offline, on one core, with 16 ports to connect from, and localhost meaning only ::1."""
    cache = cache_with_links(scratch / "caché dir")
    (scratch / "hosts").write_text("::1 localhost\n")
    (scratch / "java").write_text("#!/bin/sh\necho 'the wrong Java'; exit 1\n")
    (scratch / "java").chmod(0o755)
    inside = in_namespaces(
        "mount --bind hosts /etc/hosts; echo 50000 50015 > /proc/sys/net/ipv4/ip_local_port_range",
        scratch,
    )
    server = shlex.join(TOY_SERVER)
    with_server = ["sh", "-c", f'PORT={URL_PORT} DELAY=0.3 {server} & "$@"; s=$?; kill $!; exit $s']
    one_core = ["taskset", "--cpu-list", str(max(os.sched_getaffinity(0)))]

    targets = [toy("çöp", HOLD=hold.file, DELAY=0.3), f"http://localhost:{URL_PORT}"]
    comparison = {"targets": targets, "warmup": 0, "rounds": 1, "cpus": "split"}
    loads = {
        "İlk": {"users": 2, "requests": 4},
        "crowd": {"users": REQUESTS, "requests": REQUESTS, "keepalive": False},
    }
    config = {
        "comparison": comparison,
        "execution": [{"scenario": name, "comparison": load} for name, load in loads.items()],
        "scenarios": {name: {"script": "plans/page.jmx"} for name in loads},
    }
    proxy = "http://127.0.0.1:9"  # nothing listens there, so a request through it would fail
    env = env | {"STACKMETER_CACHE": str(cache), "JAVA_HOME": str(scratch / "no Java")}
    env |= {
        "PATH": f"{scratch}:{os.environ['PATH']}",
        "LC_ALL": "C",
        "no_proxy": "",
        "NO_PROXY": "",
    }
    env |= {"http_proxy": proxy, "HTTP_PROXY": proxy}
    env |= {"JAVA_TOOL_OPTIONS": "-Duser.language=tr -Duser.country=TR"}
    command = [*inside, *with_server, "-", *one_core, *bzt_command(config, scratch)]
    return start(command, scratch, env=env)


def start_with_a_database(scratch, hold, env):
    comparison = {"targets": [toy("toy", HOLD=hold.file), "express"], "warmup": 0}
    comparison |= {"users": 2, "requests": REQUESTS, "rounds": 4, "starts": 2}
    scenario = {"requests": ["/records/1"]}
    config = {"comparison": comparison, "execution": [{"scenario": scenario}]}
    return start(bzt_command(config, scratch), scratch, env=env | BLANK_CHARTS)


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    root = tmp_path_factory.mktemp("hard")
    env = {"XDG_STATE_HOME": str(root / "state")}  # so that they see only each other
    odd, plain = root / "my projéct ıİ", root / "plain"
    holds = [Hold(root / "odd.hold"), Hold(root / "plain.hold")]
    # The toy's record is unlike Express's, so is asked for 16 times before any load.
    for folder, hold, answered in zip((odd, plain), holds, (2, 18), strict=True):
        folder.mkdir()
        hold.after(answered)
    first = start_on_a_bad_machine(odd, holds[0], env)
    second = start_with_a_database(plain, holds[1], env)
    try:
        holds[0].wait(first)
        holds[1].wait(second)
        started_by(second, "mysqld").kill()
    finally:
        for hold in holds:
            hold.release()
        runs = SimpleNamespace(bad=finish(first, odd), database=finish(second, plain))
    return runs


def test_offline_with_a_proxy_a_broken_java_odd_paths_and_locale_the_results_are_the_same(runs):
    totals = [total for total in runs.bad.results["totals"] if total["plan"] == "İlk"]
    assert [(t["target"], t["requests"], t["failed"]) for t in totals] == [
        ("çöp", 4, 0),
        (f"http://localhost:{URL_PORT}", 4, 0),
    ]


def test_one_core_is_enough_with_a_warning(runs):
    assert runs.bad.results["environment"]["cores"] == 1
    assert "one core" in runs.bad.warnings("shared-cores")[0]["message"]


def test_running_out_of_ports_is_blamed_on_the_generator_and_gives_the_target_no_rate(runs):
    messages = [warning["message"] for warning in runs.bad.warnings("failures")]
    assert messages
    assert all("generator could not" in message for message in messages)
    crowd = [cell for cell in runs.bad.results["cells"] if cell["plan"] == "crowd"]
    assert [cell["throughput"]["value"] for cell in crowd] == [None, None]


def test_both_of_two_runs_say_that_the_machine_was_shared(runs):
    for run in (runs.bad, runs.database):
        assert any("another stackmeter run" in w["message"] for w in run.warnings("busy-machine"))


def test_a_database_that_dies_is_named_with_its_log_and_is_started_again(runs):
    (warning,) = runs.database.warnings("target-died")
    assert "mysql exited while express was running" in warning["message"]
    assert "ready for connections" in warning["message"]
    own = [t for t in runs.database.results["trials"] if t["target"] == "express"]
    assert [trial["failed"] for trial in own if trial["start"] == 2] == [0, 0]
    assert all(trial["throughput"] is None for trial in own if trial["failed"])


def test_the_other_targets_results_stand_when_a_database_dies(runs):
    total = runs.database.total("toy")
    assert (total["requests"], total["failed"]) == (4 * REQUESTS, 0)
    assert runs.database.status == 1
