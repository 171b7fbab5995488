import math

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stackmeter.analysis import statistics
from stackmeter.analysis.metrics import Metric
from stackmeter.analysis.observations import Observation, Side, observe
from stackmeter.analysis.precision import plan_precision
from stackmeter.analysis.ratios import compare
from stackmeter.config.loads import Level
from tests.support.simulated_run import SimulatedRun

LIGHT, HEAVY = Level(users=10, requests=1000), Level(users=100, requests=1000)


def side(logs, restarted=True):
    """Two rounds to a start."""
    observations = [
        Observation("page", "app", "throughput", math.exp(log), level, None, n // 2 + 1, n + 1)
        for level, own in logs.items()
        for n, log in enumerate(own)
    ]
    return Side("app", observations, restarted)


def paired(logs, urls=0):
    """Against a baseline that always reads 1."""
    flat = {level: [0] * len(own) for level, own in logs.items()}
    return compare(side(flat, urls < 1), side(logs, urls < 2), paired=True)


def test_intervals_match_a_worked_example():
    # Means 0.10 and 0.20; variances 0.00056 and 0.00112; a = 2 x 0.02^2 / 3 = 0.00026667.
    found = paired(
        {
            LIGHT: [0.09, 0.11, 0.08, 0.12, 0.07, 0.13],
            HEAVY: [0.18, 0.22, 0.24, 0.16, 0.2 - 0.0008**0.5, 0.2 + 0.0008**0.5],
        }
    )
    # The errors are sqrt(0.00056 / 6 + a) and sqrt(0.00084 / 12 + a). The level's own part is
    # weighed at 0.00056 / 6 x 5 / 2.3425 = u, giving 5 x (1 + a / u)^2 = 27.3 degrees of freedom.
    assert found.levels[LIGHT].mean == pytest.approx(0.10)
    assert found.levels[LIGHT].half_width() == pytest.approx(2.0506 * 0.018974, abs=1e-5)
    assert found.overall.mean == pytest.approx(0.15)
    assert found.overall.error == pytest.approx(0.018348, abs=1e-6)


@pytest.mark.parametrize(("urls", "variance"), [(0, 0.0008 / 3), (1, 0.0016 / 3), (2, 0.0008)])
def test_a_url_target_counts_as_one_start(urls, variance):
    found = paired({LIGHT: [0.1] * 6}, urls)
    assert found.overall.error == pytest.approx(math.sqrt(variance))


def test_starts_that_differ_by_more_than_was_assumed_widen_the_interval():
    logs = [-0.2, -0.2, 0, 0, 0.2, 0.2]
    found = paired({Level(users=users, requests=9): logs for users in range(1, 6)})
    assert found.overall.error == pytest.approx(0.2 / math.sqrt(3))
    assert found.overall.degrees_of_freedom < 3


def test_a_level_cut_short_has_no_interval_but_still_counts_for_the_plan():
    found = paired({LIGHT: [0.09, 0.11], HEAVY: [0.3]})
    assert found.levels[HEAVY].error is None
    assert found.overall.mean == pytest.approx(0.2)
    assert found.overall.error > found.levels[LIGHT].error / 2


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.lists(st.floats(-3, 3), min_size=2, max_size=9), min_size=1, max_size=4))
def test_swapping_the_targets_inverts_the_ratio_and_keeps_its_width(levels):
    there, back = (
        paired(
            {
                Level(users=users, requests=9): [sign * log for log in logs]
                for users, logs in enumerate(levels)
            }
        ).overall
        for sign in (1, -1)
    )
    assert back.mean == pytest.approx(-there.mean)
    assert back.half_width() == pytest.approx(there.half_width())


def test_drift_that_both_targets_share_cancels():
    manifest, trials, _ = SimulatedRun(drift=-0.5, scatter=0, start_spread=0).build()
    sides = (observe(manifest.plans[0], target, trials) for target in manifest.targets)
    found = compare(*sides, paired=True).overall
    assert math.exp(found.mean) == pytest.approx(1.3, rel=0.005)
    assert found.error == pytest.approx(statistics.START_SPREAD * math.sqrt(2 / 3), rel=0.02)


def test_one_unpaired_trial_gives_a_ratio_with_no_interval_and_none_gives_no_ratio():
    found = compare(side({LIGHT: [0]}), side({LIGHT: [0.4, 0.4]}), paired=False).overall
    assert (found.mean, found.error) == (pytest.approx(0.4), None)
    assert compare(side({LIGHT: [0, 0.1]}), side({HEAVY: [0, 0.1]}), paired=False).overall is None


def test_a_new_metric_for_one_label_needs_only_its_row():
    p99 = Metric("p99", "p99", "ms", "lower", -1, of_samples=pl.col("elapsed").quantile(0.99))
    manifest, trials, samples = SimulatedRun(rates=200, labels=["list", "item"]).build()
    slowed = pl.col("trial").is_in([t.id for t in trials if t.target == "new"])
    slowed &= pl.col("label") == "item"
    samples = samples.with_columns(pl.col("elapsed") * pl.when(slowed).then(3).otherwise(1))
    for label, truth in ("list", 1), ("item", 3):
        sides = (
            observe(manifest.plans[0], t, trials, p99, samples, label) for t in manifest.targets
        )
        found = compare(*sides, paired=True).overall.estimate()
        assert 0.75 * truth < found.low < truth < found.high < 1.25 * truth


def precision_of(**options):
    manifest, trials, _ = SimulatedRun(**options).build()
    return plan_precision(manifest.plans[0], trials, manifest.targets)


def test_precision_is_the_widest_half_width_among_the_plans_ratios():
    options = {"rates": {"a": 900, "b": 1000, "c": 2000}}
    ratios = [c.ratio for c in SimulatedRun(**options).analyse().comparisons if c.level is None]
    assert precision_of(**options) == pytest.approx(max(r.high / r.value - 1 for r in ratios))


@pytest.mark.parametrize("options", [{"rates": {"a": 900}}, {"rounds": 1}, {"failing": {"new": 1}}])
def test_there_is_no_precision_without_an_interval(options):
    assert precision_of(**options) is None


def test_two_quiet_url_targets_can_reach_the_default_precision():
    assert precision_of(urls=["old", "new"], scatter=0.02) < 0.05


def test_two_url_targets_go_on_while_more_rounds_would_still_narrow_the_interval():
    assert precision_of(urls=["old", "new"], users=[10], scatter=0.03) > 0.05


def test_degrees_of_freedom_follow_the_level_that_has_most_of_the_scatter():
    wild, calm = [0.5, -0.5, 0.4, -0.4, 0.3, -0.3], [0.01, -0.01] * 3
    levels = [Level(users=users, requests=9) for users in range(1, 6)]
    uneven = paired(dict.fromkeys(levels, calm) | {levels[0]: wild}).overall
    assert 5 < uneven.degrees_of_freedom < 8
    assert paired(dict.fromkeys(levels, wild)).overall.degrees_of_freedom > 25
