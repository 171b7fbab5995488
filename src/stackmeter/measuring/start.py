"""The targets that run during one start, and how a single trial is run on one of them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from stackmeter.config.target import Target
from stackmeter.generator import Generator, Order
from stackmeter.jmeter.addressing import ADDRESS_PROPERTIES
from stackmeter.jmeter.wrapping import LOGIN_PROPERTIES
from stackmeter.measuring.instruments import Instruments, Pids
from stackmeter.measuring.loads.procedure import Procedure, Result
from stackmeter.measuring.steps import RunTrial
from stackmeter.samples.table import SCHEMA
from stackmeter.servers.server import Server
from stackmeter.store.records import Trial, Usage

_TIMED = ("measured", "cross-check")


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
        running.server.reset()
        generator.gather(
            Order(
                step.sent or step.level,
                running.properties,
                target=step.target,
                start=1 if running.target.url else self.number,
                pairing=step.pairing,
                verify=step.kind == "verify",
                keep_exchanges=step.kind in ("verify", "recording"),
                patience=procedure.patience,
            )
        )
        pids = {name: each.server.pid for name, each in self.targets.items() if each.server.pid}
        if procedure.manifest.settings.warmup and step.kind in ("warmup", *_TIMED):
            self.instruments.await_idle([generator.pid, *pids.values()])
        idle = {name: pid for name, pid in pids.items() if name != step.target}
        metered = self.instruments.meter(
            generator.run, _sides(step, running, generator), idle if step.kind in _TIMED else {}
        )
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
            jit=running.server.jit(),
            idle_cpu_seconds=metered.idle_cpu_seconds,
        )
        for side, used in metered.used.items():
            if (cpu := used.cpu_seconds) is not None:
                setattr(trial, side, Usage(cpu_seconds=cpu, peak_bytes=used.peak_bytes))
            elif side == "target_usage":
                trial.usage_unknown = used.unknown_because
        if (counts := outcome.counts) is None:
            return procedure.read(trial, outcome)
        trial.requests, trial.failed, trial.seconds = counts.requests, counts.failed, counts.seconds
        trial.causes = list(counts.causes)
        return Result(trial, outcome, b"", SCHEMA.to_frame())


def _sides(step: RunTrial, running: RunningTarget, generator: Generator) -> dict[str, Pids]:
    """Whose counters are read, by the field of `Trial` that gets them."""
    if step.kind not in ("warmup", *_TIMED):
        return {}
    return {
        "database_usage": [service.pid for service in running.services],
        "target_usage": [running.server.pid],
        "generator_usage": [generator.pid],
    }
