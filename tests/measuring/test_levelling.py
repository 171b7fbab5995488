import random
from statistics import quantiles

import pytest

from stackmeter.measuring.warmup import has_levelled


def stopping_points(curve, scatter):
    """After how many trials each of many warm-ups ends."""
    chance, points = random.Random(1), []
    for _ in range(300):
        rates = []
        while not has_levelled(rates):
            rates.append(curve(len(rates)) * chance.lognormvariate(0, scatter))
        points.append(len(rates))
    return points


@pytest.mark.parametrize("scatter", [0, 0.05, 0.2])
def test_a_steady_rate_levels_off_soon_however_noisy(scatter):
    assert quantiles(stopping_points(lambda _: 1000, scatter), n=20)[-1] <= 20


@pytest.mark.parametrize(("scatter", "trials"), [(0.05, 12), (0.05, 30), (0.2, 12)])
def test_warm_up_seldom_ends_during_a_fivefold_climb(scatter, trials):
    points = stopping_points(lambda n: 5 ** min(1, n / trials), scatter)
    assert quantiles(points, n=20)[0] >= trials
    assert quantiles(points, n=20)[-1] <= 2 * trials + 10


def test_a_jump_in_the_latest_trial_is_not_a_level():
    assert has_levelled([110, 110, 110, 110, 100, 100, 100, 100])
    assert not has_levelled([110, 110, 110, 110, 100, 100, 100, 140])


def test_a_target_that_answers_nothing_has_not_levelled():
    assert not has_levelled([0] * 20)
