"""Two identical servers: how often is one called the winner, by us and by the paper's method?"""

from itertools import pairwise
from pathlib import Path
from statistics import fmean, geometric_mean

from benchmarks.calibration.lab import JMETER_ALONE, Kept, compare, twins
from benchmarks.calibration.scatter import start_spread, trial_scatter
from benchmarks.calibration.stock import run_stock, stock_rates

USERS, REQUESTS, MARGIN = [10, 100], 300, 1.05
STOCK_RUNS = 20


def identical(folder: Path, runs: int) -> str:
    ours, stock = [], []
    settings = {"users": USERS, "requests": REQUESTS, "rounds": 6, "warmup": "1s"}
    settings["fail-if-slower"] = "5%"
    for run in range(1, runs + 1):
        targets = twins("express")
        ours.append(compare(folder / f"ours-{run}", ["fibonacci"], targets=targets, **settings))
        if run <= STOCK_RUNS:
            stock.append(run_stock(folder / f"stock-{run}", targets, "fibonacci", USERS, REQUESTS))

    winners = sum(
        any(each.verdict in ("faster", "slower") for each in run.results.standing()) for run in ours
    )
    covered = sum((r.overall.ratio.low or 0) <= 1 <= (r.overall.ratio.high or 0) for r in ours)
    gaps = [_stock_gaps(run) for run in stock]
    stock_cost = fmean(run.seconds for run in stock) / (2 * len(USERS))
    all_in = fmean(run.seconds / len(run.measured) for run in ours)
    each_more = fmean(gap for run in ours for gap in _seconds_between_trials(run))
    return f"""\
stackmeter named a winner, on the plan or at a level, in {winners} of {runs} runs.
Its plan interval covered 1 in {covered}, and its gate failed {sum(r.status == 3 for r in ours)}.
Its widest gap for the plan was {max(_gap(r.overall.ratio.value or 1) for r in ours) - 1:.1%}.
Trial scatter {trial_scatter(ours):.1%}; spread between starts {start_spread(ours)}.
Stock Taurus showed a gap over 5% at some level in {sum(max(g[1:]) > MARGIN for g in gaps)} \
of {len(stock)} runs, \
and for the plan in {sum(g[0] > MARGIN for g in gaps)}; the widest: {max(map(max, gaps)) - 1:.0%}.
Time per trial: stock {stock_cost:.2f} s; stackmeter {each_more:.2f} s for one more \
(1/{stock_cost / each_more:.1f}), {all_in:.2f} s with set-up, warm-up and report shared out \
(1/{stock_cost / all_in:.1f})."""


def spread(folder: Path, starts: int, stacks: list[str]) -> str:
    lines = []
    for stack in stacks:
        # Many short rounds in each start, so that a slow spell of the machine hits both twins.
        settings = {"users": 10, "requests": 100, "starts": starts, "rounds": 30 * starts}
        runs = [
            compare(folder / stack, ["fibonacci"], targets=twins(stack), **settings | JMETER_ALONE)
        ]
        lines.append(
            f"{stack}: spread between starts {start_spread(runs)} over {2 * starts} starts; "
            f"trial scatter {trial_scatter(runs):.1%}"
        )
    return "\n".join(lines)


def _gap(ratio: float) -> float:
    return max(ratio, 1 / ratio)


def _stock_gaps(run: Kept) -> list[float]:
    """For the plan as a whole, then for each level."""
    rates = stock_rates(run)
    ratios = [b / a for a, b in zip(rates[: len(USERS)], rates[len(USERS) :], strict=True)]
    return [_gap(ratio) for ratio in [geometric_mean(ratios), *ratios]]


def _seconds_between_trials(run: Kept) -> list[float]:
    return [b.began - a.began for a, b in pairwise(run.measured) if a.start == b.start]
