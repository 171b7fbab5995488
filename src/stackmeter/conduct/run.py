"""A whole run: start after start, until the rounds are done and the ratios are precise enough."""

import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack
from pathlib import Path

from stackmeter.analysis.precision import plan_precision
from stackmeter.conduct import incidents
from stackmeter.conduct.bench import Bench, Entrant, Result
from stackmeter.conduct.cores import choose_cores, pinned_to, usable_cores
from stackmeter.conduct.journal import Journal
from stackmeter.conduct.machine import OthersLoad, allow_connections, describe_machine
from stackmeter.conduct.progress import RunProgress
from stackmeter.conduct.request import RunRequest
from stackmeter.conduct.schedule import first_starts, next_start
from stackmeter.conduct.settling import Settler
from stackmeter.conduct.slots import filled_slots
from stackmeter.conduct.visit import Visit
from stackmeter.errors import StackmeterError
from stackmeter.jmeter.gate_jar import gate_jar
from stackmeter.jmeter.generator import JMeterStoppedError
from stackmeter.jmeter.masking import masked_xml
from stackmeter.jmeter.plan import Plan
from stackmeter.servers.fleet import Fleet
from stackmeter.store.new_run import claim_folder, link_as_latest
from stackmeter.store.records import Incident, MachineLoad
from stackmeter.tools.toolbox import require

# The share of `max-time` kept for setting up, the report, and a start that runs long.
_TIME_IN_HAND = 0.12


class Run:
    def __init__(self, request: RunRequest) -> None:
        self._request = request
        self._comparison = comparison = request.comparison
        self._cores = choose_cores(comparison.cpus, usable_cores())
        allow_connections(max(plan.most_users for plan in request.plans) * len(request.targets))
        secrets = request.secrets()
        manifest = request.manifest(describe_machine(self._cores), secrets)
        folder = claim_folder(Path(comparison.report).expanduser() if comparison.report else None)
        self.journal = Journal(folder, manifest, secrets)
        self.verified = False  # until then a failure leaves no run folder
        self._fleet = Fleet(request.targets, request.private_logs, self._cores.targets)
        self._plans = list(request.plans)
        self._rounds = {
            plan.name: dict(
                enumerate(first_starts(plan.scenario.load.rounds, comparison.starts), 1)
            )
            for plan in request.plans
        }
        self._visit_seconds: dict[str, float] = {}
        self._restart_seconds = 0.0
        self._progress = RunProgress(
            sum(
                self._trials_in(p, each)
                for p in self._plans
                for each in self._rounds[p.name].values()
            )
        )

    def trials(self) -> Generator[Result, None, None]:
        """Runs as it is iterated. Closing it stops every process and leaves the folder whole."""
        finished = False
        try:
            with ExitStack() as stack:
                self._set_up(stack)
                yield from self._starts()
                finished = True
        finally:
            if self.verified:
                self._close(finished=finished)

    def discard(self) -> None:
        """Leave no trace of a run that never got as far as load."""
        self.journal.discard()
        if self._comparison.report is None:
            self.journal.folder.path.rmdir()

    def _close(self, *, finished: bool) -> None:
        filled = filled_slots(self.journal.trials)
        self.journal.close(complete=finished and len(filled) == self._progress.total)
        self.journal.copy_logs(self._request.private_logs)

    def _set_up(self, stack: ExitStack) -> None:
        manifest = self.journal.manifest
        tools = require(["java", "jmeter"]).versions
        gate_jar()
        with pinned_to(self._cores.generator):  # they load while the servers are prepared
            for generator in self._request.generators.values():
                stack.callback(generator.stop)
                generator.start()
        stack.enter_context(self._fleet).prepare()
        self.journal.secrets.add(self._fleet.secrets())
        manifest.environment.versions |= {"Java": tools["java"], "JMeter": tools["jmeter"]}
        manifest.environment.versions |= self._fleet.service_versions()
        for target, record in zip(self._request.targets, manifest.targets, strict=True):
            record.versions = self._fleet.versions(target)
        for plan, planned in zip(self._plans, manifest.plans, strict=True):
            wrapped = masked_xml(plan.scenario.tree, self.journal.secrets)
            self.journal.add_file(f"plans/{Path(planned.samples).stem}.jmx", wrapped)
        self.journal.save()
        stack.enter_context(pinned_to(self._cores.generator))
        stack.enter_context(self._progress)

    def _starts(self) -> Iterator[Result]:
        deadline = time.monotonic() + self._comparison.max_time * (1 - _TIME_IN_HAND)
        start = 1
        while due := self._due(start) or self._extend(start, deadline):
            with ExitStack() as servers:
                visits = self._begin_start(start, due, servers)
                for visit in visits:
                    yield from self._measure(visit, start)
            self.journal.copy_logs(self._request.private_logs)
            start += 1

    def _due(self, start: int) -> list[Plan]:
        return [plan for plan in self._plans if start in self._rounds[plan.name]]

    def _extend(self, start: int, deadline: float) -> list[Plan]:
        """Give one more start to the least precise plans that there is time for."""
        seconds_left = deadline - time.monotonic() - self._restart_seconds
        widths = {plan.name: self._width(plan) for plan in self._plans}
        for plan in sorted(self._plans, key=lambda plan: -widths[plan.name]):
            rounds = self._rounds[plan.name]
            cost = self._visit_seconds.get(plan.name, 0.0)
            if widths[plan.name] > self._comparison.precision and cost < seconds_left:
                seconds_left -= cost
                rounds[start] = next_start(rounds[max(rounds)])
                self._progress.add_trials(self._trials_in(plan, rounds[start]))
        return self._due(start)

    def _width(self, plan: Plan) -> float:
        """How loosely the plan's ratios are known; 0 where more starts are not wanted."""
        if plan.scenario.load.rounds:
            return 0.0
        trials = [trial for trial in self.journal.trials if trial.plan == plan.name]
        return plan_precision(trials, self.journal.manifest.targets) or 0.0

    def _begin_start(self, start: int, plans: list[Plan], servers: ExitStack) -> list[Visit]:
        began = time.monotonic()
        entrants = []
        for target in self._request.targets:
            self._progress.show(f"start {start}: starting {target.name}")
            try:
                server = self._fleet.start(target)
            except StackmeterError as error:
                if not self.verified:
                    raise
                self.journal.add_incident(incidents.not_started(target.name, error))
                continue
            servers.callback(server.stop)
            entrants.append(Entrant(target, server, self._fleet.services(target)))
        visits = [self._verified_visit(plan, start, entrants) for plan in plans]
        if not self.verified and self._comparison.report is None:
            link_as_latest(self.journal.folder)
        self.verified = True
        self._restart_seconds = time.monotonic() - began
        return [visit for visit in visits if visit.plan in self._plans]

    def _verified_visit(self, plan: Plan, start: int, entrants: list[Entrant]) -> Visit:
        generator = self._request.generators[plan.name]
        settler = Settler(e.server.pid for e in entrants) if self._comparison.warmup else None
        bench = Bench(plan, generator, self.journal, start, settler)
        visit = Visit(bench, entrants, self._progress)
        try:
            for problem in visit.verify():
                self._report(problem)
        except JMeterStoppedError as error:
            self._give_up(plan, error)
        return visit

    def _measure(self, visit: Visit, start: int) -> Iterator[Result]:
        others = OthersLoad(self._cores)
        try:
            yield from visit.measure(self._rounds[visit.plan.name][start])
        except JMeterStoppedError as error:
            self._give_up(visit.plan, error)
        seconds, taken = others.read()
        self._visit_seconds[visit.plan.name] = seconds
        self.journal.manifest.machine_load.append(
            MachineLoad(plan=visit.plan.name, start=start, seconds=seconds, other_cpu_seconds=taken)
        )
        self.journal.save()

    def _give_up(self, plan: Plan, error: JMeterStoppedError) -> None:
        self._plans.remove(plan)
        self._report(incidents.generator_stopped(plan.name, error))

    def _report(self, incident: Incident) -> None:
        """Before any load a problem ends the run. Later, the rest of the run is worth having."""
        if not self.verified:
            message = f"{incident.symptom} {incident.cause} {incident.remedy}"
            raise StackmeterError(self.journal.secrets.scrub(message))
        self.journal.add_incident(incident)

    def _trials_in(self, plan: Plan, rounds: range) -> int:
        return len(rounds) * plan.slots_per_round * len(self._request.targets)
