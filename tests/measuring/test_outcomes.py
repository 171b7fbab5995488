"""Whole runs on fakes, followed through to what the user is told."""

from itertools import groupby

import pytest

from stackmeter.errors import StackmeterError
from stackmeter.report.terminal import print_summary
from tests.support.fakes import Behaviour, fake_run


def summary(results, capsys):
    print_summary(results)
    return " ".join(capsys.readouterr().err.split())


def turns(run):
    """The targets of each round, in the order in which they ran."""
    rounds = groupby(run.trials("measured"), lambda trial: (trial.level, trial.round))
    return ["".join(trial.target for trial in trials) for _, trials in rounds]


def test_each_round_has_every_target_once_in_an_order_that_the_seed_decides(tmp_path):
    targets = {name: Behaviour() for name in "abc"}
    first, again, other = (
        turns(fake_run(tmp_path / str(n), targets, users=[3, 7], rounds=3, warmup=0, seed=seed))
        for n, seed in enumerate([7, 7, 8])
    )
    assert [sorted(each) for each in first] == [["a", "b", "c"]] * 6
    assert len(set(first)) > 1
    assert first == again != other


def test_a_target_that_does_not_start_ends_the_run_and_leaves_no_files(tmp_path):
    with pytest.raises(StackmeterError, match="Target b: its command exited"):
        fake_run(tmp_path, {"a": Behaviour(), "b": Behaviour(starts_only=0)})
    assert not list((tmp_path / "run").iterdir())


def test_starts_are_added_only_for_the_plan_that_leaves_its_rounds_open(tmp_path):
    noisy = {name: Behaviour(scatter=0.05) for name in "ab"}
    plans = {"open": {}, "fixed": {"rounds": 2, "requests": [20, 40]}}
    results = fake_run(tmp_path, noisy, plans=plans, warmup=0, precision="3%").results
    trials = {(cell.plan, cell.level.requests): cell.trials for cell in results.cells}
    assert trials["fixed", 20] == trials["fixed", 40] == 2
    assert trials["open", 40] > 6
    assert trials["open", 40] % 2 == 0
    assert results.complete


def test_targets_that_both_keep_up_with_a_rate_are_judged_by_latency(tmp_path, capsys):
    targets = {"quick": Behaviour(rate=400), "slow": Behaviour(rate=80)}
    results = fake_run(tmp_path, targets, rate="20,60", duration=0.5, rounds=3, starts=1).results
    assert [cell.requests for cell in results.cells if cell.target == "slow"] == [30, 90]
    overall = results.comparisons[0]
    assert (overall.measure, overall.verdict) == ("latency", "slower")
    assert overall.ratio.value == pytest.approx(0.2, rel=0.2)
    assert "times as long as quick" in summary(results, capsys)


@pytest.fixture(scope="module")
def searched(tmp_path_factory):
    targets = {"small": Behaviour(rate=80), "large": Behaviour(rate=5000)}
    keys = {"capacity": {"p90": "300ms", "max-rate": 250}, "duration": 1, "fail_if_slower": "10%"}
    return fake_run(tmp_path_factory.mktemp("search"), targets, rounds=4, starts=1, **keys).results


def test_a_target_that_outlasts_the_search_is_reported_as_at_least(searched, capsys):
    small, large = searched.capacities
    assert (len(small.searches), small.at_least) == (4, False)
    assert (large.at_least, large.rate.high) == (True, None)
    assert "large sustained at least" in summary(searched, capsys)
    assert [w.target for w in searched.warnings if w.code == "capacity-not-reached"] == ["large"]


def test_capacities_get_a_verdict_and_pass_the_gate(searched):
    (comparison,) = searched.comparisons
    assert (comparison.measure, comparison.verdict) == ("capacity", "faster")
    assert [check.passed for check in searched.gate] == [True, True]
    assert searched.complete
