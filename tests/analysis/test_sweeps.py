"""The value that is enough, where targets cross, and when such a run stops."""

import random

import pytest

from benchmarks.calibration.sweeps import CURVES, calls_one_better, simulated_sweep
from stackmeter.config.sweep import Variant
from tests.support.fakes import Behaviour, fake_run
from tests.support.sweeps import plan_sweep, target_sweep


def simulated(case, runs, scatter=0.03, spread=0.02):
    chance = random.Random(case)
    return [simulated_sweep(CURVES[case], scatter, spread, chance)[0] for _ in range(runs)]


def test_a_pool_of_8_is_found_to_be_enough_before_a_store_that_serves_8():
    assert sum(sweep.enough == "8" for sweep in simulated("pool", 40)) >= 36


@pytest.mark.simulation
def test_a_variable_that_does_nothing_seldom_has_a_value_called_better():
    assert sum(map(calls_one_better, simulated("idle", 40, scatter=0.05))) <= 2


def test_the_value_that_reads_best_is_not_enough_until_that_is_shown():
    (sweep,) = target_sweep({"a": 1000, "b": 1000, "c": 1000}, scatter=0.2).analyse().sweeps

    assert sweep.best in "abc"
    assert sweep.enough is None


def test_more_rivals_ask_more_of_a_value():
    def enough(rivals):
        rates = {"first": 970} | {str(n): 1000 for n in range(rivals)}
        run = target_sweep(rates, starts=8, rounds=16, scatter=0, start_spread=0)
        return run.analyse().sweeps[0].enough

    assert (enough(1), enough(4)) == ("first", "0")


def test_enough_goes_by_the_order_listed_and_each_point_is_set_against_the_best():
    (sweep,) = target_sweep({"32": 1010, "8": 1000, "2": 250}).analyse().sweeps

    assert (sweep.plan, sweep.parameter, sweep.target) == ("page", "POOL", "app")
    assert (sweep.best, sweep.enough, sweep.reference) == ("32", "32", "app POOL=32")
    assert [point.within_margin for point in sweep.points] == [True, True, False]
    assert sweep.points[2].ratio.low < 250 / 1010 < sweep.points[2].ratio.high
    assert sweep.points[2].verdict == "slower"


def test_a_value_that_fails_quickly_is_neither_best_nor_enough():
    run = target_sweep({"2": 9000, "4": 500, "8": 1000}, failing={"app POOL=2": 0.2})
    (sweep,) = run.analyse().sweeps

    assert (sweep.best, sweep.enough) == ("8", "8")
    assert sweep.points[0].ratio.value is None
    assert sweep.points[0].note.startswith("failed")


def test_nothing_is_enough_beside_values_that_the_generator_held_back():
    run = target_sweep({"2": 1000, "4": 1000}, generator_cores=0.99, target_cores=0.5)
    (sweep,) = run.analyse().sweeps

    assert sweep.enough is None
    assert all(point.lower_bound for point in sweep.points)


def test_one_round_gives_a_curve_and_no_verdict():
    (sweep,) = target_sweep({"2": 500, "4": 1000}, rounds=1).analyse().sweeps

    assert (sweep.best, sweep.enough, calls_one_better(sweep)) == ("4", None, False)


def test_each_of_several_variables_gets_its_own_answer():
    rates = {(w, p): min(int(w), 2) * min(int(p), 4) * 100 for w in "124" for p in "248"}
    workers, pool = target_sweep(rates, parameters=("WORKERS", "POOL")).analyse().sweeps

    assert (workers.parameter, workers.enough) == ("WORKERS", "2")
    assert (pool.parameter, pool.enough, pool.points[1].others) == ("POOL", "4", {"WORKERS": "1"})


@pytest.mark.parametrize(
    ("of_b", "expected"),
    [
        ({"5": 500, "10": 1000, "20": 2000}, [("a", "b", ("5", "20"))]),
        ({"20": 2000, "5": 500, "10": 700}, [("a", "b", ("10", "20"))]),
        ({"5": 500, "10": 2000, "20": 500}, [("a", "b", ("5", "10")), ("b", "a", ("10", "20"))]),
        ({"5": 990, "10": 1010, "20": 2000}, []),
    ],
    ids=["over a tie", "listed out of order", "twice", "only within the margin"],
)
def test_two_targets_cross_only_between_values_that_each_has_won(of_b, expected):
    (sweep,) = plan_sweep({n: {"a": 1000, "b": rate} for n, rate in of_b.items()}).analyse().sweeps

    assert [(each.ahead, each.overtaker, each.between) for each in sweep.crossings] == expected
    assert (sweep.plan, sweep.parameter, sweep.best, sweep.enough) == ("page", "n", None, None)


def test_targets_can_cross_when_neither_is_the_baseline():
    rates = {"1": {"a": 100, "b": 500, "c": 900}, "2": {"a": 100, "b": 900, "c": 500}}
    (crossing,) = plan_sweep(rates).analyse().sweeps[0].crossings

    assert (crossing.ahead, crossing.overtaker) == ("c", "b")


def swept(tmp_path, rates):
    variants = {Variant(of="app", values={"POOL": v}).name: v for v in rates}
    targets = {
        name: Behaviour(rate=rates[value], variant=Variant(of="app", values={"POOL": value}))
        for name, value in variants.items()
    }
    results = fake_run(tmp_path, targets, requests=100, slices=False, cross_check=False).results
    return results.sweeps[0].enough, max(trial.start for trial in results.trials)


def test_a_run_goes_on_after_every_value_has_beaten_the_first_and_stops_once_it_knows(tmp_path):
    enough, starts = swept(tmp_path, {"2": 250, "4": 500, "8": 1000, "16": 1000, "32": 1000})

    assert enough == "8"
    assert 3 <= starts <= 4


def test_a_run_does_not_wait_for_ties_that_change_no_answer(tmp_path):
    assert swept(tmp_path, {"1": 500, "2": 525, "3": 2000}) == ("3", 1)
