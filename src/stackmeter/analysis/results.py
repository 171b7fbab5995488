"""The shape of `results.json`. What cannot be known is None, never zero."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel

from stackmeter.config.level import Level
from stackmeter.store.records import Environment, PlanRecord, Settings, TargetRecord

Verdict = Literal["faster", "slower", "equivalent", "inconclusive"]


class Estimate(BaseModel):
    """A value and its 95% interval. One trial gives no interval."""

    value: float | None
    low: float | None = None
    high: float | None = None


class Latency(BaseModel):
    """Milliseconds, over all requests, failed ones included."""

    mean: float | None
    min: float | None
    p50: float | None
    p90: float | None
    p95: float | None
    p99: float | None
    max: float | None


class Failure(BaseModel):
    cause: str
    count: int


class Resources(BaseModel):
    """What one side (target, database or generator) used."""

    cpu_ms_per_request: Estimate
    cores_busy: float | None
    peak_bytes: int | None


class Cell(BaseModel):
    """One target on one plan, at one level or (with no level) at all of them."""

    plan: str
    target: str
    level: Level | None
    trials: int
    requests: int
    failed: int
    seconds: float | None
    throughput: Estimate
    latency_ms: Latency
    mean_latency_ms: Estimate
    bytes_per_request: float | None = None
    concurrency: int | None = None
    failures: list[Failure] = []
    target_usage: Resources | None = None
    database_usage: Resources | None = None
    generator_usage: Resources | None = None


class LabelCell(Cell):
    """A cell for one kind of request, or for a transaction, which is not counted as requests."""

    label: str
    transaction: bool = False


class Comparison(BaseModel):
    """A target against the baseline, at one level or (with no level) on the plan as a whole."""

    plan: str
    level: Level | None
    baseline: str
    target: str
    ratio: Estimate
    verdict: Verdict | None
    p_value: float | None = None
    cpu_ratio: Estimate | None = None
    advice: str | None = None


class RunWarning(BaseModel):
    """A reason for doubt. `message` is the symptom, cause and remedy in one."""

    code: str
    plan: str | None = None
    target: str | None = None
    level: Level | None = None
    levels: list[Level] = []
    message: str
    symptom: str
    cause: str
    remedy: str


class TrialResult(BaseModel):
    """One measured trial."""

    id: int
    plan: str
    target: str
    level: Level | None
    start: int | None
    round: int | None
    at_seconds: float | None
    requests: int
    failed: int
    seconds: float | None
    throughput: float | None
    invalid: str | None = None


class RunDescription(BaseModel):
    """What was run, and how to run it again."""

    began: datetime | None
    seconds: float | None
    command: str
    settings: Settings | None
    targets: list[TargetRecord]
    plans: list[PlanRecord]


class Results(BaseModel):
    format: int = 1
    complete: bool
    run: RunDescription
    environment: Environment
    cells: list[Cell]
    labels: list[LabelCell]
    totals: list[Cell]
    comparisons: list[Comparison]
    warnings: list[RunWarning]
    trials: list[TrialResult]
