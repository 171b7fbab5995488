import random

import pytest

from stackmeter.analysis.profiles import compare_profiles
from stackmeter.store.profiles import Frame
from tests.explaining.made_up import SHOP, profile

SLOWED = SHOP | {"step3": 13 + 39}


def named(baseline, target):
    return [
        (each.frame.name, each.verdict) for each in compare_profiles(baseline, target).functions
    ]


def test_a_loss_of_a_tenth_is_named_alone_and_its_interval_holds_the_truth():
    found = [compare_profiles(profile("a", SHOP, s), profile("b", SLOWED, s)) for s in range(20)]
    firsts = [each.functions[0] for each in found if len(each.functions) == 1]
    assert [each.frame.name for each in firsts].count("step3") >= 19
    assert sum(each.change.low < 39 < each.change.high for each in firsts) >= 18
    for each in firsts:
        assert each.change.value == pytest.approx(each.values[1] - each.values[0])


def test_beside_a_vast_loss_its_small_side_effects_are_not_named():
    target = profile("b", SHOP | {"step3": 4000, "step5": 100})
    assert named(profile("a"), target) == [("step3", "worse")]


def test_a_gain_is_named_as_better():
    assert named(profile("a", SLOWED), profile("b")) == [("step3", "better")]


def test_twins_name_nothing_though_their_processes_differ_in_speed_and_in_inlining():
    times, blamed = SHOP | {"hot": 300}, 0
    for seed in range(40):
        chance = random.Random(seed)
        caller, callee = chance.sample(sorted(SHOP), 2)
        inlined = times | {caller: times[caller] + times[callee], callee: 0}
        twin = profile("b", inlined, seed, pace=chance.lognormvariate(0, 0.05))
        blamed += bool(named(profile("a", times, seed), twin))
    assert blamed <= 2


def test_a_function_that_moved_to_another_line_and_file_is_the_same_function():
    moved = profile("b", SLOWED, file="dist/shop.1f3a.js", first_line=500)
    (found,) = compare_profiles(profile("a"), moved).functions
    assert (found.frame.file, found.frame.line) == ("dist/shop.1f3a.js", 503)
    assert found.values[0] == pytest.approx(13, rel=0.3)


def test_a_renamed_function_is_not_blamed_and_a_new_one_is():
    assert named(profile("a", SHOP | {"old": 90}), profile("b", SHOP | {"new": 90})) == []
    assert named(profile("a"), profile("b", SHOP | {"new": 90})) == [("new", "worse")]


def test_the_function_that_takes_most_of_a_request_can_be_named_too():
    baseline, target = ({"fibonacci": time, "write": 60, "parse": 40} for time in (900, 1150))
    assert named(profile("a", baseline), profile("b", target)) == [("fibonacci", "worse")]


def test_of_two_anonymous_functions_the_line_of_the_one_that_grew_is_given():
    def times(shift, second):
        lines = {10 + shift: 150, 20 + shift: second}
        return SHOP | {
            (Frame(name="(anonymous)", file="a.js", line=n),): t for n, t in lines.items()
        }

    (found,) = compare_profiles(profile("a", times(0, 10)), profile("b", times(10, 110))).functions
    assert found.frame.line == 30


def test_a_librarys_function_comes_with_the_own_function_that_calls_it_more():
    sort = Frame(name="sort", library=True)
    usual, slowed = ((Frame(name=name, file="shop.js"), sort) for name in ("list", "priceCart"))
    baseline, target = (SHOP | {usual: 100, slowed: time} for time in (1, 90))
    (found,) = compare_profiles(profile("a", baseline), profile("b", target)).functions
    assert (found.frame.name, found.caller.name) == ("sort", "priceCart")


def test_a_sleep_blames_no_function_though_waking_costs_cpu_time():
    found = compare_profiles(profile("a"), profile("b", SHOP | {"timers": 60}, wait=600, pace=1.2))
    assert (found.is_waiting, found.functions) == (True, [])


def test_a_loss_that_only_the_run_saw_and_cpu_time_cannot_explain_is_waiting():
    assert compare_profiles(profile("a"), profile("b"), measured_cost=1.5).is_waiting
    assert not compare_profiles(profile("a"), profile("b"), measured_cost=1.03).is_waiting


def test_a_busy_machine_does_not_turn_work_into_waiting():
    baseline, target = profile("a", wait=3 * 390), profile("b", SHOP | {"new": 390}, wait=6 * 390)
    assert named(baseline, target) == [("new", "worse")]


def test_functions_of_two_runtimes_are_not_compared():
    assert named(profile("a"), profile("b", SLOWED, runtime="Python")) == []
