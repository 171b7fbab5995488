import math
import re

import pytest

from stackmeter.analysis.observations import Conditions
from stackmeter.analysis.statistics import LogEstimate
from stackmeter.analysis.verdicts import Evidence, PlanEvidence, judge
from tests.support.simulated_run import SimulatedRun


def seen(ratio, error, baseline_failed=None, target_failed=None, **target):
    sides = Conditions(baseline_failed), Conditions(target_failed, **target)
    return Evidence(LogEstimate(math.log(ratio), error, 1000), *sides)


def verdicts(overall, *levels):
    (judged,) = judge([PlanEvidence(overall, levels)], margin=0.05)
    return [judged.overall, *judged.levels]


@pytest.mark.parametrize(
    ("evidence", "expected"),
    [
        (seen(1.2, 0.02), "faster"),
        (seen(0.8, 0.02), "slower"),
        (seen(1.2, 0.2), "inconclusive"),
        (seen(1.1, 0.04), "inconclusive"),  # p = 0.02
        (seen(1.0, 0.028), "equivalent"),  # the 90% interval fits, though the 95% does not
        (seen(1.0, 0.031), "inconclusive"),
        (seen(1.03, 0.001), "equivalent"),  # certain, but too small to matter
        (seen(1.0, 0.01, generator_bound=True), "inconclusive"),
        (seen(1.2, 0.01, generator_bound=True), "faster"),
        (seen(1.2, 0.01, target_failed="failed"), "inconclusive"),
        (seen(0.8, 0.01, baseline_failed="failed"), "inconclusive"),
        (seen(1.0, 0.01, target_failed="failed"), "inconclusive"),
        (seen(0.8, 0.01, target_failed="failed"), "slower"),
        (seen(0.8, 0.01, lower_bound=True), "inconclusive"),
        (seen(1.2, 0.01, lower_bound=True), "faster"),
        (seen(1.2, None), None),
        (Evidence(None), "inconclusive"),
    ],
)
def test_a_plans_verdict_follows_the_rule(evidence, expected):
    assert verdicts(evidence) == [expected]


def test_a_plan_that_would_win_alone_does_not_among_several():
    borderline, nothing = PlanEvidence(seen(1.1, 0.035)), PlanEvidence(seen(1, 0.05))
    assert judge([borderline], 0.05)[0].overall == "faster"
    assert judge([borderline, *[nothing] * 9], 0.05)[0].overall == "inconclusive"


def test_a_level_needs_less_evidence_when_its_plan_has_a_winner():
    borderline = seen(1.1, 0.045)
    assert verdicts(seen(1.2, 0.01), borderline)[1] == "faster"
    assert verdicts(seen(1.04, 0.04), borderline)[1] == "inconclusive"


def test_the_strict_bar_for_a_level_is_shared_among_all_levels():
    strong = seen(1.1, 0.035)  # p = 0.007
    assert verdicts(seen(1.04, 0.04), strong)[1] == "faster"
    assert verdicts(seen(1.04, 0.04), strong, seen(1, 0.04))[1] == "inconclusive"


def test_targets_that_trade_places_are_not_equivalent():
    def rates(plan, target, level):
        return 1000 if target == "old" else {10: 1500, 50: 667}[level.users]

    overall, *levels = SimulatedRun(rates=rates, rounds=20, starts=10).analyse().comparisons
    assert [level.verdict for level in levels] == ["faster", "slower"]
    assert overall.verdict == "inconclusive"
    assert "differ at some load" in overall.advice


def test_quick_failures_do_not_make_a_target_faster():
    run = SimulatedRun(rates={"old": 1000, "new": 4000}, failing={"new": 0.5})
    for comparison in run.analyse().comparisons:
        assert comparison.verdict == "inconclusive"
        assert "new failed 50.0%" in comparison.advice


def test_a_target_with_no_success_gives_no_ratio():
    results = SimulatedRun(failing={"new": 1}).analyse()
    assert {comparison.ratio.value for comparison in results.comparisons} == {None}
    assert results.totals[1].throughput.value == 0


def test_cpu_time_is_compared_only_between_servers_that_were_kept_busy():
    cores = {"old": 0.6, "new": 0.3}
    ratio = SimulatedRun(rates=1000, target_cores=cores).analyse().comparisons[0].cpu_ratio
    assert ratio.low < 0.5 < ratio.high < 0.6
    results = SimulatedRun(rates=1000, generator_cores=0.98, target_cores=cores).analyse()
    assert {each.cpu_ratio for each in results.comparisons} == {None}
    assert "CPU time" not in results.comparisons[0].advice + results.warnings[0].message


def test_one_round_gives_ratios_and_no_verdict():
    comparisons = SimulatedRun(rounds=1).analyse().comparisons
    assert [(c.ratio.value > 1, c.ratio.low, c.verdict) for c in comparisons] == [
        (True, None, None)
    ] * 3


def test_a_single_target_gives_no_comparisons():
    results = SimulatedRun(rates={"only": 1000}).analyse()
    assert (len(results.cells), results.comparisons) == (2, [])


def test_the_advised_run_decides():
    options = {"rates": 1000, "users": [10], "requests": 50, "scatter": 0.03}
    first = SimulatedRun(**options, rounds=4, starts=2).analyse().comparisons[0]
    assert first.verdict == "inconclusive"
    advised = re.search(r"-o comparison.starts=(\d+) -o comparison.rounds=(\d+)", first.advice)
    longer = SimulatedRun(**options, starts=int(advised[1]), rounds=int(advised[2]))
    assert longer.analyse().comparisons[0].verdict == "equivalent"


@pytest.mark.parametrize(
    ("urls", "expected"), [([], "so near the 5% margin"), (["old", "new"], "never restarted")]
)
def test_advice_says_when_no_run_will_decide(urls, expected):
    run = SimulatedRun(rates={"old": 100, "new": 104.9}, scatter=0, start_spread=0, urls=urls)
    assert expected in run.analyse().comparisons[0].advice
