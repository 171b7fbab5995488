import math

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats

from stackmeter.analysis import statistics
from stackmeter.analysis.statistics import holm, interval_across_starts, log_mean

quick = settings(derandomize=True, max_examples=50, deadline=None)
readings = st.floats(0.001, 1e6)


def test_a_log_mean_agrees_with_a_one_sample_t_test():
    logs = [0.10, 0.04, 0.13, 0.07, -0.01]
    expected, found = stats.ttest_1samp(logs, 0), log_mean(logs)
    low, high = expected.confidence_interval()
    assert found.p_value == pytest.approx(expected.pvalue)
    assert found.estimate().low == pytest.approx(math.exp(low))
    assert found.estimate().high == pytest.approx(math.exp(high))


def test_one_estimate_over_another_agrees_with_welchs_test():
    old, new = [0.0, 0.04, -0.03, 0.01], [0.18, -0.1, 0.34, 0.29, 0.17]
    expected, found = stats.ttest_ind(new, old, equal_var=False), log_mean(new).over(log_mean(old))
    assert (found.p_value, found.degrees_of_freedom) == pytest.approx(
        (expected.pvalue, expected.df)
    )
    assert found.estimate().low == pytest.approx(math.exp(expected.confidence_interval().low))


def test_an_interval_rests_on_the_means_of_the_starts():
    # The starts' mean logs are -0.1, 0 and 0.1; t(2) is 4.3027.
    starts = [[math.exp(log) for log in start] for start in ((-0.3, 0.1), (0, 0), (0.05, 0.15))]
    found = interval_across_starts(50, starts)
    assert found.high == pytest.approx(50 * math.exp(4.3027 * 0.1 / math.sqrt(3)), rel=1e-4)


def test_with_one_start_an_interval_is_widened_by_the_assumed_spread():
    found = interval_across_starts(50, [[50] * 6])
    assert found.high == pytest.approx(50 * math.exp(1.9623 * statistics.START_SPREAD), rel=1e-4)


@quick
@given(st.lists(st.lists(readings | st.just(0.0), min_size=2, max_size=4), min_size=1), readings)
def test_a_value_lies_within_its_finite_interval(starts, value):
    assume(len(starts) != 2)  # too few for any
    found = interval_across_starts(value, starts)
    assert 0 <= found.low <= found.value <= found.high < math.inf


def test_holm_steps_down_and_stops_at_the_first_miss():
    assert holm([0.04, 0.01, None, 0.02]) == [True, True, False, True]
    assert holm([0.04, 0.01, 0.03]) == [False, True, False]


@quick
@given(st.lists(st.floats(0, 0.1), min_size=1, max_size=8))
def test_holm_lies_between_bonferroni_and_no_correction(p_values):
    for p, passed in zip(p_values, holm(p_values), strict=True):
        assert (p <= 0.05 / len(p_values)) <= passed <= (p <= 0.05)
