"""Slices with the real JMeter, on servers whose speed and habits are known."""

import pytest

from stackmeter.store.run_folder import RunFolder
from tests.support.faults import PAGE
from tests.support.runs import BLANK_CHARTS, requests_in, run_bzt, toy

pytestmark = pytest.mark.integration

SHORT = {"users": 2, "requests": 80, "rounds": 2, "starts": 1, "warmup": "0.3s"}


def run_on(targets, scratch, execution=PAGE, **keys):
    comparison = SHORT | {"targets": targets, "cross-check": False} | keys
    return run_bzt({"comparison": comparison, "execution": execution}, scratch, env=BLANK_CHARTS)


def test_a_trial_in_slices_counts_its_own_time_and_a_hang_ends_only_its_own_trial(tmp_path):
    targets = [toy(name, DELAY=0.005, LOG=tmp_path / f"{name}.log") for name in "ab"]
    hanging = toy("hangs", DELAY=0.005, FAULT="hang", AFTER=300)
    run = run_on([*targets, hanging], tmp_path, warmup="0.001s", requests=200, timeout="2s")
    assert [warning["target"] for warning in run.warnings("no-answer")] == ["hangs"]
    for name in "ab":
        own = [trial for trial in run.trials if trial["target"] == name]
        assert len(requests_in(tmp_path / f"{name}.log")) == sum(t["requests"] for t in own)
        assert [t["requests"] for t in own if t["kind"] == "measured"] == [200, 200]
        sliced = [trial for trial in own if trial["slicing"]]
        assert len(sliced) == 2
        for trial in sliced:
            assert trial["requests"] * 0.005 / 2 <= trial["seconds"] <= trial["window_seconds"]


def test_a_server_with_a_quota_is_measured_by_what_it_sustains(tmp_path):
    """The quota is the limit on any machine, so the rate is known."""
    targets = [toy("free", DELAY=0.005), toy("quota", DELAY=0.005, QUOTA="40,60")]
    run = run_on(targets, tmp_path, requests=20, rounds=1, sustain="1.5s", warmup="0.001s")
    found = {each.target: each.habit for each in RunFolder(run.folder).read_manifest().endurance}
    assert found["quota"] in ("slows", "stalls")
    own = [t for t in run.trials if (t["kind"], t["target"]) == ("sustained", "quota")]
    rate = sum(t["requests"] for t in own) / sum(t["seconds"] for t in own)
    assert rate == pytest.approx(40, rel=0.15)
    assert all(trial["timings"] and trial["target_usage"] for trial in own)
