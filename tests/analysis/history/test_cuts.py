from itertools import combinations, pairwise

import numpy as np
import pytest

from stackmeter.analysis.history.shifts import _PENALTY, FEWEST, _cheapest_cuts


@pytest.mark.parametrize("seed", range(20))
def test_no_other_way_of_cutting_a_series_is_cheaper(seed):
    chance = np.random.default_rng(seed)
    values = chance.normal(size=11) + np.cumsum(chance.normal(0, 5, 11) * (chance.random(11) < 0.2))
    every = (cuts for count in range(5) for cuts in combinations(range(1, 11), count))
    allowed = (c for c in every if all(b - a >= FEWEST for a, b in pairwise([0, *c, 11])))

    def cost(cuts):
        return sum(part.var() * len(part) + _PENALTY for part in np.split(values, cuts))

    assert _cheapest_cuts(values) == list(min(allowed, key=cost))
