import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stackmeter.analysis import statistics
from stackmeter.analysis.precision import plan_precision
from stackmeter.analysis.ratios import Pair, paired_ratios, ratios_of_pairs
from stackmeter.config.loads import Level
from tests.support.simulated_run import SimulatedRun

LIGHT, HEAVY = Level(users=10, requests=1000), Level(users=100, requests=1000)


@pytest.fixture
def two_percent(monkeypatch):
    monkeypatch.setattr(statistics, "START_SPREAD", 0.02)


def rounds(*logs):
    return [Pair(index // 2 + 1, log) for index, log in enumerate(logs)]


def test_intervals_match_a_worked_example(two_percent):
    # Means 0.10 and 0.20; variances 0.00056 and 0.00112; a = 2 x 0.02^2 / 3 = 0.00026667.
    found = ratios_of_pairs(
        {
            LIGHT: rounds(0.09, 0.11, 0.08, 0.12, 0.07, 0.13),
            HEAVY: rounds(0.18, 0.22, 0.24, 0.16, 0.2 - 0.0008**0.5, 0.2 + 0.0008**0.5),
        }
    )
    # 2.5706 x sqrt(0.00056 / 6 + a), and 2.2281 x sqrt(0.00084 / 12 + a).
    assert found.levels[LIGHT].mean == pytest.approx(0.10)
    assert found.levels[LIGHT].half_width() == pytest.approx(0.048773, abs=1e-5)
    assert found.overall.mean == pytest.approx(0.15)
    assert found.overall.half_width() == pytest.approx(0.040883, abs=1e-5)


@pytest.mark.parametrize(("urls", "variance"), [(0, 0.0008 / 3), (1, 0.0016 / 3), (2, 0.0008)])
def test_a_url_target_counts_as_one_start(two_percent, urls, variance):
    found = ratios_of_pairs({LIGHT: rounds(*[0.1] * 6)}, never_restarted=urls)
    assert found.overall.error == pytest.approx(math.sqrt(variance))


def test_starts_that_differ_by_more_than_was_assumed_widen_the_interval():
    logs = rounds(-0.2, -0.2, 0, 0, 0.2, 0.2)
    found = ratios_of_pairs({Level(users=users, requests=9): logs for users in range(1, 6)})
    assert found.overall.error == pytest.approx(0.2 / math.sqrt(3))
    assert found.overall.freedom < 3


def test_a_level_cut_short_has_no_interval_but_still_counts_for_the_plan():
    found = ratios_of_pairs({LIGHT: rounds(0.09, 0.11), HEAVY: rounds(0.3)})
    assert found.levels[HEAVY].error is None
    assert found.overall.mean == pytest.approx(0.2)
    assert found.overall.error > found.levels[LIGHT].error / 2


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.lists(st.floats(-3, 3), min_size=2, max_size=9), min_size=1, max_size=4))
def test_swapping_the_targets_inverts_the_ratio_and_keeps_its_width(levels):
    there, back = (
        ratios_of_pairs(
            {
                Level(users=users, requests=9): rounds(*(sign * log for log in logs))
                for users, logs in enumerate(levels)
            }
        ).overall
        for sign in (1, -1)
    )
    assert back.mean == pytest.approx(-there.mean)
    assert back.half_width() == pytest.approx(there.half_width())


def test_drift_that_both_targets_share_cancels():
    manifest, trials, _ = SimulatedRun(drift=-0.5, scatter=0, start_spread=0).build()
    found = paired_ratios(trials, *manifest.targets, lambda trial: trial.rate).overall
    assert math.exp(found.mean) == pytest.approx(1.3, rel=0.005)
    assert found.error == pytest.approx(statistics.START_SPREAD * math.sqrt(2 / 3), rel=0.02)


def test_mean_latency_can_be_compared_from_the_results():
    results = SimulatedRun(rates={"old": 500, "new": 1000}).analyse()
    found = paired_ratios(results.trials, *results.run.targets, lambda t: t.mean_latency_ms)
    assert found.overall.estimate().low < 0.5 < found.overall.estimate().high < 0.6


def precision_of(**options):
    manifest, trials, _ = SimulatedRun(**options).build()
    return plan_precision(trials, manifest.targets)


def test_precision_is_the_widest_half_width_among_the_plans_ratios():
    options = {"rates": {"a": 900, "b": 1000, "c": 2000}}
    ratios = [c.ratio for c in SimulatedRun(**options).analyse().comparisons if c.level is None]
    assert precision_of(**options) == pytest.approx(max(r.high / r.value - 1 for r in ratios))


@pytest.mark.parametrize("options", [{"rates": {"a": 900}}, {"rounds": 1}, {"failing": {"new": 1}}])
def test_there_is_no_precision_without_an_interval(options):
    assert precision_of(**options) is None


def test_two_quiet_url_targets_can_reach_the_default_precision():
    assert precision_of(urls=["old", "new"]) < 0.05
