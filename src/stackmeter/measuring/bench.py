"""Run one trial of one plan on one server, with the counters read just before and after it."""

import time
from dataclasses import dataclass, replace

import polars as pl

from stackmeter.analysis.objective import judge_probe
from stackmeter.config.loads import AnyLevel, Rate
from stackmeter.config.target import Target
from stackmeter.generator import Generator, Order, Outcome
from stackmeter.jmeter.addressing import ADDRESS_PROPERTIES
from stackmeter.jmeter.plan import Plan
from stackmeter.jmeter.wrapping import LOGIN_PROPERTIES
from stackmeter.measuring.journal import Journal
from stackmeter.measuring.settling import Settler
from stackmeter.samples.arrivals import count_from_due
from stackmeter.samples.recorded import read_trial_samples
from stackmeter.samples.table import tally
from stackmeter.servers.server import Server
from stackmeter.servers.usage import Meter, child_processes
from stackmeter.store.records import LATE_MS, Arrivals, Trial, TrialKind, Usage


@dataclass(frozen=True, eq=False)
class Entrant:
    """A target as it runs during one start."""

    target: Target
    server: Server
    services: list[Server]

    @property
    def name(self) -> str:
        return self.target.name

    @property
    def properties(self) -> dict[str, str]:
        address = self.server.address
        properties = {key: str(getattr(address, key)) for key in ADDRESS_PROPERTIES}
        if self.target.url_credentials:
            login = (replace(address, base="").url, *self.target.url_credentials)
            properties |= dict(zip(LOGIN_PROPERTIES, login, strict=True))
        return properties | self.server.properties

    def dead_process(self) -> Server | None:
        """The server, or a service that it needs, if it has exited."""
        return next((each for each in [*self.services, self.server] if not each.alive()), None)


@dataclass(frozen=True)
class Result:
    trial: Trial
    outcome: Outcome
    table: pl.DataFrame

    @property
    def causes(self) -> list[str]:
        """Why requests failed, the commonest reason first."""
        counts = self.table["cause"].drop_nulls().value_counts(sort=True)
        return list(counts["cause"])


@dataclass(frozen=True)
class Bench:
    plan: Plan
    generator: Generator
    journal: Journal
    start: int
    settler: Settler | None  # a cold run does not wait

    def run(
        self, entrant: Entrant, kind: TrialKind, level: AnyLevel, round_: int | None = None
    ) -> Result:
        """The caller records the result, once it has judged it."""
        entrant.server.reset()
        order = Order(level, entrant.properties, kind == "verify", self._patience)
        self.generator.gather(order)
        if self.settler and kind in ("warmup", "measured"):
            self.settler.wait(self.generator.pid)
        meters = self.meters(entrant) if kind == "measured" else {}
        children = child_processes() if meters else None
        for meter in meters.values():
            meter.begin(children)
        began, opened = time.time(), time.perf_counter()
        outcome = self.generator.run()
        children = child_processes() if meters else None
        window = time.perf_counter() - opened
        readings = {side: meter.end(children) for side, meter in reversed(meters.items())}

        table = as_sent = read_trial_samples(outcome.samples)
        arrivals, least_seconds = None, 0.0
        if isinstance(level, Rate):
            outcome, table, arrivals = _from_due(outcome, level)
            least_seconds = level.requests / level.rate  # the last pass has its gap too
        counts = tally(table)
        trial = Trial(
            id=len(self.journal.trials) + 1,
            kind=kind,
            plan=self.plan.name,
            target=entrant.name,
            level=level,
            start=self.start,
            round=round_,
            began=began,
            requests=counts.requests,
            failed=counts.failed,
            seconds=max(counts.seconds, least_seconds),
            window_seconds=window,
            invalid=outcome.spoilt,
            mean_latency_ms=_mean_latency(table)
            if getattr(self.plan.load, "by_latency", True)
            else None,
            generator_load=outcome.generator_load,
            arrivals=arrivals,
        )
        usage = {
            side: Usage(cpu_seconds=reading.cpu_seconds, peak_bytes=reading.peak_bytes)
            for side, reading in readings.items()
            if reading.cpu_seconds is not None
        }
        trial = trial.model_copy(update=usage)
        if (capacity := self.plan.scenario.keys.capacity) and kind == "measured":
            machine = self.journal.manifest.environment
            trial.probe = judge_probe(capacity.objective, trial, (table, as_sent), machine)
        return Result(trial, outcome, table)

    @property
    def _patience(self) -> float:
        """A probe that is far behind has missed its objective, and need not go on."""
        if capacity := self.plan.scenario.keys.capacity:
            return max(1.0, 2 * capacity.objective.limit_ms / 1000)
        return self.journal.manifest.settings.timeout

    def meters(self, entrant: Entrant) -> dict[str, Meter]:
        sides = {
            "database_usage": [service.pid for service in entrant.services],
            "target_usage": [entrant.server.pid],
            "generator_usage": [self.generator.pid],
        }
        return {side: Meter(pids) for side, pids in sides.items()}


def _from_due(outcome: Outcome, level: Rate) -> tuple[Outcome, pl.DataFrame, Arrivals]:
    counted = count_from_due(outcome.samples)
    table, late = read_trial_samples(counted.samples), counted.late_ms
    arrivals = Arrivals(
        succeeded=len(late) - counted.failed_iterations,
        seconds=len(late) * max(counted.seconds_per_iteration, 1 / level.rate),
        unsent=outcome.unsent,
        late=int((late > LATE_MS).sum()),
        worst_late_ms=max(late, default=0),
    )
    return replace(outcome, samples=counted.samples), table, arrivals


def _mean_latency(table: pl.DataFrame) -> float | None:
    mean: float | None = table.select(
        pl.col("elapsed").filter(~pl.col("transaction")).mean()
    ).item()
    return mean
