"""The targets that run during one start, and how their trials are run and recorded."""

from collections import Counter
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import chain

from stackmeter.config.target import Target
from stackmeter.generator import Generator, Order, Pausing, SlicingGenerator
from stackmeter.jmeter.addressing import ADDRESS_PROPERTIES
from stackmeter.jmeter.wrapping import LOGIN_PROPERTIES
from stackmeter.measuring.instruments import Instruments, Metered, Pids
from stackmeter.measuring.loads.procedure import Procedure, Result
from stackmeter.measuring.steps import RunSlices, RunTrial
from stackmeter.samples.table import SCHEMA
from stackmeter.servers.server import Server
from stackmeter.store.records import Trial, Usage

_TIMED = ("measured", "cross-check")
_SETTLED = ("warmup", "rehearsal", "one-user", *_TIMED)  # these wait for the servers to be idle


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

    def run(self, id_: int, step: RunTrial, generator: Generator, procedure: Procedure) -> Result:
        """The counters are read just before the trial and just after it, never during it."""
        running = self.targets[step.target]
        generator.gather(self._order(step, procedure))
        if procedure.manifest.settings.warmup and step.kind in _SETTLED:
            self._await_idle(generator)
        pids = {name: each.server.pid for name, each in self.targets.items() if each.server.pid}
        idle = {name: pid for name, pid in pids.items() if name != step.target}
        sides = _sides(step, running, generator.pid)
        with running.server.watched() if step.kind == "verify" else nullcontext():
            metered = self.instruments.meter(
                generator.run, sides, idle if step.kind in _TIMED else {}
            )
        return self._result(id_, step, metered, procedure)

    def run_slices(
        self, first_id: int, step: RunSlices, generator: SlicingGenerator, procedure: Procedure
    ) -> list[tuple[RunTrial, Result]]:
        """Nothing waits between two slices, or a server could work unseen."""
        trials = {trial.target: trial for trial in step.trials}
        for trial in step.trials:
            order = replace(self._order(trial, procedure), slices=step.count)
            if trial.slice_seconds and (pid := self.targets[trial.target].server.pid):
                # Its requests also wait through the other targets' slices.
                waits = step.count * sum(each.slice_seconds or 0 for each in step.trials)
                pausing = Pausing(pid, trial.slice_seconds)
                order = replace(order, pausing=pausing, patience=order.patience + waits)
            generator.gather(order)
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
            left_out=sorted(procedure.plan.left_out),
        )

    def _await_idle(self, generator: Generator) -> None:
        servers = (each.server.pid for each in self.targets.values())
        self.instruments.await_idle([generator.pid, *servers])

    def _own_processes(self) -> dict[str, Pids]:
        """Two URLs may lead to one process, whose work is then nobody's in particular."""
        pids = {name: each.server.visible_pids() for name, each in self.targets.items()}
        owners = Counter(chain(*pids.values()))
        return {
            name: tuple(own)
            for name, own in pids.items()
            if own and all(owners[pid] == 1 for pid in own)
        }

    def _result(self, id_: int, step: RunTrial, metered: Metered, procedure: Procedure) -> Result:
        outcome = metered.outcome
        trial = Trial(
            id=id_,
            kind=step.kind,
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
            idle_cpu_seconds=metered.idle_cpu_seconds,
            slicing=outcome.slicing,
            cpu_out_of_turn=metered.cpu_out_of_turn,
        )
        for side, used in metered.used.items():
            if side == "target_usage" and (reason := self.targets[step.target].server.stands_in):
                trial.usage_unknown = reason
            elif (cpu := used.cpu_seconds) is not None:
                usage = Usage(cpu_seconds=cpu, peak_bytes=used.peak_bytes, threads=used.threads)
                setattr(trial, side, usage)
            elif side == "target_usage":
                trial.usage_unknown = used.unknown_because
        if (counts := outcome.counts) is None:
            return procedure.read(trial, outcome)
        trial.requests, trial.failed, trial.seconds = counts.requests, counts.failed, counts.seconds
        trial.causes = list(counts.causes)
        return Result(trial, outcome, b"", SCHEMA.to_frame())


def _sides(step: RunTrial, running: RunningTarget, generator: int | None) -> dict[str, Pids]:
    """Whose counters are read, by the field of `Trial` that gets them."""
    target: dict[str, Pids] = {"target_usage": (running.server.pid,)}
    if step.kind not in ("lead-in", *_TIMED):
        return target if step.kind in ("warmup", "one-user") else {}
    services = tuple(service.pid for service in running.services)
    return {"database_usage": services, **target, "generator_usage": (generator,)}
