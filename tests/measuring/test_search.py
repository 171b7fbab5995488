from hypothesis import given, settings
from hypothesis import strategies as st

from stackmeter.config.objective import STEPS_TO_DOUBLE
from stackmeter.measuring.loads.capacity import Search, step_of
from stackmeter.store.records import Probe


def searched(search, capacity, generator_limit=float("inf")):
    tried = []
    while True:
        tried.append(search.rate)
        missed = "latency" if search.rate > min(capacity, generator_limit) else None
        gave_out = bool(missed) and generator_limit < capacity
        if found := search.record(Probe(latency_ms=1, missed=missed, generator_gave_out=gave_out)):
            return found, tried


@settings(derandomize=True)
@given(st.floats(1, 90_000), st.floats(0, 200_000), st.sampled_from([2, STEPS_TO_DOUBLE]))
def test_from_any_guess_a_search_ends_within_one_step_below_the_capacity(capacity, guess, stride):
    found, tried = searched(Search(step_of(guess), stride, 100_000), capacity)
    assert capacity / 1.06 < found.rate <= capacity
    assert not found.at_least
    assert len(tried) == len(set(tried)) <= 25


@settings(derandomize=True)
@given(st.floats(1, 5000), st.floats(0, 200_000))
def test_no_rate_above_the_top_is_tried_and_reaching_it_is_a_lower_bound(top, guess):
    found, tried = searched(Search(step_of(guess), STEPS_TO_DOUBLE, top), capacity=10_000)
    assert max(tried) == found.rate == top
    assert found.at_least


def test_a_generator_that_gives_out_first_makes_a_lower_bound():
    found, _ = searched(Search(step_of(100), 16, 100_000), capacity=9000, generator_limit=3000)
    assert found.at_least
    assert 2800 < found.rate <= 3000


def test_a_target_that_meets_the_objective_at_no_rate_has_none():
    found, tried = searched(Search(step_of(100), 16, 100_000), capacity=0)
    assert (found.rate, found.at_least, tried[-1]) == (0, False, 1)
