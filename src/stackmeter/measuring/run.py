"""A whole run: set everything up, measure, and leave a whole folder and no process."""

import time
from collections.abc import Generator
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from stackmeter.jmeter.jar import elements_jar
from stackmeter.measuring import incidents
from stackmeter.measuring.bench import Result
from stackmeter.measuring.cores import choose_cores, pinned_to, usable_cores
from stackmeter.measuring.machine import allow_connections, describe_machine
from stackmeter.measuring.neighbours import has_neighbour, presence
from stackmeter.measuring.opening import NewRun, ResumedRun
from stackmeter.measuring.request import RunRequest
from stackmeter.measuring.starts import Starts
from stackmeter.servers.fleet import Fleet
from stackmeter.store.lock import locked
from stackmeter.store.new_run import claim_folder
from stackmeter.store.records import Incident
from stackmeter.store.run_folder import RunFolder
from stackmeter.tools.toolbox import require

_COPY_LOGS_EVERY_SECONDS = 5


class Run:
    """It holds its folder until `release`. `resumed` is the folder of a run to go on with."""

    def __init__(self, request: RunRequest, resumed: RunFolder | None = None) -> None:
        self._request = request
        comparison = request.comparison
        self._cores = cores = choose_cores(comparison.cpus, usable_cores())
        allow_connections(max(plan.load.max_users for plan in request.plans) * len(request.targets))
        self._fleet = Fleet(request.targets, request.private_logs, cores.targets, comparison.listen)
        with ExitStack() as stack:
            wanted = Path(comparison.report).expanduser() if comparison.report else None
            folder = resumed or claim_folder(wanted)
            if not (resumed or wanted):
                stack.callback(_remove_if_empty, folder.path)
            stack.enter_context(locked(folder))
            opening = ResumedRun if resumed else NewRun
            self._opening = opening(request, folder, describe_machine(cores))
            self._opening.check()
            self.journal = self._opening.journal
            self._starts = Starts(request, self.journal, self._fleet, cores)
            self.release = stack.pop_all().close
        self._logs_due = 0.0

    def trials(self) -> Generator[Result, None, None]:
        """Runs as it is iterated. Closing it stops every process and leaves the folder whole."""
        finished = False
        try:
            with ExitStack() as stack:
                own_lock = stack.enter_context(presence())
                self._set_up(stack)
                for result in stack.enter_context(closing(self._starts.trials(self._begin))):
                    self._between_trials(own_lock)
                    yield result
                finished = True
        finally:
            if self.journal.begun:
                self.journal.close(complete=finished and self._starts.agenda.fulfilled)
                self.journal.copy_logs(self._request.private_logs)

    def _set_up(self, stack: ExitStack) -> None:
        manifest = self._opening.as_now
        tools = require(["java", "jmeter"]).versions
        manifest.environment.versions |= {"Java": tools["java"], "JMeter": tools["jmeter"]}
        for install in self._request.plugin_installers:
            manifest.environment.versions |= install()
        elements_jar()
        with pinned_to(self._cores.generator):  # they load while the servers are prepared
            for generator in self._request.generators.values():
                stack.callback(generator.stop)
                generator.start()
        stack.enter_context(self._fleet).prepare()
        self.journal.secrets.add(self._fleet.secrets())
        manifest.environment.versions |= self._fleet.service_versions()
        for target, record in zip(self._request.targets, manifest.targets, strict=True):
            record.versions = self._fleet.versions(target)
        self._opening.check()
        stack.enter_context(pinned_to(self._cores.generator))

    def _begin(self) -> None:
        self._opening.begin()
        comparison, machine = self._request.comparison, self.journal.manifest.environment
        if comparison.workers or self._cores.generator:
            return
        if machine.cores == 1:
            self._note(incidents.ONE_CORE)
        elif comparison.cpus == "split":
            self._note(incidents.CANNOT_PIN)

    def _between_trials(self, own_lock: Path) -> None:
        if has_neighbour(own_lock):
            self._note(incidents.ANOTHER_RUN)
        # Not only at the end, which a run that is killed never reaches.
        if time.monotonic() > self._logs_due:
            self._fleet.publish_logs()
            self.journal.copy_logs(self._request.private_logs)
            self._logs_due = time.monotonic() + _COPY_LOGS_EVERY_SECONDS

    def _note(self, incident: Incident) -> None:
        if incident.symptom not in {each.symptom for each in self.journal.manifest.incidents}:
            self.journal.add_incident(incident)


def _remove_if_empty(folder: Path) -> None:
    """Leave no trace of a run that never got as far as load."""
    with suppress(OSError):
        folder.rmdir()
