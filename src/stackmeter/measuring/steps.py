"""What the scheduler can ask of the runner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from stackmeter.config.loads import AnyLevel, Level
from stackmeter.jmeter.plan import Plan
from stackmeter.measuring.log import Stopped
from stackmeter.store.records import RunWhole, TrialKind, Warmup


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
    sent: AnyLevel | None = None  # where a rehearsal or a replay has a length of its own
    new_connections: bool = False
    may_find_closed: bool = False  # its connections lay idle, and nothing has tried them since
    slice_seconds: float | None = None  # where its slices end by pausing the server

    @property
    def is_replay(self) -> bool:
        return self.kind in ("lead-in", "cross-check")

    def __str__(self) -> str:
        if self.is_replay or self.kind == "recording":
            return f"{self.plan}: cross-checking {self.target} at {self.level.users} users"
        if self.kind == "one-user":
            return f"{self.plan}: timing {self.target} with one user"
        if self.round:
            return f"{self.plan}: {self.level}, round {self.round}, {self.target}"
        doing = {"verify": "checking", "warmup": "warming", "rehearsal": "rehearsing with"}
        return f"{self.plan}: {doing.get(self.kind, 'connecting to')} {self.target}"


def verification_of(plan: Plan, target: str) -> RunTrial:
    """One user of each thread group."""
    level = Level(users=plan.least_users, requests=plan.least_users)
    return RunTrial(plan.name, target, "verify", level)


@dataclass(frozen=True)
class RunSlices:
    """One trial of each target, all at one level, with their slices interleaved."""

    trials: Sequence[RunTrial]
    turns: Sequence[str]  # the target of each slice

    @property
    def plan(self) -> str:
        return self.trials[0].plan

    @property
    def count(self) -> int:
        return len(self.turns) // len(self.trials)

    def __str__(self) -> str:
        first = self.trials[0]
        if first.is_replay:
            return f"{self.plan}: cross-checking at {first.level.users} users"
        doing = f"round {first.round}" if first.round else "a rehearsal"
        return f"{self.plan}: {first.level}, {doing} in {self.count} slices"


@dataclass(frozen=True)
class EndPlan:
    plan: str


# `Warmup` and `RunWhole` ask only to be logged, and `Stopped` for the servers to be stopped first.
Step = StartServers | RunTrial | RunSlices | Warmup | RunWhole | EndPlan | Stopped
