"""What the scheduler can ask of the runner."""

from collections.abc import Mapping
from dataclasses import dataclass

from stackmeter.config.loads import AnyLevel
from stackmeter.measuring.log import Stopped
from stackmeter.store.records import TrialKind, Warmup


@dataclass(frozen=True)
class StartServers:
    start: int
    rounds: Mapping[str, range]  # that this start is to hold, by plan
    # With this start's, for the estimate of the time left.
    turns_left: int
    warmups_left: int


@dataclass(frozen=True)
class RunTrial:
    plan: str
    target: str
    kind: TrialKind
    level: AnyLevel
    round: int | None = None
    pairing: str | None = None  # the trials of one pairing send the same data
    sent: AnyLevel | None = None  # where a cross-check's trial has a length of its own
    new_connections: bool = False
    may_find_closed: bool = False  # its connections lay idle, and nothing has tried them since

    @property
    def is_replay(self) -> bool:
        return self.kind in ("lead-in", "cross-check")

    def __str__(self) -> str:
        if self.is_replay or self.kind == "recording":
            return f"{self.plan}: cross-checking {self.target} at {self.level.users} users"
        if self.round:
            return f"{self.plan}: {self.level}, round {self.round}, {self.target}"
        doing = {"verify": "checking", "warmup": "warming"}.get(self.kind, "connecting to")
        return f"{self.plan}: {doing} {self.target}"


@dataclass(frozen=True)
class EndPlan:
    plan: str


# A `Warmup` asks only to be logged, and `Stopped` for the servers to be stopped first.
Step = StartServers | RunTrial | Warmup | EndPlan | Stopped
