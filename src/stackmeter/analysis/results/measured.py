"""What was measured: trials, and the cells that pool them."""

from pydantic import Field

from stackmeter.analysis.results.figures import (
    ArrivalFigures,
    Described,
    Estimate,
    Failure,
    Latency,
    Resources,
)
from stackmeter.config.loads import AnyLevel
from stackmeter.config.objective import Objective
from stackmeter.store.records import Found, Probe


class Cell(Described):
    """One target on one plan, at one level or (with no level) at all of them."""

    plan: str
    """The plan's name."""
    target: str
    """The target's name."""
    level: AnyLevel | None
    """The load, or null for all levels together."""
    trials: int
    """Measured trials, invalid ones included."""
    requests: int
    """Requests sent, failed ones included."""
    failed: int
    """Requests that got no answer or a wrong one."""
    seconds: float | None
    """The trials' lengths added up, each from its first request's start to its last one's end."""
    throughput: Estimate
    """Successful requests a second: (requests - failed) / seconds, without invalid trials."""
    latency_ms: Latency
    """Response times over every request."""
    mean_latency_ms: Estimate
    """The mean response time, with an interval from its scatter across trials."""
    bytes_per_request: float | None = None
    """The mean size of a response."""
    concurrency: int | None = None
    """The most requests in flight at once: in the median trial, or in any trial for a total."""
    failures: list[Failure] = Field(default=[])
    """Why requests failed, the commonest cause first."""
    target_usage: Resources | None = None
    """What the target used. Null for a `url` target."""
    database_usage: Resources | None = None
    """What the services that the target needs used."""
    generator_usage: Resources | None = None
    """What JMeter used."""
    file: str | None = None
    """The result file, in the total of one that was imported."""
    arrivals: ArrivalFigures | None = None
    """The rate offered and achieved, where the level is a rate."""


class LabelCell(Cell):
    """A cell for one kind of request, or for a transaction, which is not counted as requests."""

    label: str
    """The name of the sampler or transaction."""
    transaction: bool = False
    """Whether this is a Transaction Controller's row."""


class TrialResult(Described):
    """One measured trial."""

    id: int
    """Its number in the samples' `trial` column."""
    plan: str
    """The plan's name."""
    target: str
    """The target's name."""
    level: AnyLevel | None
    """The load."""
    start: int | None
    """Which start of the servers it belongs to, from 1."""
    round: int | None
    """Its round at this level, from 1, counted across starts."""
    at_seconds: float | None
    """When it began, in seconds since the run did."""
    requests: int
    """Requests sent, failed ones included."""
    failed: int
    """Requests that got no answer or a wrong one."""
    seconds: float | None
    """From its first request's start to its last one's end."""
    throughput: float | None
    """Successful requests a second. Null for an invalid trial."""
    mean_latency_ms: float | None = None
    """The mean response time of its requests."""
    invalid: str | None = None
    """Why its rate is not used."""
    probe: Probe | None = None
    """How it stood against the objective, in a capacity search. `round` then numbers the search."""


class CapacityResult(Described):
    """The highest rate at which one target met the objective on one plan."""

    plan: str
    """The plan's name."""
    target: str
    """The target's name."""
    objective: Objective
    """What had to be met."""
    rate: Estimate
    """Arrivals a second: the geometric mean of the searches. It is 0 if no rate met it."""
    at_least: bool
    """Whether the generator or `max-rate` was the limit. The interval then has no upper end."""
    searches: list[Found]
    """What each search found."""
