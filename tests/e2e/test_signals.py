"""Ctrl-C and SIGTERM at every stage of a run. `finish` sees to it that no process is left."""

import os
import signal
import socket
import subprocess
import sys
import time
from json import loads
from select import select

import pytest

from tests.support.faults import PAGE, Hold, wait_for_file
from tests.support.runs import (
    BLANK_CHARTS,
    COLD,
    bzt_command,
    finish,
    requests_in,
    running_toy,
    start,
    toy,
    wait_until,
)

# Stands in for a system with no pinning, no SIGHUP, no limits to set and no /proc of Linux's kind.
NOT_LINUX = """
import os, pathlib, signal, sys
import psutil
import stackmeter.servers.usage as usage
usage._LINUX = False
del os.sched_getaffinity, os.sched_setaffinity, signal.SIGHUP
os.process_cpu_count = os.cpu_count
del psutil.RLIMIT_NOFILE, psutil.Process.rlimit
def hiding(method):
    def hidden(path, *arguments, **options):
        linux_only = str(path).startswith(("/proc/", "/sys/"))
        return method(pathlib.Path("/absent") if linux_only else path, *arguments, **options)
    return hidden
pathlib.Path.open, pathlib.Path.stat = hiding(pathlib.Path.open), hiding(pathlib.Path.stat)
from stackmeter.cli.main import main
main()
"""


def begin(scratch, target, env=BLANK_CHARTS, **settings):
    comparison = COLD | {"targets": [target], "users": 2, "requests": 20} | settings
    command = bzt_command({"comparison": comparison, "execution": PAGE}, scratch)
    return start(command, scratch, env=env, process_group=0)


def stopped(process, scratch, number):
    """As from a terminal or from `timeout`, the whole process group gets the signal."""
    os.killpg(process.pid, number)
    run = finish(process, scratch)
    assert run.status == 2, run.output
    return run


@pytest.mark.integration
def test_a_signal_while_tools_are_fetched_leaves_no_run_and_no_tool_that_looks_whole(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        proxy = f"http://127.0.0.1:{silent.getsockname()[1]}"
        env = {"http_proxy": proxy, "https_proxy": proxy, "no_proxy": ""}
        env |= {name.upper(): value for name, value in env.items()}
        env["STACKMETER_CACHE"] = str(tmp_path / "cache")
        process = begin(tmp_path, toy("a"), BLANK_CHARTS | env)
        wait_until(lambda: select([silent], [], [], 0)[0] or process.poll(), "a download")
        assert process.poll() is None, process.communicate()[0]
        run = stopped(process, tmp_path, signal.SIGTERM)
    assert list(run.folder.iterdir()) == []
    assert list((tmp_path / "cache").glob("*.complete")) == []


@pytest.mark.integration
@pytest.mark.parametrize(("key", "number"), [("build", signal.SIGINT), ("command", signal.SIGTERM)])
def test_a_signal_while_a_target_is_built_or_started_leaves_no_run(tmp_path, key, number):
    (tmp_path / "app").mkdir()
    target = toy("a") | {"dir": "app", key: f"touch '{tmp_path}/reached'; sleep 600"}
    process = begin(tmp_path, target)
    wait_for_file(tmp_path / "reached", process)
    assert list(stopped(process, tmp_path, number).folder.iterdir()) == []


@pytest.mark.integration
def test_signals_in_the_warm_up_and_again_in_the_report_still_give_the_report(tmp_path):
    hold = Hold(tmp_path / "hold")
    hold.after(1)
    process = begin(tmp_path, toy("a", HOLD=hold.file), env={}, warmup="20s")
    hold.wait(process)
    os.killpg(process.pid, signal.SIGINT)
    manifest = tmp_path / "run" / "manifest.json"
    wait_until(lambda: loads(manifest.read_bytes())["ended"], "the run to end")
    while not (tmp_path / "run" / "results.json").exists() and process.poll() is None:
        process.send_signal(signal.SIGTERM)
        time.sleep(0.05)
    run = finish(process, tmp_path)
    assert run.status == 2
    assert (run.results["complete"], run.results["cells"]) == (False, [])
    assert (run.folder / "index.html").exists()
    assert "holding" in (run.folder / "logs" / "target-a.log").read_text()


@pytest.mark.integration
def test_urls_are_compared_stopped_and_resumed_with_nothing_that_only_linux_has(tmp_path):
    hold, log = Hold(tmp_path / "hold"), tmp_path / "a.log"
    stackmeter = [sys.executable, "-c", NOT_LINUX]
    with running_toy(LOG=log, HOLD=hold.file) as a, running_toy() as b:
        command = ["run", f"127.0.0.1:{a}", f"127.0.0.1:{b}", "--name", "a", "--name", "b"]
        command += ["--users", "1", "--requests", "10", "--rounds", "3", "--starts", "1"]
        command += ["--warmup", "0", "-o", "run", "-H", "X-Key: hush-hush"]
        hold.after(1 + 10)
        process = start([*stackmeter, *command], tmp_path, env=BLANK_CHARTS, process_group=0)
        hold.wait(process)
        run = stopped(process, tmp_path, signal.SIGTERM)
        hold.release()
        assert not run.results["complete"]
        assert run.total("a")["requests"] == 10
        assert "cannot pin" in run.warnings("shared-cores")[0]["message"]

        refused = finish(start([*stackmeter, "resume", "run"], tmp_path), tmp_path)
        assert refused.status == 1
        assert "'X-Key: ***'" in refused.output
        again = [*stackmeter, "resume", "run", "--", "stackmeter", *command]
        run = finish(start(again, tmp_path, env=BLANK_CHARTS), tmp_path)
    assert run.status == 0, run.output
    assert [run.total(name)["requests"] for name in "ab"] == [30, 30]
    assert {request["headers"]["x-key"] for request in requests_in(log)} == {"hush-hush"}
    assert run.results["environment"]["generator_cpus"] is None


def test_under_nohup_a_closed_terminal_does_not_stop_the_run():
    script = """
import os, signal
from stackmeter.taurus.signals import stop_on_signals
stop_on_signals()
os.kill(os.getpid(), signal.SIGHUP)
print("went on")
"""
    assert "went on" in output_of(["nohup", sys.executable, "-c", script])
    assert "went on" not in output_of(["env", "--default-signal", sys.executable, "-c", script])


def output_of(command):
    return subprocess.run(command, capture_output=True, text=True).stdout
