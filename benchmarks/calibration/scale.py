"""What a run costs as it grows, in requests, users and targets."""

from pathlib import Path

from benchmarks.calibration.lab import JMETER_ALONE, Kept, compare

TARGETS = ["express", "aspnet"]


def tenfold(folder: Path) -> str:
    """The default's 180,000 requests and 1.8 million, on the plan where servers take least time."""
    settings = {"targets": TARGETS, "rounds": 6, **JMETER_ALONE}
    usual, large = (
        compare(folder / str(requests), ["page"], requests=requests, **settings)
        for requests in (3000, 30_000)
    )
    lines = [f"{name}: {_costs(run)}" for name, run in (("Default", usual), ("Tenfold", large))]
    return "\n".join(
        [
            *lines,
            f"{_requests(large) / _requests(usual):.1f} times the requests took "
            f"{large.seconds / usual.seconds:.1f} times the time and "
            f"{large.peak_bytes / usual.peak_bytes:.2f} times the memory.",
        ]
    )


def crowd(folder: Path, users: int) -> str:
    load = {"users": users, "requests": 2 * users, "rounds": 2, "starts": 1}
    run = compare(folder / str(users), ["record"], targets=TARGETS, **load)
    cells = [
        f"{cell.target}: {cell.throughput.value or 0:.0f} a second, {cell.failed} of "
        f"{cell.requests} failed, {cell.concurrency} in flight, p99 {cell.latency_ms.p99} ms"
        for cell in run.results.cells
    ]
    return "\n".join([_costs(run), *cells, *(each.symptom for each in run.results.warnings)])


def six(folder: Path) -> str:
    """The largest process is JMeter, which holds every target's users."""
    targets = [{"name": f"express-{number}", "use": "express"} for number in range(1, 7)]
    load = {"users": 1000, "requests": 3000, "rounds": 4, "starts": 2, "warmup": "2s"}
    run = compare(folder, ["page"], targets=targets, **load, **JMETER_ALONE)
    return f"{_costs(run)}. {sum(trial.failed for trial in run.measured)} requests failed."


def _requests(run: Kept) -> int:
    return sum(trial.requests for trial in run.measured)


def _costs(run: Kept) -> str:
    memory = f"{run.peak_bytes / 1e6:.0f} MB"
    return f"{_requests(run):,} requests in {run.seconds:.0f} s; the largest process held {memory}"
