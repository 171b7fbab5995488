"""Start after start, until the rounds are done and the ratios are precise enough."""

import time
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack

from stackmeter.analysis.trials import run_seconds
from stackmeter.errors import StackmeterError
from stackmeter.generator import GeneratorStoppedError
from stackmeter.jmeter.plan import Plan
from stackmeter.measuring import incidents
from stackmeter.measuring.agenda import Agenda
from stackmeter.measuring.bench import Bench, Entrant, Result
from stackmeter.measuring.cores import Cores
from stackmeter.measuring.journal import Journal
from stackmeter.measuring.machine import OthersLoad
from stackmeter.measuring.progress import RunProgress
from stackmeter.measuring.request import RunRequest
from stackmeter.measuring.settling import Settler
from stackmeter.measuring.slots import filled_slots
from stackmeter.measuring.visit import Visit
from stackmeter.servers.fleet import Fleet
from stackmeter.store.records import Incident, MachineLoad

# The share of `max-time` kept for setting up, the report, and a start that runs long.
_TIME_IN_HAND = 0.12


class Starts:
    def __init__(self, request: RunRequest, journal: Journal, fleet: Fleet, cores: Cores) -> None:
        self._request = request
        self._journal = journal
        self._fleet = fleet
        self._cores = cores
        self.agenda = Agenda(journal.manifest, journal.trials)
        self._progress = RunProgress(len(filled_slots(journal.trials)))
        self._restart_seconds = 0.0

    def trials(self, begin: Callable[[], None]) -> Generator[Result, None, None]:
        """`begin` is called once, when the targets have first answered correctly."""
        manifest, earlier = self._journal.manifest, self._journal.trials
        spent = (run_seconds(manifest, earlier) or 0) if manifest.resumes else 0
        deadline = time.monotonic() + manifest.settings.max_time * (1 - _TIME_IN_HAND) - spent
        start = 1 + max((trial.start for trial in earlier), default=0)
        with self._progress:
            while due := self._next_rounds(deadline):
                with ExitStack() as servers:
                    visits = self._start(start, due, servers)
                    if not self._journal.begun:
                        begin()
                    for visit in visits:
                        yield from self._measure(visit, start, due[visit.plan.name])
                start += 1
        if not self._journal.begun:  # it was cut short after its last trial
            begin()

    def _next_rounds(self, deadline: float) -> dict[str, range]:
        if not self.agenda.visits_waiting:
            self.agenda.extend(deadline - time.monotonic() - self._restart_seconds)
        self._progress.expect(len(self.agenda.slots), self.agenda.visits_waiting)
        return self.agenda.take_next()

    def _start(self, start: int, due: dict[str, range], servers: ExitStack) -> list[Visit]:
        began = time.monotonic()
        entrants = []
        for target in self._request.targets:
            self._progress.show(f"start {start}: starting {target.name}")
            try:
                server = self._fleet.start(target)
            except StackmeterError as error:
                if not self._journal.begun:
                    raise
                self._journal.add_incident(incidents.not_started(target.name, error))
                continue
            servers.callback(server.stop)
            entrants.append(Entrant(target, server, self._fleet.services(target)))
        plans = [plan for plan in self._request.plans if plan.name in due]
        visits = [self._verified_visit(plan, start, entrants) for plan in plans]
        self._restart_seconds = time.monotonic() - began
        return [visit for visit in visits if self.agenda.holds(visit.plan.name)]

    def _verified_visit(self, plan: Plan, start: int, entrants: list[Entrant]) -> Visit:
        generator = self._request.generators[plan.name]
        warmup = self._request.comparison.warmup
        settler = Settler(entrant.server.pid for entrant in entrants) if warmup else None
        bench = Bench(plan, generator, self._journal, start, settler)
        visit = Visit(bench, entrants, self._progress)
        try:
            for problem in visit.verify():
                self._report(problem)
        except GeneratorStoppedError as error:
            self._give_up(plan, error)
        return visit

    def _measure(self, visit: Visit, start: int, rounds: range) -> Iterator[Result]:
        others = OthersLoad(self._cores)
        self._progress.begin_visit(visit.plan.name)
        try:
            yield from visit.measure(rounds)
        except GeneratorStoppedError as error:
            self._give_up(visit.plan, error)
        seconds, taken = others.read()
        self._journal.manifest.machine_load.append(
            MachineLoad(plan=visit.plan.name, start=start, seconds=seconds, other_cpu_seconds=taken)
        )
        self._journal.save()

    def _give_up(self, plan: Plan, error: GeneratorStoppedError) -> None:
        self.agenda.give_up(plan.name)
        self._report(incidents.generator_stopped(plan.name, error))

    def _report(self, incident: Incident) -> None:
        """Before any load a problem ends the run. Later, the rest of the run is worth having."""
        if not self._journal.begun:
            message = f"{incident.symptom} {incident.cause} {incident.remedy}"
            raise StackmeterError(self._journal.secrets.scrub(message))
        self._journal.add_incident(incident)
