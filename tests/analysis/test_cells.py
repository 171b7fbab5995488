import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stackmeter.analysis.sample_figures import failures_of, latency_of, peak_concurrency
from stackmeter.analysis.statistics import interval_across_starts
from stackmeter.report.results import analyse
from stackmeter.samples.recorded import read_run_samples
from tests.support.simulated_run import SimulatedRun

quick = settings(derandomize=True, max_examples=40, deadline=None)


def test_a_reader_can_recompute_every_throughput():
    results = SimulatedRun(scatter=0.3, failing={"new": 0.2}).analyse()
    for cell in results.cells + results.totals:
        rate = cell.throughput
        assert rate.value == pytest.approx((cell.requests - cell.failed) / cell.seconds)
        assert rate.low < rate.value < rate.high
    assert [(total.requests, total.failed) for total in results.totals] == [(2400, 0), (2400, 480)]


def test_a_run_folder_gives_the_same_results_as_the_run_it_holds(tmp_path):
    run = SimulatedRun(labels=["read", "write"], transaction="visit", rounds=2)
    folder = run.write(tmp_path)
    manifest = folder.read_manifest()
    samples = read_run_samples(folder, manifest)
    assert analyse(manifest, folder.read_trials(), samples) == run.analyse()


def test_only_measured_trials_and_their_samples_count():
    manifest, trials, samples = SimulatedRun().build()
    trials[0].kind = "warmup"
    unrecorded = trials.pop()
    gone = pl.col("trial").is_in([trials[0].id, unrecorded.id])
    whole = analyse(manifest, trials, samples)
    measured = analyse(manifest, trials[1:], samples.filter(~gone))
    covers_warmup = {"memory": True, "run": {"passes"}}
    assert whole.model_dump(exclude=covers_warmup) == measured.model_dump(exclude=covers_warmup)


def test_an_invalid_trial_gives_no_rate_and_no_ratio():
    manifest, trials, samples = SimulatedRun(scatter=0, start_spread=0).build()
    trials[0].invalid, trials[0].seconds = "a thread died", 60
    results = analyse(manifest, trials, samples)
    assert results.trials[0].throughput is None
    assert [t.throughput.value for t in results.totals] == pytest.approx([1000, 1300], rel=0.01)
    assert results.comparisons[0].ratio.value == pytest.approx(1.3, rel=0.01)


def test_a_plan_with_one_kind_of_request_has_no_labels():
    assert SimulatedRun(rounds=1).analyse().labels == []


def test_transactions_are_shown_apart_and_not_counted_as_requests():
    options = {"rates": {"only": 1000}, "users": [10], "labels": ["read", "write"]}
    results = SimulatedRun(**options, transaction="visit").analyse()
    assert results.cells == SimulatedRun(**options).analyse().cells
    assert [(label.label, label.transaction, label.requests) for label in results.labels] == [
        ("read", False, 1200),
        ("write", False, 1200),
        ("visit", True, 1200),
    ]
    assert results.labels[0].throughput.value == pytest.approx(
        results.cells[0].throughput.value / 2
    )


def test_cpu_time_and_memory_are_given_for_each_side():
    run = SimulatedRun(rates={"a": 500}, target_cores=0.6, database_cores=0.3, generator_cores=0.2)
    cell = run.analyse().cells[0]
    for usage, ms in (cell.target_usage, 1.2), (cell.database_usage, 0.6):
        assert usage.cpu_ms_per_request.low < ms < usage.cpu_ms_per_request.high < ms * 1.25
    assert cell.generator_usage.cores_busy == pytest.approx(0.2, rel=0.05)
    assert cell.database_usage.peak_bytes == 400 << 20


def test_what_was_not_read_is_unknown():
    cell = SimulatedRun(urls=["old"], rounds=1).analyse().cells[0]
    assert (cell.target_usage, cell.database_usage, cell.throughput.low) == (None, None, None)


@pytest.mark.parametrize("finished", [0, 1, 2, 5, 11])
def test_a_run_cut_short_reports_the_trials_that_finished(finished):
    results = SimulatedRun(plans=["a", "b"], cut_after=finished).analyse()
    assert not results.complete
    assert sum(cell.trials for cell in results.cells) == len(results.trials) == finished


@quick
@given(st.lists(st.integers(0, 2**31 - 1), min_size=1, max_size=300))
def test_percentiles_are_by_nearest_rank(elapsed):
    found, ranked = latency_of(pl.Series(elapsed, dtype=pl.Int32)), sorted(elapsed)
    expected = [ranked[math.ceil(len(ranked) * p / 100) - 1] for p in (50, 90, 95, 99)]
    assert [found.p50, found.p90, found.p95, found.p99] == expected
    assert (found.min, found.max) == (ranked[0], ranked[-1])
    assert found.mean == pytest.approx(sum(elapsed) / len(elapsed))


@quick
@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 9)), min_size=1))
def test_concurrency_is_the_most_requests_in_flight_in_any_millisecond(spans):
    samples = pl.DataFrame(spans, schema=["start", "elapsed"], orient="row")
    in_flight = [sum(start <= ms < start + took for start, took in spans) for ms in range(30)]
    assert peak_concurrency(samples) == max(1, *in_flight)


def test_many_different_causes_are_summed_up():
    causes = ["timeout"] * 5 + [f"wrong body {n}" for n in range(100)]
    alike = {"success": False, "label": "page", "status": "200", "assertion": None}
    found = failures_of(pl.DataFrame({"cause": causes, **alike}))
    assert (found[0].cause, found[0].count, len(found)) == ("timeout", 5, 21)
    assert sum(failure.count for failure in found) == 105


def test_a_url_targets_interval_does_not_depend_on_how_its_rounds_were_numbered():
    manifest, trials, samples = SimulatedRun(urls=["old"], scatter=0, start_spread=0).build()
    rate = analyse(manifest, trials, samples).cells[0].throughput
    assert rate.high / rate.value == pytest.approx(1.04, abs=0.002)  # 1.96 times the assumed 2%
    for trial in trials:
        trial.start = 1
    assert analyse(manifest, trials, samples).cells[0].throughput == rate


@pytest.mark.parametrize("spread", [0, 0.02, 0.04])
def test_an_interval_from_two_starts_is_useful_and_mostly_holds_the_truth(spread):
    random, held = np.random.default_rng(1), []
    for _ in range(1000):
        starts = np.exp(random.normal(0, spread, (2, 1)) + random.normal(0, 0.04, (2, 3)))
        found = interval_across_starts(starts.mean(), starts.tolist())
        if found.low:
            assert found.high < 3 * found.low
            held.append(found.low <= 1 <= found.high)
    assert len(held) > 950
    assert np.mean(held) > (0.95 if spread <= 0.02 else 0.85)


def test_two_starts_that_disagree_give_no_interval():
    results = SimulatedRun(starts=2, start_spread=0.5, urls=["old"]).analyse()
    kept_running, restarted = results.totals
    assert (restarted.throughput.high, restarted.too_few_starts) == (None, True)
    assert restarted.mean_latency_ms.high is None
    assert kept_running.throughput.high and not kept_running.too_few_starts


def test_requests_that_an_older_run_left_out_of_its_counts_are_taken_from_its_samples():
    manifest, trials, samples = SimulatedRun(rounds=1, manifest={"format": 1}).build()
    whole = analyse(manifest, trials, samples).cells
    for trial in trials:
        trial.requests -= 60
    assert [(c.requests, c.throughput) for c in analyse(manifest, trials, samples).cells] == [
        (c.requests, c.throughput) for c in whole
    ]
