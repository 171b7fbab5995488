"""Claims are judged on made-up runs whose truth is known."""

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stackmeter.config.loads import Level
from stackmeter.config.study import Study
from stackmeter.report.results import analyse
from stackmeter.report.sections.study import found
from tests.support.simulated_run import ENVIRONMENT, SimulatedRun

CLAIM = {"says": "It wins.", "plan": "page", "target": "new", "expect": "higher", "against": "old"}
HELD_BACK = {
    "generator_cores": {"old": 0.4, "new": 0.99},
    "target_cores": {"old": 0.97, "new": 0.5},
}


def run_of(*claims, scale=None, figures=(), environment=ENVIRONMENT, **run):
    study = Study(
        title="Old against new",
        citation="Unpublished.",
        targets={"old": "The old one", "new": "The new one"},
        plans={"page": {"users": [10, 50], "requests": [200], **(scale or {})}},
        figures=figures,
        claims=[CLAIM | claim for claim in claims],
    )
    return SimulatedRun(manifest={"study": study, "environment": environment}, **run)


def judged(claim, new=2000, **run):
    [result] = run_of(claim, **{"rates": {"old": 1000, "new": new}, **run}).analyse().study.claims
    return result


def word(finding):
    return finding.doubt or finding.outcome


def test_a_run_with_no_study_has_no_findings():
    assert SimulatedRun().analyse().study is None


@pytest.mark.parametrize(
    ("expect", "new", "finding"),
    [
        ("higher", 2000, "reproduced"),
        ("higher", 500, "contradicted"),
        ("lower", 500, "reproduced"),
        ("lower", 2000, "contradicted"),
        ("level", 1100, "reproduced"),
        ("level", 1250, "interval-too-wide"),
        ("level", 500, "contradicted"),
    ],
)
def test_a_direction_is_judged_by_the_side_that_the_interval_is_on(expect, new, finding):
    result = judged({"expect": expect}, new)

    assert word(result.direction) == finding
    assert result.ratio.low < new / 1000 < result.ratio.high
    assert result.size is None


@pytest.mark.parametrize(
    ("size", "finding"),
    [
        ({"about": 2}, "reproduced"),
        ({"about": 5}, "contradicted"),
        ({"about": 1.3}, "contradicted"),
        ({"about": 2.5}, "interval-too-wide"),
        ({"at-least": 1.5}, "reproduced"),
        ({"at-least": 2}, "interval-too-wide"),
        ({"at-least": 3}, "contradicted"),
    ],
)
@pytest.mark.parametrize("way", [{}, {"metric": "mean-latency", "expect": "lower"}])
def test_a_size_is_judged_apart_from_its_direction(size, finding, way):
    result = judged(size | way)

    assert (word(result.direction), word(result.size)) == ("reproduced", finding)


def test_a_lead_in_the_estimate_alone_decides_nothing():
    result = judged({}, 1100, scatter=0.4, seed=2)

    assert abs(result.ratio.value - 1) > 0.05
    assert word(result.direction) == "interval-too-wide"
    assert word(judged({}, rounds=1).direction) == "interval-too-wide"


def test_equivalent_targets_neither_reproduce_nor_contradict_a_lead():
    result = judged({}, 1000, rounds=12, starts=6, scatter=0.01, start_spread=0)

    assert word(result.direction) == "within-margin"


def test_a_winner_that_the_generator_held_back_has_won_by_at_least_that_much():
    assert word(judged({}, **HELD_BACK).direction) == "reproduced"
    assert word(judged({"at-least": 1.5}, **HELD_BACK).size) == "reproduced"
    assert word(judged({"about": 1.3}, **HELD_BACK).size) == "contradicted"
    for times in (2, 5):
        assert word(judged({"about": times}, **HELD_BACK).size) == "generator-bound"
    slower = {"metric": "mean-latency", "expect": "lower", "about": 5}
    assert word(judged(slower, **HELD_BACK).size) == "generator-bound"


def test_a_target_that_the_generator_held_back_has_neither_lost_nor_tied():
    assert word(judged({}, 500, **HELD_BACK).direction) == "generator-bound"
    assert word(judged({"expect": "level"}, 1000, **HELD_BACK).direction) == "generator-bound"


def test_cpu_time_per_request_of_a_target_that_was_held_back_is_an_upper_bound():
    result = judged({"metric": "cpu-per-request", "expect": "lower", "about": 4}, **HELD_BACK)

    assert (word(result.direction), word(result.size)) == ("reproduced", "generator-bound")


@pytest.mark.parametrize(("metric", "expect"), [("throughput", "higher"), ("total-time", "lower")])
def test_a_claim_about_rates_goes_by_the_cross_check_and_says_so(metric, expect):
    claim = {"metric": metric, "expect": expect, "about": 2}
    result = judged(claim, 900, wrk_rates={"old": 5000, "new": 10000}, **HELD_BACK)

    assert (word(result.direction), word(result.size)) == ("reproduced", "reproduced")
    assert result.generator == "wrk"
    assert "with wrk" in found(result)


def test_a_target_that_fails_reproduces_nothing():
    assert word(judged({}, failing={"new": 0.1}).direction) == "failures"


@pytest.mark.parametrize(
    ("claim", "run", "missing"),
    [
        ({}, {"plans": ["record"]}, "not run on page"),
        ({}, {"rates": {"old": 1000}}, "new was not run"),
        ({"users": 250}, {}, "at 250 users"),
        ({"metric": "mean-latency", "label": "put"}, {}, "of put"),
        ({"metric": "cpu-use"}, {"urls": ["new"]}, "cpu-use"),
        ({"holds": "at-every-level"}, {"users": [10]}, "not run at 50 users"),
    ],
)
def test_what_was_not_run_is_named(claim, run, missing):
    finding = judged(claim, **run).direction

    assert finding.doubt == "not-run"
    assert missing in finding.reason


def test_a_claim_that_needs_more_cores_is_untestable_until_the_targets_have_them():
    claim = {"needs-cores": 4, "about": 2}
    wide = ENVIRONMENT.model_copy(update={"target_cpus": [1, 2, 3, 4]})

    result = judged(claim)
    assert word(result.direction) == word(result.size) == "untestable-here"
    assert word(judged(claim, environment=wide).size) == "reproduced"


@pytest.mark.parametrize(
    ("holds", "lost_at", "finding"),
    [
        ("at-every-level", (), "reproduced"),
        ("at-every-level", (50,), "contradicted"),
        ("at-nearly-every-level", (50,), "reproduced"),
        ("at-nearly-every-level", (40, 50), "contradicted"),
        ("overall", (40, 50), "reproduced"),
    ],
)
def test_a_claim_about_levels_counts_them(holds, lost_at, finding):
    def rates(_plan, target, level):
        return 1000 if target == "old" else 600 if level.users in lost_at else 3000

    result = judged({"holds": holds}, rates=rates, users=[10, 20, 30, 40, 50])

    assert word(result.direction) == finding


def test_a_target_can_be_set_against_itself_under_another_load():
    claim = {"against": "new", "users": 50, "against-users": 10, "about": 5}

    result = judged(claim, rates=lambda _plan, _target, level: 100 * level.users)

    assert (word(result.direction), word(result.size)) == ("reproduced", "reproduced")


def test_a_claim_about_one_label_ignores_the_others():
    claims = [{"metric": "mean-latency", "label": label} for label in ("put", "get")]
    run = run_of(*claims, labels=["put", "get"], rates={"old": 1000, "new": 1000})
    manifest, trials, samples = run.build()
    slowed = pl.col("trial").is_in([t.id for t in trials if t.target == "new"])
    factor = pl.when(slowed, label="put").then(3).otherwise(1)

    put, get = analyse(
        manifest, trials, samples.with_columns(pl.col("elapsed") * factor)
    ).study.claims

    assert put.ratio.low < 3 < put.ratio.high
    assert get.ratio.low < 1 < get.ratio.high


@settings(derandomize=True, max_examples=10, deadline=None)
@given(new=st.floats(500, 3000), about=st.floats(1.1, 4), seed=st.integers(0, 99))
def test_a_claim_put_the_other_way_round_gets_the_same_findings(new, about, seed):
    mirrored = {"target": "old", "expect": "lower", "against": "new", "about": about}
    run = run_of({"about": about}, mirrored, rates={"old": 1000, "new": new}, seed=seed)

    first, second = run.analyse().study.claims

    assert (word(first.direction), word(first.size)) == (word(second.direction), word(second.size))


def test_published_figures_stand_beside_the_nearest_level_that_was_run():
    values = {"old": [8, 80, 9, 90], "new": [2, 20, 3, 30]}
    table = {"plan": "page", "metric": "total-time", "unit": "seconds", "values": values}
    scale = {"users": [10, 99], "requests": [200, 2000]}
    run = run_of(scale=scale, figures=[table], rates={"old": 1000, "new": 2000})

    exact, larger, *unrun = run.analyse().study.figures[0].rows

    assert (exact.published, exact.published_ratio) == ([8, 2], 0.25)
    assert exact.our_ratio.low < 0.5 < exact.our_ratio.high
    assert exact.our_level == larger.our_level == Level(users=10, requests=200)
    assert [(row.our_level, row.our_ratio.value) for row in unrun] == [(None, None)] * 2


def test_a_departure_from_the_studys_scale_is_stated_unasked():
    scale = {"requests": [5000], "keepalive": False, "properties": {"n": 20}}

    assert run_of().analyse().study.scale == []
    assert run_of(plans=["other"]).analyse().study.scale == ["page was not run."]
    assert run_of(scale=scale).analyse().study.scale == [
        "page ran with 200 requests a trial (the study: 5000); keep-alive on, unlike the study; "
        "n = the plan's default (the study: 20)."
    ]


def test_versions_and_cores_are_among_the_differences():
    differences = run_of().analyse().study.differences

    assert "old (runtime 1.0) stands in for: The old one." in differences
    assert any("one core" in difference for difference in differences)


@pytest.mark.parametrize(
    ("users", "cores", "direction", "size", "verdict"),
    [
        (1, 0.9, "reproduced", "generator-bound", "slower"),
        (1, {"old": 0.1, "new": 0.9}, "generator-bound", "contradicted", "inconclusive"),
        (10, 0.9, "generator-bound", "generator-bound", "inconclusive"),
    ],
)
def test_with_one_user_a_busy_jmeter_hides_the_size_of_a_gap_but_not_its_direction(
    users, cores, direction, size, verdict
):
    claim = {"metric": "mean-latency", "at_least": 2}
    options = {"rates": {"old": 300, "new": 250}, "users": [users], "generator_cores": cores}
    results = run_of(claim, target_cores=0.3, **options).analyse()
    [result] = results.study.claims

    assert (word(result.direction), word(result.size)) == (direction, size)
    assert results.comparisons[0].verdict == verdict


def test_with_one_user_a_busy_jmeter_still_allows_no_tie_and_no_pass():
    options = {"rates": {"old": 300, "new": 300}, "users": [1], "generator_cores": 0.9}
    gate = {"fail_if_slower": 0.1}
    results = run_of({"expect": "level"}, rounds=12, settings=gate, **options).analyse()

    assert word(results.study.claims[0].direction) == "generator-bound"
    assert (results.comparisons[0].verdict, results.gate_outcome) == ("inconclusive", "undecided")
