import pytest

from stackmeter.analysis.trials import Run
from stackmeter.errors import StackmeterError
from stackmeter.report.results.two_runs import compare_runs
from tests.support.result_files import warned
from tests.support.simulated_run import ENVIRONMENT, SimulatedRun


def compared(old, new, **both):
    runs = (
        Run(*SimulatedRun(**{"seed": seed, **both, **fields}).build(), f"run-{seed}")
        for seed, fields in enumerate((old, new))
    )
    return compare_runs(*runs, "stackmeter compare")


def overall(results):
    return {(c.baseline, c.target): c for c in results.comparisons if c.level is None}


def test_each_target_is_set_against_its_earlier_self():
    results = compared({"rates": {"a": 1000, "b": 2000}}, {"rates": {"b": 1400, "a": 1000}})
    a, b = overall(results)["a (old)", "a (new)"], overall(results)["b (old)", "b (new)"]
    assert a.ratio.low < 1 < a.ratio.high
    assert a.verdict in ("equivalent", "inconclusive")
    assert b.ratio.low < 0.7 < b.ratio.high
    assert b.verdict == "slower"
    assert [c.level.users for c in results.comparisons if c.level] == [10, 50, 10, 50]
    assert "weaker evidence" in warned(results)["not-interleaved"].symptom
    assert results.two_runs.differences == []


def test_lone_targets_match_whatever_their_names():
    results = compared({"rates": {"v1": 1000}}, {"rates": {"v2": 1500}})
    assert overall(results)["v1 (old)", "v2 (new)"].verdict == "faster"


def test_what_only_one_run_measured_is_listed_and_left_out():
    old = {"rates": {"a": 1000, "b": 1000}, "users": [10, 20]}
    results = compared(old, {"rates": {"a": 1000}, "users": [10], "plans": ["page", "file"]})
    assert {(total.target, total.trials) for total in results.totals} == {
        ("a (old)", 6),
        ("a (new)", 6),
    }
    assert sorted(results.two_runs.old.unmatched)[0] == "a on page at 20 users, 200 requests"
    assert results.two_runs.new.unmatched == ["a on file at 10 users, 200 requests"]


def test_differences_in_environment_and_settings_are_listed():
    later = ENVIRONMENT.model_copy(update={"cores": 8, "versions": {"stackmeter": "0.1.0"}})
    new = {"manifest": {"environment": later}, "settings": {"warmup": 0}}
    results = compared({}, new, rounds=2)
    assert {(each.name, each.old, each.new) for each in results.two_runs.differences} == {
        ("cores", "2", "8"),
        ("versions.JMeter", "5.6.3", None),
        ("warmup", None, "0"),
    }


def test_more_rounds_on_one_start_do_not_make_a_small_difference_certain():
    common = {"rounds": 30, "scatter": 0.005, "start_spread": 0, "users": [10], "urls": ["a"]}
    results = compared({"rates": {"a": 1000}}, {"rates": {"a": 1060}}, **common)
    assert results.comparisons[0].verdict == "inconclusive"


def test_a_run_that_failed_quickly_is_not_faster():
    results = compared({"rates": {"a": 1000}}, {"rates": {"a": 4000}, "failing": 0.2})
    assert results.comparisons[0].verdict == "inconclusive"
    assert "a (new) failed" in warned(results)["failures"].symptom


def test_every_warning_says_which_run_it_is_about_and_spells_options_as_that_run_did():
    typed = {"manifest": {"command": "stackmeter run http://127.0.0.1/"}, "settings": {"warmup": 0}}
    warnings = warned(
        compared({"rates": {"a": 900}, "failing": 0.1, "reach": 0.5}, typed | {"rates": {"a": 900}})
    )
    assert warnings["failures"].symptom.startswith("a (old) failed")
    assert "comparison.requests" in warnings["concurrency-not-reached"].remedy
    assert warnings["not-warm"].message.startswith("In the new run: The targets")
    assert "Leave --warmup unset" in warnings["not-warm"].remedy


def test_one_round_gives_no_verdict():
    assert {each.verdict for each in compared({}, {}, rounds=1).comparisons} == {None}


def test_runs_with_nothing_in_common_are_refused_with_what_each_has():
    with pytest.raises(StackmeterError, match=r"run-0 has page, and run-1 has file"):
        compared({}, {"plans": ["file"]}, rounds=1)


def test_a_latency_is_never_set_against_a_throughput():
    old, new = (Run(*SimulatedRun().build()) for _ in range(2))
    new.manifest.plans[0].by_latency = True
    with pytest.raises(StackmeterError, match="judge-by"):
        compare_runs(old, new, "stackmeter compare")
