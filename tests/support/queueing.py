"""Made-up runs at arrival rates, against servers that answer one request at a time."""

from copy import deepcopy
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from stackmeter.config.loads import Rate
from stackmeter.config.objective import Objective
from stackmeter.samples.recorded import read_run_samples
from stackmeter.samples.table import SCHEMA
from stackmeter.store.records import Arrivals, PlanRecord, Trial, Usage
from tests.support.fakes import Behaviour, fake_run
from tests.support.simulated_run import BEGAN, SimulatedRun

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
        .with_columns(status="cause", assertion=None)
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
    """Real searches, of fake servers. Each is made once, and a test may change what it gets."""
    found = _searched(tuple(capacities.items()), top_rate, tuple((settings or {}).items()))
    return deepcopy(found)


@cache
def _searched(capacities, top_rate, settings):
    targets = {name: Behaviour(rate=rate, scatter=0.02) for name, rate in capacities}
    keys = {"capacity": {"p99": "100ms", "failures": "1%", "max-rate": top_rate}, "duration": 2}
    keys |= {key: f"{share:%}" for key, share in settings}
    with TemporaryDirectory() as place:
        run = fake_run(Path(place), targets, rounds=6, warmup=2, **keys)
        return run.manifest, run.trials("measured"), read_run_samples(run.folder, run.manifest)


def _manifest(capacities, settings=None, **plan):
    record = PlanRecord(name="page", samples="page.jtl", max_users=1000, by_latency=True, **plan)
    options = {"settings": settings or {}, "manifest": {"plans": [record]}}
    return SimulatedRun(rates=capacities, rounds=1, **options).build()[0]
