"""Take Taurus's load keys out of an `execution` entry, before they rewrite its thread groups."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Annotated

from bzt.utils import BetterDict
from pydantic import Field

from stackmeter.config.comparison import MAX_USERS, LoadKeys
from stackmeter.config.objective import MAX_RATE
from stackmeter.config.problems import validated
from stackmeter.config.values import Block, PerSecond, Seconds, Whole
from stackmeter.errors import Problems
from stackmeter.jmeter.levels import TaurusLoad
from stackmeter.jmeter.variables import with_properties

_KNOWN = (
    *("scenario", "comparison", "sweep"),
    *("executor", "env", "files", "criteria", "write-xml-jtl"),
)
_DROPPED = ("ramp-up", "steps", "delay", "start-at", "locations", "locations-weighted", "name")
_TRANSLATED = ("concurrency", "iterations", "hold-for", "throughput")


class _Stated(Block):
    concurrency: Annotated[Whole, Field(ge=0, le=MAX_USERS)] = 0
    iterations: Annotated[Whole, Field(ge=-1)] = 0
    hold_for: Seconds = 0
    throughput: Annotated[PerSecond, Field(le=MAX_RATE)] = 0


def states_a_load(execution: BetterDict) -> bool:
    return any(key in execution for key in (*_TRANSLATED, "ramp-up"))


def take_load(execution: BetterDict, properties: dict[str, str]) -> TaurusLoad | None:
    given = {}
    for key in _TRANSLATED:
        value = execution.pop(key, None)
        if isinstance(value, dict):  # by provisioning, as in {local: 5, cloud: 500}
            value = value.get("local", None)
        if value not in (None, ""):
            given[key] = with_properties(value, properties) if isinstance(value, str) else value
    if not given:
        return None
    stated = validated(_Stated, given, "execution")
    return TaurusLoad(
        stated.concurrency or None,
        stated.iterations if stated.iterations > 0 else None,
        stated.hold_for or None,
        stated.throughput or None,
    )


def drop_other_keys(execution: BetterDict) -> Iterator[str]:
    """Yields a note on them. Taurus would pass over a misspelt key, and so change the load."""
    problems, dropped = Problems(), []
    for key in [key for key in execution if key not in (*_KNOWN, *_TRANSLATED)]:
        del execution[key]
        near = get_close_matches(str(key).lower(), [*_KNOWN, *_TRANSLATED], n=1, cutoff=0.8)
        if key == "distributed":
            problems.add(
                "execution.distributed does not apply in a comparison: list the machines in "
                "comparison.workers, and run `stackmeter worker` on each."
            )
        elif key == "properties":
            dropped.append("properties (Taurus too reads only the scenario's)")
        elif str(key).replace("-", "_") in LoadKeys.model_fields:
            problems.add(f"execution.{key} belongs under that entry's `comparison:`.")
        elif near and key not in _DROPPED:
            problems.add(f"execution.{key} is not a known key. Did you mean {near[0]}?")
        else:
            dropped.append(str(key))
    if execution["executor"] != "jmeter":
        problems.add(
            f"A comparison runs JMeter plans, not {execution['executor']}. Set `executor: jmeter`."
        )
    problems.raise_all()
    if dropped:
        yield f"Dropped from its `execution` entry: {', '.join(dropped)}."
