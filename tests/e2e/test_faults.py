"""Servers that fail, hang and die."""

import pytest

from tests.support import plans
from tests.support.faults import PAGE
from tests.support.runs import BLANK_CHARTS, COLD, run_bzt, toy

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    # Verifying and the shortest warm-up take 3 requests, so the faults begin in a measured trial.
    faulty = [toy(fault, FAULT=fault, AFTER=8) for fault in ("500", "wrong", "hang", "die")]
    # A trial of the first outlasts the patience of the second, which a busy machine does not.
    targets = [toy("sound", DELAY=0.06), toy("impatient", IDLE=1), *faulty]
    comparison = {"targets": targets, "users": 2, "requests": 40, "rounds": 3, "starts": 1}
    comparison |= {"warmup": "1ms", "timeout": "2s", "cross-check": False}
    config = {"comparison": comparison, "execution": PAGE}
    return run_bzt(config, tmp_path_factory.mktemp("faults"), env=BLANK_CHARTS)


@pytest.mark.parametrize("target", ["500", "wrong"])
def test_quick_wrong_answers_are_failures_and_cannot_win(run, target):
    total = run.total(target)
    assert total["requests"] - total["failed"] <= 5
    verdicts = {c["verdict"] for c in run.results["comparisons"] if c["target"] == target}
    assert "faster" not in verdicts
    assert target in {warning["target"] for warning in run.warnings("failures")}


def test_a_target_that_never_answers_is_abandoned(run):
    assert [warning["target"] for warning in run.warnings("no-answer")] == ["hang"]
    sent = sum(trial["requests"] for trial in run.trials if trial["target"] == "hang")
    assert sent <= 8 + 4


def test_a_target_that_dies_is_named_with_the_end_of_its_log(run):
    (warning,) = run.warnings("target-died")
    assert warning["target"] == "die"
    assert "out of cheese" in warning["message"]


def test_a_target_that_closes_idle_connections_has_no_false_failures(run):
    assert (run.total("impatient")["requests"], run.total("impatient")["failed"]) == (120, 0)


def test_the_other_targets_results_stand_but_the_run_is_not_a_success(run):
    assert (run.total("sound")["requests"], run.total("sound")["failed"]) == (120, 0)
    assert not run.results["complete"]
    assert run.status == 1


def test_a_wrong_answer_ends_the_run_before_any_load_and_names_the_assertion(tmp_path):
    targets = [toy("a", LOG=tmp_path / "a.log"), toy("b", FAULT="wrong")]
    config = {"comparison": {"targets": targets, "users": 1}, "execution": PAGE}
    run = run_bzt(config, tmp_path, env=BLANK_CHARTS)
    assert run.status == 1
    assert "b does not answer plan page correctly" in run.output
    assert "End of the test" in run.output
    assert len((tmp_path / "a.log").read_text().splitlines()) <= 1
    assert list(run.folder.iterdir()) == []


def test_a_thread_that_stops_does_not_hang_those_at_the_gate(tmp_path):
    (tmp_path / "words.csv").write_text("one\ntwo\nthree\nfour\n")
    workload = plans.feed("words.csv", recycle=False) + plans.request("/${word}")
    script = plans.write_plan(tmp_path / "plan.jmx", plans.group(workload, users=3, loops=5))
    config = {"comparison": COLD | {"targets": [toy("a")]}, "execution": [{"scenario": script}]}
    run = run_bzt(config, tmp_path, env=BLANK_CHARTS)
    assert run.status == 1
    assert "data file that ran out" in run.warnings("generator-stopped")[0]["message"]
