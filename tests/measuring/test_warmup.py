from itertools import chain, count, repeat

from stackmeter.config.target import Target
from stackmeter.measuring.warmup import Warming
from stackmeter.store.records import Trial


def warmed(rates, *, limit=20, least=0):
    warming = Warming(Target(name="t", least_warmup=least), 10, limit, 0, [])
    for rate in rates:
        level = warming.next_level()
        place = {"id": 0, "kind": "warmup", "plan": "p", "target": "t", "start": 1, "began": 0}
        seconds = level.requests / rate
        warming.trials.append(
            Trial(**place, level=level, requests=level.requests, failed=0, seconds=seconds)
        )
        if warming.over:
            break
    return warming


def test_trials_grow_until_a_rate_can_be_read_from_them():
    assert warmed(repeat(2000)).trials[-1].level.requests == 600


def test_a_least_warmup_carries_a_target_past_a_pause_between_tiers():
    def rates():
        return chain(repeat(1000, 12), repeat(2000))

    assert round(warmed(rates()).trials[-1].rate) == 1000
    assert round(warmed(rates(), least=5).trials[-1].rate) == 2000


def test_a_rate_that_still_climbs_stops_at_the_limit_and_is_not_called_level():
    warming = warmed((100 * 1.05**step for step in count()), limit=4)
    assert 4 <= warming.seconds < 4.5
    assert not warming.levelled
