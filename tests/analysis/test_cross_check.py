"""A target that JMeter held back: measured again with wrk, or else known only as a lower bound."""

import math

import pytest

from stackmeter.analysis.bottleneck import generator_was_limit, may_be_held_back
from stackmeter.analysis.trials import Run
from stackmeter.measuring.stopping import Stopping
from stackmeter.report.results import analyse
from stackmeter.report.results.two_runs import compare_runs
from stackmeter.store.records import Environment
from tests.support.simulated_run import ENVIRONMENT, SimulatedRun

# JMeter reads `new` as the slower, and is the limit for both.
HELD_BACK = {
    "rates": {"old": 1000, "new": 750},
    "generator_cores": 0.9,
    "target_cores": 0.7,
    "settings": {"fail_if_slower": 0.1},
}
TWICE = {"old": 5000, "new": 10000}


def held_back(**options):
    return SimulatedRun(**HELD_BACK | options)


def warnings(results, code):
    return [warning for warning in results.warnings if warning.code == code]


@pytest.mark.parametrize(
    ("jmeter", "server", "database", "checked", "bound"),
    [
        (0.88, 0.71, 0, True, True),  # the bundled page
        (0.90, 0.99, 0, True, True),  # a server whose idle threads spin
        (0.55, 0.50, 0.48, True, True),  # the record, which reads 30% low
        (0.30, 0.60, 0, True, False),
        (0.55, 0.05, 0, True, False),  # a server that waits, under a JMeter that is compiling
        (0.33, 0.93, 0, False, False),  # Fibonacci
        (0.15, 0.40, 0, False, False),
    ],
)
def test_cpu_readings_of_real_runs_are_told_apart(jmeter, server, database, checked, bound):
    cores = {"generator_cores": jmeter, "target_cores": server, "database_cores": database}
    trials = SimulatedRun(rates={"app": 1000}, users=[10], rounds=1, **cores).build()[1]
    assert may_be_held_back(trials, ENVIRONMENT) == checked
    assert generator_was_limit(trials, ENVIRONMENT) == bound


@pytest.mark.parametrize(("users", "bound"), [(1, True), (2, True), (50, False)])
def test_a_few_users_wait_for_the_generator_however_little_the_server_computes(users, bound):
    """Node's cache under TLS: it cost less than Java's, and must not seem less held back."""
    cores = {"generator_cores": 0.7, "target_cores": 0.3}
    trials = SimulatedRun(rates={"app": 1000}, users=[users], rounds=1, **cores).build()[1]
    assert generator_was_limit(trials, ENVIRONMENT) == bound


def test_one_user_can_be_held_back_by_a_generator_with_cores_to_spare():
    roomy = Environment(cores=16, generator_cpus=list(range(8)), target_cpus=list(range(8, 16)))
    for users, expected in (1, True), (100, False):
        run = SimulatedRun(rates={"app": 1000}, users=[users], rounds=1, generator_cores=0.6)
        assert may_be_held_back(run.build()[1], roomy) == expected


def test_a_lower_bound_cannot_lose_and_no_longer_run_is_advised():
    results = held_back(manifest={"not_cross_checked": {"page": "the plan pauses"}}).analyse()
    for row in results.standing():
        assert (row.verdict, row.lower_bounds) == ("inconclusive", ["old", "new"])
        assert "more rounds will not help" in row.advice
    assert all(cell.generator_bound for cell in results.cells + results.totals)
    assert results.gate[1].passed
    assert "only a lower bound" in results.gate[1].message
    assert "the plan pauses" in warnings(results, "generator-bound")[0].cause


def test_a_target_that_was_not_held_back_loses_to_one_that_was():
    results = held_back(generator_cores={"old": 0.9, "new": 0.2}).analyse()
    assert (results.comparisons[0].verdict, results.gate[1].passed) == ("slower", False)


def test_a_run_stands_by_its_cross_check_and_keeps_jmeters_figures():
    results, without = held_back(wrk_rates=TWICE).analyse(), held_back().analyse()
    assert results.cells == without.cells
    assert results.comparisons[0].ratio == without.comparisons[0].ratio
    assert results.standing() == results.cross_checks
    assert [row.level and row.level.users for row in results.cross_checks] == [None, 10, 50]
    for row in results.cross_checks:
        assert (row.verdict, row.lower_bounds) == ("faster", [])
        assert row.ratio.low < 2 < row.ratio.high
        assert row.target_throughput.value == pytest.approx(10000, rel=0.03)
    assert "cross-check" in results.comparisons[0].advice
    assert "cross-check" in warnings(results, "generator-bound")[0].remedy


def test_the_gate_goes_by_the_cross_check_and_says_so():
    check = held_back(rates=1000, wrk_rates={"old": 10000, "new": 6000}).analyse().gate[1]
    assert not check.passed
    assert "measured with wrk" in check.message


def test_wrk_can_be_the_limit_too():
    results = held_back(wrk_rates={"old": 10000, "new": 6000}, wrk_cores=0.99).analyse()
    assert (results.cross_checks[0].verdict, results.gate[1].passed) == ("inconclusive", True)
    assert results.cross_checks[0].advice.startswith("wrk was the limit")
    assert warnings(results, "generator-bound")[-1].symptom.startswith("wrk kept")


@pytest.mark.parametrize(("share", "used"), [(0.3, False), (0.005, True)])
def test_wrong_answers_under_wrk_are_named_and_many_void_the_cross_check(share, used):
    results = held_back(wrk_rates=TWICE, wrk_failing={"new": share}).analyse()
    (warning,) = warnings(results, "cross-check-failed")
    assert (warning.target, bool(results.cross_checks)) == ("new", used)
    assert "Status 503" in warning.cause
    assert results.standing()[0].verdict == ("faster" if used else "inconclusive")


def test_a_cross_check_that_lacks_a_level_is_not_used():
    manifest, trials, samples = held_back(wrk_rates=TWICE).build()
    for trial in trials:
        if (trial.kind, trial.target, trial.level.users) == ("cross-check", "old", 50):
            trial.invalid = "wrk stopped"
    results = analyse(manifest, trials, samples)
    assert results.cross_checks == []
    assert "1 of 2 levels" in warnings(results, "cross-check-failed")[0].symptom


def test_a_target_that_failed_jmeters_assertions_cannot_win_under_wrk():
    row = held_back(wrk_rates=TWICE, failing={"new": 0.2}).analyse().cross_checks[0]
    assert (row.verdict, row.cannot_win) == ("inconclusive", ["new"])


def test_precision_is_that_of_the_cross_check_while_it_goes_on():
    manifest, trials, samples = held_back(wrk_rates=TWICE, scatter=0.2, settings={}).build()
    ratio = analyse(manifest, trials, samples).cross_checks[0].ratio
    plan, stopping = manifest.plans[0], Stopping(0.01, precision_is_set=True)
    plan.rounds = None
    width = stopping.shortfall(manifest, plan, trials).width
    assert width == pytest.approx(math.log(ratio.high / ratio.value))
    stopped = [trial for trial in trials if trial.kind == "measured" or trial.start == 1]
    assert stopping.shortfall(manifest, plan, stopped) is None


def test_the_trials_that_give_the_throughput_give_the_cpu_time_too():
    results = held_back(wrk_rates=TWICE).analyse()
    cpu = next(row for row in results.metrics if (row.metric, row.level) == ("cpu", None))
    assert (cpu.generator, cpu.verdict) == ("wrk", "better")
    assert cpu.ratio.value == pytest.approx(0.5, rel=0.05)
    assert results.cross_checks[0].cpu_ratio == cpu.ratio
    old, new = (c.target_usage for c in results.cross_check_cells if c.level is None)
    assert new.cpu_ms_per_request.value / old.cpu_ms_per_request.value == pytest.approx(
        0.5, rel=0.05
    )


@pytest.mark.parametrize(("jmeter_cores", "outcome"), [(0.3, "undecided"), (0.95, "passed")])
def test_generators_that_disagree_by_more_than_jmeters_ceiling_pass_no_gate(jmeter_cores, outcome):
    readings = {"rates": {"old": 1000, "new": 110}, "wrk_rates": {"old": 5000, "new": 4900}}
    results = held_back(**readings, generator_cores=jmeter_cores).analyse()
    assert results.gate_outcome == outcome
    assert bool(warnings(results, "generators-disagree")) == (outcome == "undecided")


def test_a_loss_too_large_for_the_generator_to_explain_is_a_loss():
    slow = held_back(rates={"old": 1000, "new": 100}, generator_cores=0.6).analyse()
    assert (slow.comparisons[0].verdict, slow.gate_outcome) == ("slower", "failed")


@pytest.mark.parametrize(("wrk", "verdict"), [(0, "inconclusive"), (10, "slower")])
def test_two_runs_that_were_held_back_are_decided_only_by_their_cross_checks(wrk, verdict):
    old, new = (
        Run(*held_back(rates={"app": rate}, wrk_rates=wrk * rate).build()) for rate in (1000, 700)
    )
    assert compare_runs(old, new, "stackmeter compare").standing()[0].verdict == verdict
