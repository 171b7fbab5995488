"""How a file's throughput, latency and users moved over time."""

import polars as pl

from stackmeter.analysis.files.imported import ImportedFile
from stackmeter.analysis.results import Cell, FileResult, Moment

_LEAST_REQUESTS = 100  # in a step on average, below which its figures are mostly chance
_LEAST_STEPS, _MOST_STEPS = 12, 60
LEAST_GAP_MS = 1000
GAP_OVER_USUAL = 20  # times the usual interval between requests, which chance does not reach
IDLE_SHARE = 0.05  # of the file's length
BUSY_SHARE = 0.5  # of its users' time


def timeline(file: ImportedFile) -> list[Moment]:
    """Requests count in the step in which they ended. The last step takes in what is left over."""
    if not (file.span and file.seconds):
        return []
    digest, (began, ended) = file.digest, file.span
    counts = file.requests(digest.steps).drop_nulls("step")
    first, last = ((moment - digest.origin) // digest.step_ms for moment in file.span)
    wanted = min(max(_LEAST_STEPS, int(counts["count"].sum()) // _LEAST_REQUESTS), _MOST_STEPS)
    merged = max(1, (last - first) // wanted)
    steps = max(1, (last - first) // merged)
    slot = ((pl.col("step") - first) // merged).clip(0, steps - 1).alias("slot")

    figures = {row["slot"]: row for row in _figures(counts.with_columns(slot)).to_dicts()}
    users = dict(_users(digest.threads).group_by(slot).agg(pl.col("users").max()).rows())
    inner = (digest.origin + (first + n * merged) * digest.step_ms for n in range(1, steps))
    edges = [began, *inner, ended]
    moments = []
    for number in range(steps):
        seconds, row = (edges[number + 1] - edges[number]) / 1000, figures.get(number, {})
        moments.append(
            Moment(
                at_seconds=(edges[number] - began) / 1000,
                seconds=seconds,
                requests=row.get("count", 0),
                failed=row.get("failed", 0),
                throughput=(row.get("count", 0) - row.get("failed", 0)) / seconds,
                p50_ms=row.get("50"),
                p95_ms=row.get("95"),
                users=users.get(number),
            )
        )
    return moments


def peak_users(file: ImportedFile) -> int | None:
    peak: int | None = _users(file.digest.threads).select(pl.col("users").max()).item()
    return peak


def _figures(counts: pl.DataFrame) -> pl.DataFrame:
    count = pl.col("count")
    percentiles = (
        pl.col("elapsed").filter(count.cum_sum() * 100 >= count.sum() * p).min().alias(str(p))
        for p in (50, 95)
    )
    by_slot = counts.sort("elapsed").group_by("slot")
    return by_slot.agg(count.sum(), pl.col("failed").sum(), *percentiles)


def _users(threads: pl.DataFrame) -> pl.DataFrame:
    """The users at each step, over all workers. Each worker records only its own.

    JMeter puts a worker's name before its thread groups' names, with no mark between the two.
    So workers are told apart as groups that have the same number and ran at the same time.
    """
    threads = threads.filter(pl.col("users") > 0).with_columns(
        pl.col("host", "group").fill_null("")
    )
    if threads["step"].null_count() == threads.height:
        return threads.select("step", "users")
    step, name = pl.col("step"), ["host", "group"]
    groups = (
        threads.group_by(name)
        .agg(
            pl.col("start").min(),
            pl.col("end").max(),
            step=pl.int_range(step.min(), step.max() + 1),
        )
        .with_columns(number=pl.col("group").str.extract(r"(\d+)$"))
        .sort("start")
    )
    after_the_rest = pl.col("start") >= pl.col("end").cum_max().shift()
    return (
        groups.with_columns(wave=after_the_rest.fill_null(False).cum_sum().over("number"))
        .explode("step")
        .join(threads.group_by(*name, "step").agg(pl.col("users").max()), [*name, "step"], "left")
        .sort("step")
        # A worker that finished no request in a step still had its users.
        .with_columns(pl.col("users").forward_fill().over(name))
        .group_by("step", "number", "wave")
        .agg(pl.col("users").sum())
        .group_by("step")
        .agg(pl.col("users").max())
    )


def is_paced(total: Cell, file: FileResult) -> bool:
    """Whether its users spent most of their time on something other than waiting for answers."""
    user_seconds = sum(step.seconds * (step.users or 0) for step in file.timeline)
    waited = total.requests * (total.latency_ms.mean or 0) / 1000
    return waited < BUSY_SHARE * user_seconds


def idle_gaps(file: ImportedFile, requests: int) -> list[tuple[int, int]]:
    """When each began and how long it was, in milliseconds, if they dilute the throughput."""
    if not (file.span and file.seconds):
        return []
    length = file.seconds * 1000
    busy = file.requests(file.digest.busy).drop_nulls().sort("start")
    gaps = busy.select(since=pl.col("end").cum_max().shift(), until="start").with_columns(
        gap=pl.col("until") - pl.col("since")
    )
    usual = (length - pl.col("gap")) / requests
    gaps = gaps.filter(pl.col("gap") > LEAST_GAP_MS, pl.col("gap") >= GAP_OVER_USUAL * usual)
    dilutes = IDLE_SHARE * length <= gaps["gap"].sum() < length
    return gaps.select(pl.col("since") - file.span[0], "gap").rows() if dilutes else []
