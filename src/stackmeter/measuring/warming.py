"""Follow one target's warm-up: how large its next trial should be, and when it is over."""

from dataclasses import dataclass, field

from stackmeter.analysis.levelling import has_levelled
from stackmeter.config.comparison import MAX_REQUESTS
from stackmeter.config.loads import AnyLevel, Level, Rate
from stackmeter.config.target import Target
from stackmeter.jmeter.plan import Plan
from stackmeter.store.records import Trial

# Long enough to read a rate from, whatever the plan's own trials are.
_TRIAL_SECONDS = 0.3
_MOST_GROWTH = 4
_USERS_BEFORE_ARRIVALS = 10


@dataclass
class Warming:
    users: int
    limit_seconds: float
    least_seconds: float  # a runtime that compiles in tiers looks level between two of them
    trials: list[Trial] = field(default_factory=list)
    fixed: AnyLevel | None = None  # where its trials cannot be sized freely

    @classmethod
    def of(cls, plan: Plan, target: Target, limit: float, warmed: float) -> "Warming":
        """`warmed` is the seconds that earlier plans gave it in this start."""
        lightest = plan.load.levels[0].users if plan.load.levels else None
        users = lightest or min(_USERS_BEFORE_ARRIVALS, plan.load.max_users)
        return cls(users, limit, target.least_warmup - warmed, fixed=_fixed_level(plan, target))

    @property
    def seconds(self) -> float:
        return sum(max(trial.window_seconds or 0, trial.seconds) for trial in self.trials)

    @property
    def levelled(self) -> bool:
        speeds = [trial.speed for trial in self.trials]
        return self.seconds >= self.least_seconds and has_levelled(speeds)

    @property
    def over(self) -> bool:
        return self.seconds >= self.limit_seconds or self.levelled

    def next_level(self) -> AnyLevel:
        if self.fixed:
            return self.fixed
        if not self.trials:
            return Level(users=self.users, requests=self.users)
        last = self.trials[-1]
        growth = min(_MOST_GROWTH, _TRIAL_SECONDS / max(last.seconds, 0.001))
        requests = min(MAX_REQUESTS, round(last.level.requests * growth))
        return Level(users=self.users, requests=max(self.users, requests))


def _fixed_level(plan: Plan, target: Target) -> AnyLevel | None:
    load = plan.scenario.keys
    if not plan.has_barrier:
        return plan.load.levels[0]
    # A service that is already running may have other users, so it gets no more than was asked.
    if load.capacity:
        cap = load.capacity.max_rate if "max_rate" in load.capacity.model_fields_set else None
    else:
        cap = max(load.rate or [0])
    return Rate(rate=cap, duration=max(0.5, 1 / cap)) if cap and target.url else None
