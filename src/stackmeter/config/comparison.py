"""The `comparison:` block of a Taurus file, and the smaller one that an execution may carry."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, TypeAdapter, ValidationError

from stackmeter.config.hosts import Hosts
from stackmeter.config.limits import Limits
from stackmeter.config.objective import MAX_RATE, Capacity
from stackmeter.config.values import LISTED, Block, PerSecond, Seconds, Share, Whole, words
from stackmeter.config.workers import WorkerAddresses

MAX_USERS = 10_000
MAX_REQUESTS = 1_000_000
MAX_LEVELS = 100
MAX_ROUNDS = 1_000
MAX_STARTS = 100
MAX_TARGETS = 32
MAX_PLANS = 20
MAX_SECONDS = 3600
MAX_SUSTAIN_SECONDS = 600

JudgeBy = Literal["throughput", "latency", "mean", "p50", "p90", "p95", "p99"]
_Duration = Annotated[Seconds, Field(ge=0.1, le=MAX_SECONDS)]


def _lower(value: object) -> str:
    return str(value).lower()


class LoadKeys(Block):
    """The keys that can differ from plan to plan."""

    users: Annotated[list[Annotated[Whole, Field(ge=1, le=MAX_USERS)]], *LISTED] | None = None
    requests: Annotated[list[Annotated[Whole, Field(ge=1, le=MAX_REQUESTS)]], *LISTED] | None = None
    rounds: Annotated[Whole, Field(ge=1, le=MAX_ROUNDS)] | None = None
    keepalive: bool | None = None
    rate: Annotated[list[Annotated[PerSecond, Field(gt=0, le=MAX_RATE)]], *LISTED] | None = None
    duration: Annotated[list[_Duration], *LISTED] | None = None
    capacity: Capacity | None = None
    judge_by: Annotated[JudgeBy, BeforeValidator(_lower)] | None = None
    max_users: Annotated[Whole, Field(ge=1, le=MAX_USERS)] | None = None

    @property
    def by_latency(self) -> bool:
        return self.judge_by not in (None, "throughput")

    @property
    def percentile(self) -> int | None:
        """The one that targets are judged by."""
        return int(self.judge_by[1:]) if self.judge_by and self.judge_by[0] == "p" else None

    def over(self, general: "LoadKeys") -> "LoadKeys":
        """These keys, with those left unset taken from `general`. Their kind of load stands."""
        other_kinds: tuple[str, ...] = ()
        if self.capacity:
            other_kinds = ("users", "requests", "rate")
        elif self.rate:
            other_kinds = ("users", "requests", "capacity")
        elif self.users or self.requests:
            other_kinds = ("capacity", "rate", "max_users")
            if self.requests or general.rate or general.capacity:
                other_kinds += ("duration",)
        if self.duration:
            other_kinds += ("requests",)
        unset = {
            key: getattr(general, key)
            for key, value in self
            if value is None and key not in other_kinds
        }
        return self.model_copy(update=unset)


class CoreLists(Block):
    generator: Annotated[list[Annotated[Whole, Field(ge=0)]], *LISTED]
    targets: Annotated[list[Annotated[Whole, Field(ge=0)]], *LISTED]


def _core_choice(value: object) -> object:
    """Settle which form is meant, so that a mistake is explained for that form alone."""
    if isinstance(value, dict):
        return CoreLists.model_validate(value)
    if str(value).lower() not in ("split", "shared"):
        raise ValueError("write split, shared, or {generator: [0], targets: [1]}")
    return str(value).lower()


def _auto_or_switch(value: object) -> object:
    if str(value).strip().lower() == "auto":
        return "auto"
    try:
        return TypeAdapter(bool).validate_python(value)
    except ValidationError:
        raise ValueError("write auto, true or false") from None


def _auto_or_off(value: object) -> object:
    """Nothing can force slices, so `true` asks for no more than `auto`."""
    try:
        return _auto_or_switch(value) and "auto"
    except ValueError:
        raise ValueError("write auto or false") from None


def _target_entries(value: object) -> object:
    return [value] if isinstance(value, str) and "://" in value else words(value)


def _labels(value: object) -> object:
    """A label may hold spaces and commas, so only a list gives several."""
    given = value if isinstance(value, list | tuple) else [] if value is None else [value]
    return [str(each) if isinstance(each, int) else each for each in given]


Cpus = Literal["split", "shared"] | CoreLists


class ComparisonKeys(LoadKeys):
    targets: Annotated[
        list[Any], Field(min_length=1, max_length=MAX_TARGETS), BeforeValidator(_target_entries)
    ]
    hosts: Hosts = Field(default_factory=dict)
    recycle_data: bool = False
    study: str | None = None
    report: Annotated[str, BeforeValidator(str)] | None = None
    overwrite: bool = False
    dashboards: bool = False
    starts: Annotated[Whole, Field(ge=1, le=MAX_STARTS)] = 3
    warmup: Seconds = 60
    sustain: Annotated[Seconds, Field(le=MAX_SUSTAIN_SECONDS)] = 4
    seed: Annotated[Whole, Field(ge=0)] | None = None
    margin: Share = 0.05
    precision: Annotated[Share, Field(gt=0)] = 0.05
    max_time: Seconds = 300
    cpus: Annotated[Cpus, BeforeValidator(_core_choice)] = "split"
    timeout: Annotated[Seconds, Field(ge=0.001, le=MAX_SECONDS)] = 30
    fail_if_slower: Share | None = None
    fail_if_worse: Limits = Field(default_factory=dict)
    if_undecided: Annotated[Literal["pass", "fail"], BeforeValidator(_lower)] = "pass"
    may_differ: Annotated[list[str], BeforeValidator(_labels)] = Field(default_factory=list)
    cross_check: Annotated[Literal["auto"] | bool, BeforeValidator(_auto_or_switch)] = "auto"
    explain: Annotated[Literal["auto"] | bool, BeforeValidator(_auto_or_switch)] = "auto"
    slices: Annotated[Literal["auto", False], BeforeValidator(_auto_or_off)] = "auto"
    workers: WorkerAddresses = Field(default_factory=list)
    worker_key: Annotated[str, BeforeValidator(str)] | None = None
    listen: Annotated[str, BeforeValidator(str)] | None = None
