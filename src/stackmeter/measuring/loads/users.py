"""Run a fixed number of users, whose connections are open before a trial is timed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from stackmeter.config.loads import AnyLevel, FixedUsers, Level
from stackmeter.config.target import Target
from stackmeter.generator import Outcome
from stackmeter.jmeter.properties import UNCHECKED_IDLE_SECONDS
from stackmeter.measuring.loads.procedure import Procedure, Result, Round, counted
from stackmeter.measuring.steps import RunTrial
from stackmeter.store.records import Trial

# A connection must not pass JMeter's idle limit during the trial either.
_FRESH_SECONDS = UNCHECKED_IDLE_SECONDS - 1
_CLOSED_BY_SERVER = ("NoHttpResponseException", "SocketException", "SSLException")


@dataclass(frozen=True)
class UsersProcedure(Procedure):
    load: FixedUsers

    def warmup_load(self, target: Target) -> int | AnyLevel:
        lightest = self.load.levels[0]
        return lightest.users if self.plan.has_barrier else lightest

    def next_trial(self, round_: Round, trials: Sequence[Trial], now: float) -> RunTrial:
        target, level = round_.waiting[0], round_.level
        assert level and level.users
        measured = RunTrial(
            self.plan.name, target, "measured", level, round_.number, round_.pairing
        )
        if not (self.manifest.settings.warmup and self.plan.has_barrier):
            return replace(measured, new_connections=True)  # a cold trial pays for its own
        own = [trial for trial in trials if (trial.start, trial.target) == (round_.start, target)]
        last = own[-1]
        if (last.kind, last.level.users) == ("connect", level.users) and not last.found_closed:
            has_waited = last is not trials[-1] and not any(t.found_closed for t in own)
            return replace(measured, may_find_closed=has_waited and self.plan.keepalive)
        if any(trial.found_closed for trial in own):
            # Each user's first request may fail on a closed connection; the second opens one.
            return self._opening(target, level.users, each=2)
        idle = self.plan.keepalive and now - last.began > _FRESH_SECONDS
        if idle or level.users != last.level.users or last.generator == "wrk":
            return self._opening(target, level.users, each=1)
        return replace(measured, may_find_closed=self.plan.keepalive)

    def read(self, trial: Trial, outcome: Outcome) -> Result:
        return counted(trial, outcome, outcome.samples, by_latency=self.load.by_latency)

    def judge(self, step: RunTrial, result: Result, earlier: Sequence[Trial]) -> None:
        """A trial that failed only on connections which the server had closed is repeated.

        That excuse is accepted once. From then on connections are opened just before each trial,
        so a server that drops them under load has its failures counted.
        """
        super().judge(step, result, earlier)
        trial, causes = result.trial, result.causes
        closed = causes and all(any(k in cause for k in _CLOSED_BY_SERVER) for cause in causes)
        if closed and step.may_find_closed and not trial.invalid:
            trial.kind, trial.round, trial.found_closed = "connect", None, True

    def _opening(self, target: str, users: int, each: int) -> RunTrial:
        level = Level(users=users, requests=each * users)
        return RunTrial(self.plan.name, target, "connect", level)
