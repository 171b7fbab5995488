"""Three or more targets in order, and which neighbours differ."""

import random
from itertools import permutations

import pytest

from stackmeter.analysis.ranking import rank
from stackmeter.config.loads import Level, Rate
from stackmeter.report.results import analyse
from stackmeter.store.records import Found, Probe
from tests.support.queueing import OBJECTIVE
from tests.support.result_files import as_csv, read_sides, steady
from tests.support.sides import side
from tests.support.simulated_run import SimulatedRun

RATES = {"a": 1000, "b": 2000, "c": 500}


def places(results) -> list[tuple]:
    (ranking,) = results.rankings
    return [(place.target, place.verdict) for place in ranking.places]


def test_each_target_is_set_against_the_next_and_not_against_the_baseline():
    rates = {"base": 500, "quick": 2000, "twin": 1000, "other": 1000}
    results = SimulatedRun(rates=rates, rounds=12, starts=6, scatter=0.01).analyse()

    first, second, third, last = results.rankings[0].places
    assert (first.target, first.rank, first.verdict) == ("quick", 1, "faster")
    assert first.ahead_by.low < 2 < first.ahead_by.high
    assert ({second.target, third.target}, second.verdict) == ({"twin", "other"}, "equivalent")
    assert (last.target, last.rank, last.ahead_by, last.verdict) == ("base", 4, None, None)


def test_two_targets_are_not_ranked_and_one_round_gives_no_verdict():
    assert SimulatedRun().analyse().rankings == []
    once = SimulatedRun(rates=RATES, rounds=1).analyse()
    assert places(once) == [("b", None), ("a", None), ("c", None)]


def test_a_target_that_fails_quickly_comes_last():
    results = SimulatedRun(rates=RATES, failing={"b": 0.1}).analyse()

    assert places(results) == [("a", "faster"), ("c", "inconclusive"), ("b", None)]
    assert results.rankings[0].places[-1].note == "failed 240 of 2,400 requests"


def test_a_target_with_no_trial_comes_last_and_one_that_missed_the_hard_level_gains_nothing():
    def rate(plan, target, level):
        return (RATES | {"d": 1})[target] * (10 if level.users == 10 else 1)

    manifest, trials, samples = SimulatedRun(targets="abcd", rates=rate).build()
    kept = [t for t in trials if t.target != "d" and (t.target, t.level.users) != ("c", 50)]
    results = analyse(manifest, kept, samples)

    assert [name for name, _ in places(results)] == ["b", "a", "c", "d"]
    assert results.rankings[0].places[-1].note == "has no usable trial"


def held_back(*names, **changes) -> SimulatedRun:
    return SimulatedRun(
        rates=RATES,
        generator_cores=lambda plan, target, level: 0.99 if target in names else 0.3,
        target_cores=lambda plan, target, level: 0.5 if target in names else 0.97,
        **changes,
    )


def test_a_lower_bound_can_win_but_cannot_lose():
    results = held_back("a").analyse()

    assert places(results) == [("b", "inconclusive"), ("a", "faster"), ("c", None)]
    first, second, _ = results.rankings[0].places
    assert (first.ahead_by.low, second.ahead_by.high, second.lower_bound) == (None, None, True)
    assert held_back("a", "b").analyse().rankings[0].places[0].ahead_by.value is None


@pytest.mark.parametrize(
    ("failing", "generator", "first"), [(0, "wrk", "a"), ({"c": 0.5}, "jmeter", "b")]
)
def test_wrk_ranks_them_only_if_it_measured_them_all(failing, generator, first):
    wrk = {"wrk_rates": {"a": 9000, "b": 4000, "c": 500}, "wrk_failing": failing}
    (ranking,) = held_back("a", "b", **wrk).analyse().rankings

    assert (ranking.generator, ranking.places[0].target) == (generator, first)


def test_at_a_rate_the_lowest_latency_comes_first():
    manifest, trials, samples = SimulatedRun(rates=RATES, users=[10]).build()
    manifest.plans[0].levels = [level := Rate(rate=100, duration=2)]
    for trial in trials:
        trial.level, trial.mean_latency_ms = level, trial.rate / 100
    results = analyse(manifest, trials, samples.clear())

    assert results.rankings[0].measure == "latency"
    assert places(results) == [("c", "faster"), ("a", "faster"), ("b", None)]


def test_a_search_is_ranked_by_the_capacity_that_it_found():
    manifest, trials, samples = SimulatedRun(rates=RATES, users=[10]).build()
    plan = manifest.plans[0]
    plan.levels, plan.objective = [], OBJECTIVE
    for trial in trials:
        found = Found(rate=1e6 / trial.rate, at_least=False)
        trial.level, trial.probe = Rate(rate=100, duration=2), Probe(latency_ms=5, found=found)
    results = analyse(manifest, trials, samples)

    assert results.rankings[0].measure == "capacity"
    assert places(results) == [("c", "faster"), ("a", "faster"), ("b", None)]


def test_three_sides_of_result_files_are_ranked_and_a_single_file_has_no_verdict(tmp_path):
    paces = {"old": (100, 102, 99), "new": (50, 51, 49), "once": (200,)}
    sides = {name: [as_csv(steady(20, every)) for every in own] for name, own in paces.items()}

    assert places(read_sides(tmp_path, sides)) == [("new", "faster"), ("old", None), ("once", None)]


@pytest.mark.parametrize("seed", range(4))
def test_the_ranking_is_the_same_whichever_target_is_the_baseline(seed):
    chance = random.Random(seed)
    rates = {name: chance.uniform(900, 1200) for name in "abc"}
    manifest, trials, samples = SimulatedRun(rates=rates, requests=50, seed=seed).build()
    trials = chance.sample(trials, len(trials) - 3 * seed)  # so that pairs share different rounds
    trials.sort(key=lambda trial: trial.id)

    first, *others = (
        analyse(manifest.model_copy(update={"targets": list(order)}), trials, samples).rankings
        for order in permutations(manifest.targets)
    )

    assert len(first[0].places) == 3
    assert all(other == first for other in others)


def twin(name: str, chance: random.Random):
    """Noisy enough for chance to carry a ratio beyond the margin."""
    level, luck = Level(users=10, requests=100), [chance.gauss(0, 0.02) for _ in range(3)]
    return side({level: [luck[n // 2] + chance.gauss(0, 0.15) for n in range(6)]}, name)


@pytest.mark.simulation
@pytest.mark.parametrize("count", [3, 8])
def test_identical_targets_seldom_have_neighbours_that_differ(count):
    chance, runs, wrong = random.Random(count), 200, 0
    for _ in range(runs):
        sides = [twin(str(number), chance) for number in range(count)]
        neighbours = rank({"p": sides}, 0.05, paired=True)["p"].neighbours
        wrong += any(each.verdict in ("better", "worse") for each in neighbours)

    assert wrong <= 0.03 * runs


def test_a_lead_that_would_stand_alone_does_not_among_many_pairs():
    def leader(others: int):
        sides = [side({None: [0] * 6}, str(n)) for n in range(others)]
        sides.append(side({None: [0.3 + 0.1 * (-1) ** n for n in range(6)]}, "z"))
        return rank({"p": sides}, 0.05, paired=True)["p"].neighbours[0].verdict

    assert (leader(2), leader(31)) == ("better", "inconclusive")


def tiers(**run):
    steady = {"users": [10], "rounds": 12, "starts": 6, "scatter": 0.005, "start_spread": 0}
    (ranking,) = SimulatedRun(**steady | run).analyse().rankings
    return {place.target: place.tier for place in ranking.places}, ranking.places


def test_targets_that_cannot_be_told_apart_share_a_tier():
    found, _ = tiers(rates={"a": 500, "b": 1000, "c": 1010, "d": 2000})

    assert found == {"d": 1, "c": 2, "b": 2, "a": 3}


def test_a_chain_of_ties_is_one_tier_though_its_ends_differ():
    found, (first, *_) = tiers(rates={"a": 1080, "b": 1040, "c": 1000, "d": 500})

    assert found == {"a": 1, "b": 1, "c": 1, "d": 2}
    assert first.faster_than == ["c", "d"]


def test_there_is_no_tier_for_a_target_that_failed_or_without_a_verdict():
    assert tiers(rates=RATES, failing={"b": 0.1})[0] == {"a": 1, "c": 2, "b": None}
    assert set(tiers(rates=RATES, rounds=1)[0].values()) == {None}


def test_a_lower_bound_is_never_in_a_tier_below_one_that_it_may_match():
    assert [place.tier for place in held_back("a").analyse().rankings[0].places] == [1, 1, 2]


def test_no_pair_that_one_run_puts_in_different_tiers_is_reversed_by_the_truth_or_another_run():
    chance, level, parted = random.Random(1), Level(users=10, requests=100), 0

    def run(truths):
        sides = []
        for name, truth in truths.items():
            luck = [chance.gauss(truth, 0.03) for _ in range(3)]
            sides.append(side({level: [chance.gauss(luck[n // 2], 0.04) for n in range(6)]}, name))
        return rank({"p": sides}, 0.05, paired=True)["p"].tiers()

    for _ in range(40):
        truths = {str(number): chance.uniform(0, 1.5) for number in range(10)}
        first, second = run(truths), run(truths)
        for one, other in permutations(truths, 2):
            if first[one] < first[other]:
                parted += 1
                assert truths[one] > truths[other]
                assert second[one] <= second[other]

    assert parted > 40 * 45 / 2
