import random

import pytest

from stackmeter.config.target import Target
from stackmeter.measuring.warmup import Warming
from stackmeter.servers.jit import Jit
from stackmeter.store.records import Trial, Usage

PLACE = {"id": 0, "kind": "warmup", "plan": "p", "target": "t", "start": 1, "began": 0}


def warmed(rate, *, cost=None, compiling=None, limit=60, least=0, earlier=0, precedent=(), **jit):
    """Warms a made-up server. Its rate, CPU time a request and compiler's share of its CPU time
    are functions of the seconds of load so far."""
    warming = Warming(Target(name="t", least_warmup=least), 10, limit, earlier, [], precedent)
    now = compiler = 0
    while not warming.over:
        level = warming.next_level()
        seconds = level.requests / rate(now)
        trial = Trial(**PLACE, level=level, requests=level.requests, failed=0, seconds=seconds)
        if cost:
            trial.target_usage = Usage(cpu_seconds=level.requests * cost(now))
        if compiling:
            compiler += compiling(now) * seconds
            trial.jit = Jit(compiler_seconds=compiler, cpu_seconds=now + seconds, **jit)
        warming.trials.append(trial)
        now += seconds
    return warming


def steady(value):
    return lambda _: value


def step(before, at, after):
    return lambda now: before if now < at else after


def test_trials_grow_until_a_rate_can_be_read_from_them():
    assert warmed(steady(2000)).trials[-1].level.requests == 500


@pytest.mark.parametrize("compiling", [None, steady(0), steady(0.01)])
def test_a_server_that_is_warm_already_is_let_go_in_a_few_seconds_however_noisy(compiling):
    chance = random.Random(1)

    def noisy(value):
        return lambda _: value * chance.lognormvariate(0, 0.1)

    warmings = [warmed(noisy(5000), cost=noisy(1e-4), compiling=compiling) for _ in range(100)]
    assert all(each.levelled for each in warmings)
    assert sorted(each.seconds for each in warmings)[90] < 6


def test_a_plateau_between_tiers_is_crossed_while_the_compiler_works():
    plateau = step(1000, 12, 2000)
    assert round(warmed(plateau).trials[-1].rate) == 1000
    warming = warmed(plateau, compiling=step(0.2, 12, 0))
    assert warming.levelled
    assert round(warming.trials[-1].rate) == 2000
    assert warming.seconds < 2 * 12


def test_a_short_rest_in_a_long_compilation_is_not_its_end():
    def compiling(now):
        return 0 if 1 < now < 2 or 16 < now < 19 or now > 30 else 0.3

    assert warmed(steady(1000), compiling=compiling).seconds > 30


def test_a_climb_of_another_runtime_that_the_generator_hides_is_seen_in_the_cpu_time():
    warming = warmed(steady(10_000), cost=lambda now: 1e-4 * 0.8 ** min(now, 8))
    assert warming.levelled
    assert 8 < warming.seconds < 2 * 8


def test_a_plateau_is_waited_out_where_the_compiler_may_be_resting_or_cannot_be_seen():
    warming = warmed(step(1000, 12, 2000), compiling=steady(0), may_pause=True)
    assert warming.levelled
    assert round(warming.trials[-1].rate) == 2000


@pytest.mark.parametrize("known", [{"earlier": 25}, {"least": 1}])
def test_that_wait_is_spared_by_an_earlier_start_or_by_the_users_own_least(known):
    warming = warmed(steady(1000), compiling=steady(0), may_pause=True, **known)
    assert warming.levelled
    assert warming.seconds < 4


@pytest.mark.parametrize(("rate", "seconds"), [(200, 10), (2500, 4)])
def test_a_new_process_gets_enough_calls_though_its_compiler_looks_idle(rate, seconds):
    warming = warmed(steady(rate), compiling=steady(0), runtime="Node.js")
    assert warming.levelled
    assert seconds <= warming.seconds < seconds + 0.5


def test_a_least_warmup_carries_a_target_past_a_plateau_whatever_came_before():
    assert round(warmed(step(1000, 4, 2000), least=5, earlier=30).trials[-1].rate) == 2000


@pytest.mark.parametrize(("rate", "at_most"), [(50, 40), (5000, 10)])
def test_garbage_collection_in_the_compilers_threads_does_not_hold_a_server_back(rate, at_most):
    warming = warmed(steady(rate), compiling=steady(0.2), includes_gc=True)
    assert warming.levelled
    assert 4 < warming.seconds < at_most


@pytest.mark.parametrize(
    "server",
    [
        {"rate": lambda now: 100 * 1.2**now},
        {"rate": steady(1000), "compiling": steady(0.1)},
        {"rate": steady(1000), "compiling": steady(0), "may_pause": True},
        {"rate": steady(1000), "least": 10},
    ],
)
def test_a_warm_up_that_reaches_its_limit_is_not_called_level(server):
    warming = warmed(**server, limit=4)
    assert 4 <= warming.seconds < 4.5
    assert not warming.levelled


@pytest.mark.parametrize("compiling", [None, step(0.2, 8, 0)])
def test_a_later_start_gets_the_requests_that_the_first_needed_and_little_more(compiling):
    def climb(now):
        return 1000 * 1.15 ** min(now, 8)

    first = warmed(climb, compiling=compiling)
    later = warmed(climb, compiling=compiling, precedent=first.trials)
    assert later.levelled
    assert 7.5 < later.seconds < first.seconds - 1


def test_a_later_start_whose_compiler_takes_longer_is_waited_for():
    first = warmed(steady(1000), compiling=step(0.2, 2, 0))
    assert warmed(steady(1000), compiling=step(0.2, 9, 0), precedent=first.trials).seconds > 9
