from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from stackmeter.config.loads import Level
from stackmeter.measuring.rounds import planned_rounds, shuffled

LEVEL = Level(users=10, requests=1000)


def test_by_default_six_rounds_are_spread_over_three_starts():
    starts = planned_rounds(None, 3)
    assert [list(rounds) for rounds in starts] == [[1, 2], [3, 4], [5, 6]]
    assert list(planned_rounds(None, 3, reached=7)[-1]) == [7, 8]


@settings(derandomize=True)
@given(st.integers(1, 1000), st.integers(1, 100))
def test_every_round_runs_once_and_the_starts_are_as_equal_as_can_be(rounds, starts):
    spread = planned_rounds(rounds, starts)
    assert [each for start in spread for each in start] == list(range(1, rounds + 1))
    assert len(spread) == min(rounds, starts)
    assert max(map(len, spread)) - min(map(len, spread)) <= 1


@settings(derandomize=True)
@given(st.lists(st.text(), unique=True, max_size=8), st.integers(0), st.integers(1, 50))
def test_a_round_holds_each_target_once_in_an_order_fixed_by_the_seed(targets, seed, round_):
    order = shuffled(targets, seed, "page", LEVEL, round_)
    assert sorted(order) == sorted(targets)
    assert order == shuffled(targets, seed, "page", LEVEL, round_)


def test_no_target_goes_first_more_often_than_another():
    firsts = Counter(shuffled("abc", 1, "page", LEVEL, round_)[0] for round_ in range(3000))
    assert all(900 < firsts[target] < 1100 for target in "abc")


def test_another_seed_gives_another_schedule():
    first, second = ([shuffled("ab", s, "page", LEVEL, r) for r in range(20)] for s in (1, 2))
    assert first != second
