"""What the scheduler and the runner ask of a kind of load."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from stackmeter.analysis.bottleneck import GENERATOR_RAN_OUT
from stackmeter.analysis.sample_figures import requests_in
from stackmeter.analysis.timings import timings_by_trial
from stackmeter.config.loads import AnyLevel, FixedUsers
from stackmeter.config.target import Target
from stackmeter.generator import Outcome
from stackmeter.jmeter.data_cycle import data_cycle
from stackmeter.jmeter.plan import Plan
from stackmeter.measuring.steps import RunTrial
from stackmeter.samples.recorded import read_timed_samples
from stackmeter.samples.table import tally
from stackmeter.store.records import Manifest, Trial


@dataclass(frozen=True)
class Round:
    start: int
    level: AnyLevel | None
    number: int
    waiting: Sequence[str]  # the targets whose turn is not over, in this round's order

    @property
    def pairing(self) -> str:
        return f"{self.level}, round {self.number}"


@dataclass(frozen=True)
class Result:
    """A trial that has been run. It is filled in until it is logged, and never changed after."""

    trial: Trial
    outcome: Outcome
    samples: bytes  # as they are to be kept
    table: pl.DataFrame

    @cached_property
    def causes(self) -> list[str]:
        """Why requests failed, the commonest reason first."""
        counts = self.table["cause"].drop_nulls().value_counts(sort=True)
        return self.trial.causes or list(counts["cause"])

    @property
    def generator_ran_out(self) -> bool:
        return any(map(GENERATOR_RAN_OUT.search, self.causes))


def own_pace(plan: Plan) -> str | None:
    """Why its users do not simply send as fast as they are answered, as a clause."""
    kinds = {node.kind for node in plan.scenario.tree.descendants()}
    found = {
        "the plan runs unchanged": not plan.has_barrier,
        "requests keep to a schedule": not isinstance(plan.load, FixedUsers),
        "its thread groups run one after another": plan.is_consecutive,
        "users pause": any(kind.endswith(("Timer", "TestAction")) for kind in kinds),
    }
    return next((reason for reason, holds in found.items() if holds), None)


@dataclass(frozen=True)
class Procedure(ABC):
    plan: Plan
    manifest: Manifest

    @property
    def round_levels(self) -> Sequence[AnyLevel | None]:
        return self.plan.load.levels

    @cached_property
    def data_cycle(self) -> int:
        """The iterations in which the plan sends all of its data, or 1 if that is not known."""
        return data_cycle(self.plan) or 1

    @property
    def patience(self) -> float:
        """Seconds that an iteration may wait for a user before its trial ends."""
        return self.manifest.settings.timeout

    def is_checked(self, targets: Iterable[Target]) -> bool:
        """Whether it gets a stretch of unbroken load. After a `reset`, a trial's size matters."""
        settings = self.manifest.settings
        wanted = bool(settings.sustain and settings.warmup)
        return wanted and not own_pace(self.plan) and not any(target.reset for target in targets)

    @abstractmethod
    def warmup_load(self, target: Target) -> int | AnyLevel:
        """A number of users to send flat out, or the one level that may be sent."""

    @abstractmethod
    def next_trial(self, round_: Round, trials: Sequence[Trial], now: float) -> RunTrial:
        """`trials` are all that the plan has had."""

    @abstractmethod
    def read(self, trial: Trial, outcome: Outcome) -> Result:
        """Fill in what the trial's samples show."""

    def judge(self, step: RunTrial, result: Result, earlier: Sequence[Trial]) -> None:
        """Fill in what it means, once it is known whether its target survived it."""
        needs_timings = self.manifest.settings.fail_if_worse or self.plan.scenario.keys.percentile
        if step.generator == "jmeter" and step.round and (needs_timings or step.run_in):
            result.trial.timings = timings_by_trial(result.table).get(None, [])
        if result.generator_ran_out and not result.trial.invalid:
            result.trial.invalid = "The generator ran out of ports or open files."


def counted(trial: Trial, outcome: Outcome, samples: bytes, *, by_latency: bool) -> Result:
    table, trial.tick_ms = read_timed_samples(samples)
    counts = tally(table)
    trial.requests, trial.failed, trial.seconds = counts.requests, counts.failed, counts.seconds
    if outcome.slicing:  # the samples also span the other targets' slices
        trial.seconds = outcome.slicing.seconds
    if by_latency:
        trial.mean_latency_ms = requests_in(table).select(pl.col("elapsed").mean()).item()
    return Result(trial, outcome, samples, table)
