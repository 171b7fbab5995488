"""The top of a report gives one answer, and nothing in it says the opposite."""

import re

import polars as pl
import pytest
from lxml import html

from stackmeter.analysis.results import Estimate
from stackmeter.analysis.trials import Run
from stackmeter.report.answers import answer
from stackmeter.report.loads import plan_views
from stackmeter.report.markdown import summary_markdown
from stackmeter.report.page import Page
from stackmeter.report.results import analyse
from stackmeter.report.results.two_runs import compare_runs
from stackmeter.store.records import Incident, MachineLoad
from tests.support.fakes import Behaviour, fake_run
from tests.support.simulated_run import SimulatedRun


@pytest.fixture
def page_of(tmp_path):
    return lambda results: html.fromstring(Page(results, tmp_path).html({}))


def words(page, anchor):
    return " ".join(page.get_element_by_id(anchor).text_content().split())


def test_a_failed_gate_is_followed_by_its_stall_and_log_and_not_by_a_tie(tmp_path, page_of):
    run = SimulatedRun(
        rates={"old": 1000, "new": 1000}, users=[10], settings={"fail_if_worse": {"mean": 0.1}}
    )
    manifest, trials, samples = run.build()
    own = pl.col("trial").is_in([trial.id for trial in trials if trial.target == "new"])
    stalled = own & (pl.int_range(pl.len()) % 50 == 0)
    results = analyse(manifest, trials, samples.with_columns(pl.col("elapsed") + 900 * stalled))
    (tmp_path / "logs").mkdir()
    for name in ("old", "new"):
        (tmp_path / f"logs/target-{name}.log").touch()
    page = page_of(results)

    assert results.comparisons[0].verdict in ("equivalent", "inconclusive")
    for text in (words(page, "answer"), summary_markdown(results)):
        assert "new failed the gate on page. Over all requests, new served" in text
        assert re.search(r"new stalled for up to 9\d\d ms .*its p99 9\d\d ms", text)
        assert not re.search("cannot tell|equivalent|inconclusive", text)
    assert page.xpath("//*[@id='answer']//a[contains(@href, 'logs')]/@href") == [
        "logs/target-new.log"
    ]


def test_a_ratio_whose_interval_says_nothing_is_not_given():
    results = SimulatedRun(users=[10]).analyse()
    for row in results.comparisons:
        row.ratio, row.verdict = Estimate(value=0.3, low=0.004, high=23), "inconclusive"
    summary = summary_markdown(results)

    assert "the trials varied too much for a useful ratio" in summary
    assert "0.004" not in summary


def test_an_undecided_gate_gives_no_interval_that_says_nothing():
    limits = {"fail_if_slower": 0.1, "fail_if_worse": {"mean": 0.1}}
    run = SimulatedRun(users=[4], rounds=2, starts=1, scatter=0.6, seed=2, settings=limits)
    results = run.analyse()
    summary = summary_markdown(results)

    assert all(c.ratio.high > 10 * c.ratio.low for c in results.gate if c.ratio)
    assert summary.count("varied too much for a useful interval") == 2
    assert not re.search(r"[\d%] to [\d+]", summary)


def test_a_target_that_is_far_behind_is_said_to_be_so_many_times_slower():
    (plan,) = plan_views(SimulatedRun(rates={"old": 900, "new": 100}).analyse())

    assert re.match(
        r"new was about [89][.\d]* times slower than old on page: it served 0\.1",
        answer(plan).sentence,
    )


def test_beside_a_longer_bar_of_time_stands_how_much_longer_it_is(page_of):
    manifest, trials, samples = SimulatedRun(rates={"old": 1000, "new": 500}, users=[10]).build()
    manifest.plans[0].by_latency = True
    page = page_of(analyse(manifest, trials, samples))
    old, new = map(float, (w[:-1] for w in page.xpath("//*[@class='bar']/rect/@width")))

    (beside,) = page.xpath("//*[@class='outcome']/b/text()")
    assert float(beside[:-1]) == pytest.approx(new / old, rel=0.03)
    assert f"new took {beside[:-1]} times as long" in words(page, "answer")


@pytest.mark.parametrize(("fast", "is_said"), [(800, False), (20_000, True)])
def test_figures_that_do_not_divide_into_the_ratio_are_explained(fast, is_said):
    def rates(_, target, level):
        return 1000 if target == "old" else fast if level.users == 10 else 700

    (plan,) = plan_views(SimulatedRun(rates=rates).analyse())

    assert any("pools all its requests" in note for note in answer(plan).notes) == is_said


def test_a_note_that_every_plan_has_is_said_once(page_of):
    options = {"generator_cores": 0.99, "wrk_rates": {"old": 5000, "new": 9000}, "users": [10]}
    results = SimulatedRun(plans=["a", "b"], **options).analyse()

    for text in (words(page_of(results), "answer"), summary_markdown(results)):
        assert text.count("wrk sent the same requests") == 1


def test_a_busy_machine_is_mentioned_once_and_a_urls_plan_has_a_plain_title(page_of):
    other = Incident(code="busy-machine", symptom="Another run.", cause="", remedy="")
    load = MachineLoad(plan="request", start=1, seconds=10, other_cpu_seconds=9)
    manifest = {"incidents": [other], "machine_load": [load]}
    results = SimulatedRun(plans=["request"], urls=["old", "new"], manifest=manifest).analyse()
    results.run.plans[0].properties = {"header1": "*/*"}
    page = page_of(results)

    assert page.text_content().count("Busy machine") == 1
    assert "header1" not in words(page, "answer") + words(page, "plan-request")
    assert "header1" not in summary_markdown(results)


def test_two_runs_with_other_targets_say_so_at_the_top(page_of):
    runs = []
    for other, pool in (("b", "4"), ("c", "32")):
        manifest, *rest = SimulatedRun(rates={"a": 500, other: 500}, users=[4]).build()
        manifest.targets[0].env = {"POOL": pool}
        runs.append(Run(manifest, *rest, other))
    page = page_of(compare_runs(*runs, "stackmeter compare b c"))

    assert "targets was a, b, and is a, c." in words(page, "answer")
    assert "a: env.POOL was 4, and is 32." in words(page, "answer")
    assert "Nothing differs" not in words(page, "runs")


@pytest.fixture(scope="module")
def faked(tmp_path_factory):
    targets = {"a": Behaviour(rate=500), "b": Behaviour(rate=1000)}
    return fake_run(tmp_path_factory.mktemp("faked"), targets, users=4, requests=100, rounds=2)


def test_a_run_that_ended_in_its_warm_up_gives_a_provisional_reading(faked, page_of):
    manifest = faked.manifest.model_copy(update={"complete": False})
    warming = [*faked.trials("verify", start=1), *faked.trials("warmup", start=1)]
    results = analyse(manifest, warming, SimulatedRun(cut_after=0).build()[2])

    assert results.comparisons == results.totals == []
    for text in (words(page_of(results), "answer"), summary_markdown(results)):
        ratio = re.search(r"page, provisional.*: a [\d,]+/s; b [\d,]+/s, ratio (\d\.\d+)", text)
        assert float(ratio[1]) == pytest.approx(2, rel=0.1)
        assert "no verdict" in text


def test_the_method_counts_what_was_sent_and_describes_no_pass_that_did_not_run(faked, page_of):
    page = page_of(faked.results)
    rows = [[c.text_content() for c in row] for row in page.xpath("//*[@id='method']//tbody/tr")]
    method = words(page, "method")

    timed = next(row for row in rows if row[0] == "Timed, in short trials")
    assert timed[2:4] == [str(len(faked.trials("measured"))), "400"]
    assert "warmed up first" in method
    assert not re.search("one user|cross-check|A limit is", method)


def test_trials_that_were_not_used_are_counted_with_their_reason(page_of):
    manifest, trials, samples = SimulatedRun().build()
    for trial in [each for each in trials if each.target == "new"][:2]:
        trial.invalid = "the server restarted"
    page = page_of(analyse(manifest, trials, samples))

    (row,) = page.xpath("//figure[.//h3='Trials that were not used']//tbody/tr")
    assert [cell.text_content() for cell in row] == ["page", "new", "the server restarted", "2"]
