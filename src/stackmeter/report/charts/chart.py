"""A chart before it is drawn, and the few shapes that every specification is built from."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Spec = dict[str, Any]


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
