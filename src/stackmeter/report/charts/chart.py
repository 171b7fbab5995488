"""A chart before it is drawn, and the layers and axes that every specification is built from."""

import json
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from stackmeter.report.figures import TIMES

Spec = dict[str, Any]
# Large enough to be over 10 px on a phone. A wider screen shows the same drawing's text smaller.
FONT_SIZE = 14


@dataclass(frozen=True)
class Chart:
    name: str  # its file's stem
    title: str
    spec: Spec
    wide: bool = False
    shrinks: bool = False  # a phone gets it drawn narrow; other wide charts scroll there


def layer(rows: Sequence[Spec], mark: Spec, **encoding: Spec) -> Spec:
    """Marks for `rows`. A row's "tip" is shown on hover, and read out by screen readers."""
    if any("tip" in row for row in rows):
        encoding["description"] = {"field": "tip"}
    else:
        mark = mark | {"aria": False}
    return {"data": {"values": list(rows)}, "mark": mark, "encoding": encoding}


def keyed(spec: Spec, line: str) -> Spec:
    """With another line in the key at its foot, which stays with a picture that is saved."""
    return spec | {"key": [*spec.get("key", []), line]}


def marked(spec: Spec, rows: Sequence[Spec], glyph: str, meaning: str, encoding: Spec) -> Spec:
    """With `glyph` at each of `rows`, and in the key if there are any."""
    if not rows:
        return spec
    marks = layer(rows, {"type": "text", "text": glyph, "fontSize": 15}, **encoding)
    return keyed(spec | {"layer": [*spec["layer"], marks]}, f"{glyph} {meaning}")


def untipped(rows: Sequence[Spec]) -> list[Spec]:
    return [{key: value for key, value in row.items() if key != "tip"} for row in rows]


def amount(field: str, **settings: Any) -> Spec:
    return {"field": field, "type": "quantitative", **settings}


def slots(labels: Sequence[str | list[str]], title: str | None, *, down: bool = False) -> Spec:
    """An axis of evenly spaced, named places, numbered from 0 in each row's "slot"."""
    # JSON keeps any label a string literal. Vega would still take "if" or "constructor" for a
    # keyword, were it not for the space, which it trims when drawing.
    literals = json.dumps([f" {each}" if isinstance(each, str) else each for each in labels])
    return amount(
        "slot",
        scale={"domain": [-0.5, len(labels) - 0.5], "nice": False, "zero": False, "reverse": down},
        axis={
            "title": title,
            "values": list(range(len(labels))),
            "tickCount": len(labels) + 1,  # Vega thins out the values to the theme's count
            "labelExpr": f"{literals}[datum.value]",
            "grid": False,
            "labelOverlap": False if down else "greedy",
        },
    )


def beside(place: int, count: int, room: float) -> float:
    """How far from a slot's middle to put one of `count` marks that share `room` of it."""
    return (place - (count - 1) / 2) * room / max(count - 1, 1)


def from_zero(title: str) -> Spec:
    axis = {"title": title, "format": ",~r", "labelSeparation": 6}
    return {"scale": {"zero": True}, "axis": axis}


# Ticks are chosen here, because Vega's own crowd a logarithmic scale.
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
