"""Send one target a plan's load for a moment, from JMeter or from wrk."""

from dataclasses import dataclass
from typing import ClassVar, NamedTuple, Protocol

import polars as pl

from stackmeter.analysis.sample_figures import requests_in
from stackmeter.config.loads import AnyLevel, TimedLevel
from stackmeter.generator import Generator, Order
from stackmeter.jmeter.plan import Plan
from stackmeter.measuring.stages import Stages
from stackmeter.measuring.start import RunningTarget
from stackmeter.samples.recorded import read_timed_samples
from stackmeter.samples.table import tally
from stackmeter.store.records import GeneratorName
from stackmeter.wrk.recordings import Recordings


class Turn(NamedTuple):
    requests: int  # failed ones included
    failed: int
    seconds: float  # in which a request was waiting for its answer


class Turns(Protocol):
    generator: ClassVar[GeneratorName]

    @property
    def in_a_round(self) -> int:
        """How many each target gets."""

    def prepare(self, running: RunningTarget) -> None:
        """Before each round, and outside it."""

    def send(self, running: RunningTarget) -> Turn: ...


class WrkTurns:
    generator: ClassVar[GeneratorName] = "wrk"
    in_a_round = 8

    def __init__(self, recordings: Recordings, plan: str, users: int) -> None:
        self._recordings, self._plan = recordings, plan
        self._level = TimedLevel(users=users, duration=0.05)

    def prepare(self, running: RunningTarget) -> None:
        self._recordings.load(self._plan, running.target.name, running.server.address.port)

    def send(self, running: RunningTarget) -> Turn:
        wrk = self._recordings.wrk
        wrk.gather(Order(self._level, running.properties, running.target.name))
        counts = wrk.run().counts
        assert counts
        return Turn(counts.requests, counts.failed, counts.seconds)


@dataclass(frozen=True)
class JMeterTurns:
    generator: ClassVar[GeneratorName] = "jmeter"

    jmeter: Generator
    stages: Stages
    plan: Plan
    start: int  # a number that the run has not used, so that each target gets new users
    users: int
    after_reset: AnyLevel | None  # a `reset` keeps a target sound for one trial of that size only

    @property
    def in_a_round(self) -> int:
        return 1 if self.after_reset else 4

    def prepare(self, running: RunningTarget) -> None:
        self.stages.prepare(self.plan, running, self.start)

    def order(self, running: RunningTarget, level: AnyLevel) -> Order:
        left_out = sorted(self.plan.left_out)
        return Order(level, running.properties, running.target.name, self.start, left_out=left_out)

    def send(self, running: RunningTarget) -> Turn:
        level = self.after_reset or TimedLevel(users=self.users, duration=0.1)
        self.jmeter.gather(self.order(running, level))
        table, _ = read_timed_samples(self.jmeter.run().samples)
        counts = tally(table)
        waited = requests_in(table).select(pl.sum("elapsed")).item() / 1000
        # The sum is the lesser where users pause, and the span where their requests overlap.
        return Turn(counts.requests, counts.failed, min(counts.seconds, waited))
