"""Carry out the scheduler's steps, one at a time, and log what came of each."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import ExitStack, suppress

from stackmeter.analysis.trials import run_seconds
from stackmeter.config.options import option
from stackmeter.config.target import Target
from stackmeter.console import console, printable
from stackmeter.errors import Problems, StackmeterError
from stackmeter.generator import Generator as LoadGenerator
from stackmeter.generator import GeneratorStoppedError, Outcome, SlicingGenerator, Stage
from stackmeter.measuring import incidents, slices, verification
from stackmeter.measuring.budget import Budget
from stackmeter.measuring.instruments import Instruments
from stackmeter.measuring.loads import procedure_for
from stackmeter.measuring.loads.procedure import Result
from stackmeter.measuring.log import Dropped, Event, GivenUp, Log, NotCrossChecked, Started, Stopped
from stackmeter.measuring.progress import RunProgress
from stackmeter.measuring.replays import Replays
from stackmeter.measuring.request import RunRequest
from stackmeter.measuring.scheduler import Scheduler
from stackmeter.measuring.stages import Stages
from stackmeter.measuring.start import RunningTarget, Start
from stackmeter.measuring.steps import (
    EndPlan,
    Finding,
    OutOfTime,
    RunSlices,
    RunTrial,
    StartServers,
    Step,
    verification_of,
)
from stackmeter.measuring.stopping import Stopping
from stackmeter.measuring.verifier import Verifier
from stackmeter.measuring.writer import RunWriter
from stackmeter.servers.fleet import Fleet
from stackmeter.store.records import Incident, MachineLoad, RunWhole, Trial
from stackmeter.wrk.recordings import Recordings


class Runner:
    def __init__(
        self,
        request: RunRequest,
        log: Log,
        writer: RunWriter,
        fleet: Fleet,
        instruments: Instruments,
        recordings: Recordings,
    ) -> None:
        self._generators = request.generators
        self._replayer = request.replayer
        self._request = request
        self._log = log
        self._writer = writer
        self._fleet = fleet
        self._instruments = instruments
        self._manifest = manifest = writer.manifest
        self._options = option(manifest.command)
        self._procedures = {plan.name: procedure_for(plan, manifest) for plan in request.plans}
        self._targets = {target.name: target for target in request.targets}
        self.complete = False
        self._progress = RunProgress(manifest, log.of(Trial), instruments.now)
        self._servers = ExitStack()
        self._start = Start(0, {}, instruments)
        self._others_load: dict[str, Callable[[], tuple[float, float]]] = {}  # by plan
        self._verifiers = self._new_verifiers()
        self._stages = Stages(request.generators)
        self._refusals = Problems()  # found before any load
        self._recordings = recordings
        self._replays = Replays(request, log, recordings, self._forgo_cross_check)
        self._connected: dict[str, RunTrial] = {}  # each plan's last trial, on open connections
        self._time_left: tuple[float | None, bool] = None, False
        scheduler = self._new_scheduler()
        budget, needed = scheduler.budget, scheduler.least_seconds()
        if budget.is_asked_for and needed > budget.seconds:
            raise StackmeterError(incidents.cannot_fit(budget.seconds, needed, self._options))

    def prepare_cross_checks(self) -> dict[str, str]:
        """Fetch wrk if any plan may need it. Returns its version."""
        return self._replays.prepare()

    def results(self) -> Generator[Result, None, None]:
        """Runs as it is iterated, and yields every trial. Closing it stops the servers."""
        scheduler = self._new_scheduler()  # downloads and builds are over
        self._forgo_slices()
        with self._progress.bar, self._servers:
            while step := scheduler.next_step(self._log, self._instruments.now()):
                self._time_left = scheduler.time_left(self._log, self._instruments.now())
                try:
                    yield from self._carry_out(step)
                except GeneratorStoppedError as error:
                    assert isinstance(step, RunTrial | RunSlices | EndPlan)
                    self._record(GivenUp(step.plan))
                    self._report(incidents.generator_stopped(step.plan, error))
            self._refuse_if_need_be()
            self._tear_down_all()
        self._writer.begin()  # if it was cut short after its last trial, no step has done so
        self.complete = scheduler.is_complete(self._log)

    def note(self, incident: Incident) -> None:
        """Log an incident, without its secrets."""
        scrub = self._writer.secrets.scrub
        scrubbed = {"symptom": scrub(incident.symptom), "cause": scrub(incident.cause)}
        scrubbed["remedy"] = scrub(incident.remedy)
        self._record(incident.model_copy(update=scrubbed))
        console.print(printable(scrubbed["symptom"]), style="yellow")

    def goes_on_without(self, target: Target, error: StackmeterError) -> bool:
        """Leave out a target that cannot be built or started, if a comparison is left without it.

        A gate needs every target, a resumed run those that it began with, and a URL that does not
        answer is soon put right.
        """
        is_needed = self._manifest.settings.has_gate or self._manifest.resumes or target.url
        if is_needed or self._writer.begun or len(self._targets) <= 2:
            return False
        del self._targets[target.name]
        self._writer.leave_out(target.name)
        self._verifiers = self._new_verifiers()
        self._writer.secrets.add(self._fleet.secrets())
        cause = self._writer.secrets.scrub(str(error))
        if all(earlier.cause != cause for earlier in self._log.of(Incident)):
            console.print(printable(cause))
        self.note(incidents.left_out(target.name, error))
        return True

    def _new_verifiers(self) -> dict[str, Verifier]:
        return {p.name: Verifier(p, self._manifest, self._options) for p in self._request.plans}

    def _new_scheduler(self) -> Scheduler:
        manifest, comparison = self._manifest, self._request.comparison
        spent = (run_seconds(manifest, self._log.of(Trial)) or 0) if manifest.resumes else 0
        is_asked_for = "max_time" in comparison.model_fields_set and comparison.max_time > 0
        budget = Budget(manifest.settings.max_time, self._instruments.now() - spent, is_asked_for)
        stopping = Stopping.asked_by(comparison)
        return Scheduler(manifest, self._targets, self._procedures, stopping, budget)

    def _forgo_cross_check(self, found: NotCrossChecked) -> None:
        self._record(found)
        if self._manifest.settings.cross_check is True:  # it was asked for, so say so at once
            notice = f"Plan {found.plan} cannot be cross-checked with wrk: {found.obstacle}."
            console.print(printable(self._writer.secrets.scrub(notice)), style="yellow")

    def _forgo_slices(self) -> None:
        for plan in self._request.plans:
            if reason := slices.obstacle(plan, self._request, self._options):
                whole = RunWhole(plan=plan.name, reason=reason)
                if whole not in self._log.of(RunWhole):  # as it is when a run is resumed
                    self._record(whole)

    def _carry_out(self, step: Step) -> list[Result]:
        match step:
            case StartServers():
                self._start_servers(step)
            case RunTrial(kind="verify"):
                return self._verify(step.plan)
            case RunTrial():
                self._begin_plan(step.plan)
                return [self._take_in(step, self._run(step))]
            case RunSlices():
                self._begin_plan(step.plan)
                return [self._take_in(*each) for each in self._run_slices(step)]
            case OutOfTime(plan, seconds):
                self._record(GivenUp(plan))
                self._report(incidents.out_of_time(plan, seconds, self._options))
            case EndPlan(plan):
                self._end_plan(plan)
            case Stopped():
                self._servers.close()
                self._record(step)
            case _:
                self._record_finding(step)
        return []

    def _record_finding(self, step: Finding) -> None:
        if isinstance(step, NotCrossChecked):
            self._forgo_cross_check(step)
        else:
            for found in step if isinstance(step, list) else [step]:
                self._record(found)

    def _start_servers(self, step: StartServers) -> None:
        began, running, self._others_load = self._instruments.now(), {}, {}
        self._servers.callback(self._instruments.stop_probe)
        for name, target in [*self._targets.items()]:
            self._progress.show(f"start {step.start}: starting {name}", None, *self._time_left)
            try:
                server = self._fleet.start(target)
            except StackmeterError as error:
                if self._writer.begun:
                    self.note(incidents.not_started(name, error))
                elif not self.goes_on_without(target, error):
                    self._refusals.add(str(error))
                continue
            if server.start_seconds is not None:
                self._writer.add_start_seconds(name, server.start_seconds)
            self._servers.callback(server.stop)
            running[name] = RunningTarget(target, server, self._fleet.services(target))
        self._start = Start(step.start, running, self._instruments, [*self._generators.values()])
        ended = self._instruments.now()
        self._record(
            Started(step.start, step.rounds, [*running], began, ended, step.without_jmeter)
        )

    def _verify(self, plan: str) -> list[Result]:
        """All targets at once. One that fails the plan's assertions with one user is left out."""

        def send(target: str) -> Result:
            result = self._run(verification_of(self._procedures[plan].plan, target))
            self._record(result.trial)
            return result

        verified = self._verifiers[plan].verify(self._start.targets, send)
        for target, refused in verified.refusals.items():
            self._record(Dropped(self._start.number, plan, target))
            self._report(refused)
        for target in self._start.targets:
            if target not in verified.refusals:
                self._note_side_effects(plan, verified.of(target)[0].outcome)
                exchanges = verified.of(target)[-1].outcome.exchanges
                self._replays.allow(self._procedures[plan].plan, exchanges)
        self._note_once(verified.warnings)
        self._writer.add_unlike_answers(verified.unlike)
        return verified.results

    def _take_in(self, step: RunTrial, result: Result) -> Result:
        """A target that died or hangs sits out the rest of this start."""
        trial, running = result.trial, self._start.targets[step.target]
        if running.server.alive() and (misread := self._replays.misread(result)):
            trial.invalid = misread
        # An opening trial's trouble shows again in the measured one, where it is counted.
        elif step.kind != "connect" and (
            incident := incidents.trouble(running, result, self._options)
        ):
            trial.invalid = incident.symptom
            self.note(incident)
            self._record(Dropped(self._start.number, step.plan, step.target))
        self._note_side_effects(step.plan, result.outcome)
        self._procedures[step.plan].judge(step, result, self._log.of(Trial))
        if trial.kind == "measured":  # first, so that a logged trial always has all its samples
            self._writer.add_samples(trial, result.samples)
        self._record(trial)
        if step.kind == "recording" and not trial.invalid:
            self._replays.keep(self._procedures[step.plan].plan, running, result)
        return result

    def _run(self, step: RunTrial) -> Result:
        self._progress.show(f"start {self._start.number}, {step}", step.plan, *self._time_left)
        generator, id_ = self._generator_for([step]), len(self._log.of(Trial)) + 1
        plan, running = self._procedures[step.plan].plan, self._start.targets[step.target]
        set_up = self._stages.prepare(plan, running, self._start.number)
        self._note_stage(step.plan, step.target, "setUp", set_up)
        result = self._start.run(id_, step, generator, self._procedures[step.plan])
        self._writer.learn(result.outcome.exchanges)
        return result

    def _run_slices(self, step: RunSlices) -> list[tuple[RunTrial, Result]]:
        self._progress.show(f"start {self._start.number}, {step}", step.plan, *self._time_left)
        generator, id_ = self._generator_for(step.trials), len(self._log.of(Trial)) + 1
        assert isinstance(generator, SlicingGenerator)
        return self._start.run_slices(id_, step, generator, self._procedures[step.plan])

    def _generator_for(self, steps: Sequence[RunTrial]) -> LoadGenerator:
        """Connections that these trials do not use would lie idle in the servers, so they go."""
        step, last = steps[0], self._connected.get(steps[0].plan, steps[0])
        users, before = step.level.users or 0, last.level.users or 0
        has_idle = users != before if step.generator == "wrk" else users < before
        if step.new_connections or has_idle or step.generator != last.generator:
            self._disconnect(step.plan)
        self._connected[step.plan] = step
        if step.generator == "jmeter":
            return self._generators[step.plan]
        for each in steps:
            port = self._start.targets[each.target].server.address.port
            self._recordings.load(step.plan, each.target, port)
        return self._replayer

    def _disconnect(self, plan: str) -> None:
        self._connected.pop(plan, None)
        self._replayer.disconnect()
        self._generators[plan].disconnect()

    def _begin_plan(self, plan: str) -> None:
        if plan not in self._others_load:
            self._refuse_if_need_be()
            self._writer.begin()
            self._others_load[plan] = self._instruments.begin_plan()

    def _end_plan(self, plan: str) -> None:
        self._begin_plan(plan)  # every target may have been left out
        for name, running in self._start.targets.items():
            if not running.target.url and running.server.alive():
                self._tear_down(plan, name)
        self._disconnect(plan)
        self._instruments.stop_probe()
        for name, running in self._start.targets.items():  # its runtime has surely loaded by now
            self._writer.add_notes(name, running.server.notes())
        seconds, taken = self._others_load[plan]()
        start = self._start.number
        self._record(MachineLoad(plan=plan, start=start, seconds=seconds, other_cpu_seconds=taken))

    def _tear_down(self, plan: str, target: str) -> None:
        outcome = self._stages.tear_down(self._procedures[plan].plan, target)
        self._note_stage(plan, target, "tearDown", outcome)

    def _tear_down_all(self) -> None:
        """A `url` target outlives every start, so its turn comes when the run is over."""
        for plan in self._procedures:
            for name, running in self._start.targets.items():
                with suppress(GeneratorStoppedError):
                    if running.target.url and GivenUp(plan) not in self._log.of(GivenUp):
                        self._tear_down(plan, name)

    def _note_stage(self, plan: str, target: str, stage: Stage, outcome: Outcome | None) -> None:
        if outcome:
            self._writer.learn(outcome.exchanges)
            self._note_once(verification.failed_stage(plan, target, stage, outcome))
            self._note_side_effects(plan, outcome)

    def _note_side_effects(self, plan: str, outcome: Outcome) -> None:
        self._note_once(verification.side_effects(plan, outcome, self._options))

    def _note_once(self, found: Iterable[Incident]) -> None:
        for incident in found:
            symptom = self._writer.secrets.scrub(incident.symptom)
            if all(earlier.symptom != symptom for earlier in self._log.of(Incident)):
                self.note(incident)

    def _report(self, incident: Incident) -> None:
        """Before any load a problem ends the run. Later, the rest of the run is worth having."""
        if self._writer.begun:
            self.note(incident)
        else:
            self._refusals.add(self._writer.secrets.scrub(incident.message))

    def _refuse_if_need_be(self) -> None:
        """Once every target has been tried on every plan, so that all problems come at once."""
        if self._refusals.found:
            self._tear_down_all()
            self._refusals.raise_all()

    def _record(self, event: Event) -> None:
        self._writer.add(event)
        self._log.append(event)
