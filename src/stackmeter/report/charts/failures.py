"""Failed requests, as a bar for each cause, divided among the targets."""

from collections.abc import Sequence

from stackmeter.report.charts.chart import Spec, amount, layer, slots
from stackmeter.report.charts.palette import Palette
from stackmeter.report.plan_view import PlanView
from stackmeter.report.text import printable, shortened


def failures_by_cause(plan: PlanView, causes: Sequence[str]) -> Spec:
    palette = Palette(plan.targets)
    failing = [total for total in plan.totals if total.failed]
    rows = [
        {
            "target": palette.label(total.target),
            "slot": causes.index(failure.cause),
            "count": failure.count,
            "tip": f"{palette.label(total.target)}: {failure.count:,}",
        }
        for total in failing
        for failure in total.failures
        if failure.cause in causes
    ]
    axis = {"title": "Failed requests", "format": ",d", "tickMinStep": 1}
    bars = layer(
        rows,
        {"type": "bar", "orient": "horizontal", "size": 18},
        x=amount("count", stack="zero", axis=axis),
        y=slots([shortened(printable(cause), 40) for cause in causes], None, down=True),
        color=palette.colour(total.target for total in failing),
    )
    return bars | {"height": 32 * len(causes)}
