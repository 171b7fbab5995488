"""Follow one target's warm-up: how large its next trial should be, and when it is over."""

from dataclasses import dataclass, field

from stackmeter.analysis.levelling import has_levelled
from stackmeter.config.comparison import MAX_REQUESTS
from stackmeter.config.level import Level
from stackmeter.store.records import Trial

# Long enough to read a rate from, whatever the plan's own trials are.
_TRIAL_SECONDS = 0.3
_MOST_GROWTH = 4


@dataclass
class Warming:
    users: int
    limit_seconds: float
    least_seconds: float  # a runtime that compiles in tiers looks level between two of them
    trials: list[Trial] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return sum(trial.window_seconds or trial.seconds for trial in self.trials)

    @property
    def levelled(self) -> bool:
        rates = [trial.rate for trial in self.trials]
        return self.seconds >= self.least_seconds and has_levelled(rates)

    @property
    def over(self) -> bool:
        return self.seconds >= self.limit_seconds or self.levelled

    def next_level(self) -> Level:
        if not self.trials:
            return Level(users=self.users, requests=self.users)
        last = self.trials[-1]
        growth = min(_MOST_GROWTH, _TRIAL_SECONDS / max(last.seconds, 0.001))
        requests = min(MAX_REQUESTS, round(last.level.requests * growth))
        return Level(users=self.users, requests=max(self.users, requests))
