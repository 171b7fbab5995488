"""The one rule behind verdicts and the gate."""

import math
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stackmeter.analysis.caveats import Caveat
from stackmeter.analysis.comparisons import Comparison, Limit
from stackmeter.analysis.gate import GRAVITY
from stackmeter.analysis.judge import Look, decide
from stackmeter.analysis.metrics import METRICS
from stackmeter.analysis.ratios import Ratios
from stackmeter.analysis.statistics import LogEstimate
from tests.support.simulated_run import SimulatedRun

FLAW, LOWER_BOUND = Caveat("it", worse_by=math.inf), Caveat("it", better_by=math.inf)
HIDING, SMALL_JOB = Caveat("it", hides=True), Caveat("it", worse_by=math.log(1.25))


def seen(speed, error, baseline=None, target=None, **fields):
    cost = speed and LogEstimate(-math.log(speed), error, 1000)
    sides = ([caveat] if caveat else [] for caveat in (baseline, target))
    return Comparison("page", "old", "new", METRICS["throughput"], cost, *sides, **fields)


def verdicts(overall, *levels):
    (decision,) = decide([replace(overall, parts=levels)], margin=0.05)
    return [each.verdict for each in (decision, *decision.parts)]


@pytest.mark.parametrize(
    ("comparison", "expected"),
    [
        (seen(1.2, 0.02), "better"),
        (seen(0.8, 0.02), "worse"),
        (seen(1.2, 0.2), "inconclusive"),
        (seen(1.1, 0.04), "inconclusive"),  # p = 0.02
        (seen(1.0, 0.028), "equivalent"),  # the 90% interval fits, though the 95% does not
        (seen(1.0, 0.031), "inconclusive"),
        (seen(1.03, 0.001), "equivalent"),  # certain, but too small to matter
        (seen(1.0, 0.01, target=HIDING), "inconclusive"),
        (seen(1.2, 0.01, target=HIDING), "better"),
        (seen(1.2, 0.01, target=FLAW), "inconclusive"),
        (seen(0.8, 0.01, baseline=FLAW), "inconclusive"),
        (seen(1.0, 0.01, target=FLAW), "inconclusive"),
        (seen(0.8, 0.01, target=FLAW), "worse"),
        (seen(0.8, 0.01, target=LOWER_BOUND), "inconclusive"),
        (seen(1.2, 0.01, target=LOWER_BOUND), "better"),
        (seen(0.8, 0.01, baseline=SMALL_JOB), "inconclusive"),
        (seen(0.5, 0.01, baseline=SMALL_JOB), "worse"),
        (seen(1.2, None), None),
        (seen(None, None), "inconclusive"),
    ],
)
def test_a_verdict_follows_the_rule(comparison, expected):
    assert verdicts(comparison) == [expected]


@pytest.mark.parametrize(
    ("comparison", "expected"),
    [
        (seen(0.8, 0.01), "failed"),
        (seen(0.89, 0.02), "failed"),  # a real loss, though its interval reaches into the limit
        (seen(0.89, 0.1), "undecided"),
        (seen(0.92, 0.02), "undecided"),
        (seen(0.95, 0.01), "passed"),
        (seen(0.13, 0.01, SMALL_JOB, SMALL_JOB), "failed"),
        (seen(0.8, 0.01, SMALL_JOB, SMALL_JOB), "undecided"),
        (seen(1.0, 0.01, SMALL_JOB, SMALL_JOB), "undecided"),
        (seen(8.0, 0.01, target=FLAW), "undecided"),
        (seen(1.0, 0.01, parts=[seen(None, None)]), "undecided"),
        (seen(1.0, 0.01, parts=[seen(0.85, 0.05)]), "undecided"),
        (seen(1.0, 0.01, parts=[seen(0.7, 0.05)]), "failed"),
    ],
)
def test_a_limit_of_a_tenth_follows_the_rule(comparison, expected):
    (decision,) = decide([replace(comparison, limits=[Limit(None, 0.1)])], 0.05)
    assert decision.checks[0].outcome == expected


sizes = st.sampled_from([0, 0, 0.1, 1, math.inf])
caveats = st.builds(Caveat, st.just("it"), worse_by=sizes, better_by=sizes, hides=st.booleans())
simple = st.builds(
    seen,
    st.floats(-0.6, 0.4).map(math.exp),
    st.floats(0.002, 0.15),
    st.none() | st.none() | caveats,
    st.none() | st.none() | caveats,
    scatter=st.builds(Ratios, starts=st.integers(1, 5)),
)
limits = st.builds(Limit, st.sampled_from([None, "mean"]), st.floats(0, 0.5))
families = st.lists(
    st.builds(replace, simple, parts=st.lists(simple, max_size=2), limits=st.tuples(limits)),
    min_size=1,
    max_size=3,
)
looks = st.sampled_from([None, Look(), Look(plans=3)])
seeded = settings(derandomize=True, max_examples=150, deadline=None)


def changed(family, change):
    return [replace(change(each), parts=list(map(change, each.parts))) for each in family]


def leniency(family, look):
    return [GRAVITY.index(each.checks[0].outcome) for each in decide(family, 0.05, look)]


@seeded
@given(families, st.floats(0.001, 0.5), looks)
def test_making_a_target_slower_never_improves_its_outcome(family, loss, look):
    slower = changed(family, lambda c: replace(c, cost=replace(c.cost, mean=c.cost.mean + loss)))
    assert all(map(int.__le__, leniency(slower, look), leniency(family, look)))


@seeded
@given(families, caveats, st.sampled_from(["of_baseline", "of_target"]), looks)
def test_a_caveat_never_makes_a_pass_or_a_failure(family, caveat, side, look):
    doubted = changed(family, lambda c: replace(c, **{side: [*getattr(c, side), caveat]}))
    for before, after in zip(leniency(family, look), leniency(doubted, look), strict=True):
        assert after in (before, GRAVITY.index("undecided"))


@seeded
@given(families, looks)
def test_swapping_the_targets_mirrors_every_verdict(family, look):
    def swap(c):
        return replace(c, cost=c.cost.inverse(), of_baseline=c.of_target, of_target=c.of_baseline)

    there, back = (
        [part.verdict for each in decide(own, 0.05, look) for part in (each, *each.parts)]
        for own in (family, changed(family, swap))
    )
    assert back == [{"better": "worse", "worse": "better"}.get(each, each) for each in there]


@seeded
@given(families)
def test_what_an_early_look_decides_is_what_the_report_says(family):
    for early, last in zip(leniency(family, Look()), leniency(family, None), strict=True):
        assert early in (last, GRAVITY.index("undecided"))


def test_a_plan_that_would_win_alone_does_not_among_several():
    borderline, nothing = seen(1.1, 0.035), [seen(1, 0.05) for _ in range(9)]
    assert decide([borderline], 0.05)[0].verdict == "better"
    assert decide([borderline, *nothing], 0.05)[0].verdict == "inconclusive"


def test_a_level_needs_less_evidence_when_its_plan_has_a_winner():
    borderline = seen(1.1, 0.045)
    assert verdicts(seen(1.2, 0.01), borderline)[1] == "better"
    assert verdicts(seen(1.04, 0.04), borderline)[1] == "inconclusive"


def test_the_strict_bar_for_a_level_is_shared_among_all_levels():
    strong = seen(1.1, 0.035)  # p = 0.007
    assert verdicts(seen(1.04, 0.04), strong)[1] == "better"
    assert verdicts(seen(1.04, 0.04), strong, seen(1, 0.04))[1] == "inconclusive"


def test_an_interval_beyond_the_margin_that_names_no_winner_is_explained():
    def inconclusive(seed):
        run = SimulatedRun(rates={"old": 100, "new": 130}, users=[10], scatter=0.12, seed=seed)
        row = run.analyse().comparisons[0]
        return row if row.verdict == "inconclusive" and row.ratio.low > 1.05 else None

    row = next(filter(None, map(inconclusive, range(60))))
    assert "a winner needs 99% confidence" in row.advice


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
        assert "new failed" in comparison.advice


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
