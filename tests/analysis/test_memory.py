"""Memory against requests served, and the warning of a leak."""

import random
from itertools import accumulate

import pytest

from stackmeter.analysis.trials import Run
from stackmeter.report.results import analyse
from stackmeter.report.warnings.leaks import memory_leaks
from tests.support.simulated_run import SimulatedRun

TRIAL = 2400  # requests


def flat(start, users, served):
    return 25


def leaking(start, users, served):
    return 25 + served * 0.002


def gated(main=flat, branch=flat, *, starts=2, **changes) -> SimulatedRun:
    """Two rounds a start at one level, which is the least that a run has to go by."""
    models = {"main": main, "branch": branch}
    shape = {"users": [8], "requests": TRIAL, "rounds": 2 * starts, "starts": starts} | changes
    return SimulatedRun(
        rates=dict.fromkeys(models, 1000), memory=lambda name, *at: models[name](*at), **shape
    )


def leaks(run: SimulatedRun) -> list:
    return [each for each in run.analyse().warnings if each.code == "memory-leak"]


def test_requests_of_every_kind_and_plan_count_as_served_until_the_restart():
    manifest, trials, samples = gated(branch=leaking, plans=["a", "b"]).build()
    for trial in trials:
        if trial.kind == "warmup" and trial.plan == "a":
            trial.kind, trial.target_usage = "rehearsal", None

    courses = analyse(manifest, trials, samples).memory

    assert len(courses) == 2 * 2 * 2
    first, second = (c for c in courses if (c.target, c.start) == ("branch", 2))
    assert (first.requests, first.warm_after) == ([4 * TRIAL, 5 * TRIAL], 0)
    assert second.requests == [count * TRIAL for count in range(6, 11)]
    assert second.warm_after == 8 * TRIAL
    assert second.peak_bytes == [25_000_000 + 2000 * count for count in second.requests]


def test_a_target_that_cannot_be_watched_has_no_course_and_shows_no_leak_beside_it():
    results = gated(branch=leaking, urls=["main"]).analyse()

    assert {course.target for course in results.memory} == {"branch"}
    assert "memory-leak" not in {warning.code for warning in results.warnings}


@pytest.mark.parametrize("starts", [1, 2, 3])
def test_two_kilobytes_a_request_are_warned_of_in_plain_figures(starts):
    (warning,) = leaks(gated(branch=leaking, starts=starts))

    assert (warning.plan, warning.target) == ("page", "branch")
    assert warning.symptom == (
        "The memory of branch kept growing after warm-up on page: from 39 to 49 MB in 4,800 "
        "requests, or 2 kB a request. That of main did not grow."
    )


def test_a_baseline_that_grows_beside_a_flat_target_is_named_as_the_baseline():
    (warning,) = leaks(gated(main=leaking))

    assert warning.target == "main"
    assert warning.symptom.startswith("The memory of the baseline, main, kept growing")


@pytest.mark.parametrize("changes", [{"users": [8, 64, 256]}, {"wrk_rates": 5000}], ids=str)
def test_a_leak_is_seen_through_heavier_loads(changes):
    def crowded(model):
        return lambda start, users, served: model(start, users, served) + users / 10

    assert len(leaks(gated(crowded(flat), crowded(leaking), **changes))) == 1


INNOCENT = {
    "more users": lambda start, users, served: 25 + users,
    "growth in warm-up": lambda start, users, served: 25 + min(served, 3 * TRIAL) * 0.01,
    "one jump": lambda start, users, served: 25 + 40 * (served > 4 * TRIAL),
    "a sawtooth": lambda start, users, served: 25 + served % (3 * TRIAL) * 0.01,
    "a trickle": lambda start, users, served: 25 + served * 0.0001,
    "little beside its size": lambda start, users, served: 900 + served * 0.001,
    "one start of two": lambda start, users, served: 25 + served * 0.002 * (start == 1),
}


@pytest.mark.parametrize("users", [[8], [8, 32, 128]], ids=str)
@pytest.mark.parametrize("growth", INNOCENT)
def test_this_is_no_leak(growth, users):
    assert leaks(gated(branch=INNOCENT[growth], users=users)) == []


def test_memory_that_levels_off_is_no_leak():
    def cache(start, users, served):
        return leaking(start, users, min(served, 8 * TRIAL))

    assert leaks(gated(branch=cache, starts=1, rounds=7)) == []


def test_nothing_is_said_when_both_grow_or_the_run_is_cold():
    assert leaks(gated(leaking, leaking)) == []
    assert leaks(gated(branch=leaking, settings={"warmup": 0})) == []


def test_a_twin_whose_heap_filled_during_its_longer_warm_up_is_not_flat():
    def filling(start, users, served):
        return 100 + min(served, 6 * TRIAL) * 0.01

    assert leaks(gated(filling, filling, warmup_trials={"main": 8, "branch": 3})) == []


def collected(seed: int, leak: float = 0):
    """A heap that is enlarged at random, under garbage that comes and goes."""
    chance = random.Random(seed)
    heaps = [
        list(accumulate(chance.uniform(2, 16) * (chance.random() < 0.2) for _ in range(12)))
        for _ in range(3)
    ]
    return lambda start, users, served: (
        80 + heaps[start - 1][served // TRIAL] + chance.uniform(0, 4) + served * leak
    )


def warned_of(pairs, starts: int) -> int:
    template = gated(starts=starts)
    manifest, trials, samples = template.build()
    count = 0
    for main, branch in pairs:
        template.with_memory(trials, gated(main, branch).memory)
        count += any(memory_leaks(Run(manifest, trials, samples)))
    return count


@pytest.mark.parametrize(("starts", "most"), [(1, 15), (2, 2), (3, 0)])
def test_twins_that_collect_garbage_are_seldom_warned_of(starts, most):
    twins = ((collected(seed), collected(seed + 10_000)) for seed in range(1, 501))

    assert warned_of(twins, starts) <= most


def test_a_leak_is_mostly_seen_under_collected_garbage():
    pairs = ((collected(seed), collected(seed + 10_000, leak=0.008)) for seed in range(1, 201))

    assert warned_of(pairs, starts=2) >= 180
