import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stackmeter.analysis import statistics
from stackmeter.analysis.contests import headlines
from stackmeter.analysis.evidence import Evidence
from stackmeter.analysis.metrics import Reading
from stackmeter.analysis.ratios import ratios_of
from stackmeter.analysis.trials import Run
from stackmeter.config.loads import Level
from stackmeter.measuring import stopping
from tests.support.sides import side, side_reading
from tests.support.simulated_run import SimulatedRun

LIGHT, HEAVY = Level(users=10, requests=1000), Level(users=100, requests=1000)


def paired(logs, urls=0):
    """Against a baseline that always reads 1."""
    flat = {level: [0] * len(own) for level, own in logs.items()}
    return ratios_of(side(flat, restarted=urls < 1), side(logs, restarted=urls < 2), paired=True)


def test_intervals_match_a_worked_example():
    # Means 0.10 and 0.20; variances 0.00056 and 0.00112; a = 2 x 0.02^2 / 3 = 0.00026667.
    found = paired(
        {
            LIGHT: [0.09, 0.11, 0.08, 0.12, 0.07, 0.13],
            HEAVY: [0.18, 0.22, 0.24, 0.16, 0.2 - 0.0008**0.5, 0.2 + 0.0008**0.5],
        }
    )
    # The errors are sqrt(0.00084 / 6 + a), where the level has pooled its variance with the
    # other's, and sqrt(0.00084 / 12 + a). The level's own part is weighed at
    # 0.00084 / 6 x 10 / 6.1791 = u, giving 10 x (1 + a / u)^2 = 47.4 degrees of freedom.
    assert found.levels[LIGHT].mean == pytest.approx(0.10)
    assert found.levels[LIGHT].half_width() == pytest.approx(2.0113 * 0.020166, abs=1e-5)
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
    found = headlines_of(drift=-0.5, scatter=0, start_spread=0)[0].ratio
    assert math.exp(found.mean) == pytest.approx(1.3, rel=0.005)
    assert found.error == pytest.approx(statistics.START_SPREAD * math.sqrt(2 / 3), rel=0.02)


def test_one_unpaired_trial_gives_a_ratio_with_no_interval_and_none_gives_no_ratio():
    found = ratios_of(side({LIGHT: [0]}), side({LIGHT: [0.4, 0.4]}), paired=False).overall
    assert (found.mean, found.error) == (pytest.approx(0.4), None)
    assert ratios_of(side({LIGHT: [0, 0.1]}), side({HEAVY: [0, 0.1]}), paired=False).overall is None


def test_a_rare_slow_trial_keeps_its_weight():
    steady, stalling = (
        side_reading({LIGHT: [Reading(1000, each) for each in seconds]})
        for seconds in ([1] * 10, [1] * 9 + [11])
    )
    assert math.exp(ratios_of(steady, stalling, paired=True).overall.mean) == pytest.approx(0.5)


def test_a_turn_in_which_nothing_was_answered_counts():
    steady, stalling = (
        side_reading({LIGHT: [Reading(each, 1) for each in counts]})
        for counts in ([100] * 4, [100, 100, 100, 0])
    )
    assert math.exp(ratios_of(steady, stalling, paired=True).overall.mean) == pytest.approx(0.75)


def test_a_level_of_two_rounds_borrows_the_scatter_of_the_others():
    levels = [Level(users=users, requests=9) for users in range(1, 6)]
    alone, together = (paired(dict.fromkeys(some, (0.05, -0.05))) for some in (levels[:1], levels))
    assert together.levels[levels[0]].half_width() < 0.2 < alone.levels[levels[0]].half_width()


def test_the_noisiest_level_is_not_made_to_look_calm_by_the_others():
    found = paired({LIGHT: [0.3, -0.3] * 3, HEAVY: [0.01, -0.01] * 3})
    assert found.levels[LIGHT].error >= paired({LIGHT: [0.3, -0.3] * 3}).overall.error


def headlines_of(**options):
    run = Run(*SimulatedRun(**options).build())
    return headlines(Evidence(run, run.manifest.plans[0]))


def precision_of(**options):
    return max(map(stopping.precision_of, headlines_of(**options)), default=0)


def test_precision_is_the_widest_half_width_among_the_plans_ratios():
    options = {"rates": {"a": 900, "b": 1000, "c": 2000}}
    ratios = [c.ratio for c in SimulatedRun(**options).analyse().comparisons if c.level is None]
    assert precision_of(**options) == pytest.approx(max(r.high / r.value - 1 for r in ratios))


@pytest.mark.parametrize("options", [{"rates": {"a": 900}}, {"rounds": 1}, {"failing": {"new": 1}}])
def test_there_is_no_precision_without_an_interval(options):
    assert not precision_of(**options)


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
