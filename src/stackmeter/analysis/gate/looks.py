"""What the starts so far show of the limits of `fail-if-worse`, by the rule of `sequential.py`."""

import math
from dataclasses import dataclass, replace
from typing import Self

from stackmeter.analysis.gate.culprits import Culprits
from stackmeter.analysis.gate.worse import Limited, can_keep, can_lose, limits_on
from stackmeter.analysis.metric_comparisons import Reading, metric_contests
from stackmeter.analysis.sequential import look_alpha, with_untold_spread
from stackmeter.analysis.statistics import ALPHA
from stackmeter.analysis.trials import Run
from stackmeter.store.records import PlanRecord

_LEAST_STARTS = 2
# An interval this narrow, as a share of its limit, that still holds the limit will go on doing so.
_NARROW = 0.25
_LEAST_REACH = 0.05  # or a limit of 0% would never end a run


@dataclass(frozen=True)
class LimitsLook:
    """For one plan."""

    broken: bool
    unexplained: bool  # the one-user pass has named no cause yet
    open: list[Limited]  # those that a longer run may decide

    @classmethod
    def at(cls, run: Run, plan: PlanRecord) -> Self:
        contests = metric_contests(run, plan)
        limited = limits_on(run, plan, contests)
        tests = len(run.manifest.plans) * sum(len(each.readings) for each in limited)
        broken = [each for each in limited if any(_breaks(each, r, tests) for r in each.readings)]
        on_labels = {each.contest.target for each in broken if each.contest.label is not None}
        culprits = (
            Culprits.among([c for c in contests if c.target == name], run.manifest.settings.margin)
            for name in on_labels
        )
        unexplained = any(each.alone and not each.causes for each in culprits)
        # One broken limit settles a target, but not the others.
        lost = {each.contest.target for each in broken}
        open_ = [each for each in limited if each.contest.target not in lost and _is_open(each)]
        return cls(len(lost) == len(run.manifest.targets) - 1 > 0, unexplained, open_)


def width(limited: Limited) -> float:
    """Of the part of the interval that more starts would narrow."""
    cost = limited.contest.overall.cost
    if cost is None or cost.error is None:
        return 0
    error = math.sqrt(max(0, cost.error**2 - limited.contest.ratios.lasting_variance))
    return replace(cost, error=error).half_width()


def _breaks(limited: Limited, reading: Reading, tests: int) -> bool:
    starts = limited.contest.ratios.starts
    if starts < _LEAST_STARTS or reading.cost is None:
        return False
    if not limited.is_beyond(reading) or limited.contest.leaks:
        return limited.contest.leaks_past(limited.reach)
    p_value = with_untold_spread(reading.cost, starts).p_value
    return p_value is not None and p_value < look_alpha(starts) / tests


def _is_open(limited: Limited) -> bool:
    overall, starts = limited.contest.overall, limited.contest.ratios.starts
    if overall.cost is None or not (can_keep(overall.evidence) or can_lose(overall.evidence)):
        return False
    if starts < _LEAST_STARTS:
        return True
    confidence = 1 - min(ALPHA, look_alpha(starts))
    high = overall.cost.mean + with_untold_spread(overall.cost, starts).half_width(confidence)
    if limited.worst is not overall:
        return True
    return high > limited.reach and width(limited) > _NARROW * max(limited.reach, _LEAST_REACH)
