"""`stackmeter doctor` on this machine, and its readings on made-up /proc and /sys folders."""

import os
import platform
import re
import resource
import subprocess
import sys

import pytest

from stackmeter.doctor import limits, processor, storage, tools
from stackmeter.doctor.processor import cpu_quota
from stackmeter.tools.toolbox import require
from tests.support.runs import run_stackmeter

pytestmark = pytest.mark.shell

CPUS = "sys/devices/system/cpu"
GOVERNOR = f"{CPUS}/cpu0/cpufreq/scaling_governor"
PORTS = "proc/sys/net/ipv4/ip_local_port_range"


def system(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"{text}\n")
    return root


def test_a_cramped_machine_gets_each_remedy_and_nothing_is_fetched(tmp_path):
    def cramp():
        resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024))
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])

    (tmp_path / ".bzt" / "artifacts" / "yesterday").mkdir(parents=True)
    env = {"STACKMETER_CACHE": str(tmp_path / "cache"), "HOME": str(tmp_path)}
    with subprocess.Popen([sys.executable, "-c", "while 1: pass"], preexec_fn=cramp) as busy:
        try:
            run = run_stackmeter(tmp_path, "doctor", env=env, preexec_fn=cramp)
        finally:
            busy.kill()

    assert run.status == 0, run.output
    for expected in (
        r"note +java +21.* is not fetched yet\n.*fetch java",
        r"note +jmeter +5.6.3 is not fetched yet",
        r"cache +0 bytes in ",
        r"Taurus's folders +1 in ",
        r"warning +open files +up to 1,024.*\n +Raise it.*prlimit",
        r"warning +cores +1, which",
        r"warning +other load .*\n.*Stop other programs",
        r"Look at: .*open files.*cores",
    ):
        assert re.search(expected, run.output), run.output
    assert not (tmp_path / "cache").exists()


@pytest.mark.integration
def test_fetched_tools_are_listed_with_their_versions():
    versions = require(["jmeter"]).versions
    found = {each.subject: each.reading for each in tools.checks() if each.state == "ok"}
    assert versions.items() <= found.items()


@pytest.mark.integration
def test_another_system_is_told_which_tools_it_cannot_have(monkeypatch):
    monkeypatch.setenv("JAVA_HOME", require(["java"]).env["JAVA_HOME"])
    monkeypatch.setattr(platform, "system", lambda: "Darwin")
    found = {each.subject: each for each in tools.checks()}
    assert "the system's own" in found["java"].reading
    assert (found["node"].state, "`url` target" in found["node"].remedy) == ("note", True)


def test_a_system_with_no_proc_or_sys_gets_notes(tmp_path):
    readings = (limits.ports, limits.backlog, processor.quota, processor.frequency)
    assert {reading(tmp_path).state for reading in readings} == {"note"}


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        ("0::/", {"cpu.max": "max 100000"}, None),
        ("0::/", {"cpu.max": "150000 100000"}, 1.5),
        ("0::/a/b", {"a/cpu.max": "50000 100000", "a/b/cpu.max": "200000 100000"}, 0.5),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100000}, None),
        (
            "5:cpuset:/x\n4:cpu,cpuacct:/docker/abc\n0::/",
            {"cpu,cpuacct/cpu.cfs_quota_us": 25000, "cpu,cpuacct/cpu.cfs_period_us": 100000},
            0.25,
        ),
    ],
)
def test_the_tightest_quota_of_either_cgroup_version_counts(tmp_path, membership, files, cores):
    system(tmp_path / "sys/fs/cgroup", files)
    assert cpu_quota(system(tmp_path, {"proc/self/cgroup": membership})) == cores


@pytest.mark.parametrize(
    ("reading", "good", "bad", "remedy"),
    [
        (limits.ports, {PORTS: "32768\t60999"}, {PORTS: "60000\t61000"}, "ip_local_port_range="),
        (
            limits.backlog,
            {"proc/sys/net/core/somaxconn": 4096},
            {"proc/sys/net/core/somaxconn": 128},
            "somaxconn=4096",
        ),
        (processor.frequency, {GOVERNOR: "performance"}, {GOVERNOR: "powersave"}, "cpupower"),
        (
            processor.frequency,
            {GOVERNOR: "performance", f"{CPUS}/intel_pstate/no_turbo": 1},
            {f"{CPUS}/intel_pstate/no_turbo": 0},
            "echo 1 | sudo tee",
        ),
        (
            processor.quota,
            {"proc/self/cgroup": "0::/", "sys/fs/cgroup/cpu.max": "900000000 100000"},
            {"sys/fs/cgroup/cpu.max": "50000 100000"},
            "--cpuset-cpus",
        ),
    ],
)
def test_a_setting_that_would_distort_a_run_is_a_warning(tmp_path, reading, good, bad, remedy):
    assert reading(system(tmp_path, good)).state != "warning"
    check = reading(system(tmp_path, bad))
    assert check.state == "warning"
    assert remedy in check.remedy


def test_a_cache_that_cannot_be_made_is_a_warning(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("STACKMETER_CACHE", str(tmp_path / "file" / "cache"))
    assert "STACKMETER_CACHE" in storage.cache().remedy
