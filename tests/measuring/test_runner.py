"""Whole runs on fakes: the order of things, and what becomes of each fault."""

from collections import Counter
from itertools import groupby, pairwise

import pytest

from stackmeter.errors import StackmeterError
from tests.support.fakes import ERROR, NO_PORTS, OK, TIMEOUT, Behaviour, fake_run


def after(count, answer):
    """A server that answers well for `count` requests of each start."""
    return Behaviour(answer=lambda server, seen: OK if seen <= count else answer(server))


def codes(run):
    return [incident.code for incident in run.manifest.incidents]


def test_each_start_verifies_every_plan_then_warms_and_measures_them_in_turn(tmp_path):
    run = fake_run(tmp_path, plans=["p", "q"], users=[2, 4], rounds=4, starts=2)
    timed = [trial for trial in run.trials() if trial.kind != "connect"]
    stages = [key for key, _ in groupby(timed, lambda t: (t.start, t.plan, t.kind))]
    one_start = [("p", "verify"), ("q", "verify")]
    one_start += [(plan, kind) for plan in "pq" for kind in ("warmup", "measured")]
    assert stages == [(start, *stage) for start in (1, 2) for stage in one_start]
    places = [(t.level.users, t.round) for t in run.trials("measured", plan="p", target="a")]
    assert places == [(2, 1), (2, 2), (4, 1), (4, 2), (2, 3), (2, 4), (4, 3), (4, 4)]
    assert run.manifest.complete


def test_the_servers_count_what_the_folder_says_and_none_is_left_running(tmp_path):
    run = fake_run(tmp_path, rounds=2, starts=2)
    assert len(run.machine.servers) == 4
    for number, server in enumerate(run.machine.servers):
        trials = run.trials(target=server.name, start=number // 2 + 1)
        assert server.served == sum(trial.requests for trial in trials)
        assert server.resets == len(trials)
    assert not any(each.running for each in [*run.machine.servers, *run.generators.values()])


def test_a_target_twice_as_fast_reads_as_twice_as_fast(tmp_path):
    run = fake_run(tmp_path, {"a": Behaviour(rate=200), "b": Behaviour(rate=400)})
    overall = run.results.comparisons[0]
    assert overall.verdict == "faster"
    assert overall.ratio.low < 2 < overall.ratio.high


def test_targets_take_turns_at_warming_up(tmp_path):
    run = fake_run(tmp_path, warmup=1, rounds=1)
    assert [trial.target for trial in run.trials("warmup")][:6] == list("ababab")
    assert {warmup.target for warmup in run.manifest.warmups} == {"a", "b"}


def test_connections_are_opened_for_more_users_and_again_after_lying_idle(tmp_path):
    brisk = fake_run(tmp_path / "brisk", users=[2, 4], rounds=2, starts=1)
    assert [trial.level.users for trial in brisk.trials("connect")] == [4, 4]
    slow = {"a": Behaviour(rate=5), "b": Behaviour(rate=5)}
    idle = fake_run(tmp_path / "idle", slow, rounds=3, starts=1)
    for before, trial in pairwise(idle.trials()):
        if trial.kind == "measured" and trial.round > 1:
            assert (before.kind, before.target) == ("connect", trial.target)


def test_a_cold_run_sends_only_its_check_and_its_trials_each_on_new_connections(tmp_path):
    run = fake_run(tmp_path, warmup=0, rounds=1)
    assert [trial.kind for trial in run.trials()] == ["verify"] * 2 + ["measured"] * 2
    assert [order is None for _, order in run.machine.orders[2:6]] == [True, False] * 2


def test_starts_are_added_until_the_ratio_is_precise_enough(tmp_path):
    noisy = {name: Behaviour(scatter=0.05) for name in "ab"}
    loose, tight = (fake_run(tmp_path / p, noisy, precision=p) for p in ("20%", "3%"))
    assert len(loose.trials("measured", target="a")) == 12
    assert len(tight.trials("measured", target="a")) > 12
    ratio = tight.results.comparisons[0].ratio
    assert ratio.high / ratio.value <= 1.03


def test_no_start_is_added_that_would_pass_max_time(tmp_path):
    limited = fake_run(tmp_path / "limited", precision="0.1%", max_time=30)
    assert 20 < limited.results.run.seconds < 30
    assert limited.manifest.complete
    short = fake_run(tmp_path / "short", precision="0.1%", max_time=4)
    assert short.manifest.complete
    assert len(short.trials("measured", target="a")) == 4


@pytest.mark.parametrize("asked", [{"starts": 3}, {"rounds": 6}])
def test_starts_or_rounds_that_were_asked_for_come_before_max_time(tmp_path, asked):
    assert len(fake_run(tmp_path, max_time=0, **asked).trials("measured", target="a")) == 6


def test_a_run_that_cannot_fit_in_max_time_is_refused_before_any_server_starts(tmp_path):
    with pytest.raises(StackmeterError, match=r"max-time is 30 s, .* takes 40 s"):
        fake_run(tmp_path, rate=10, duration=10, max_time=30)
    assert not list((tmp_path / "run").iterdir())


def test_a_server_too_slow_for_max_time_ends_the_run_as_soon_as_that_is_known(tmp_path):
    targets = {"a": Behaviour(), "b": Behaviour(rate=10)}
    run = fake_run(tmp_path, targets, requests=1000, warmup=1, max_time=60)
    assert (codes(run), run.manifest.complete) == (["out-of-time"], False)
    assert run.results.run.seconds < 10


def test_a_wrong_answer_before_any_load_ends_the_run_and_leaves_no_files(tmp_path):
    with pytest.raises(StackmeterError, match=r"b does not answer plan page correctly.*500"):
        fake_run(tmp_path, {"a": Behaviour(), "b": after(0, lambda _: ERROR)})
    assert not list((tmp_path / "run").iterdir())


def test_answers_that_differ_are_noted_once(tmp_path):
    run = fake_run(tmp_path, {"a": Behaviour(), "b": Behaviour(body="another")})
    assert codes(run) == ["answers-differ"]


@pytest.mark.parametrize(
    "token", ["9f86d081884c7d659a2feaa0c55ad015", "0123456789a2feaa0c55ad0159f86d08"]
)
def test_answers_that_differ_only_in_a_token_are_alike_however_it_begins(tmp_path, token):
    tokens = {"a": "c55ad0159f86d081884c7d659a2feaa0", "b": token}
    targets = {name: Behaviour(body=f'{{"token": "{own}"}}') for name, own in tokens.items()}
    assert codes(fake_run(tmp_path, targets)) == []


def test_quick_errors_are_counted_and_cannot_win(tmp_path):
    flaky = Behaviour(rate=5000, answer=lambda _, seen: OK if seen % 2 else ERROR)
    run = fake_run(tmp_path, {"a": Behaviour(), "b": flaky}, rounds=6)
    assert run.results.totals[1].failed == 120
    assert run.results.comparisons[0].verdict == "inconclusive"


@pytest.mark.parametrize(
    ("quick", "code"),
    [
        (Behaviour(rate=2000, body="a page " * 99, error_page_after=1), "answers-changed"),
        (Behaviour(rate=750, body="a page " * 99, idle_cores=1), "busy-while-idle"),
    ],
)
def test_a_lead_from_error_pages_or_from_slowing_the_other_is_named_and_no_win(
    tmp_path, quick, code
):
    targets = {"a": Behaviour(rate=500, body=quick.body), "b": quick}
    results = fake_run(tmp_path, targets, rounds=6).results
    assert [warning.target for warning in results.warnings if warning.code == code] == ["b"]
    assert results.standing()[0].ratio.value > 1.3
    assert results.standing()[0].verdict == "inconclusive"


@pytest.mark.parametrize(
    ("fault", "code"), [(lambda s: s.die(), "target-died"), (lambda _: TIMEOUT, "no-answer")]
)
def test_a_target_in_trouble_sits_out_its_start_and_the_others_stand(tmp_path, fault, code):
    targets = {"a": Behaviour(), "b": after(150, fault), "c": Behaviour()}
    run = fake_run(tmp_path, targets, rounds=8, starts=2, warmup=0.01)
    assert codes(run) == [code] * 2
    for start in (1, 2):
        *sound, last = run.trials("measured", target="b", start=start)
        assert last.invalid
        assert not any(trial.invalid for trial in sound)
    assert len(run.trials("measured", target="c", invalid=None)) == 8
    assert not run.manifest.complete


def test_a_target_that_cannot_be_started_again_keeps_its_earlier_trials(tmp_path):
    run = fake_run(tmp_path, {"a": Behaviour(), "b": Behaviour(starts_only=1)}, rounds=6)
    assert Counter(trial.target for trial in run.trials("measured")) == {"a": 6, "b": 2}
    assert "could not be started again" in run.manifest.incidents[0].symptom


def test_idle_connections_that_a_server_closed_are_not_failures(tmp_path):
    targets = {"a": Behaviour(rate=100), "b": Behaviour(closes_idle_after=0.1)}
    run = fake_run(tmp_path, targets, rounds=6, starts=1)
    assert [trial.failed for trial in run.trials("measured", target="b")] == [0] * 6
    assert len(run.trials(found_closed=True)) == 1


def test_a_server_that_drops_connections_under_load_is_excused_only_once(tmp_path):
    dropped = ("Non HTTP response code: java.net.SocketException", "Connection reset")
    drops = Behaviour(answer=lambda _, seen: OK if seen % 10 else dropped)
    run = fake_run(tmp_path, {"a": Behaviour(), "b": drops}, rounds=4, starts=1)
    assert [trial.failed for trial in run.trials("measured", target="b")] == [4] * 4


def test_running_out_of_ports_spoils_the_trial_without_blaming_the_target(tmp_path):
    run = fake_run(tmp_path, {"a": after(1, lambda _: NO_PORTS)}, rounds=1, warmup=0)
    assert "generator ran out" in run.trials("measured")[0].invalid
    assert codes(run) == []


def test_a_plan_whose_generator_stops_is_given_up_and_the_others_go_on(tmp_path):
    run = fake_run(tmp_path, plans=["p", "q"], warmup=0, rounds=6, generator_stops_after={"p": 4})
    assert Counter(trial.plan for trial in run.trials("measured")) == {"p": 2, "q": 12}
    assert codes(run) == ["generator-stopped"]
    assert not run.manifest.complete


def test_an_incident_names_flags_to_someone_who_typed_flags(tmp_path):
    hangs = {"a": after(1, lambda _: TIMEOUT)}
    run = fake_run(tmp_path, hangs, rounds=1, command=["stackmeter", "run", "URL"])
    assert "raise --timeout" in run.manifest.incidents[0].remedy


def test_a_running_service_is_never_sent_more_than_the_rate_asked_for(tmp_path):
    targets = {"ours": Behaviour(), "theirs": Behaviour(url=True)}
    run = fake_run(tmp_path, targets, rate=[20, 50], duration=1, rounds=2, warmup=1)
    loaded = [trial for trial in run.trials(target="theirs") if trial.kind != "verify"]
    assert max(trial.level.rate for trial in loaded) == 50
    assert {trial.level.users for trial in run.trials("warmup", target="ours")} == {10}


def test_searches_alternate_and_find_known_capacities(tmp_path):
    targets = {"a": Behaviour(rate=100), "b": Behaviour(rate=300)}
    run = fake_run(tmp_path, targets, capacity="p99<100ms", duration=1, rounds=2, starts=1)
    first = [trial.target for trial in run.trials("measured", round=1)][:4]
    assert first in (list("abab"), list("baba"))
    found = [each.rate.value for each in run.results.capacities]
    assert found == pytest.approx([100, 300], rel=0.08)


@pytest.mark.parametrize("seed", range(4))
def test_connections_are_not_opened_ahead_for_a_server_that_closes_them(tmp_path, seed):
    """Trials this long are first tried in slices, for which every target connects at once."""
    targets = {"a": Behaviour(rate=100), "b": Behaviour(rate=100, closes_idle_after=0.1)}
    run = fake_run(tmp_path, targets, users=2, requests=40, rounds=4, starts=1, seed=seed)
    assert not any(trial.failed for trial in run.trials("measured"))
