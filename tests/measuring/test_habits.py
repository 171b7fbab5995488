"""Servers with habits, on fakes: the run must stand by the ratio that unbroken load gives."""

import re
from statistics import fmean
from unittest.mock import Mock

import psutil
import pytest

from stackmeter.config.loads import Level
from stackmeter.measuring.cores import usable_cores
from stackmeter.measuring.habits import TurnsAndStretches, verdict
from stackmeter.measuring.speed_probe import SpeedProbe
from stackmeter.measuring.warmup import warm_at
from stackmeter.report.answers import answer
from stackmeter.report.loads import plan_views
from stackmeter.servers.jit import Jit
from stackmeter.store.records import Trial, Usage
from tests.support.fakes import ERROR, OK, Behaviour, fake_run
from tests.support.simulated_run import ENVIRONMENT

LOAD = {"users": 10, "requests": 200, "warmup": 2, "sustain": 4, "max_time": 60}
# With what each leaves of a server's 500 requests a second, worked out by hand.
HABITS = {
    # Every 20 requests keep one of the ten users waiting for a second.
    "stall": ({"waits": (20, 1)}, {"stalls", "slows", "speeds-up"}, 20 * 10 / 500),
    "pause": ({"pauses": (1000, 0.5)}, {"stalls"}, 2 / 2.5),
    "quota": ({"quota": (0.45, 1.2)}, {"slows"}, 0.45),
    "deferred work": ({"defers": (0.5, 1)}, {"stalls", "slows"}, 1 / 1.5),
}
GENERATORS = pytest.mark.parametrize("generator", ["jmeter", "wrk"])


def run_on(place, main, branch, generator="jmeter", **keys):
    own = {"main": main, "branch": branch}
    targets = {name: Behaviour(**{"rate": 500} | habit) for name, habit in own.items()}
    return fake_run(place, targets, **LOAD | {"cross_check": generator == "wrk"} | keys)


def found(run):
    return {each.target: each.habit for each in run.manifest.endurance}


def made_up(kind, rate, seconds, busy, **readings):
    """A trial at `rate` requests a second, in which the server keeps `busy` cores at work."""
    place = {"plan": "page", "target": "app", "level": Level(users=10, requests=1000)}
    counts = {"requests": round(rate * seconds), "failed": 0, "seconds": seconds}
    used = {"cpu_in_turn": busy * seconds, **readings}
    return Trial(id=1, kind=kind, start=1, began=0, **place, **counts, **used)


def rate(run, target, kind="sustained"):
    trials = run.trials(kind, target=target)
    return sum(t.requests - t.failed for t in trials) / sum(t.seconds for t in trials)


@GENERATORS
@pytest.mark.parametrize("name", HABITS)
def test_a_server_with_a_habit_is_measured_unbroken_within_max_time(tmp_path, name, generator):
    habit, called, ratio = HABITS[name]
    run = run_on(tmp_path, {}, habit, generator)
    assert (found(run)["main"], found(run)["branch"] in called) == (None, True)
    assert rate(run, "branch") / rate(run, "main") == pytest.approx(ratio, rel=0.15)
    for trial in run.trials("sustained"):
        assert (trial.generator, bool(trial.target_usage)) == (generator, True)
        assert trial.timings[0].count == trial.requests
    assert run.manifest.complete
    assert run.results.run.seconds < 60 * 1.1


@GENERATORS
def test_a_quota_that_both_share_is_found_and_described(tmp_path, generator):
    quota = {"quota": (0.45, 1.2)}
    run = run_on(tmp_path, quota, quota, generator, max_time=90)
    assert found(run) == {"main": "slows", "branch": "slows"}
    assert [rate(run, name) for name in found(run)] == pytest.approx([225, 225], rel=0.03)
    rested = run.manifest.endurance[-1]
    assert (rested.size, rested.after_seconds) == pytest.approx((0.45, 1.2 / 0.55), rel=0.1)


def test_a_quota_is_found_in_a_server_whose_process_is_out_of_sight(tmp_path):
    run = run_on(tmp_path, {"url": True}, {"url": True, "quota": (0.45, 1.2)})
    assert rate(run, "branch") / rate(run, "main") == pytest.approx(0.45, rel=0.05)


def test_a_quota_that_outlasts_the_stretch_needs_a_longer_sustain(tmp_path):
    quota, keys = {"quota": (0.45, 5), "rate": 200}, {"rounds": 2, "starts": 1, "warmup": 0.5}
    assert not run_on(tmp_path / "4", {"rate": 200}, quota, **keys).trials("sustained")
    run = run_on(tmp_path / "15", {"rate": 200}, quota, **keys, sustain=15)
    assert rate(run, "branch") == pytest.approx(90, rel=0.03)


def test_work_that_falls_in_the_other_targets_turns_is_a_habit(tmp_path):
    assert found(run_on(tmp_path, {}, {"idle_cores": 0.1}))["branch"] == "works-on"


@GENERATORS
@pytest.mark.parametrize("scatter", [0.01, 0.12])
def test_short_turns_stand_for_tidy_servers_on_a_machine_of_any_noise(tmp_path, generator, scatter):
    tidy = {"scatter": scatter}
    run = run_on(tmp_path, tidy, tidy | {"rate": 250}, generator, rounds=4, starts=2)
    assert (found(run), run.trials("sustained")) == ({"main": None, "branch": None}, [])
    assert {trial.start for trial in run.trials("stretch")} == {1}
    assert fmean(each.seconds for each in run.manifest.endurance) == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize(
    ("main", "keys"),
    [({}, {"sustain": 0}), ({}, {"warmup": 0}), ({"reset": "x"}, {})],
    ids=["sustain 0", "cold", "reset"],
)
def test_some_runs_measure_bursts_only(tmp_path, main, keys):
    run = run_on(tmp_path, main, {"quota": (0.45, 1.2)}, rounds=2, **keys)
    assert not (run.trials("stretch") or run.trials("sustained") or run.manifest.endurance)


def test_the_papers_trials_stay_beside_the_stretches(tmp_path):
    run = run_on(tmp_path, {}, HABITS["pause"][0], users=[2, 10], max_time=100)
    sent = {(trial.level.users, trial.requests) for trial in run.trials("measured")}
    assert sent == {(2, 200), (10, 200)}
    assert {trial.level.users for trial in run.trials("sustained")} == {2, 10}


def test_a_resumed_run_keeps_the_habit_that_it_found(tmp_path):
    keys = {"rounds": 4, "starts": 2}
    first = run_on(tmp_path / "whole", {}, HABITS["quota"][0], **keys).trials("sustained")[0].id
    cut = run_on(tmp_path, {}, HABITS["quota"][0], cut_after=first, **keys)
    run = run_on(tmp_path, {}, HABITS["quota"][0], resume=cut, **keys)
    assert {trial.start for trial in run.trials("stretch")} == {1}
    assert rate(run, "branch") == pytest.approx(225, rel=0.03)


def test_a_run_that_was_cut_before_its_stretches_does_not_pass_on_its_short_trials(tmp_path):
    load = {}, HABITS["quota"][0]
    keys = {"fail_if_slower": "10%", "max_time": 200}
    last = run_on(tmp_path / "whole", *load, **keys).trials("measured")[-1].id
    cut = run_on(tmp_path, *load, cut_after=last, **keys)
    assert run_on(tmp_path, *load, resume=cut, **keys).results.gate_outcome == "failed"


@GENERATORS
def test_caches_meet_all_of_the_data_and_are_warm_before_they_are_timed(tmp_path, generator):
    large, small = ({"rate": 3000, "cache": (keys, 3)} for keys in (10_000, 3_000))
    keys = {"script": "record.jmx", "warmup": 20, "sustain": 0, "rounds": 4, "starts": 2}
    run = run_on(tmp_path, large, small, generator, **keys)
    assert run.results.standing()[0].ratio.value == pytest.approx(1 / 3, rel=0.1)


def test_wrk_does_not_stand_for_data_that_takes_too_long_to_record(tmp_path):
    run = run_on(tmp_path, {}, {"rate": 100}, "wrk", script="record.jmx", sustain=0, rounds=2)
    assert "more data" in run.manifest.not_cross_checked["page"]
    assert not run.trials(generator="wrk")


def test_a_target_is_not_blamed_for_answers_that_only_wrk_fails_on(tmp_path):
    odd = {"answer": lambda server, _: ERROR if server.under_wrk else OK}
    run = run_on(tmp_path, {}, odd, "wrk", sustain=0)
    assert "wrk did not get the answers" in run.manifest.not_cross_checked["page"]
    assert (run.manifest.incidents, run.manifest.complete) == ([], True)
    assert run.results.standing()[0].verdict == "equivalent"


def test_a_pool_that_grows_slowly_has_filled_at_each_level_before_it_is_measured(tmp_path):
    pool = {"rate": 10, "adds_workers": 4}
    run = run_on(tmp_path, {}, pool, users=[20, 60], requests=120, sustain=0, warmup=60, rounds=2)
    for trial in run.trials("measured", target="branch"):
        assert trial.rate == pytest.approx(10 * trial.level.users, rel=0.05)
    assert not run.trials("filling", target="main")


@pytest.mark.parametrize(
    ("workers", "goes_on"),
    [
        ([15], True),
        ([27, 43, 43], True),
        ([15, 15], False),
        ([15, 15, 27], True),
        ([20, 12, 11], False),
    ],
)
def test_a_pool_that_grows_by_fits_is_full_only_where_it_stops_twice(workers, goes_on):
    """Threads as they were counted after each trial: Apache's, and last those of .NET."""
    level = Level(users=50, requests=5000)

    def trial(kind, threads):
        place = {"plan": "delay", "target": "slim", "level": level, "start": 1, "began": 0}
        counts = {"requests": 50, "failed": 0, "seconds": 1.8}
        used = Usage(cpu_seconds=0.1, threads=threads)
        return Trial(id=1, kind=kind, target_usage=used, **place, **counts)

    trials = [trial("warmup", 8), trial("warmup", 15), *(trial("filling", n) for n in workers)]
    visit = Mock(targets={"slim": Mock(reset=None)}, history=trials, start=1, warmup_limit=60)
    visit.plan.load.levels, visit.of.return_value = [level], trials[2:]
    assert bool([*warm_at(visit, level)]) == goes_on


@GENERATORS
def test_a_fast_server_with_a_compiler_meets_each_levels_users_before_it_is_timed(
    tmp_path, generator
):
    compiled = {"jit": lambda _: Jit(runtime="JVM"), "rate": 400}
    keys = {"users": [2, 20, 200], "sustain": 0, "rounds": 4, "starts": 2, "warmup": 0.5}
    run = run_on(tmp_path, {}, compiled, generator, **keys)
    filled = [(t.start, t.target, t.level.users) for t in run.trials("filling")]
    assert filled == [(1, "branch", 20), (2, "branch", 20)]
    for each in run.trials("filling"):
        timed = (t for t in run.trials(start=each.start, level=each.level) if t.round)
        assert each.id < min(trial.id for trial in timed)


@GENERATORS
@pytest.mark.parametrize(("drops_code", "most_turns"), [(True, 20), (False, 1)])
def test_a_runtime_that_rested_while_others_warmed_is_timed_only_once_it_is_quiet_again(
    tmp_path, generator, drops_code, most_turns
):
    seen = {"at": 0, "served": 0, "compiling_until": 0, "compiled": 0}

    def jit(server):
        """After a rest it compiles for 300 requests."""
        since, seen["served"] = seen["served"], server.served
        rest = server.last_seen - seen["at"] - (server.served - since) / 400
        if drops_code and seen["at"] and rest > 5:
            seen["compiling_until"] = since + 300
        seen["at"] = server.last_seen
        seen["compiled"] += max(0, min(server.served, seen["compiling_until"]) - since) / 800
        return Jit(
            runtime="JVM", compiler_seconds=seen["compiled"], cpu_seconds=server.served / 400
        )

    keys = {"sustain": 6, "rounds": 2, "starts": 1, "warmup": 5}
    run = run_on(tmp_path, {"jit": jit, "rate": 400}, {"rate": 400}, generator, **keys)

    again = run.trials("filling", target="main")
    assert 1 <= len(again) <= most_turns
    timed = [trial for trial in run.trials(target="main") if trial.round]
    assert timed[0].jit.compiler_seconds == again[-1].jit.compiler_seconds
    assert (again[-1].jit.compiler_seconds > 0) == drops_code
    assert not run.trials("filling", target="branch")


def test_a_server_whose_threads_are_few_by_design_is_tried_once(tmp_path):
    run = run_on(tmp_path, {}, {"threads": 8}, users=[2, 20, 40], sustain=0, rounds=4, starts=2)
    assert len(run.trials("filling")) == 1


@pytest.mark.parametrize(
    ("habit", "said"),
    [
        (
            HABITS["quota"][0],
            r"branch slowed to 4\d% after [12]\.\d s of steady load\. That showed in 4",
        ),
        (
            HABITS["pause"][0],
            r"branch kept a few requests waiting for up to 5\d\d ms, which took \d\d%",
        ),
        ({}, r"Unbroken load lasted 4\S* s, and agreed with the short trials"),
    ],
)
def test_the_report_says_what_the_server_did_and_a_gate_goes_by_it(tmp_path, habit, said):
    results = run_on(tmp_path, {}, habit, fail_if_worse={"throughput": "10%"}, max_time=120).results
    assert re.search(said, " ".join((found := answer(plan_views(results)[0])).why + found.notes))
    assert results.gate_outcome == ("failed" if habit else "passed")


@pytest.mark.parametrize(("cores", "habit"), [(0.1, "slows"), (0.98, None)])
def test_a_fifth_less_than_in_turns_is_a_habit_only_of_a_server_that_mostly_waits(cores, habit):
    """As a pool that refills between turns reads. A busy server may have met a slower machine."""

    def trial(kind, rate, seconds, busy):
        return made_up(kind, rate, seconds, busy, generator_usage=Usage(cpu_seconds=0.05 * seconds))

    turns = [trial("cross-check", r, 0.3, cores * 0.97) for r in (2970, 2300, 2500, 2360, 2690)]
    stretches = [trial("stretch", 1960, 4, cores)] * 2
    seen = TurnsAndStretches(stretches, turns, [], ENVIRONMENT)
    assert verdict(seen, [seen]).habit == habit


@pytest.mark.parametrize(
    ("rate", "speed", "habit"),
    [
        (1.25, 1, "speeds-up"),
        (1.2, 0.9, "speeds-up"),
        (1, 0.8, None),
        (1.3, 1.25, None),
        (0.7, 0.75, None),
        (1.6, 1.45, None),
        (1.6, 1, "speeds-up"),
    ],
)
def test_the_speed_probe_tells_a_busy_servers_habit_from_the_machines_speed(rate, speed, habit):
    """Entries of a cache expire while it rests too, so it misses more often in turns."""

    def trial(kind, rate, seconds, speed):
        return made_up(kind, 1000 * rate, seconds, 1, core_speed=40 * speed)

    turns = [trial("cross-check", each, 0.25, each) for each in (0.9, 1, 1.1, 1)]
    turns.append(trial("cross-check", 0.5, 0.25, 1))  # a compiler had the core
    seen = TurnsAndStretches([trial("stretch", rate, 4, speed)] * 2, turns, [], ENVIRONMENT)
    assert verdict(seen, [seen]).habit == habit


@pytest.mark.parametrize(
    ("busy", "habit"), [((0.90, 0.97, 0.91), None), ((0.90, 0.89, 0.91), "speeds-up")]
)
def test_two_noisy_turns_of_three_are_no_habit_however_many_stretches_meet_them(busy, habit):
    turns = [made_up("cross-check", 1000 * share, 0.2, share) for share in busy]
    seen = TurnsAndStretches([made_up("stretch", 970, 4, 0.97)] * 2, turns, [], ENVIRONMENT)
    assert verdict(seen, [seen]).habit == habit


@pytest.mark.parametrize(("gain", "habit"), [(2.2, None), (5, "speeds-up")])
def test_turns_that_met_a_slow_machine_give_no_habit_to_a_crowd_of_targets(gain, habit):
    """Most of ten read twice as fast unbroken, and a little busier. The last may gain far more."""

    def seen(gain, busy):
        turns = [made_up("cross-check", 1000, 0.2, 0.9)] * 3
        stretches = [made_up("stretch", 1000 * gain, 4, busy)] * 2
        return TurnsAndStretches(stretches, turns, [], ENVIRONMENT)

    gains = [1.1, 1.6, 1.8, 2, 2, 2.2, 2.3, 2.4, 2.5, gain]
    crowd = [seen(each, 0.9 if each == 1.1 else 0.96) for each in gains]
    assert [verdict(each, crowd).habit for each in crowd] == [None] * 9 + [habit]


def test_a_busy_server_that_loses_by_resting_is_measured_unbroken(tmp_path):
    run = run_on(tmp_path, {}, {"rested_gain": 0.8}, "wrk")
    assert found(run) == {"main": None, "branch": "speeds-up"}
    assert run.results.standing()[0].ratio.value == pytest.approx(1, rel=0.03)


def test_the_speed_probe_reads_a_core_and_ends_when_it_is_stopped():
    before = set(psutil.Process().children())
    probe, speeds = SpeedProbe(usable_cores()[-1]), []
    (process,) = set(psutil.Process().children()) - before
    while len(speeds) < 5 and process.status() != psutil.STATUS_ZOMBIE:
        speeds += probe.take()
    assert (min(speeds) > 0, process.cpu_affinity()) == (True, usable_cores()[-1:])
    probe.stop()
    assert not process.is_running()


def test_stretches_come_in_as_many_rounds_as_were_asked_for(tmp_path):
    run = run_on(tmp_path, {}, {"idle_cores": 0.2}, rounds=4, starts=1)
    assert len(run.trials("sustained", target="branch")) == 4
