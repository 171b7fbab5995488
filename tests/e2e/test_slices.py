"""Slices with the real JMeter, on servers whose speed and habits are known."""

import sys

import pytest

from tests.support.faults import PAGE
from tests.support.runs import BLANK_CHARTS, ROOT, requests_in, run_bzt, toy

pytestmark = pytest.mark.integration

UNEVEN = [sys.executable, str(ROOT / "benchmarks" / "calibration" / "uneven_server.py")]
SHORT = {"users": 2, "requests": 80, "rounds": 2, "starts": 1, "warmup": "0.3s"}


def run_on(targets, scratch, execution=PAGE, **keys):
    comparison = SHORT | {"targets": targets, "cross-check": False} | keys
    return run_bzt({"comparison": comparison, "execution": execution}, scratch, env=BLANK_CHARTS)


def test_a_rehearsal_in_slices_counts_its_own_time_and_a_hang_ends_only_its_own_trial(tmp_path):
    """Whether measured trials are then sliced depends on how busy this machine is."""
    targets = [toy(name, DELAY=0.005, LOG=tmp_path / f"{name}.log") for name in "ab"]
    hanging = toy("hangs", DELAY=0.005, FAULT="hang", AFTER=300)
    run = run_on([*targets, hanging], tmp_path, warmup="0.001s", requests=200, timeout="2s")
    assert [warning["target"] for warning in run.warnings("no-answer")] == ["hangs"]
    for name in "ab":
        own = [trial for trial in run.trials if trial["target"] == name]
        assert len(requests_in(tmp_path / f"{name}.log")) == sum(t["requests"] for t in own)
        assert [t["requests"] for t in own if t["kind"] == "measured"] == [200, 200]
        sliced = [trial for trial in own if trial["slicing"]]
        assert len(sliced) >= 3
        for trial in sliced:
            assert trial["requests"] * 0.005 / 2 <= trial["seconds"] <= trial["window_seconds"]


def test_a_server_that_works_after_it_has_answered_is_measured_whole(tmp_path):
    targets = [{"name": n, "command": UNEVEN, "env": {"KIND": "background"}} for n in "ab"]
    run = run_on(targets, tmp_path, [{"scenario": {"requests": ["/"]}}], requests=600)
    assert {trial["slices"] for trial in run.results["trials"]} == {1}
    (whole,) = run.results["run"]["run_whole"]
    assert whole["reason"].endswith("goes on working after it has answered")
