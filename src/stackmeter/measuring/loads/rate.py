"""Run iterations at a fixed rate, and time each from when it was due."""

from collections.abc import Sequence
from dataclasses import dataclass

from stackmeter.config.loads import AnyLevel, ArrivalRate, Rate
from stackmeter.config.target import Target
from stackmeter.generator import Outcome
from stackmeter.measuring.loads.procedure import Procedure, Result, Round, counted
from stackmeter.measuring.steps import RunTrial
from stackmeter.samples.arrivals import count_from_due
from stackmeter.store.records import LATE_MS, Arrivals, Trial

_WARMUP_USERS = 10


@dataclass(frozen=True)
class OpenModel(Procedure):
    """What a rate and a capacity search share."""

    def read(self, trial: Trial, outcome: Outcome) -> Result:
        if not isinstance(level := trial.level, Rate):  # it is verifying, or warming flat out
            return counted(trial, outcome, outcome.samples, by_latency=True)
        due = count_from_due(outcome.samples)
        result, late = counted(trial, outcome, due.samples, by_latency=True), due.late_ms
        trial.seconds = max(trial.seconds, level.requests / level.rate)  # the last has its gap too
        trial.arrivals = Arrivals(
            succeeded=len(late) - due.failed_iterations,
            seconds=len(late) * max(due.seconds_per_iteration, 1 / level.rate),
            unsent=outcome.unsent,
            late=int((late > LATE_MS).sum()),
            worst_late_ms=max(late, default=0),
        )
        return result

    def _warmup_within(self, rate: float | None, target: Target) -> int | AnyLevel:
        """A service that is already running may have other users, so it gets no more than asked."""
        if rate and target.url:
            return Rate(rate=rate, duration=max(0.5, 1 / rate))
        return max(min(_WARMUP_USERS, self.plan.load.max_users), self.plan.least_users)

    def _measured(self, target: str, level: AnyLevel, round_: Round) -> RunTrial:
        """Arrivals open connections as they need them."""
        # Two searches try different rates, so their trials cannot send the same data.
        plan, pairing = self.plan.name, round_.pairing if round_.level else None
        return RunTrial(
            plan, target, "measured", level, round_.number, pairing, new_connections=True
        )


@dataclass(frozen=True)
class RateProcedure(OpenModel):
    load: ArrivalRate

    def warmup_load(self, target: Target) -> int | AnyLevel:
        return self._warmup_within(self.load.levels[-1].rate, target)

    def next_trial(self, round_: Round, trials: Sequence[Trial], now: float) -> RunTrial:
        assert round_.level
        return self._measured(round_.waiting[0], round_.level, round_)
