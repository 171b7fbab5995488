"""What reaches the servers is what was planned, and Taurus's reporters see the measured part."""

import csv
import json
import os
import subprocess
from collections import Counter

import pytest

from stackmeter.tools.jmeter import jmeter_home
from tests.support.faults import PAGE
from tests.support.runs import (
    BLANK_CHARTS,
    COLD,
    bzt_command,
    finish,
    requests_in,
    run_bzt,
    start,
    toy,
)

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("trials")
    targets = [toy(name, LOG=scratch / f"{name}.log") for name in "ab"]
    targets[0]["setup"] = [f"cat /proc/$$/environ > {scratch / 'environment'}"]
    comparison = {"targets": targets, "users": [3, 70], "requests": 100, "rounds": 3, "starts": 2}
    reporting = [
        {"module": "final-stats", "dump-csv": str(scratch / "stats.csv")},
        {"module": "passfail", "criteria": ["hits of b/page/70>299, continue as failed"]},
    ]
    comparison |= {"warmup": "0.3s", "cross-check": False, "slices": False, "fail-if-slower": "90%"}
    config = {"comparison": comparison, "reporting": reporting}
    config["settings"] = {"env": {"DECLARED": "in the file"}}
    # Not forked, since a fork is told its environment, and this run must find its own.
    command = bzt_command(config | {"execution": PAGE}, scratch)
    return finish(start(command, scratch, env=BLANK_CHARTS), scratch)


def measured(run):
    return [trial for trial in run.trials if trial["kind"] == "measured"]


def test_a_target_gets_the_users_environment_and_only_the_documented_variables(run):
    lines = (run.folder.parent / "environment").read_text().split("\0")[:-1]
    got = dict(line.split("=", 1) for line in lines)
    documented = {"PYTHON", "DATA_DIR", "TARGET_DIR", "HOST", "PORT", "SCRATCH_DIR", "no_proxy"}
    documented |= {"RUN_DIR", "TARGET_NAME"}
    declared = {"DECLARED", "LOG", "TEST_RUN_MARKER", "PYTHONPATH"}
    assert got.keys() - os.environ.keys() <= documented | declared
    assert got.get("_RJEM_MALLOC_CONF") == os.environ.get("_RJEM_MALLOC_CONF")
    assert (got["PYTHONPATH"], got["DECLARED"]) == (BLANK_CHARTS["PYTHONPATH"], "in the file")


def test_the_server_counts_exactly_the_requests_that_the_trials_planned(run):
    for target in "ab":
        planned = sum(t["level"]["requests"] for t in run.trials if t["target"] == target)
        assert len(requests_in(run.folder.parent / f"{target}.log")) == planned
    assert [trial["requests"] for trial in measured(run)] == [100] * 12


def test_a_measured_trial_uses_one_open_connection_for_each_user(run):
    log = requests_in(run.folder.parent / "a.log")
    opened = set()
    for trial in (trial for trial in run.trials if trial["target"] == "a"):
        own, log = log[: trial["requests"]], log[trial["requests"] :]
        clients = Counter(request["client"] for request in own)
        if trial["kind"] == "measured":
            assert len(clients) == trial["level"]["users"]
            assert max(clients.values()) - min(clients.values()) == 1
            assert clients.keys() <= opened
        opened = set(clients)


def test_by_jmeters_clock_each_trial_ends_before_the_next_begins(run):
    trials = measured(run)
    with (run.folder / run.results["run"]["plans"][0]["samples"]).open() as file:
        rows = sorted(csv.DictReader(file), key=lambda row: int(row["timeStamp"]))
    in_order = [int(row["trial"]) for row in rows]
    assert in_order == [trial["id"] for trial in trials for _ in range(100)]


def test_jmeters_own_dashboard_reads_a_sample_file_as_it_is(run, tmp_path):
    samples = run.folder / run.results["run"]["plans"][0]["samples"]
    command = [jmeter_home() / "bin" / "jmeter", "-g", samples, "-o", "dashboard"]
    subprocess.run(command, cwd=tmp_path, check=True, timeout=120)
    total = json.loads((tmp_path / "dashboard" / "statistics.json").read_bytes())["Total"]
    with samples.open() as file:
        fine = [int(row["elapsed_us"]) / 1000 for row in csv.DictReader(file) if row["elapsed_us"]]
    assert total["sampleCount"] == 1200
    assert total["meanResTime"] == pytest.approx(sum(fine) / len(fine), rel=0.05, abs=0.1)


def test_taurus_reporters_see_measured_trials_by_target_plan_and_level(run):
    with (run.folder.parent / "stats.csv").open() as file:
        counts = {row["label"]: int(row["succ"]) for row in csv.DictReader(file)}
    labels = [f"{target}/page/{users}" for target in "ab" for users in (3, 70)]
    assert counts == {"": 1200} | dict.fromkeys(labels, 300)


def test_a_passfail_criterion_exits_3_and_every_output_agrees(run):
    assert run.status == 3, run.output
    assert run.results["complete"]
    assert run.results["gate_outcome"] == "failed"
    files = ("summary.md", "index.html", "junit.xml")
    for text in (run.output, *((run.folder / name).read_text() for name in files)):
        assert "passfail was met: hits of b/page/70" in text
        assert "The gate passed" not in text


@pytest.fixture(scope="module")
def cold(tmp_path_factory):
    """The paper's way of measuring. One target fails from the moment that it has been checked."""
    scratch = tmp_path_factory.mktemp("cold")
    targets = [toy("a", LOG=scratch / "a.log"), toy("b"), toy("failing", FAULT=500, AFTER=1)]
    comparison = COLD | {"targets": targets, "users": [3, 7], "requests": 20, "keepalive": False}
    return run_bzt({"comparison": comparison, "execution": PAGE}, scratch, env=BLANK_CHARTS)


def test_the_papers_cold_run_sends_nothing_extra_and_gives_no_verdict(cold):
    log = requests_in(cold.folder.parent / "a.log")
    assert len(log) == 1 + 20 + 20  # the first checks its answer
    assert {request["headers"]["connection"] for request in log} == {"close"}
    assert {each["verdict"] for each in cold.results["comparisons"]} == {None}
    assert all(c["throughput"]["value"] for c in cold.results["cells"] if c["target"] != "failing")
    assert cold.results["environment"]["target_cpus"] is None


def test_a_target_with_no_success_makes_the_run_exit_non_zero(cold):
    assert cold.status == 1
    assert "No request to failing succeeded" in cold.output
    assert cold.total("failing")["throughput"]["value"] == 0
