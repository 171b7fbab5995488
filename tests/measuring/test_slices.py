"""When a run on fakes cuts its trials into slices, and when it must not."""

from collections import Counter

import pytest

from stackmeter.report.sections.method import method_section
from tests.support.fakes import ERROR, OK, TIMEOUT, Behaviour, fake_run

# Ten slices of ten requests for each user.
LOAD = {"users": 4, "requests": 400, "rounds": 4, "starts": 2}


def counts(run, kind="measured", **fields):
    return {trial.slicing.count if trial.slicing else 1 for trial in run.trials(kind, **fields)}


def reasons(run):
    return [each.reason for each in run.manifest.run_whole]


@pytest.fixture(scope="module")
def sliced(tmp_path_factory):
    targets = {"a": Behaviour(rate=500), "b": Behaviour(rate=1000), "c": Behaviour(url=True)}
    return fake_run(tmp_path_factory.mktemp("sliced"), targets, **LOAD | {"users": [4, 20]})


def test_a_level_is_sliced_only_if_each_user_sends_many_requests_in_a_slice(sliced):
    slices = {(trial.level.users, trial.slices) for trial in sliced.results.trials}
    assert slices == {(4, 10), (20, 1)}
    assert reasons(sliced) == ["slices would be bursts"]


def test_a_sliced_trial_is_still_one_trial_of_exactly_its_requests(sliced):
    assert {trial.requests for trial in sliced.trials("measured")} == {400}
    assert {cell.trials for cell in sliced.results.cells} == {4}
    assert sliced.results.comparisons[0].ratio.value == pytest.approx(2, rel=0.03)
    assert [trial.id for trial in sliced.trials()] == list(range(1, len(sliced.trials()) + 1))


def test_every_sweep_holds_each_target_once_and_the_orders_vary(sliced):
    turns = sliced.machine.turns
    sweeps = Counter(tuple(each[at : at + 3]) for each in turns for at in range(0, len(each), 3))
    assert {tuple(sorted(sweep)) for sweep in sweeps} == {tuple("abc")}
    assert len(sweeps) == 6


def test_a_level_is_rehearsed_both_ways_in_the_first_start_only(sliced):
    rehearsals = sliced.trials("rehearsal", target="a")
    assert [bool(trial.slicing) for trial in rehearsals] == [False, True] * 3
    assert {(trial.start, trial.level.users) for trial in rehearsals} == {(1, 4)}


def test_the_report_says_what_was_sliced_and_why_the_rest_was_not(sliced):
    steps = " ".join(method_section(sliced.results, []).context["steps"])
    assert "trials at 4 users were cut into up to 10 short parts, called slices" in steps
    assert "in one piece where they were too short to cut into parts: page at 20 users" in steps


@pytest.mark.parametrize(
    ("odd", "reason"),
    [
        (Behaviour(idle_cores=0.05), "b goes on working after it has answered"),
        (Behaviour(straggling=0.1), "b leaves users waiting for its slowest answers"),
        (Behaviour(rested_gain=1.1, url=True), "% faster in slices"),
        (Behaviour(rested_gain=0.9), "% slower in slices"),
        (Behaviour(rested_gain=2, scatter=0.15), "% faster in slices"),
        (Behaviour(answer=lambda _, seen: OK if seen % 50 else ERROR), "b failed requests"),
        (Behaviour(reset="x"), "b is reset before each trial"),
        (Behaviour(rate=10), "a slice would take too long"),
    ],
)
def test_a_server_that_slices_would_misread_is_measured_whole(tmp_path, odd, reason):
    run = fake_run(tmp_path, {"a": Behaviour(), "b": odd}, **LOAD)
    assert counts(run) == {1}
    assert len(reasons(run)) == 1
    assert reason in reasons(run)[0]
    assert run.manifest.complete


def test_the_noise_of_a_machine_seldom_costs_it_the_slices(tmp_path):
    def noisy(number):  # another scatter gives other luck
        return {name: Behaviour(scatter=0.08 + number / 1000, rate=900 + number) for name in "ab"}

    load = LOAD | {"rounds": 2, "starts": 1}
    runs = [
        fake_run(tmp_path / str(n), noisy(n), **load, seed=n, warmup=n / 9) for n in range(1, 11)
    ]
    assert sum(counts(run) == {10} for run in runs) >= 8


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        (LOAD | {"slices": False}, "comparison.slices is false"),
        (LOAD | {"warmup": 0}, "the run is cold"),
        (LOAD | {"rounds": 1}, "there is only one round"),
        ({"rate": 200, "duration": 1, "rounds": 2}, "requests keep to a schedule"),
    ],
)
def test_some_runs_are_neither_sliced_nor_rehearsed(tmp_path, keys, reason):
    run = fake_run(tmp_path, **keys)
    assert (counts(run), reasons(run)) == ({1}, [reason])
    assert not run.trials("rehearsal")


def test_a_target_that_hangs_in_a_slice_leaves_the_others_in_theirs(tmp_path):
    hangs = Behaviour(answer=lambda _, seen: OK if seen < 2300 else TIMEOUT)
    run = fake_run(tmp_path, {"a": Behaviour(), "b": hangs, "c": Behaviour()}, **LOAD)
    assert [incident.code for incident in run.manifest.incidents] == ["no-answer"]
    assert len(run.trials("measured", target="c", invalid=None)) == 4
    assert counts(run, target="c") == {10}


def test_a_resumed_run_keeps_what_its_rehearsals_found(tmp_path):
    targets = {"a": Behaviour(), "b": Behaviour(straggling=0.1)}
    first = fake_run(tmp_path / "whole", targets, **LOAD).trials("measured")[0].id
    cut = fake_run(tmp_path, targets, cut_after=first, **LOAD)
    run = fake_run(tmp_path, targets, resume=cut, **LOAD)
    assert run.manifest.complete
    assert (counts(run), len(reasons(run))) == ({1}, 1)
    assert {trial.start for trial in run.trials("rehearsal")} == {1}


@pytest.mark.parametrize(
    ("other", "keys", "paused"),
    [
        ({}, {}, True),
        ({}, {"slices": False}, False),
        ({"url": True}, {}, False),
        ({"busy_share": 0.5}, {}, False),
        ({"reset": "x"}, {}, False),
        ({"threads": 30}, {}, True),
        ({"threads": 100}, {}, False),
    ],
)
def test_the_cross_check_pauses_only_servers_of_ours_that_their_cpu_limits(
    tmp_path, other, keys, paused
):
    targets = {"a": Behaviour(rate=1500), "b": Behaviour(rate=3000, **other)}
    load = LOAD | {"users": 2, "requests": 40, "cpus": {"generator": [0], "targets": [0]}}
    run = fake_run(tmp_path, targets, cross_check=True, **load, **keys)
    assert (counts(run, "cross-check") != {1}) == paused
    assert run.results.standing()[0].ratio.value == pytest.approx(2, rel=0.03)
