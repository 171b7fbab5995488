"""How closely a plan's ratios are known so far. A run stops on this, never on a verdict."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from stackmeter.analysis.observations import observe
from stackmeter.analysis.ratios import compare
from stackmeter.analysis.trials import measured
from stackmeter.store.records import PlanRecord, TargetRecord, Trial


def plan_precision(
    plan: PlanRecord, trials: Iterable[Trial], targets: Sequence[TargetRecord]
) -> float | None:
    """The widest relative half-width among one plan's overall ratios, if any has an interval.

    It leaves out the allowance for the single start of a `url` target. No number of rounds
    lessens that, so waiting for it would always use up `max-time`.
    """
    counted = [trial for trial in measured(trials) if trial.plan == plan.name]
    baseline, *others = (observe(plan, target, counted) for target in targets)
    widths = []
    for other in others:
        ratios = compare(baseline, other, paired=True)
        if ratios.overall and ratios.overall.error is not None:
            error = math.sqrt(max(0, ratios.overall.error**2 - ratios.lasting_variance))
            widths.append(math.expm1(replace(ratios.overall, error=error).half_width()))
    return max(widths, default=None)
