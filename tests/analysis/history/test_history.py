import random
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest

from benchmarks.history import EPOCH, SimulatedHistory, at_commit, detections, false_steps
from stackmeter.analysis import history as trends
from stackmeter.analysis.history.order import PastResults
from stackmeter.analysis.history.shifts import Bar, level_shifts
from stackmeter.analysis.results import CrossCheck, Estimate
from stackmeter.config.loads import Level
from stackmeter.report.history.wording import worded
from tests.support.simulated_run import ENVIRONMENT, SimulatedRun

QUIET = SimulatedHistory(means=(0.02, 0.03), p99s=(0.1, 0.2))
SLOWED = replace(QUIET, slow_from=9)
BAR = Bar(alpha=0.001, size=0.05)


def analyse_history(*given):
    return worded(trends.analyse_history(*given))


def places(history):
    return [(step.previous, step.earliest, step.run, step.latest) for step in history.steps]


def trend(history, metric, label=None, one_user=False):
    wanted = metric, label, one_user
    return next(t for t in history.series[0].trends if (t.metric, t.label, t.one_user) == wanted)


def shifts_in(levels, error=0.02):
    values = np.array(levels) + np.random.default_rng(1).normal(0, 0.02, len(levels))
    found = level_shifts(values, np.full(len(levels), error), BAR)
    return [min(shift.misfit, key=shift.misfit.get) for shift in found]


def test_a_slow_commit_is_one_finding_that_leads_with_its_label():
    history = analyse_history(SLOWED.sources())
    (step,) = history.steps
    lead = step.moves[0]
    assert places(history) == [(8, 9, 9, 9)]
    assert step.commit == at_commit("branch", 9).commit
    assert (lead.label, lead.metric, lead.one_user, lead.worse) == ("cart", "mean", True, True)
    assert lead.ratio.low < 1.3 < lead.ratio.high
    assert len(step.moves) > 1 and all(move.worse for move in step.moves)


def test_a_label_that_only_waits_does_not_lead_however_far_it_moved():
    (step,) = analyse_history(replace(SLOWED, others=0.6).sources()).steps
    assert step.moves[0].label == "cart"
    assert max(move.ratio.value for move in step.moves) > 1.15 * step.moves[0].ratio.value


def test_false_steps_are_rare_and_true_ones_are_found():
    assert false_steps(SimulatedHistory(), 12) <= 1
    found, exact, named, others = detections(SimulatedHistory(means=(0.03, 0.06)), 11)
    assert min(found, exact, named) >= 10 and others <= 1


@pytest.mark.parametrize("place", range(16))
def test_a_single_outlier_is_no_step(place):
    assert shifts_in([3.0 * (run == place) for run in range(16)]) == []


def test_a_step_and_its_revert_are_both_found():
    assert shifts_in([0] * 6 + [0.4] * 5 + [0] * 6) == [6, 11]


def test_two_runs_at_the_new_level_are_enough():
    assert shifts_in([0] * 10 + [0.4] * 2) == [10]


def test_a_step_within_the_margin_or_the_runs_own_intervals_is_not_marked():
    assert shifts_in([0] * 100 + [0.04] * 100) == []
    assert shifts_in([0] * 8 + [0.15] * 8) == [8]
    assert shifts_in([0] * 8 + [0.15] * 8, error=0.3) == []


def test_neighbouring_commits_that_slow_different_labels_are_two_findings():
    sources = replace(SLOWED, others=0, loaded=(0.4, 0.4)).sources()
    for row in (row for source in sources[10:] for row in source.results.metrics):
        if row.label == "list":
            row.ratio = Estimate(**{part: value * 1.6 for part, value in row.ratio})
    steps = analyse_history(sources).steps
    assert [(step.run, step.moves[0].label) for step in steps] == [(9, "cart"), (10, "list")]


def test_runs_are_ordered_by_commit_and_otherwise_by_when_they_began():
    sources = [
        source._replace(began=EPOCH - timedelta(hours=place))
        for place, source in enumerate(QUIET.sources()[:4])
    ]
    paths = [source.path for source in sources]
    assert [run.path for run in analyse_history(sources[::-1]).runs] == paths
    sources[2].results.run.targets[1].committed = None
    assert [run.path for run in analyse_history(sources).runs] == paths[::-1]


@pytest.mark.parametrize("baseline", ["fixed", "previous"])
def test_commits_of_one_second_follow_their_baselines_or_else_their_runs(baseline):
    sources = replace(QUIET, runs=6, baseline=baseline).sources()
    paths = [source.path for source in sources]
    for place, source in enumerate(sources):
        source.results.run.targets[1].committed = EPOCH
        if baseline == "previous":
            sources[place] = source._replace(began=EPOCH - timedelta(hours=place))
    random.Random(1).shuffle(sources)
    history = analyse_history(sources)
    assert [run.path for run in history.runs] == paths
    assert history.guessed_order == (baseline == "fixed")


@pytest.mark.parametrize(
    ("baseline", "basis"), [("fixed", "fixed"), ("previous", "chained"), ("moving", "own")]
)
def test_the_basis_follows_the_baselines_and_each_shows_a_lasting_step(baseline, basis):
    history = analyse_history(replace(SLOWED, baseline=baseline, alone=0.8).sources())
    values = [point.figure.value for point in trend(history, "mean", "cart", True).points]
    assert history.series[0].basis == basis
    assert [step.run for step in history.steps] == [9]
    assert np.mean(values[9:]) / np.mean(values[:9]) == pytest.approx(1.8, rel=0.15)


def test_one_wild_link_in_a_chain_is_no_step():
    sources = replace(QUIET, baseline="previous").sources()
    for row in sources[8].results.metrics:
        row.ratio = Estimate(**{part: value * 2 for part, value in row.ratio})
        row.target_value *= 2
    assert analyse_history(sources).steps == []


@pytest.mark.parametrize(("baseline", "coincides"), [("moving", []), ("fixed", [["machine"]])])
def test_a_new_machine_makes_no_step_in_own_figures_and_is_named_beside_a_ratios(
    baseline, coincides
):
    sources = replace(SLOWED, baseline=baseline, alone=1, others=1).sources()
    for source in sources[9:]:
        source.results.environment = source.results.environment.model_copy(update={"cores": 1})
    history = analyse_history(sources)
    assert [(c.run, c.kind, c.differences) for c in history.changes] == [
        (9, "machine", {"cores": ("2", "1")})
    ]
    assert [step.coincides for step in history.steps] == coincides


@pytest.mark.parametrize(("users", "steps"), [(8, 1), (50, 0)])
def test_other_users_are_a_change_of_load_but_longer_trials_are_not(users, steps):
    sources = SLOWED.sources()
    for source in sources[9:]:
        source.results.run.plans[0].levels = [Level(users=users, requests=999)]
    history = analyse_history(sources)
    assert (len(history.steps), len(history.changes)) == (steps, 1 - steps)


def test_failures_and_runs_cut_short_have_no_points_and_widen_a_step_beside_them():
    sources = SLOWED.sources()
    sources[3].results.totals[0].failed = 1000
    sources[8].results.complete = False
    sources[9].results.totals[1].failed = 1000
    sources[13].results.totals.pop()
    history = analyse_history(sources)
    assert list(history.series[0].left_out) == [3, 8, 9, 13]
    assert not {p.run for t in history.series[0].trends for p in t.points} & {3, 8, 9, 13}
    assert places(history) == [(7, 8, 10, 10)]


def test_runs_of_one_commit_do_not_blame_it():
    sources = SLOWED.sources()
    for source in sources:
        source.results.run.targets[1] = at_commit("branch", 1)
    assert [step.commit for step in analyse_history(sources).steps] == [None]


def test_targets_named_after_their_commits_make_one_series():
    def named(run):
        rates = {"first": 1000, f"c{run}": 1000}
        results = SimulatedRun(rates=rates, users=[4], requests=20, rounds=3).analyse()
        results.run.targets[1] = at_commit(f"c{run}", run)
        return PastResults(str(run), EPOCH, results)

    history = analyse_history([named(run) for run in range(3)])
    assert len(history.series) == 1 and len(trend(history, "throughput").points) == 3


def test_wrks_ratio_stands_and_is_not_set_against_jmeters():
    sources = QUIET.sources()
    for source in sources[8:]:
        rate = Estimate(value=1)
        row = dict(source.results.comparisons[0]) | {"ratio": Estimate(value=2, low=1.9, high=2.1)}
        check = CrossCheck(
            **row | {"generator": "wrk"}, baseline_throughput=rate, target_throughput=rate
        )
        source.results.cross_checks = [check]
    history = analyse_history(sources)
    assert trend(history, "throughput").points[-1].figure.value == 2
    assert history.steps == []


def test_a_tick_of_the_clock_is_no_step_in_a_percentile():
    sources = replace(QUIET, runs=40, baseline="moving").sources()
    for place, source in enumerate(sources):
        source.results.totals[1].latency_ms.p50 = 2 + (place >= 20)
    assert analyse_history(sources).steps == []


def test_runs_of_one_target_show_their_own_figures():
    def alone(run):
        rates = {"shop": 1000 if run < 4 else 500}
        results = SimulatedRun(rates=rates, users=[4], requests=40, seed=run).analyse()
        results.environment = ENVIRONMENT.model_copy(update={"memory_bytes": (8 << 30) - run})
        return PastResults(str(run), EPOCH + timedelta(days=run), results)

    history = analyse_history([alone(run) for run in range(8)])
    assert (history.series[0].basis, history.order, history.changes) == ("own", "began", [])
    assert trend(history, "throughput").points[0].figure.value == pytest.approx(1000, rel=0.1)
    assert [(step.run, step.moves[0].worse) for step in history.steps] == [(4, True)]
