import io
import random
import re
from pathlib import Path

import polars as pl
import pytest
from lxml import etree
from rich.console import Console

from stackmeter.analysis.metrics import METRICS, Metric, Reading
from stackmeter.report.gate import gate_view
from stackmeter.report.junit import junit_xml
from stackmeter.report.markdown import summary_markdown
from stackmeter.report.page import Page
from stackmeter.report.results import analyse
from stackmeter.report.terminal import print_summary
from stackmeter.store.records import AnswerOutline, Incident, UnlikeAnswers
from tests.support.simulated_run import SimulatedRun


def gate_of(limit=0.1, **options):
    return SimulatedRun(settings={"fail_if_slower": limit}, **options).analyse().gate


def failures_of(limit=0.1, **options):
    return [check.message for check in gate_of(limit, **options) if not check.passed]


def test_there_is_no_gate_unless_a_limit_is_set():
    assert gate_of(None, failing=0.5) == []


def test_there_is_a_check_for_each_plan_and_target():
    assert [(check.plan, check.target, check.passed) for check in gate_of(plans=["a", "b"])] == [
        (plan, target, True) for plan in "ab" for target in ("old", "new")
    ]


def test_a_shown_regression_fails():
    (message,) = failures_of(rates={"old": 1000, "new": 800})
    assert message.startswith("On page, new was 20% slower than old")
    assert re.search(r"\(95% interval 1\d% to 2\d%\)", message)
    assert message.endswith("the limit is 10% slower.")


def test_a_shown_loss_within_the_limit_passes():
    assert failures_of(0.3, rates={"old": 1000, "new": 800}) == []


def test_an_estimate_beyond_the_limit_passes_when_it_is_mere_noise():
    run = SimulatedRun(rates=1000, users=[10], settings={"fail_if_slower": 0.1})
    manifest, trials, samples = run.build()
    next(trial for trial in trials if trial.target == "new").seconds *= 4  # one stall
    results = analyse(manifest, trials, samples)
    assert results.comparisons[0].ratio.value < 0.9
    assert [check.passed for check in results.gate] == [True, True]


def test_a_limit_below_the_margin_is_enforced():
    options = {"rates": {"old": 1000, "new": 850}}
    results = SimulatedRun(settings={"fail_if_slower": 0.05, "margin": 0.4}, **options).analyse()
    assert results.comparisons[0].verdict == "equivalent"
    assert not results.gate[1].passed


def test_a_collapse_at_one_level_is_not_hidden_by_a_gain_at_another():
    def rates(plan, target, level):
        return 1000 if target == "old" else {10: 2000, 50: 500}[level.users]

    (message,) = failures_of(rates=rates)
    assert "at 50 users" in message


@pytest.mark.parametrize("target", ["old", "new"])
def test_failed_requests_fail_whoever_they_belong_to(target):
    assert failures_of(failing={target: 0.005}) == [
        f"On page, {target} failed 12 of 2,400 requests."
    ]


def test_a_missing_result_fails_the_target_that_died():
    died = Incident(code="target-died", target="new", symptom="", cause="", remedy="")
    assert failures_of(plans=["a", "b"], cut_after=2, manifest={"incidents": [died]}) == [
        "On a, new gave no result at 1 of 2 levels.",
        "On b, new gave no result.",
    ]


@pytest.mark.parametrize("codes", [[], ["new-endpoint"], ["answers-differ", "script-error"]])
def test_a_run_that_was_killed_blames_nobody_and_does_not_pass(codes):
    noted = [Incident(code=code, target="new", symptom="", cause="", remedy="") for code in codes]
    gate = gate_of(plans=["a", "b"], cut_after=2, manifest={"incidents": noted})
    assert {check.outcome for check in gate} == {"undecided"}
    assert all("the run was cut short" in check.message for check in gate)


def test_one_round_cannot_show_a_regression_and_says_so():
    check = gate_of(rates={"old": 1000, "new": 500}, rounds=1)[1]
    assert check.passed
    assert "cannot be judged" in check.message


@pytest.mark.parametrize("seed", range(5))
def test_two_quiet_urls_a_tenth_apart_fail_a_limit_of_five_percent(seed):
    quiet = {"users": [10], "scatter": 0.01, "start_spread": 0, "seed": seed}
    assert failures_of(0.05, rates={"old": 1000, "new": 909}, urls=["old", "new"], **quiet)


def limited(limits, **options):
    run = SimulatedRun(**{"users": [10], "rates": 1000} | options)
    run.settings = {"fail_if_worse": limits, **run.settings}
    return run


def with_job(run, cores):
    manifest, trials, samples = run.build()
    for trial in trials:
        other = "new" if trial.target == "old" else "old"
        trial.idle_cpu_seconds = {other: cores * trial.window_seconds}
    return analyse(manifest, trials, samples)


@pytest.mark.parametrize("key", ["fail_if_worse", "fail_if_slower"])
@pytest.mark.parametrize(("rate", "outcome"), [(128, "failed"), (1000, "passed")])
def test_a_small_background_job_on_both_sides_excuses_no_large_loss(key, rate, outcome):
    settings = {key: {"mean": 0.4} if key == "fail_if_worse" else 0.3}
    run = SimulatedRun(rates={"old": 1000, "new": rate}, settings=settings)
    assert with_job(run, 0.2).gate_outcome == outcome


def unlike(label):
    good = AnswerOutline(status=200, content_type="application/json", size=44, keys=["ok", "items"])
    login = good.model_copy(update={"final_path": "/login", "keys": ["form"]})
    place = {"plan": "page", "target": "new", "label": label}
    return UnlikeAnswers(**place, difference="url", of_baseline=good, of_target=login)


def test_a_quick_answer_that_is_unlike_the_baselines_fails_and_both_are_shown():
    options = {"rates": {"old": 100, "new": 800}, "labels": ["a", "b", "c"]}
    options["manifest"] = {"unlike_answers": [unlike("a"), unlike("b")]}
    results = limited({"mean": 0.4}, **options).analyse()
    first, second = (check for check in results.gate if check.outcome == "failed")
    assert (first.label, second.label, first.caveat) == ("a", "b", "answers-unlike")
    assert "from /login (keys: form), where old gave 200" in first.message
    assert "new gave other answers on page, so its speed is not compared" in summary_markdown(
        results
    )

    excused = limited({"mean": 0.4}, **options, settings={"may_differ": ["a", "b"]}).analyse()
    assert (excused.gate_outcome, excused.comparisons[0].verdict) == ("passed", "faster")


def test_a_label_that_could_not_be_checked_is_named_and_keeps_the_gate_from_passing():
    manifest, trials, samples = limited({"mean": 0.4}, labels=["list", "cart"]).build()
    once = (pl.col("trial") == 1) & (pl.col("label") == "list")
    renamed = pl.when(once).then(pl.lit("/items/7")).otherwise(pl.col("label").cast(pl.String))
    results = analyse(manifest, trials, samples.with_columns(label=renamed))
    assert {check.label for check in results.gate if check.metric} == {
        None,
        "list",
        "cart",
        "/items/7",
    }
    assert gate_view(results).headline == "The gate is undecided about the mean time of /items/7."


def test_two_rounds_that_read_the_same_whole_milliseconds_break_no_limit():
    run = limited({"mean": 0.1}, labels=["a", "b"], users=[1], requests=1, rounds=2, starts=1)
    manifest, trials, samples = run.build()
    of_new = pl.col("trial").is_in([trial.id for trial in trials if trial.target == "new"])
    ticked = samples.with_columns(elapsed=pl.when(of_new).then(2.0).otherwise(1.0))
    assert analyse(manifest, trials, ticked).gate_outcome == "undecided"


def test_a_released_gate_with_one_target_has_not_passed():
    results = limited({"mean": 0.1}, rates={"only": 1000}).analyse()
    assert results.gate_outcome == "undecided"
    assert "only one target" in results.gate[0].message


def test_a_gate_on_the_same_program_twice_says_so_in_its_first_line():
    results = limited({"mean": 0.4}).analyse()
    results.run.targets[1].same_as = "old"
    assert (
        gate_view(results).headline
        == "The gate passed. No change was tested: new is the same as old."
    )


@pytest.mark.parametrize("seed", range(12))
def test_every_output_gives_the_same_outcome(seed):
    chance = random.Random(seed)
    limits = {name: chance.choice([0.05, 0.3]) for name in ("throughput", "mean", "p90", "cpu")}
    rates = {"old": 1000, "new": chance.choice([600, 930, 1000, 1500])}
    results = limited(limits, rates=rates, labels=["a", "b"], requests=60, seed=seed).analyse()
    outcome, terminal = results.gate_outcome, Console(record=True, file=io.StringIO())
    print_summary(results, terminal)
    junit = etree.fromstring(junit_xml(results))

    for text in terminal.export_text(), summary_markdown(results), Page(results, Path()).html({}):
        assert set(re.findall(r"The gate (?:is )?(passed|failed|undecided)", text)) == {outcome}
    tags = {case[0].tag for case in junit.iter("testcase")}
    assert outcome == (
        "failed" if "failure" in tags else "undecided" if "skipped" in tags else "passed"
    )
    verdicts = {(row.metric, row.label): row.verdict for row in results.metrics if not row.level}
    verdicts["throughput", None] = {"slower": "worse"}.get(results.comparisons[0].verdict)
    for check in results.gate:
        if check.outcome == "failed":
            assert verdicts[check.metric, check.label] == "worse"


def test_a_new_metric_needs_only_its_row(monkeypatch):
    threads = Metric("threads", "lower", lambda t, _: Reading(len(t.target)), tabulated=True)
    monkeypatch.setitem(METRICS, "threads", threads)
    results = SimulatedRun(rates={"a": 1000, "bbb": 1000}).analyse()
    row = next(row for row in results.metrics if row.metric == "threads")
    assert (row.ratio.value, row.verdict) == (pytest.approx(3), "worse")
    assert ">threads<" in Page(results, Path()).html({})
