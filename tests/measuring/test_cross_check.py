"""When a run on fakes is cross-checked, and what it then stands by."""

from collections import Counter

import pytest

from stackmeter.servers.jit import Jit
from tests.support.fakes import OK, TIMEOUT, Behaviour, fake_run

# The generator can send 1,000 a second, which is less than either server can answer.
QUICK = {"a": Behaviour(rate=1500), "b": Behaviour(rate=3000)}
LIMITED = {"generator_cost": 0.001, "requests": 100, "rounds": 4, "starts": 2}


def overall(rows):
    return next(row for row in rows if row.level is None)


@pytest.fixture(scope="module")
def checked(tmp_path_factory):
    return fake_run(tmp_path_factory.mktemp("checked"), QUICK, users=[2, 4], **LIMITED)


def test_jmeters_figures_stay_and_the_run_stands_by_the_true_ratio(checked):
    results = checked.results
    assert overall(results.comparisons).ratio.value == pytest.approx(1, abs=0.03)
    assert results.totals[1].throughput.value == pytest.approx(1000, rel=0.03)
    standing = overall(results.standing())
    assert standing.ratio.low < 2 < standing.ratio.high
    assert standing.verdict == "faster"
    assert results.environment.versions["wrk"] == "4.2.0"


def test_it_has_the_same_starts_and_levels_in_rounds_of_both_orders(checked):
    trials = checked.trials("cross-check")
    places = Counter((trial.start, trial.level.users, trial.target) for trial in trials)
    assert places.keys() == {(s, u, t) for s in (1, 2) for u in (2, 4) for t in "ab"}
    assert len(set(places.values())) == 1
    pairs = list(zip(trials[::2], trials[1::2], strict=True))
    assert all((one.level, one.round) == (other.level, other.round) for one, other in pairs)
    assert {one.target for one, _ in pairs} == {"a", "b"}


def test_a_level_that_takes_a_slow_target_long_gets_two_rounds_and_then_one_in_a_start(tmp_path):
    targets = {"a": Behaviour(rate=100), "b": Behaviour(rate=3000)}
    run = fake_run(tmp_path, targets, users=[2, 100], **LIMITED)
    rounds = Counter(trial.level.users for trial in run.trials("cross-check", target="a"))
    assert rounds[2] > rounds[100] == 3


def recompiling(requests):
    """A JVM that compiles for that many requests after wrk first sends to it."""

    before = {}

    def jit(server):
        if server.under_wrk:
            before.setdefault(server.pid, server.served)
        since = server.served - before.get(server.pid, server.served)
        compiling = min(since, requests) / 10_000
        return Jit(runtime="JVM", compiler_seconds=compiling, cpu_seconds=server.served / 3000)

    return {"a": QUICK["a"], "b": Behaviour(rate=3000, jit=jit)}


@pytest.mark.parametrize(("requests", "marked"), [(3000, False), (10**9, True)])
def test_a_compiler_that_wrk_sets_to_work_is_waited_for_or_named(tmp_path, requests, marked):
    keys = LIMITED | {"users": [2, 4], "warmup": 12, "starts": 1, "rounds": 2}
    run = fake_run(tmp_path, recompiling(requests), **keys)
    assert sum(t.requests for t in run.trials("warmup", target="b", generator="wrk")) > 3000
    named = [warning.target for warning in run.results.warnings if warning.code == "not-warm"]
    assert named == ["b"] * marked


def test_a_doubt_that_comes_only_in_a_later_start_does_not_replace_the_earlier_ones(tmp_path):
    def quicker_later(server, _):
        server.behaviour.rate = 300 if server.pid <= 2 else 480
        return OK

    targets = {name: Behaviour(rate=300, answer=quicker_later) for name in "ab"}
    keys = LIMITED | {"users": 1, "rounds": 8, "starts": 4}
    run = fake_run(tmp_path, targets, cpus={"generator": [0], "targets": [0]}, **keys)
    assert 0.4 < run.results.totals[0].generator_usage.cores_busy < 0.5
    assert not run.trials("recording")


def test_paired_trials_and_recordings_ask_for_the_same_data(checked):
    orders = [order for _, order in checked.machine.orders if order and order.pairing]
    for one, other in zip(orders[::2], orders[1::2], strict=True):
        assert (one.pairing, one.level) == (other.pairing, other.level)
        assert one.target != other.target


def test_users_begin_anew_with_each_start_but_not_for_a_service_that_keeps_running(tmp_path):
    run = fake_run(tmp_path, {"a": Behaviour(), "b": Behaviour(url=True)}, rounds=2, starts=2)
    starts = {(order.target, order.start) for _, order in run.machine.orders if order}
    assert starts == {("a", 1), ("a", 2), ("b", 1)}


def test_slow_targets_are_cross_checked_only_on_request(tmp_path):
    assert not fake_run(tmp_path / "auto", rounds=2).trials(generator="wrk")
    assert fake_run(tmp_path / "true", rounds=2, cross_check=True).trials("cross-check")


@pytest.mark.parametrize(
    ("method", "keys", "obstacle"),
    [
        ("POST", {}, "writes are replayed only with"),
        ("GET", {"cross_check": False}, "comparison.cross-check is false"),
        ("GET", {"warmup": 0}, "the run is cold"),
        ("GET", {"wrk_missing": True}, "There is no network"),
    ],
)
def test_with_no_cross_check_a_held_back_target_is_a_lower_bound(tmp_path, method, keys, obstacle):
    targets = {"a": Behaviour(rate=300, method=method), "b": Behaviour(rate=3000, method=method)}
    run = fake_run(tmp_path, targets, users=1, **LIMITED, **keys)
    assert obstacle in run.manifest.not_cross_checked["page"]
    assert not run.trials("recording")
    row = overall(run.results.standing())
    assert (row.lower_bounds, row.verdict) == (["b"], "faster")


def test_writes_are_replayed_on_request(tmp_path):
    targets = {name: Behaviour(rate=3000, method="POST") for name in "ab"}
    assert fake_run(tmp_path, targets, cross_check=True, **LIMITED).trials("cross-check")


def test_a_rate_is_never_replayed_even_on_request(tmp_path):
    run = fake_run(tmp_path, QUICK, rate=50, duration=1, rounds=2, cross_check=True)
    assert {trial.kind for trial in run.trials()} == {"verify", "warmup", "measured"}
    assert "arrival rate" in run.manifest.not_cross_checked["page"]


def test_a_target_that_hangs_under_wrk_is_named_and_the_run_goes_on(tmp_path):
    hangs = Behaviour(rate=3000, answer=lambda _, seen: OK if seen < 3000 else TIMEOUT)
    run = fake_run(tmp_path, {"a": QUICK["a"], "b": hangs}, **LIMITED)
    assert {trial.kind for trial in run.trials() if trial.invalid} == {"cross-check"}
    assert [incident.code for incident in run.manifest.incidents] == ["no-answer"] * 2
    assert len(run.trials("measured", target="a", invalid=None)) == 4


def test_a_run_that_is_cut_in_its_cross_check_resumes_with_the_next_start(tmp_path, checked):
    keys = {"users": [2, 4], **LIMITED}
    cut = fake_run(tmp_path, QUICK, cut_after=checked.trials("cross-check")[2].id, **keys)
    run = fake_run(tmp_path, QUICK, resume=cut, **keys)
    assert run.manifest.complete
    assert len(run.trials("measured")) == len(checked.trials("measured"))
    assert overall(run.results.standing()).ratio.value == pytest.approx(2, rel=0.03)
