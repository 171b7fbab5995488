"""Whole gated runs on fake servers, each a single queue whose true costs are known."""

import pytest
from lxml import etree

from stackmeter.report.gate import gate_view
from stackmeter.report.junit import junit_xml
from stackmeter.report.markdown import summary_markdown
from tests.support.fakes import ERROR, Behaviour, fake_run

SHOP = {"products": 1, "search": 1, "cart": 1, "orders": 1}


def gated(place, limits, main=None, keys=None, **changes):
    usual = {"rate": 300, "labels": SHOP}
    targets = {"main": Behaviour(**usual | (main or {})), "branch": Behaviour(**usual | changes)}
    keys = {"users": 8, "requests": 400, "max_time": 60} | (keys or {})
    return fake_run(place, targets, fail_if_worse=limits, **keys)


def failed(results):
    return [check for check in results.gate if check.outcome == "failed"]


def test_a_slow_label_that_the_queue_hides_is_found_with_one_user(tmp_path):
    results = gated(tmp_path, {"mean": "15%"}, labels=SHOP | {"cart": 1.3}).results
    (check,) = failed(results)
    assert (check.label, check.role, check.level.users) == ("cart", "cause", 1)
    assert check.ratio.low < 1.3 < check.ratio.high
    assert check.message.startswith("cart: mean time with one user is 1.")
    assert check.message.endswith("; the limit is 15% worse.")
    assert results.gate[0] is check
    under_load = next(m for m in results.metrics if (m.label, m.level) == ("cart", None))
    assert under_load.ratio.value == pytest.approx(1.1, abs=0.03)


def test_the_cause_comes_first_and_those_that_wait_for_it_last(tmp_path):
    results = gated(
        tmp_path, {"mean": "10%"}, None, {"starts": 2}, labels=SHOP | {"search": 3}
    ).results
    checks = failed(results)
    assert [check.role for check in checks] == ["cause", None, "victim", "victim", "victim"]
    assert checks[0].label == "search"
    assert checks[1].message.endswith("With one user, search is slower.")
    assert checks[2].message.endswith("probably waits for search.")


def test_it_says_so_when_it_cannot_tell_cause_from_victim(tmp_path):
    run = gated(tmp_path, {"mean": "10%"}, keys={"warmup": 0}, labels=SHOP | {"search": 3})
    assert not run.trials("one-user")
    labelled = [check for check in failed(run.results) if check.label]
    assert {check.role for check in labelled} == {"unknown"}
    assert "no one-user pass" in labelled[0].message


def test_a_level_of_one_user_takes_the_place_of_the_pass(tmp_path):
    run = gated(tmp_path, {"mean": "10%"}, keys={"users": [1, 8]}, labels=SHOP | {"cart": 3})
    assert not run.trials("one-user")
    assert (run.results.gate[0].label, run.results.gate[0].role) == ("cart", "cause")


def test_the_pass_is_in_no_figure_of_the_load_that_was_asked_for(tmp_path):
    run = gated(tmp_path, {"mean": "10%"})
    assert run.trials("one-user")
    assert {cell.level.users for cell in run.results.cells + run.results.labels} == {8}
    assert sum(t.requests for t in run.results.totals) == 400 * len(run.trials("measured"))


def test_a_rare_stall_fails_on_p99_and_not_on_the_median(tmp_path):
    limits, keys = {"p50": "10%", "p99": "25%"}, {"requests": 2000}
    results = gated(tmp_path, limits, keys=keys, stall=("cart", 50, 0.1)).results
    assert {check.metric for check in failed(results)} == {"p99"}
    assert results.gate[0].label == "cart"
    assert results.gate[0].role != "victim"


def test_memory_has_a_limit_of_its_own(tmp_path):
    results = gated(tmp_path, {"memory": "20%", "cpu": "20%"}, megabytes=1.5).results
    assert [(check.metric, round(check.ratio.value, 2)) for check in failed(results)] == [
        ("memory", 1.5)
    ]


@pytest.mark.parametrize(("limit", "fails"), [("50%", True), ("500%", False)])
def test_a_leak_is_warned_of_and_fails_once_it_is_past_the_limit(tmp_path, limit, fails):
    main = {"megabytes": 30}
    results = gated(tmp_path, {"memory": limit}, main, {"warmup": 5}, **main, leak=0.02).results
    assert "memory-leak" in {warning.code for warning in results.warnings}
    assert (results.gate_outcome == "failed") == fails
    assert results.gate[0].message.startswith("branch: memory keeps growing") == fails


@pytest.mark.parametrize("limits", [{"throughput": "10%"}, {"cpu": "10%"}])
def test_a_slower_server_breaks_a_limit_on_its_rate_or_its_cost(tmp_path, limits):
    (check,) = failed(gated(tmp_path, limits, rate=200).results)
    expected = {"throughput": 2 / 3, "cpu": 3 / 2}[check.metric]
    assert check.ratio.low < expected < check.ratio.high


def test_twins_pass_and_the_run_ends_once_that_is_shown(tmp_path):
    limits = dict.fromkeys(["throughput", "mean", "p50", "cpu", "memory"], "30%")
    run = gated(tmp_path, limits, keys={"max_time": 3000})
    assert run.results.gate_outcome == "passed"
    assert run.trials("measured")[-1].start <= 3


def test_an_open_limit_adds_starts_until_the_time_is_up(tmp_path):
    run = gated(tmp_path, {"mean": "5%"}, keys={"max_time": 120}, scatter=0.15)
    assert run.trials("measured")[-1].start > 3
    assert run.results.run.seconds < 120
    assert run.results.gate_outcome == "undecided"
    assert "raise comparison.max-time" in gate_view(run.results).advice


def test_failed_requests_end_the_run_after_one_start(tmp_path):
    def answer(server, count):
        return ERROR if count > 20 and count % 10 == 0 else ("200", "OK")

    run = gated(tmp_path, {"mean": "5%"}, answer=answer)
    assert run.trials("measured")[-1].start == 1
    assert "branch failed" in run.results.gate[0].message


@pytest.mark.parametrize(
    ("limits", "changes", "reason"),
    [
        ({"p99": "25%"}, {}, "p99 needs 500 so that 5 lie beyond it"),
        ({"p50": "25%"}, {"rate": 20_000}, "too quick for the clock"),
        ({"memory": "25%"}, {"url": True}, "not from a URL"),
    ],
)
def test_what_cannot_be_measured_is_undecided_and_says_why(tmp_path, limits, changes, reason):
    run = gated(tmp_path, limits, changes, {"max_time": 3000, "cross_check": False}, **changes)
    check = run.results.gate[0]
    assert (run.results.gate_outcome, check.passed) == ("undecided", True)
    assert reason in check.message
    assert run.trials("measured")[-1].start <= 3, "no longer run would decide it"


def test_a_stall_fails_even_where_the_baseline_is_too_quick_for_the_clock(tmp_path):
    quick, keys = {"rate": 8000, "labels": {"page": 1}}, {"requests": 1000, "cross_check": False}
    run = gated(tmp_path, {"p99": "25%"}, quick, keys, **quick, stall=("page", 50, 0.1))
    assert run.results.gate_outcome == "failed"


@pytest.mark.parametrize(("setting", "mishap"), [("pass", "skipped"), ("fail", "failure")])
def test_no_output_shows_undecided_as_a_pass(tmp_path, setting, mishap):
    results = gated(tmp_path, {"p99": "25%"}, keys={"if_undecided": setting}).results
    assert all(check.passed for check in results.gate) == (setting == "pass")
    assert "The gate is undecided" in summary_markdown(results)
    assert "gate passed" not in summary_markdown(results)
    case = etree.fromstring(junit_xml(results)).find(".//testcase[@name='branch: cart: p99']")
    assert case[0].tag == mishap


def test_a_run_that_was_cut_short_has_not_passed(tmp_path):
    whole = gated(tmp_path / "a", {"mean": "50%"}, keys={"rounds": 9})
    keys = {"rounds": 9, "cut_after": whole.trials("measured")[-3].id}
    cut = gated(tmp_path / "b", {"mean": "50%"}, keys=keys)
    assert (whole.results.gate_outcome, cut.results.gate_outcome) == ("passed", "undecided")
    resumed = gated(tmp_path / "b", {"mean": "50%"}, keys={"rounds": 9, "resume": cut})
    assert resumed.results.gate_outcome == "passed"


def test_limits_hold_at_a_rate_too(tmp_path):
    usual = {"rate": 300, "labels": SHOP}
    targets = {"a": Behaviour(**usual), "b": Behaviour(rate=300, labels=SHOP | {"cart": 2})}
    keys = {"rate": 100, "duration": 2, "fail_if_worse": "mean=20%,throughput=10%"}
    results = fake_run(tmp_path, targets, **keys).results
    assert [check.label for check in failed(results)][:1] == ["cart"]
    assert next(c for c in results.gate if c.metric == "throughput").outcome == "passed"


def test_judge_by_a_percentile_sees_a_stall_that_the_median_does_not(tmp_path):
    targets = {"a": Behaviour(rate=200), "b": Behaviour(rate=200, stall=("page", 50, 0.05))}

    def judged(percentile, requests=1000):
        place = tmp_path / f"{percentile}-{requests}"
        return fake_run(
            place, targets, judge_by=percentile, requests=requests, rounds=6, margin="8%"
        ).results

    assert judged("p50").comparisons[0].verdict == "equivalent"
    results = judged("P99")
    assert results.comparisons[0].verdict == "slower"
    assert results.comparisons[0].ratio.value == pytest.approx(10 / 60, rel=0.15)
    assert "as long as a to answer page requests at p99" in summary_markdown(results)
    few = judged("p99", 100).comparisons[0]
    assert few.verdict == "inconclusive"
    assert "p99 needs 500" in few.advice
