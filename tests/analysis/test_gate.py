import pytest

from stackmeter.analysis.run import analyse
from tests.support.simulated_run import SimulatedRun


def gate_of(limit=0.1, **options):
    return SimulatedRun(settings={"fail_if_slower": limit}, **options).analyse().gate


def failures_of(limit=0.1, **options):
    return [check.message for check in gate_of(limit, **options) if not check.passed]


def test_there_is_no_gate_unless_a_limit_is_set():
    assert gate_of(None, failing=0.5) == []


def test_there_is_a_check_for_each_plan_and_target():
    assert [(check.plan, check.target, check.passed) for check in gate_of(plans=["a", "b"])] == [
        (plan, target, True) for plan in "ab" for target in ("old", "new")
    ]


def test_a_shown_regression_fails():
    (message,) = failures_of(rates={"old": 1000, "new": 800})
    assert message.startswith("On page, new was 20% slower than old")
    assert message.endswith("the limit is 10% slower.")


def test_a_shown_loss_within_the_limit_passes():
    assert failures_of(0.3, rates={"old": 1000, "new": 800}) == []


def test_an_estimate_beyond_the_limit_passes_when_it_is_mere_noise():
    run = SimulatedRun(rates=1000, users=[10], settings={"fail_if_slower": 0.1})
    manifest, trials, samples = run.build()
    next(trial for trial in trials if trial.target == "new").seconds *= 4  # one stall
    results = analyse(manifest, trials, samples)
    assert results.comparisons[0].ratio.value < 0.9
    assert [check.passed for check in results.gate] == [True, True]


def test_a_limit_below_the_margin_is_enforced():
    options = {"rates": {"old": 1000, "new": 850}}
    results = SimulatedRun(settings={"fail_if_slower": 0.05, "margin": 0.4}, **options).analyse()
    assert results.comparisons[0].verdict == "equivalent"
    assert not results.gate[1].passed


def test_a_collapse_at_one_level_is_not_hidden_by_a_gain_at_another():
    def rates(plan, target, level):
        return 1000 if target == "old" else {10: 2000, 50: 500}[level.users]

    (message,) = failures_of(rates=rates)
    assert "at 50 users" in message


@pytest.mark.parametrize("target", ["old", "new"])
def test_failed_requests_fail_whoever_they_belong_to(target):
    assert failures_of(failing={target: 0.005}) == [
        f"On page, {target} failed 12 of 2,400 requests."
    ]


def test_a_missing_result_fails():
    assert failures_of(plans=["a", "b"], cut_after=2) == [
        "On a, old gave no result at 1 of 2 levels.",
        "On a, new gave no result at 1 of 2 levels.",
        "On b, old gave no result.",
        "On b, new gave no result.",
    ]


def test_one_round_cannot_show_a_regression_and_says_so():
    check = gate_of(rates={"old": 1000, "new": 500}, rounds=1)[1]
    assert check.passed
    assert "cannot be judged" in check.message


@pytest.mark.parametrize("seed", range(5))
def test_two_quiet_urls_a_tenth_apart_fail_a_limit_of_five_percent(seed):
    quiet = {"users": [10], "scatter": 0.01, "start_spread": 0, "seed": seed}
    assert failures_of(0.05, rates={"old": 1000, "new": 909}, urls=["old", "new"], **quiet)
