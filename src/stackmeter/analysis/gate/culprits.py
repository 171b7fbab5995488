"""Tell the labels that became slower from those that only wait behind them.

With one user there is no queue, so a label that is slower then is slower in itself.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

from stackmeter.analysis.metric_comparisons import MetricContest, Reading
from stackmeter.analysis.statistics import LogEstimate, holm

Role = Literal["cause", "victim", "unknown"]


@dataclass(frozen=True)
class Culprits:
    """Of one target on one plan."""

    alone: dict[str, LogEstimate]  # each label's mean time over the baseline's, with one user
    causes: list[str]  # the most slowed first

    @classmethod
    def among(cls, contests: Sequence[MetricContest], margin: float) -> Self:
        alone = {
            contest.label: cost
            for contest in contests
            if contest.metric == "mean" and contest.label is not None
            if (reading := _without_queue(contest)) and (cost := reading.cost)
        }
        shown = zip(alone, holm([cost.p_value for cost in alone.values()]), strict=True)
        causes = [label for label, is_ in shown if is_ and alone[label].mean > math.log1p(margin)]
        return cls(alone, sorted(causes, key=lambda label: -alone[label].mean))

    def role(self, label: str, broken: Reading) -> Role:
        if label in self.causes or is_one_user(broken):
            return "cause"
        own = self.alone.get(label)
        if not (own and self.causes and broken.cost):
            return "unknown"
        ceiling = min(broken.cost.mean, self.alone[self.causes[0]].mean)
        return "victim" if own.mean + own.half_width() < ceiling else "unknown"


def is_one_user(reading: Reading) -> bool:
    return reading.level is not None and reading.level.users == 1


def _without_queue(contest: MetricContest) -> Reading | None:
    return contest.one_user or next(filter(is_one_user, contest.levels), None)
