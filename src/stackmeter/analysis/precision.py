"""How closely a plan's ratios are known so far."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from stackmeter.analysis.cross_check import cross_checked
from stackmeter.analysis.observations import observe
from stackmeter.analysis.ratios import compare
from stackmeter.analysis.trials import measured, timed_by_wrk
from stackmeter.store.records import PlanRecord, TargetRecord, Trial


def plan_precision(
    plan: PlanRecord, trials: Iterable[Trial], targets: Sequence[TargetRecord]
) -> float | None:
    """The widest relative half-width among one plan's overall ratios, if any has an interval.

    They are the cross-check's ratios where there is one. No number of rounds lessens the allowance
    for the single start of a `url` target, so waiting for it could use up `max-time`. Twice the
    half-width without that allowance stands in for the whole if it is less.
    """
    own = [trial for trial in trials if trial.plan == plan.name]
    widths = []
    for target in targets[1:]:
        counted = measured(own)
        if cross_checked(own, plan.name, targets[0].name, target.name):
            last_start, counted = max((t.start for t in counted), default=0), timed_by_wrk(own)
            if max(trial.start for trial in counted) < last_start:
                continue  # the cross-check has stopped, so more starts would add nothing to it
        ratios = compare(
            *(observe(plan, each, counted) for each in (targets[0], target)), paired=True
        )
        if ratios.overall and ratios.overall.error is not None:
            error = math.sqrt(max(0, ratios.overall.error**2 - ratios.lasting_variance))
            rest = replace(ratios.overall, error=error)
            widths.append(math.expm1(min(ratios.overall.half_width(), 2 * rest.half_width())))
    return max(widths, default=None)
