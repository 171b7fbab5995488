"""The goals of the simulation. `python -m benchmarks.calibration simulated` has the full table."""

from dataclasses import replace

import pytest

from benchmarks.calibration.early_stopping import simulate
from benchmarks.calibration.simulated import SCATTERS, SHAPES, Experiment, calibrate, markdown

pytestmark = pytest.mark.simulation


@pytest.mark.parametrize("scatter", SCATTERS)
def test_intervals_cover_the_truth_and_identical_targets_seldom_get_a_winner(scatter):
    (figures,) = calibrate(250, [Experiment(scatter)])
    assert 0.93 <= figures.covered <= 0.98
    assert figures.any_winner <= 0.05


@pytest.mark.parametrize("shape", [name for name in SHAPES if name != "Five levels"])
def test_intervals_cover_the_truth_in_runs_of_other_shapes(shape):
    (figures,) = calibrate(200, [replace(SHAPES[shape], scatter=0.11)])
    assert 0.93 <= figures.covered <= 0.98


def test_quiet_identical_targets_are_equivalent_when_the_run_stops_on_precision():
    (figures,) = calibrate(150, [Experiment(0.05, most_starts=10, precision=0.03)])
    assert figures.equivalent >= 0.8  # the stalls among its trials keep their weight
    assert 0.93 <= figures.covered <= 0.98
    assert figures.any_winner <= 0.05
    assert 3 < figures.mean_starts < 10


def test_a_loss_of_a_tenth_is_found():
    (figures,) = calibrate(50, [Experiment(0.11, most_starts=10, true_ratio=0.9)])
    assert figures.slower >= 0.9
    assert figures.faster == 0
    assert f"| {figures.slower:.1%} |" in markdown([figures])


def test_stopping_early_seldom_fails_a_loss_within_the_limit_and_finds_one_beyond_it():
    twins, at_limit, beyond = (simulate(0.05, ratio, 0.02, 0.03, 80) for ratio in (1, 0.95, 0.9))
    assert max(twins.winner, twins.gate_failed, at_limit.shown_broken) <= 0.05
    assert beyond.gate_failed >= 0.9
    assert beyond.mean_starts < at_limit.mean_starts
