"""Carry out the scheduler's steps, one at a time, and log what came of each."""

from collections.abc import Callable, Generator
from contextlib import ExitStack

from stackmeter.analysis.trials import run_seconds
from stackmeter.config.options import option
from stackmeter.console import console, printable
from stackmeter.errors import StackmeterError
from stackmeter.generator import GeneratorStoppedError, Order
from stackmeter.measuring import incidents
from stackmeter.measuring.instruments import Instruments, Pids
from stackmeter.measuring.loads import procedure_for
from stackmeter.measuring.loads.procedure import Result
from stackmeter.measuring.log import Dropped, Event, GivenUp, Log, Started, Stopped
from stackmeter.measuring.progress import RunProgress
from stackmeter.measuring.request import RunRequest
from stackmeter.measuring.rounds import ends_turn, finished_turns
from stackmeter.measuring.running_target import RunningTarget
from stackmeter.measuring.scheduler import Scheduler
from stackmeter.measuring.steps import EndPlan, RunTrial, StartServers, Step
from stackmeter.measuring.writer import RunWriter
from stackmeter.servers.fleet import Fleet
from stackmeter.store.records import Incident, MachineLoad, Trial, Usage, Warmup

# The share of `max-time` kept for setting up, the report, and a start that runs long.
_TIME_IN_HAND = 0.12


class Runner:
    def __init__(
        self,
        request: RunRequest,
        log: Log,
        writer: RunWriter,
        fleet: Fleet,
        instruments: Instruments,
    ) -> None:
        self._generators = request.generators
        self._log = log
        self._writer = writer
        self._fleet = fleet
        self._instruments = instruments
        self._manifest = manifest = writer.manifest
        self._options = option(manifest.command)
        self._procedures = {plan.name: procedure_for(plan, manifest) for plan in request.plans}
        spent = (run_seconds(manifest, log.of(Trial)) or 0) if manifest.resumes else 0
        deadline = instruments.now() + manifest.settings.max_time * (1 - _TIME_IN_HAND) - spent
        targets = {target.name: target for target in request.targets}
        self.scheduler = Scheduler(manifest, targets, self._procedures, deadline)
        self._progress = RunProgress(len(finished_turns(log.of(Trial))), instruments.now)
        self._servers = ExitStack()
        self._running: dict[str, RunningTarget] = {}
        self._others_load: dict[str, Callable[[], tuple[float, float]]] = {}  # by plan
        self._first_answers: dict[str, tuple[str, str]] = {}  # by plan: the baseline, and its own

    def results(self) -> Generator[Result, None, None]:
        """Runs as it is iterated, and yields every trial. Closing it stops the servers."""
        with self._progress.bar, self._servers:
            while step := self.scheduler.next_step(self._log, self._instruments.now()):
                try:
                    if result := self._carry_out(step):
                        yield result
                except GeneratorStoppedError as error:
                    assert isinstance(step, RunTrial | EndPlan)
                    self._record(GivenUp(step.plan))
                    self._report(incidents.generator_stopped(step.plan, error))
        self._writer.begin()  # if it was cut short after its last trial, no step has done so

    def note(self, incident: Incident) -> None:
        """Log an incident, without its secrets."""
        scrub = self._writer.secrets.scrub
        scrubbed = {"symptom": scrub(incident.symptom), "cause": scrub(incident.cause)}
        self._record(incident.model_copy(update=scrubbed))
        console.print(printable(scrubbed["symptom"]), style="yellow")

    def _carry_out(self, step: Step) -> Result | None:
        match step:
            case StartServers():
                self._start_servers(step)
            case RunTrial(kind="verify"):
                return self._verify(step)
            case RunTrial():
                return self._load(step)
            case Warmup():
                self._record(step)
            case EndPlan(plan):
                self._end_plan(plan)
            case Stopped():
                self._servers.close()
                self._record(step)
        return None

    @property
    def _start(self) -> int:
        return self._log.of(Started)[-1].start

    def _start_servers(self, step: StartServers) -> None:
        self._progress.expect(step.turns_left, step.warmups_left)
        began, self._running, self._others_load = self._instruments.now(), {}, {}
        for name, target in self.scheduler.targets.items():
            self._progress.show(f"start {step.start}: starting {name}")
            try:
                server = self._fleet.start(target)
            except StackmeterError as error:
                if not self._writer.begun:
                    raise
                self.note(incidents.not_started(name, error))
                continue
            self._servers.callback(server.stop)
            self._running[name] = RunningTarget(target, server, self._fleet.services(target))
        ended = self._instruments.now()
        self._record(Started(step.start, step.rounds, list(self._running), began, ended))

    def _verify(self, step: RunTrial) -> Result:
        """A target that fails the plan's own assertions with one user is left out."""
        result = self._run(step)
        self._record(result.trial)
        if result.trial.failed or not result.trial.requests:
            self._record(Dropped(self._start, step.plan, step.target))
            self._report(incidents.wrong_answer(self._running[step.target], result, self._options))
        elif self._start == 1 and self._procedures[step.plan].plan.same_requests_every_iteration:
            ours = (
                step.target,
                "".join(f"{e.status} {e.size} {e.checksum}\n" for e in result.outcome.exchanges),
            )
            theirs = self._first_answers.setdefault(step.plan, ours)
            if ours[1] != theirs[1]:
                self.note(incidents.answers_differ(step.plan, ours, theirs))
        return result

    def _load(self, step: RunTrial) -> Result:
        """A target that died or hangs sits out the rest of this start."""
        self._begin_plan(step.plan)
        result = self._run(step)
        trial, running = result.trial, self._running[step.target]
        # An opening trial's trouble shows again in the measured one, where it is counted.
        incident = step.kind != "connect" and incidents.trouble(running, result, self._options)
        if incident:
            trial.invalid = incident.symptom
            self.note(incident)
            self._record(Dropped(self._start, step.plan, step.target))
        self._procedures[step.plan].judge(step, result, self._log.of(Trial))
        if trial.kind == "measured":  # first, so that a logged trial always has all its samples
            self._writer.add_samples(trial, result.samples)
        self._record(trial)
        if ends_turn(trial):
            self._progress.finish_turn()
        return result

    def _run(self, step: RunTrial) -> Result:
        generator, procedure = self._generators[step.plan], self._procedures[step.plan]
        running = self._running[step.target]
        self._progress.show(f"start {self._start}, {step}")
        if step.new_connections:
            generator.disconnect()
        running.server.reset()
        verifying = step.kind == "verify"
        generator.gather(
            Order(
                step.level,
                running.properties,
                step.target,
                self._start if not running.target.url else 1,
                verify=verifying,
                keep_exchanges=verifying,
                patience=procedure.patience,
            )
        )
        if self._manifest.settings.warmup and step.kind in ("warmup", "measured"):
            servers = [each.server.pid for each in self._running.values()]
            self._instruments.await_idle([generator.pid, *servers])
        sides: dict[str, Pids] = {
            "database_usage": [service.pid for service in running.services],
            "target_usage": [running.server.pid],
            "generator_usage": [generator.pid],
        }
        metered = self._instruments.meter(generator.run, sides if step.kind == "measured" else {})
        trial = Trial(
            id=len(self._log.of(Trial)) + 1,
            kind=step.kind,
            plan=step.plan,
            target=step.target,
            level=step.level,
            start=self._start,
            round=step.round,
            began=metered.began,
            requests=0,
            failed=0,
            seconds=0,
            window_seconds=metered.seconds,
            invalid=metered.outcome.spoilt,
            generator_load=metered.outcome.generator_load,
        )
        for side, used in metered.used.items():
            if (cpu := used.cpu_seconds) is not None:
                setattr(trial, side, Usage(cpu_seconds=cpu, peak_bytes=used.peak_bytes))
        return procedure.read(trial, metered.outcome)

    def _begin_plan(self, plan: str) -> None:
        if plan not in self._others_load:
            self._writer.begin()
            self._others_load[plan] = self._instruments.begin_plan()
            self._progress.begin_plan(plan)

    def _end_plan(self, plan: str) -> None:
        self._begin_plan(plan)  # every target may have been left out
        self._generators[plan].disconnect()
        seconds, taken = self._others_load[plan]()
        start = self._start
        self._record(MachineLoad(plan=plan, start=start, seconds=seconds, other_cpu_seconds=taken))

    def _report(self, incident: Incident) -> None:
        """Before any load a problem ends the run. Later, the rest of the run is worth having."""
        if not self._writer.begun:
            message = f"{incident.symptom} {incident.cause} {incident.remedy}"
            raise StackmeterError(self._writer.secrets.scrub(message))
        self.note(incident)

    def _record(self, event: Event) -> None:
        self._writer.add(event)
        self._log.append(event)
