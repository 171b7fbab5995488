"""`comparison.fail-if-worse`: how much worse than the baseline each metric may be."""

import re
from typing import Annotated, Literal, get_args

from pydantic import BeforeValidator

from stackmeter.config.problems import suggestion
from stackmeter.config.values import share

LatencyMetric = Literal["mean", "p50", "p90", "p95", "p99"]
MetricName = Literal[LatencyMetric, "cpu", "memory"]
LimitName = Literal["throughput", MetricName]
LATENCY_METRICS: tuple[LatencyMetric, ...] = get_args(LatencyMetric)

_MOST = 100  # times worse
_EXAMPLE = "{mean: 10%, p99: 25%} or as mean=10%,p99=25%"
_TERM = r"([a-z][a-z0-9-]*)\s*[=:\s]\s*\+?(\d+,\d+\s*%|[\d.]+\s*(?:%|m?s\b|[km]b\b)?)"
_OTHER_SPELLINGS = {"median": "p50", "avg": "mean", "average": "mean"}


def _terms(given: object) -> list[tuple[object, object]]:
    if isinstance(given, dict):
        return list(given.items())
    if isinstance(given, list | tuple):
        return [term for each in given for term in _terms(each)]
    text = str(given).strip().lower().removeprefix("{").removesuffix("}").strip()
    if not re.fullmatch(rf"(?:{_TERM}[\s,;]*)+", text):
        raise ValueError(f"give each metric its limit, as in {_EXAMPLE}")
    return re.findall(_TERM, text)


def _limit(name: str, typed: object) -> float:
    """A time or a size can be over 100% worse, but a rate cannot."""
    text = str(typed).strip().removeprefix("+")
    try:
        limit = share(text, any_size=name != "throughput" and text.endswith("%"))
    except ValueError as error:
        raise ValueError(f"{name}: {error}. A limit is a share of the baseline's figure") from None
    if limit > _MOST:
        raise ValueError(f"{name}: the limit can be at most {_MOST:.0%}")
    return limit


def _limits(given: object) -> dict[str, float]:
    limits: dict[str, float] = {}
    for key, typed in [] if given is None else _terms(given):
        name = str(key).strip().lower()
        name = _OTHER_SPELLINGS.get(name, name)
        if name not in get_args(LimitName):
            advice = suggestion(name, get_args(LimitName))
            raise ValueError(f"there is no metric named {key}. {advice}")
        limit = _limit(name, typed)
        if limits.setdefault(name, limit) != limit:
            raise ValueError(f"{name} is given two limits; keep one")
    return limits


Limits = Annotated[dict[LimitName, float], BeforeValidator(_limits)]
