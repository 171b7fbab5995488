"""Whether one trial at an arrival rate met an objective, and whose fault it was if not."""

from collections.abc import Sequence

import polars as pl

from stackmeter.analysis import bottleneck
from stackmeter.analysis.sample_figures import latency_of, requests_in
from stackmeter.config.objective import Objective
from stackmeter.store.records import Environment, Miss, Probe, Trial

# A queue that grows by this share of the time that passes would, given longer, pass any limit.
BACKLOG_GROWTH = 0.03


def judge_probe(
    objective: Objective,
    trial: Trial,
    tables: Sequence[pl.DataFrame],
    environment: Environment,
) -> Probe:
    """`tables` are its samples as timed from when they were due, then from when they were sent."""
    from_due, from_sent = map(requests_in, tables)
    unsent = trial.arrivals.unsent if trial.arrivals else 0
    missed = "backlog" if unsent else _miss(objective, from_due)
    # Answers that were all in time once sent were held up in the generator, or for want of users.
    held_up = not _miss(objective, from_sent) and not bottleneck.target_was_saturated(
        [trial], environment
    )
    ran_out = any(
        bottleneck.GENERATOR_RAN_OUT.search(c) for c in from_due["cause"].drop_nulls().unique()
    )
    generator = held_up or ran_out or bottleneck.generator_was_limit([trial], environment)
    return Probe(
        latency_ms=_percentile(objective, from_due),
        missed=missed,
        generator_gave_out=bool(missed) and generator,
    )


def _miss(objective: Objective, requests: pl.DataFrame) -> Miss | None:
    latency = _percentile(objective, requests)
    if latency is None or (~requests["success"]).sum() > objective.failures * requests.height:
        return "failures"
    if latency >= objective.limit_ms:
        return "latency"
    return "backlog" if _growth(requests) > BACKLOG_GROWTH else None


def _percentile(objective: Objective, requests: pl.DataFrame) -> float | None:
    latency: float | None = getattr(latency_of(requests["elapsed"]), f"p{objective.percentile}")
    return latency


def _growth(requests: pl.DataFrame) -> float:
    """How fast waits lengthened from the first third to the last. Medians ignore a brief stall."""
    ordered, third = requests.select("start", "elapsed").sort("start"), requests.height // 3
    if not third:
        return 0
    (began, before), (ended, after) = (
        part.median().row(0) for part in (ordered.head(third), ordered.tail(third))
    )
    return float(after - before) / max(1.0, float(ended - began))
