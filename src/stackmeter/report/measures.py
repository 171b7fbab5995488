"""The words for each thing that targets can be compared by."""

from collections.abc import Iterable
from dataclasses import dataclass

from stackmeter.analysis.results import Comparison, Measure


@dataclass(frozen=True)
class Wording:
    name: str
    ratio_is: str
    in_short: str  # takes {ratio}
    in_full: str  # also takes {requests}, {baseline} and {on}, which names the plan


WORDINGS: dict[Measure, Wording] = {
    "throughput": Wording(
        "Throughput",
        "Throughput over the baseline's",
        "served {ratio} times as many requests",
        "served {ratio} times as many {requests} as {baseline}",
    ),
    "latency": Wording(
        "Speed",
        "The baseline's mean latency over the target's",
        "answered {ratio} times as quickly",
        "answered {requests} {ratio} times as quickly as {baseline}",
    ),
    "capacity": Wording(
        "Capacity",
        "Capacity over the baseline's",
        "sustained {ratio} times the rate",
        "sustained {ratio} times the rate of {baseline}{on}",
    ),
}
_MIXED = Wording("Speed", "Each plan's own measure, against the baseline's", "", "")


def wording_of(comparisons: Iterable[Comparison]) -> Wording:
    first, *others = {comparison.measure for comparison in comparisons}
    return _MIXED if others else WORDINGS[first]
