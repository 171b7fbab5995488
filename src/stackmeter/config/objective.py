"""`comparison.capacity`: what a target must achieve for a rate to count as sustained."""

import re
from typing import Annotated, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from stackmeter.config.values import Block, Seconds, Share

MAX_RATE = 100_000
STEPS_TO_DOUBLE = 16  # rates lie on a ladder of 4.4% steps, so searches revisit the same ones

_TERM = r"([a-z][a-z0-9-]*)\s*(?:<=?|[=:]|under|below)\s*(\d[\d.]*\s*(?:ms|s|%)?)"
_EXAMPLE = "{p99: 100ms, failures: 1%}"


class Objective(BaseModel):
    """Met while `percentile` of the requests take under `limit_ms`, and few enough fail."""

    percentile: int
    limit_ms: float
    failures: float

    def __str__(self) -> str:
        failures = f"at most {self.failures * 100:g}%" if self.failures else "no"
        return f"p{self.percentile} under {self.limit_ms:g} ms with {failures} failures"


def _with_unit(value: object) -> object:
    # Other durations are in seconds, but nobody means that here.
    if re.fullmatch(r"[\d.\s]+", str(value)):
        raise ValueError(f"give the time its unit, as in {value}ms")
    return value


_Limit = Annotated[Seconds, Field(ge=0.002, le=3600), BeforeValidator(_with_unit)]


class Capacity(Block):
    p50: _Limit | None = None
    p90: _Limit | None = None
    p95: _Limit | None = None
    p99: _Limit | None = None
    failures: Share = 0.01
    max_rate: Annotated[float, Field(ge=1, le=MAX_RATE)] = MAX_RATE

    @model_validator(mode="before")
    @classmethod
    def _from_words(cls, given: object) -> object:
        """`p99 < 100ms, failures < 1%` is the same as the mapping."""
        if isinstance(given, dict):
            return {str(key).lower(): value for key, value in given.items()}
        text = str(given).strip().lower()
        if not re.fullmatch(rf"(?:{_TERM}[\s,;]*(?:and\s+)?)+", text):
            raise ValueError(f"write the objective as {_EXAMPLE} or as p99<100ms,failures<1%")
        return dict(re.findall(_TERM, text))

    @model_validator(mode="after")
    def _one_percentile(self) -> Self:
        if len(self._limits()) != 1:
            raise ValueError(f"give exactly one of p50, p90, p95 and p99, as in {_EXAMPLE}")
        return self

    @property
    def objective(self) -> Objective:
        ((percentile, seconds),) = self._limits().items()
        limit = round(seconds * 1000, 3)
        return Objective(percentile=percentile, limit_ms=limit, failures=self.failures)

    def _limits(self) -> dict[int, float]:
        limits = {50: self.p50, 90: self.p90, 95: self.p95, 99: self.p99}
        return {percentile: limit for percentile, limit in limits.items() if limit}
