import polars as pl
import pytest

from stackmeter.analysis.objective import judge_probe
from stackmeter.analysis.trials import Run
from stackmeter.config.loads import Rate
from stackmeter.config.objective import Objective
from stackmeter.report.answers import answer
from stackmeter.report.build import write_outputs
from stackmeter.report.loads import plan_views
from stackmeter.report.results import analyse
from stackmeter.report.results.two_runs import compare_runs
from tests.support.queueing import OBJECTIVE, queued, run_at_rates, searched_run, trial_of
from tests.support.simulated_run import ENVIRONMENT

LEVEL = Rate(rate=200, duration=4)
GATED = {"fail_if_slower": 0.1}


def probe(samples, objective=OBJECTIVE, as_sent=None, **trial):
    tables = [samples, samples if as_sent is None else as_sent]
    return judge_probe(objective, trial_of(samples, LEVEL, **trial), tables, ENVIRONMENT)


def codes(results):
    return [(warning.code, warning.target) for warning in results.warnings]


@pytest.mark.parametrize(
    ("server", "missed"),
    [
        ({"capacity": 210}, None),
        ({"capacity": 210, "failing": 0.01}, None),
        ({"capacity": 210, "failing": 0.02}, "failures"),
        ({"capacity": 180}, "latency"),
        ({"capacity": 900, "base_ms": 100}, "latency"),
    ],
)
def test_a_trial_is_judged_by_its_percentile_and_its_failures(server, missed):
    judged = probe(queued(LEVEL, **server))
    assert (judged.missed, judged.generator_gave_out) == (missed, False)


def test_a_growing_queue_misses_a_limit_that_so_short_a_trial_could_not_reach():
    lenient = Objective(percentile=99, limit_ms=2000, failures=0)
    assert probe(queued(LEVEL, 180), lenient).missed == "backlog"
    assert probe(queued(LEVEL, 210, base_ms=1500), lenient).missed is None


def test_a_miss_is_the_generators_when_it_was_busy_or_sent_late_or_ran_out_of_ports():
    overloaded, in_time = queued(LEVEL, 150), queued(LEVEL, 900)
    no_ports = queued(LEVEL, 900, failing=0.5).with_columns(cause=pl.lit("BindException"))
    assert probe(overloaded, generator_cores=0.95).generator_gave_out
    assert probe(overloaded, as_sent=in_time).generator_gave_out
    assert probe(in_time, unsent=50).generator_gave_out
    assert probe(no_ports).generator_gave_out
    assert not probe(in_time, generator_cores=0.95).generator_gave_out


def test_targets_that_keep_up_with_a_rate_have_no_warning():
    results = analyse(*run_at_rates({"old": 500, "new": 500}, [50, 200]))
    assert codes(results) == []
    assert [cell.arrivals.achieved for cell in results.cells] == pytest.approx([50, 200] * 2, 0.01)


def test_a_target_that_cannot_keep_up_is_named_and_is_slower_at_that_rate():
    results = analyse(*run_at_rates({"old": 500, "new": 100}, [50, 200]))
    assert codes(results) == [("rate-not-reached", "new")]
    assert results.warnings[0].level == Rate(rate=200, duration=2)
    assert results.cells[-1].arrivals.achieved == pytest.approx(100, 0.01)
    assert results.comparisons[-1].verdict == "slower"


def test_late_arrivals_are_laid_to_the_generator():
    (warning,) = analyse(*run_at_rates({"old": 500}, [50], late=5, worst_late_ms=80)).warnings
    assert warning.code == "generator-behind"
    assert "30 of 600 arrivals" in warning.symptom
    assert "short of CPU" in warning.cause


def test_capacities_cover_the_truth_and_overloading_them_is_no_fault():
    results = analyse(*searched_run({"old": 400, "new": 410}, settings={"fail_if_slower": 0.1}))
    for found, truth in zip(results.capacities, [400, 410], strict=True):
        assert 0.85 * truth < found.rate.low < truth < found.rate.high < 1.15 * truth
    assert results.comparisons[0].verdict in ("equivalent", "inconclusive")
    assert results.warnings == []
    assert all(check.passed for check in results.gate)


def test_a_loss_of_capacity_fails_the_gate():
    results = analyse(*searched_run({"old": 400, "new": 250}, settings={"fail_if_slower": 0.1}))
    assert results.comparisons[0].verdict == "slower"
    assert not results.gate[1].passed
    assert "37% slower than old" in results.gate[1].message


def test_two_lower_bounds_are_never_equivalent():
    results = analyse(*searched_run({"old": 400, "new": 900}, top_rate=300))
    assert [found.at_least for found in results.capacities] == [True, True]
    assert results.comparisons[0].verdict == "inconclusive"
    assert "lower bound" in results.comparisons[0].advice


def test_a_loss_against_a_lower_bound_is_at_most_what_it_reads():
    settings = {"fail_if_slower": 0.1}
    results = analyse(*searched_run({"old": 900, "new": 200}, top_rate=400, settings=settings))
    assert (results.comparisons[0].verdict, results.comparisons[0].ratio.low) == ("slower", None)
    assert "was at least 49% slower" in results.gate[1].message


def test_a_lower_bound_cannot_lose():
    manifest, trials, samples = searched_run({"old": 400, "new": 200})
    for trial in trials:
        if trial.target == "new" and trial.probe.found:
            trial.probe.found.at_least = True
    assert analyse(manifest, trials, samples).comparisons[0].verdict == "inconclusive"


@pytest.mark.parametrize(
    ("make", "measure"),
    [(searched_run, "capacity"), (lambda server: run_at_rates(server, [300]), "latency")],
)
def test_two_runs_are_compared_by_their_own_measure(make, measure, tmp_path):
    old, new = (Run(*make({"app": rate})) for rate in (400, 200))
    results = compare_runs(old, new, "stackmeter compare")
    assert (results.comparisons[0].measure, results.comparisons[0].verdict) == (measure, "slower")
    write_outputs(results, tmp_path)
    assert f",{measure}," in (tmp_path / "results.csv").read_text(encoding="utf-8")


def test_a_search_that_was_cut_short_is_reported_without_a_capacity(tmp_path):
    manifest, trials, samples = searched_run({"old": 400, "new": 200})
    results = analyse(manifest, trials[:2], samples)
    write_outputs(results, tmp_path)
    assert results.capacities == []
    assert "old finished no search" in (tmp_path / "summary.md").read_text(encoding="utf-8")


def test_a_search_that_found_no_rate_counts_against_its_target():
    manifest, trials, samples = searched_run({"old": 400, "new": 600}, settings=GATED)
    for trial in trials:
        if trial.target == "new" and trial.round <= 2 and trial.probe.found:
            trial.probe.found.rate = 0
    results = analyse(manifest, trials, samples)
    assert results.comparisons[0].ratio.value < 1
    assert results.comparisons[0].cannot_win == ["new"]
    assert not results.gate[1].passed
    assert "at no rate in 2 of 6 searches" in results.gate[1].message


@pytest.mark.parametrize(
    ("failing", "verdict"), [(["new"], "slower"), (["old", "new"], "inconclusive")]
)
def test_a_target_that_never_found_a_rate_loses_and_two_such_do_not_tie(failing, verdict):
    manifest, trials, samples = searched_run({"old": 400, "new": 400})
    for trial in trials:
        if trial.target in failing and trial.probe.found:
            trial.probe.found.rate = 0
    assert analyse(manifest, trials, samples).comparisons[0].verdict == verdict


def test_arrivals_that_were_never_sent_fail_the_gate():
    manifest, trials, samples = run_at_rates({"old": 500}, [50], unsent=5)
    manifest.settings.fail_if_slower = 0.1
    (check,) = analyse(manifest, trials, samples).gate
    assert (check.passed, check.message) == (
        False,
        "On page, old was never sent 30 of 600 arrivals.",
    )


@pytest.mark.parametrize(("stall_ms", "is_mentioned"), [(1000, True), (80, False)])
def test_a_stall_is_in_the_headline_and_the_bars_say_that_shorter_is_better(stall_ms, is_mentioned):
    manifest, trials, samples = run_at_rates({"old": 500, "new": 500}, [200])
    stalled = (pl.col("trial") == trials[-1].id) & (pl.col("start") % 1000 < 10)
    samples = samples.with_columns(pl.col("elapsed") + stall_ms * stalled)
    [plan] = plan_views(analyse(manifest, trials, samples))
    sentence = answer(plan).sentence

    assert ("new stalled for up to 1,005 ms (its median was" in sentence) == is_mentioned
    assert sentence.count("stalled") == is_mentioned
    assert "a shorter bar is better" in plan.bar_cue
