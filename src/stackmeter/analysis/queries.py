"""How many statements a request makes, and which of those counts differ between two targets."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median, mode

from stackmeter.analysis.judge import WINNER_ALPHA
from stackmeter.analysis.results import Estimate, MetricVerdict
from stackmeter.analysis.statistics import holm, log_mean, t_half_width
from stackmeter.store.profiles import Statements, Window

LEAST_CHANGE = 0.5  # statements a request
_LEAST_REQUESTS = 3  # fewer could all be first ones, which fill caches and pools
_RARE = 0.1  # of requests


@dataclass(frozen=True)
class Count:
    """Of one statement or, where that is None, of them all."""

    label: str
    statement: str | None
    baseline: float
    target: float
    varies: bool  # from request to request, so that the two are means
    change: Estimate
    verdict: MetricVerdict


def compare_statements(baseline: Statements, target: Statements) -> list[Count]:
    """Each label that both sent, and after it its statements."""
    pairs: dict[tuple[str, str | None], tuple[list[int], list[int]]] = {}
    for label in (each for each in baseline.requests if each in target.requests):
        size = min(len(baseline.requests[label]), len(target.requests[label]))
        before, after = (_own(s.requests[label][:size], s.idle) for s in (baseline, target))
        none = [0] * size
        pairs[label, None] = _totals([none, *before.values()]), _totals([none, *after.values()])
        if baseline.engines == target.engines:  # two engines write the same statement differently
            for each in before | after:
                pairs[label, each] = before.get(each, none), after.get(each, none)
    changes = [[b - a for a, b in zip(*pair, strict=True)] for pair in pairs.values()]
    p_values = [
        log_mean(each).p_value if len(each) >= _LEAST_REQUESTS and any(each) else None
        for each in changes
    ]
    tests = zip(pairs.items(), changes, holm(p_values, WINNER_ALPHA), strict=True)
    return [
        Count(*key, fmean(a), fmean(b), len({*a}) + len({*b}) > 2, *_judged(change, is_real))
        for (key, (a, b)), change, is_real in tests
    ]


def _own(requests: Sequence[Window], idle: Window) -> dict[str, list[int]]:
    """Each statement's count in each request, without what only happened to run meanwhile."""
    found = {}
    for statement in dict.fromkeys(each for window in requests for each in window.counts):
        counts = [window.counts.get(statement, 0) for window in requests]
        usual = mode(counts)
        if unasked := idle.counts.get(statement):  # a job, or a pool that checks its connections
            rate = unasked / idle.seconds
            beyond = (n - rate * each.seconds for n, each in zip(counts, requests, strict=True))
            # A job can only add, so no request made more than the least that was seen.
            counts = [min(*counts, max(0, round(median(beyond))))] * len(counts)
        elif (
            sum(each != usual for each in counts) <= _RARE * len(counts)
            and abs(fmean(counts) - usual) < LEAST_CHANGE / 2
        ):  # such as what a pool says on opening a connection
            counts = [usual] * len(counts)
        if any(counts):
            found[statement] = counts
    return found


def _totals(counts: Sequence[Sequence[int]]) -> list[int]:
    return [sum(of_one_request) for of_one_request in zip(*counts, strict=True)]


def _judged(changes: Sequence[int], is_real: bool) -> tuple[Estimate, MetricVerdict]:
    mean = fmean(changes)
    if len(changes) < _LEAST_REQUESTS:
        return Estimate(value=mean), "inconclusive"
    reach = t_half_width(changes)
    change = Estimate(value=mean, low=mean - reach, high=mean + reach)
    if is_real and abs(mean) >= LEAST_CHANGE:
        return change, "worse" if mean > 0 else "better"
    return change, "equivalent" if abs(mean) + reach < LEAST_CHANGE else "inconclusive"
