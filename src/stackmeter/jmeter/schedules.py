"""Read the schedules of a Throughput Shaping Timer and an Ultimate Thread Group as they do.

Each has a table in the plan, and a property that takes the table's place.
"""

import math
import re
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from stackmeter.errors import StackmeterError
from stackmeter.jmeter.jmx import Node
from stackmeter.jmeter.variables import Variables

T = TypeVar("T")

_SECONDS_IN = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86_400}


def peak_rate(name: str, timer: Node, variables: Variables) -> float:
    """The most requests a second that the timer lets through."""
    example = "line(1,50,1m) const(50,5m)"
    rates = _from_property(name, variables, "load_profile", example, _peak_of_step)
    if not rates:
        for row in timer.element.iterfind("*[@name='load_profile']/collectionProp"):
            rates += (_rate(name, timer, cell.text or "", variables) for cell in list(row)[:2])
    if (peak := max(rates, default=0)) <= 0:
        raise StackmeterError(
            f"Plan {name}: the timer '{timer.name}' lets no request through. Give it a rate "
            "above 0, or disable it."
        )
    return peak


def peak_users(name: str, group: Node, variables: Variables) -> tuple[int | None, int | None]:
    """The group's most users at once and its longest hold, unless only running it can tell."""
    rows = _from_property(name, variables, "threads_schedule", "spawn(10,0s,30s,5m,10s)", _spawn)
    if not rows:
        # The second name is that of plans saved by old versions of the plugin.
        tables = ("ultimatethreadgroupdata", "threads_schedule")
        written = (group.element.findall(f"*[@name='{key}']/collectionProp") for key in tables)
        for row in next(filter(None, written), []):
            counts = (variables.count(cell.text or "0") for cell in row)
            rows.append([count for count in counts if count is not None])
    if not rows or any(len(row) != 5 for row in rows):
        return None, None
    # A row has its users, and then the seconds of its delay, rise, hold and fall.
    corners = [np.cumsum(row[1:]) + np.array([0, 0.001, 0.001, 0.002]) for row in rows]
    times = np.concatenate(corners)
    active = np.sum(
        [np.interp(times, own, [0, r[0], r[0], 0]) for r, own in zip(rows, corners, strict=True)],
        axis=0,
    )
    return round(active.max()), max(row[3] for row in rows)


def _rate(name: str, timer: Node, text: str, variables: Variables) -> float:
    try:
        if math.isfinite(rate := float(variables.as_jmeter_would(text) or 0)):
            return rate
    except ValueError:
        pass
    raise StackmeterError(
        f"Plan {name}: the timer '{timer.name}' is held at its peak, but its rate {text} is not a "
        "plain number. Write one, as in 2.5, or give the schedule: -J 'load_profile=const(50,1m)'."
    )


def _from_property(
    name: str,
    variables: Variables,
    key: str,
    example: str,
    read: Callable[[str, Sequence[str]], T],
) -> list[T]:
    """The plugins skip a step that they cannot read, and say so only in their log."""
    found = []
    for step in filter(str.strip, variables.properties.get(key, "").split(")")):
        kind, *values = (part.strip() for part in re.split(r"[(,]", step))
        try:
            found.append(read(kind.lower(), values))
        except ValueError:
            raise StackmeterError(
                f"Plan {name}: {step.strip()}) in the property {key} cannot be read. Write its "
                f"steps with whole numbers, as in {example}."
            ) from None
    return found


def _peak_of_step(kind: str, values: Sequence[str]) -> float:
    *numbers, duration = values
    _seconds(duration)
    match kind, [int(number) for number in numbers]:
        case "const", [rate]:
            return rate
        case "line", [first, last]:
            return max(first, last)
        case "step", [first, last, rise] if rise > 0:
            return max(first, last - (last - first) % rise) if first < last else first
    raise ValueError(kind)


def _spawn(kind: str, values: Sequence[str]) -> list[int]:
    if kind != "spawn" or len(values) != 5:
        raise ValueError(kind)
    return [int(values[0]), *map(_seconds, values[1:])]


def _seconds(text: str) -> int:
    """As in 90, 90s or 1m30s."""
    if not re.fullmatch(r"(\d+[smhd])*\d*", text.lower()):
        raise ValueError(text)
    return sum(int(n) * _SECONDS_IN[unit] for n, unit in re.findall(r"(\d+)(\D?)", text.lower()))
