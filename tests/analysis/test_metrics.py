import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stackmeter.analysis.sample_figures import latency_of
from stackmeter.analysis.timings import PERCENTILES, timings_by_trial
from tests.support.simulated_run import SimulatedRun

ALL_LIMITS = dict.fromkeys(["throughput", "mean", *PERCENTILES, "cpu", "memory"], 0.0)


def timing_of(elapsed):
    samples = pl.DataFrame({"elapsed": elapsed})
    return timings_by_trial(samples.with_columns(trial=1, label=pl.lit("a"), transaction=False))[1][
        0
    ]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(st.integers(0, 50), min_size=1, max_size=300))
def test_a_percentile_lies_within_the_millisecond_that_the_tables_show(elapsed):
    timing, shown = timing_of(elapsed), latency_of(pl.Series(elapsed))
    assert (timing.count, timing.mean) == (len(elapsed), pytest.approx(np.mean(elapsed)))
    for name in PERCENTILES:
        assert abs(getattr(timing, name) - getattr(shown, name)) <= 0.5 + 1e-9


def test_medians_on_either_side_of_a_tick_of_the_clock_stay_close():
    below, above = timing_of([3] * 51 + [4] * 49), timing_of([3] * 49 + [4] * 51)
    assert above.p50 / below.p50 == pytest.approx(1, abs=0.02)


def test_there_is_a_row_for_each_metric_label_and_level_with_the_true_ratio():
    run = SimulatedRun(rates={"old": 1000, "new": 500}, labels=["a", "b"], requests=500)
    rows = run.analyse().metrics
    assert len(rows) == (5 * 3 + 2) * 3
    for row in (row for row in rows if row.level is None):
        same = row.metric == "memory"
        assert row.ratio.value == pytest.approx(1 if same else 2, rel=0.1)
        assert row.ratio.value == pytest.approx(row.target_value / row.baseline_value)
        assert row.verdict == ("equivalent" if same else "worse")


def test_a_target_that_fails_quickly_is_better_in_nothing():
    rows = SimulatedRun(rates={"old": 500, "new": 2000}, failing={"new": 0.5}).analyse().metrics
    assert not {"better", "equivalent"} & {row.verdict for row in rows}
    assert "new failed 1,200 of 2,400 requests" in {row.reason for row in rows}


def test_a_limit_is_not_shown_to_be_kept_where_jmeter_held_the_baseline_back():
    options = {"rates": 1000, "settings": {"fail_if_worse": {"mean": 0.3}}}
    assert SimulatedRun(**options).analyse().gate_outcome == "passed"
    held_back = SimulatedRun(**options, generator_cores=0.95).analyse()
    assert held_back.gate_outcome == "undecided"
    assert "JMeter was the limit for old" in held_back.gate[0].message


@pytest.mark.simulation
def test_many_checks_with_no_slack_seldom_fail_twins():
    def outcome(seed):
        noisy = {"scatter": 0.1, "users": [10], "labels": list("abcd"), "requests": 100}
        run = SimulatedRun(rates=1000, seed=seed, settings={"fail_if_worse": ALL_LIMITS}, **noisy)
        return run.analyse().gate_outcome

    assert [outcome(seed) for seed in range(20)].count("failed") <= 1
