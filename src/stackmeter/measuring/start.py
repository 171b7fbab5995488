"""The targets that run during one start, and how their trials are run and recorded."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import chain

import polars as pl

from stackmeter.analysis.sample_figures import requests_in
from stackmeter.config.loads import TimedLevel
from stackmeter.config.target import Target
from stackmeter.generator import Counts, Generator, Order, SlicingGenerator
from stackmeter.jmeter.addressing import ADDRESS_PROPERTIES
from stackmeter.jmeter.wrapping import LOGIN_PROPERTIES
from stackmeter.measuring.instruments import Instruments, Metered, Pids
from stackmeter.measuring.loads.procedure import Procedure, Result
from stackmeter.measuring.steps import RunSlices, RunTrial
from stackmeter.measuring.stretches import counts_in, course_of, timed_part, timing_of
from stackmeter.samples.table import SCHEMA, tally
from stackmeter.servers.server import Server
from stackmeter.store.records import Trial, Usage

_UNMETERED = ("verify", "connect")
_RESTLESS = ("warmup", "recording", "filling")  # these wait for nothing to be idle
_WRKS_TICK_MS = 0.001
_MOST_CAUSES = 5


@dataclass(frozen=True)
class RunningTarget:
    target: Target
    server: Server
    services: list[Server]

    @property
    def properties(self) -> dict[str, str]:
        """What a plan needs in order to reach it."""
        address = self.server.address
        properties = {key: str(getattr(address, key)) for key in ADDRESS_PROPERTIES}
        if self.target.url_credentials:
            login = (replace(address, base="").url, *self.target.url_credentials)
            properties |= dict(zip(LOGIN_PROPERTIES, login, strict=True))
        return properties | self.server.properties

    def users_of(self, start: int) -> int:
        """The start whose users it has. A `url` target is never restarted, and keeps its first."""
        return 1 if self.target.url else start

    def dead_process(self) -> Server | None:
        """The server, or a service that it needs, if it has exited."""
        return next((each for each in [*self.services, self.server] if not each.alive()), None)


@dataclass(frozen=True)
class Start:
    number: int
    targets: Mapping[str, RunningTarget]
    instruments: Instruments
    generators: Sequence[Generator] = ()  # a JMeter that compiles would take wrk's core too

    def run(self, id_: int, step: RunTrial, generator: Generator, procedure: Procedure) -> Result:
        """The counters are read just before the trial's timed part and just after it."""
        generator.gather(order := self._order(step, procedure))
        if step.kind == "stretch":  # it is compared with the short turns that follow
            self.instruments.start_probe()
        sides = _sides(step, self.targets[step.target], generator.pid)
        watched = self._own_processes() if sides else {}
        if procedure.manifest.settings.warmup and sides and step.kind not in _RESTLESS:
            self._await_idle(generator, with_servers=not step.run_in)
        if step.run_in and isinstance(order.level, TimedLevel):
            part = step.run_in, order.level.duration
            metered = self.instruments.meter_part(generator.run, sides, watched, part)
        else:
            server = self.targets[step.target].server
            with server.watched() if step.kind == "verify" else nullcontext():
                metered = self.instruments.meter(generator.run, sides, watched)
        return self._result(id_, step, metered, procedure)

    def run_slices(
        self, first_id: int, step: RunSlices, generator: SlicingGenerator, procedure: Procedure
    ) -> list[tuple[RunTrial, Result]]:
        """Nothing waits between two slices, or a server could work unseen."""
        trials = {trial.target: trial for trial in step.trials}
        for trial in step.trials:
            generator.gather(replace(self._order(trial, procedure), slices=step.count))
        self._await_idle(generator)
        sides = {n: _sides(t, self.targets[n], generator.pid_for(n)) for n, t in trials.items()}
        metered = self.instruments.meter_slices(
            step.turns, generator.run_slice, sides, self._own_processes()
        )
        return [
            (trials[name], self._result(id_, trials[name], each, procedure))
            for id_, (name, each) in enumerate(metered.items(), start=first_id)
        ]

    def _order(self, step: RunTrial, procedure: Procedure) -> Order:
        running = self.targets[step.target]
        return Order(
            step.sent or step.level,
            running.properties,
            target=step.target,
            start=running.users_of(self.number),
            pairing=step.pairing,
            verify=step.kind == "verify",
            keep_exchanges=step.kind in ("verify", "recording"),
            patience=procedure.patience,
            run_in=step.run_in,
            left_out=sorted(procedure.plan.left_out),
        )

    def _await_idle(self, generator: Generator, *, with_servers: bool = True) -> None:
        """A stretch has its run-in instead of a wait for the servers."""
        servers = (each.server.pid for each in self.targets.values() if with_servers)
        self.instruments.await_idle(
            [generator.pid, *(each.pid for each in self.generators), *servers]
        )

    def _own_processes(self) -> dict[str, Pids]:
        """Two URLs may lead to one process, whose work is then nobody's in particular."""
        servers = {name: each.server for name, each in self.targets.items()}
        pids = {name: each.visible_pids() for name, each in servers.items() if not each.stands_in}
        owners = Counter(chain(*pids.values()))
        return {
            name: tuple(own)
            for name, own in pids.items()
            if own and all(owners[pid] == 1 for pid in own)
        }

    def _result(self, id_: int, step: RunTrial, metered: Metered, procedure: Procedure) -> Result:
        outcome, cpu_seconds = metered.outcome, dict(metered.cpu_seconds)
        trial = Trial(
            id=id_,
            kind=step.kind,
            generator=step.generator,
            plan=step.plan,
            target=step.target,
            level=step.level,
            start=self.number,
            round=step.round,
            began=metered.began,
            requests=0,
            failed=0,
            seconds=0,
            window_seconds=metered.seconds,
            invalid=outcome.spoilt,
            generator_load=outcome.generator_load,
            answers=list(outcome.answers),
            jit=self.targets[step.target].server.jit(),
            cpu_in_turn=cpu_seconds.pop(step.target, None),
            idle_cpu_seconds=cpu_seconds,
            slicing=outcome.slicing,
            core_speed=metered.core_speed,
        )
        for side, used in metered.used.items():
            if side == "target_usage" and (reason := self.targets[step.target].server.stands_in):
                trial.usage_unknown = reason
            elif (cpu := used.cpu_seconds) is not None:
                usage = Usage(cpu_seconds=cpu, peak_bytes=used.peak_bytes, threads=used.threads)
                setattr(trial, side, usage)
            elif side == "target_usage":
                trial.usage_unknown = used.unknown_because
        if outcome.counts:
            _take_counts(trial, outcome.counts)
            result = Result(trial, outcome, b"", SCHEMA.to_frame())
        else:
            result = procedure.read(trial, outcome)
        return (
            _as_unbroken(result, step, step.sent) if isinstance(step.sent, TimedLevel) else result
        )


def _take_counts(trial: Trial, counts: Counts) -> None:
    trial.requests, trial.failed, trial.seconds = counts.requests, counts.failed, counts.seconds
    trial.causes, trial.tick_ms = list(counts.causes), _WRKS_TICK_MS
    if counts.times and trial.round:
        trial.timings = [timing_of(counts.times)]


def _as_unbroken(result: Result, step: RunTrial, sent: TimedLevel) -> Result:
    trial, counts = result.trial, result.outcome.counts
    if step.kind == "stretch" and trial.seconds:
        found = (counts.times, counts.steps) if counts else counts_in(result.table, sent.duration)
        trial.course = course_of(*found, sent.users * trial.seconds) if found[0] else None
    if counts or not step.run_in:
        return result
    result = replace(result, table=timed_part(result.table, step.run_in, sent.duration))
    timed = tally(result.table)
    trial.requests, trial.failed = timed.requests, timed.failed
    trial.seconds, trial.causes = sent.duration - step.run_in, result.causes[:_MOST_CAUSES]
    if trial.mean_latency_ms is not None:
        trial.mean_latency_ms = requests_in(result.table).select(pl.mean("elapsed")).item()
    return result


def _sides(step: RunTrial, running: RunningTarget, generator: int | None) -> dict[str, Pids]:
    """Whose counters are read, by the field of `Trial` that gets them."""
    if step.kind in _UNMETERED:
        return {}
    services = tuple(service.pid for service in running.services)
    own = (running.server.pid,)
    return {"database_usage": services, "target_usage": own, "generator_usage": (generator,)}
