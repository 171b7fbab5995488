"""The smallest parts of `results.json`."""

from pydantic import BaseModel, ConfigDict


class Described(BaseModel):
    """The text under each field becomes its description in the JSON Schema."""

    model_config = ConfigDict(use_attribute_docstrings=True)


class Estimate(Described):
    """A value and its 95% interval. One trial gives no interval."""

    value: float | None
    """The estimate. It always lies within its interval."""
    low: float | None = None
    """The lower end of the interval."""
    high: float | None = None
    """The upper end of the interval."""


class Latency(Described):
    """Milliseconds, over all requests, failed ones included. Percentiles are by nearest rank."""

    mean: float | None
    """The arithmetic mean."""
    min: float | None
    """The quickest request."""
    p50: float | None
    """The median."""
    p90: float | None
    """The 90th percentile."""
    p95: float | None
    """The 95th percentile."""
    p99: float | None
    """The 99th percentile."""
    max: float | None
    """The slowest request."""


class Failure(Described):
    """Requests that failed for one reason."""

    cause: str
    """The reason, in a line."""
    count: int
    """How many."""


class Resources(Described):
    """What one side (target, database or generator) used."""

    cpu_ms_per_request: Estimate
    """Milliseconds of CPU time for each successful request, over the whole process tree."""
    cores_busy: float | None
    """CPU time over elapsed time."""
    peak_bytes: int | None
    """The most memory seen in any trial."""


class ArrivalFigures(Described):
    """The schedule of a level that is a rate. An arrival is one pass through the workload."""

    offered: float
    """Arrivals that fell due each second."""
    achieved: float | None
    """Arrivals completed a second with no failed request, without invalid trials."""
    due: int
    """Arrivals that fell due, in all trials."""
    late: int
    """Those sent over 10 ms after they were due."""
    unsent: int
    """Those never sent, because the generator was too far behind."""
    worst_late_ms: int
    """The longest that one waited to be sent."""
