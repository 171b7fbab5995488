"""When a run on fakes cuts its trials into slices, and when it must not."""

from collections import Counter

import pytest

from stackmeter.report.loads import plan_views
from stackmeter.report.sections.method import method_section
from tests.support.fakes import OK, TIMEOUT, Behaviour, fake_run

# Ten slices of ten requests for each user.
LOAD = {"users": 4, "requests": 400, "rounds": 4, "starts": 2}


def counts(run, kind="measured", **fields):
    return {trial.slicing.count if trial.slicing else 1 for trial in run.trials(kind, **fields)}


def reasons(run):
    return [each.reason for each in run.manifest.run_whole]


@pytest.fixture(scope="module")
def sliced(tmp_path_factory):
    targets = {"a": Behaviour(rate=500), "b": Behaviour(rate=1000), "c": Behaviour(url=True)}
    return fake_run(tmp_path_factory.mktemp("sliced"), targets, **LOAD | {"users": [4, 40]})


def test_a_level_is_sliced_only_if_each_user_sends_many_requests_in_a_slice(sliced):
    slices = {(trial.level.users, trial.slices) for trial in sliced.results.trials}
    assert slices == {(4, 10), (40, 1)}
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


def test_a_small_trial_is_sliced_too(tmp_path):
    assert counts(fake_run(tmp_path, **LOAD | {"users": 10, "requests": 300})) == {3}


def test_the_report_says_what_was_sliced_and_why_the_rest_was_not(sliced):
    results = sliced.results
    steps = " ".join(method_section(results, plan_views(results)).context["steps"])
    assert "trials at 4 users were cut into up to 10 short parts, called slices" in steps
    assert "in one piece where they were too short to cut into parts: page at 40 users" in steps


@pytest.mark.parametrize(
    ("odd", "reason"),
    [
        (Behaviour(reset="x"), "b is reset before each trial"),
        (Behaviour(rate=10), "a slice would take too long"),
    ],
)
def test_some_servers_cannot_take_short_turns(tmp_path, odd, reason):
    run = fake_run(tmp_path, {"a": Behaviour(), "b": odd}, **LOAD)
    assert (counts(run), reasons(run)) == ({1}, [reason])


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        (LOAD | {"slices": False}, "comparison.slices is false"),
        (LOAD | {"warmup": 0}, "the run is cold"),
        (LOAD | {"rounds": 1}, "there is only one round"),
        ({"rate": 200, "duration": 1, "rounds": 2}, "requests keep to a schedule"),
    ],
)
def test_some_runs_are_not_sliced(tmp_path, keys, reason):
    run = fake_run(tmp_path, **keys)
    assert (counts(run), reasons(run)) == ({1}, [reason])


def test_a_target_that_hangs_in_a_slice_leaves_the_others_in_theirs(tmp_path):
    hangs = Behaviour(answer=lambda _, seen: OK if seen < 700 else TIMEOUT)
    run = fake_run(tmp_path, {"a": Behaviour(), "b": hangs, "c": Behaviour()}, **LOAD)
    assert [incident.code for incident in run.manifest.incidents] == ["no-answer"] * 2
    assert len(run.trials("measured", target="c", invalid=None)) == 4
    assert counts(run, target="c") == {10}


@pytest.mark.parametrize(
    ("other", "keys", "count"),
    [({}, {}, 8), ({"url": True}, {}, 8), ({}, {"slices": False}, 1), ({"reset": "x"}, {}, 1)],
)
def test_wrk_takes_short_turns_too(tmp_path, other, keys, count):
    targets = {"a": Behaviour(rate=1500), "b": Behaviour(rate=3000, **other)}
    run = fake_run(tmp_path, targets, cross_check=True, **LOAD | {"starts": 1}, **keys)
    assert counts(run, "cross-check") == {count}
    assert run.results.standing()[0].ratio.value == pytest.approx(2, rel=0.03)
