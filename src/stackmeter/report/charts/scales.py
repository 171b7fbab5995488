"""Axes whose ticks are chosen here, because Vega's own crowd a logarithmic scale."""

import math
from collections.abc import Iterable, Sequence

from stackmeter.report.charts.chart import Spec
from stackmeter.report.figures import TIMES


def from_zero(title: str) -> Spec:
    return {"scale": {"zero": True}, "axis": {"title": title, "format": ",~r"}}


def wide_ranging(title: str, values: Iterable[float | None]) -> Spec:
    """Logarithmic when the values span more than a decade or so, yet with a place for zero."""
    known = [value for value in values if value is not None]
    if not known or max(known) <= 20 * max(min(known), 1):
        return from_zero(title)
    steps = [0, *(step * 10**power for power in range(10) for step in (1, 3))]
    top = next((step for step in steps if step >= max(known)), max(known))
    bottom = max(step for step in steps if step <= max(min(known), 0))
    ticks = [step for step in steps if bottom <= step <= top]
    if len(ticks) > 8:
        ticks = [step for step in ticks if not str(step).startswith("3")]
    return {
        "scale": {"type": "symlog", "domain": [bottom, top], "nice": False},
        "axis": {"title": f"{title} (log scale)", "format": ",d", **_exactly(ticks)},
    }


def around_one(title: str, ratios: Iterable[float | None], margin: float) -> Spec:
    """Logarithmic, so that half as fast is as far from 1 as twice as fast."""
    reach = 1 + max(2 * margin, 0.06)
    known = [1 / reach, reach, *filter(None, ratios)]
    slack = max((max(known) / min(known)) ** 0.08, 1.01)
    low, high = min(known) / slack, max(known) * slack
    ticks = next(
        (
            within
            for candidates in _ratio_ticks()
            if len(within := [tick for tick in candidates if low <= tick <= high]) <= 7
            and candidates[0] <= low
            and high <= candidates[-1]
        ),
        [1],
    )
    return {
        "scale": {"type": "log", "domain": [low, high], "nice": False},
        "axis": {
            "title": title,
            **_exactly(ticks),
            "labelExpr": f"format(datum.value, ',~r') + '{TIMES}'",
        },
    }


def _exactly(ticks: Sequence[float]) -> Spec:
    return {"values": ticks, "tickCount": len(ticks) + 1}


def _ratio_ticks() -> list[list[float]]:
    """Sets of round ratios, the finest first."""
    return [
        [round(0.05 * step, 2) for step in range(14, 29)],
        [round(0.1 * step, 1) for step in range(4, 21)],
        [0.2, 0.3, 0.4, 0.6, 0.8, 1, 1.25, 1.5, 2, 2.5, 3, 4, 5],
        [0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 7, 10],
        [step * math.pow(10, power) for power in range(-3, 4) for step in (1, 2, 5)],
        [math.pow(10, power) for power in range(-9, 10)],
    ]
