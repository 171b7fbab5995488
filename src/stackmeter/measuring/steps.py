"""What the scheduler can ask of the runner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from stackmeter.config.loads import AnyLevel, Level
from stackmeter.jmeter.plan import Plan
from stackmeter.measuring.log import NotCrossChecked, Stopped
from stackmeter.store.records import Endurance, GeneratorName, RunWhole, TrialKind, Warmup

_DOING = {
    "verify": "checking {target}",
    "warmup": "warming {target}",
    "filling": "warming {target} with {users} users",
    "connect": "connecting to {target}",
    "recording": "sending all of the data to {target}",
    "stretch": "seeing what {target} sustains",
    "one-user": "timing {target} with one user",
    "measured": "{level}, round {round}, {target}",
    "cross-check": "cross-checking {target} at {users} users",
    "sustained": "unbroken load on {target} at {users} users, round {round}",
}


@dataclass(frozen=True)
class StartServers:
    start: int
    rounds: Mapping[str, range]  # that this start is to hold, by plan
    without_jmeter: frozenset[str] = frozenset()  # plans whose rounds only set the start's length


@dataclass(frozen=True)
class RunTrial:
    plan: str
    target: str
    kind: TrialKind
    level: AnyLevel
    round: int | None = None
    pairing: str | None = None  # the trials of one pairing send the same data
    generator: GeneratorName = "jmeter"
    sent: AnyLevel | None = None  # where it has a length of its own
    run_in: float = 0  # the seconds of `sent` that come before it is timed
    new_connections: bool = False
    may_find_closed: bool = False  # its connections lay idle, and nothing has tried them since

    def __str__(self) -> str:
        return f"{self.plan}: " + _DOING[self.kind].format(**vars(self), users=self.level.users)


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
        if first.generator == "wrk":
            return f"{self.plan}: cross-checking at {first.level.users} users"
        return f"{self.plan}: {first.level}, round {first.round} in {self.count} slices"


@dataclass(frozen=True)
class EndPlan:
    plan: str


@dataclass(frozen=True)
class OutOfTime:
    """The least that the plan needs does not fit in `max-time`."""

    plan: str
    seconds: float  # that it still needs, at least


Finding = Warmup | RunWhole | list[Endurance] | NotCrossChecked  # these ask only to be logged
Step = StartServers | RunTrial | RunSlices | Finding | EndPlan | OutOfTime | Stopped
