"""Made-up runs at arrival rates, against servers that answer one request at a time."""

import numpy as np
import polars as pl

from stackmeter.analysis.objective import judge_probe
from stackmeter.config.loads import Rate
from stackmeter.config.objective import Objective
from stackmeter.measuring.loads.capacity import Search, step_of
from stackmeter.samples.table import SCHEMA
from stackmeter.store.records import Arrivals, PlanRecord, Trial, Usage
from tests.support.simulated_run import BEGAN, ENVIRONMENT, SimulatedRun

OBJECTIVE = Objective(percentile=99, limit_ms=100, failures=0.01)


def queued(level, capacity, trial=1, base_ms=2, failing=0):
    due = np.arange(level.requests) / level.rate * 1000
    waits = np.maximum(0, np.arange(level.requests) / capacity * 1000 - due) + base_ms
    success = np.arange(level.requests) >= failing * level.requests
    columns = {"start": due.astype(int) + trial * 10_000, "elapsed": waits.astype(int)}
    return (
        pl.DataFrame(columns | {"success": success})
        .with_columns(trial=trial, label=pl.lit("page"), bytes=100, transaction=False)
        .with_columns(cause=pl.when(~pl.col("success")).then(pl.lit("500")))
        .select(SCHEMA.names())
        .cast(SCHEMA)
    )


def trial_of(samples, level, target="old", round_=1, generator_cores=0.3, **arrivals):
    start, end = samples["start"].min(), (samples["start"] + samples["elapsed"]).max()
    seconds, failed = max((end - start) / 1000, level.duration), (~samples["success"]).sum()
    counts = {"succeeded": samples.height - failed, "unsent": 0, "late": 0, "worst_late_ms": 0}
    return Trial(
        **{"id": samples["trial"][0], "kind": "measured", "plan": "page", "target": target},
        **{"level": level, "start": (round_ + 1) // 2, "round": round_, "seconds": seconds},
        began=BEGAN.timestamp() + start / 1000,
        requests=samples.height,
        failed=failed,
        mean_latency_ms=samples["elapsed"].mean(),
        generator_usage=Usage(cpu_seconds=generator_cores * seconds),
        arrivals=Arrivals(seconds=seconds, **counts | arrivals),
    )


def run_at_rates(capacities, rates, **arrivals):
    levels = [Rate(rate=rate, duration=2) for rate in rates]
    trials, frames = [], []
    for level in levels:
        for round_ in range(1, 7):
            for target, capacity in capacities.items():
                frames.append(queued(level, capacity, len(trials) + 1, base_ms=5 + round_ % 2))
                trials.append(trial_of(frames[-1], level, target, round_, **arrivals))
    return _manifest(capacities, levels=levels), trials, pl.concat(frames)


def searched_run(capacities, top_rate=100_000, settings=None):
    random, trials, frames = np.random.default_rng(1), [], []
    for round_ in range(1, 7):
        for target, usual in capacities.items():
            search, found = Search(step_of(usual / 4), 16, top_rate), None
            capacity = usual * random.lognormal(0, 0.02)
            while not found:
                level = Rate(rate=search.rate, duration=2)
                frames.append(samples := queued(level, capacity, len(trials) + 1))
                trials.append(trial := trial_of(samples, level, target, round_))
                trial.probe = judge_probe(OBJECTIVE, trial, [samples, samples], ENVIRONMENT)
                found = trial.probe.found = search.record(trial.probe)
    manifest = _manifest(capacities, settings, levels=[], objective=OBJECTIVE)
    return manifest, trials, pl.concat(frames)


def _manifest(capacities, settings=None, **plan):
    record = PlanRecord(name="page", samples="page.jtl", max_users=1000, by_latency=True, **plan)
    options = {"settings": settings or {}, "manifest": {"plans": [record]}}
    return SimulatedRun(rates=capacities, rounds=1, **options).build()[0]
