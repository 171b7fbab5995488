"""When a run on fakes has had enough."""

import pytest

from stackmeter.analysis.ratios import Ratios
from stackmeter.measuring.stopping import Cost, Shortfall
from tests.support.fakes import ERROR, OK, Behaviour, fake_run


def pair(ratio, **both):
    return {"a": Behaviour(rate=200, **both), "b": Behaviour(rate=200 * ratio, **both)}


def starts(run, plan="page"):
    return max(trial.start for trial in run.trials("measured", plan=plan))


def passed(run):
    return all(check.passed for check in run.results.gate)


@pytest.mark.parametrize(("ratio", "passes"), [(0.4, False), (2.5, True)])
def test_a_gate_that_is_plain_to_decide_ends_the_run_after_one_start(tmp_path, ratio, passes):
    run = fake_run(tmp_path, pair(ratio), fail_if_slower="5%")
    assert (starts(run), passed(run), run.manifest.complete) == (1, passes, True)


@pytest.mark.parametrize(("ratio", "passes"), [(0.9, False), (1, True)])
def test_a_closer_gate_takes_more_starts_than_were_planned_or_as_many(tmp_path, ratio, passes):
    run = fake_run(tmp_path, pair(ratio), fail_if_slower="5%")
    assert 3 <= starts(run) <= 5
    assert passed(run) == passes


def test_one_start_is_not_trusted_with_a_loss_that_an_unlucky_start_could_explain(tmp_path):
    assert starts(fake_run(tmp_path, pair(0.85), fail_if_slower="5%")) > 1


@pytest.mark.parametrize("asked", [{"starts": 3}, {"rounds": 6}])
def test_starts_or_rounds_that_were_asked_for_are_all_run(tmp_path, asked):
    assert starts(fake_run(tmp_path, pair(0.4), fail_if_slower="5%", **asked)) == 3


def test_a_loss_at_the_very_limit_does_not_use_up_max_time(tmp_path):
    run = fake_run(tmp_path, pair(0.95), fail_if_slower="5%", max_time="1h")
    assert 4 < starts(run) < 10


def test_failed_requests_decide_the_gate_at_once(tmp_path):
    flaky = Behaviour(answer=lambda _, seen: OK if seen % 20 else ERROR)
    run = fake_run(tmp_path, {"a": Behaviour(), "b": flaky}, fail_if_slower="5%")
    assert (starts(run), passed(run)) == (1, False)


def test_every_target_must_be_decided(tmp_path):
    targets = pair(0.4) | {"c": Behaviour(rate=200)}
    assert starts(fake_run(tmp_path, targets, fail_if_slower="5%")) >= 3


def test_a_lower_bound_is_never_shown_to_break_the_limit(tmp_path):
    targets = {"a": Behaviour(rate=3000), "b": Behaviour(rate=3000)}
    keys = {"generator_cost": 0.001, "cross_check": False, "users": 1}
    run = fake_run(tmp_path, targets, fail_if_slower="5%", **keys)
    assert (run.results.gate_outcome, passed(run)) == ("undecided", True)
    assert starts(run) <= 3


def test_a_run_that_was_cut_before_it_was_decided_is_decided_when_resumed(tmp_path):
    keys = {"fail_if_slower": "5%"}
    first = fake_run(tmp_path / "whole", pair(0.4), **keys).trials("measured")[0].id
    cut = fake_run(tmp_path, pair(0.4), cut_after=first, **keys)
    assert not cut.manifest.complete
    run = fake_run(tmp_path, pair(0.4), resume=cut, **keys)
    assert (run.manifest.complete, passed(run)) == (True, False)


@pytest.mark.parametrize(
    ("ratio", "keys", "verdict"),
    [(1, {"margin": "3%"}, "equivalent"), (0.95, {"margin": "2%"}, "slower"), (2, {}, "faster")],
)
def test_a_close_contest_goes_on_until_the_margin_can_be_told(tmp_path, ratio, keys, verdict):
    run = fake_run(tmp_path, pair(ratio), **keys)
    assert run.results.comparisons[0].verdict == verdict
    assert (starts(run) == 1) == (ratio == 2)


def test_urls_are_not_measured_on_for_a_narrowness_that_only_restarts_could_give(tmp_path):
    assert starts(fake_run(tmp_path, pair(1, url=True), margin="1%")) == 3


def test_a_precision_that_was_asked_for_is_enough(tmp_path):
    assert starts(fake_run(tmp_path, pair(0.95), margin="2%", precision="5%")) == 3


@pytest.mark.parametrize(
    ("round_scatter", "start_spread", "seconds_left", "rounds"),
    [
        (0.01, 0.03, 99, 2),
        (0.06, 0.03, 99, 6),
        (0.06, 0.03, 13, 4),
        (0.06, 0, 99, 12),
        (1, 1, 9, 0),
    ],
)
def test_an_added_start_has_more_rounds_where_they_buy_more_than_another_start_would(
    round_scatter, start_spread, seconds_left, rounds
):
    ratios = Ratios(round_variance=round_scatter**2, start_variance=start_spread**2)
    assert Shortfall(0.1, ratios).rounds_to_add(Cost(8, 1), 1, seconds_left) == rounds
