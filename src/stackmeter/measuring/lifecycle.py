"""A whole run: open its folder, set everything up, measure, and leave no process behind."""

import shlex
import time
from collections.abc import Callable, Generator
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from stackmeter.config.options import option
from stackmeter.console import console
from stackmeter.errors import StackmeterError
from stackmeter.jmeter.masking import masked_xml
from stackmeter.measuring import incidents
from stackmeter.measuring.cores import choose_cores, pin, pinned_to, usable_cores
from stackmeter.measuring.instruments import Instruments
from stackmeter.measuring.loads.procedure import Result
from stackmeter.measuring.log import Log
from stackmeter.measuring.machine import (
    allow_connections,
    describe_machine,
    has_neighbour,
    presence,
)
from stackmeter.measuring.request import RunRequest
from stackmeter.measuring.resume_checks import digests_of, refuse_changes, with_services
from stackmeter.measuring.rounds import in_unfinished_rounds
from stackmeter.measuring.runner import Runner
from stackmeter.measuring.writer import RunWriter
from stackmeter.servers.fleet import Fleet
from stackmeter.store.new_run import claim_folder, link_as_latest
from stackmeter.store.own_files import OwnFiles
from stackmeter.store.records import Incident, Manifest, Origin, Resume, Trial
from stackmeter.store.replacing import refuse_to_lose_files, remove_run, withdraw_report
from stackmeter.store.run_folder import RunFolder
from stackmeter.wrk.recordings import Recordings

_COPY_LOGS_EVERY_SECONDS = 5


class LiveRun:
    """It holds its folder until `release`."""

    def __init__(
        self,
        request: RunRequest,
        resumed: RunFolder | None = None,
        fleet: Fleet | None = None,
        instruments: Instruments | None = None,
    ) -> None:
        """`resumed` is the folder of a run to go on with. Tests give fakes for the last two."""
        self._request, self._resumed, comparison = request, resumed, request.comparison
        self._cores = cores = choose_cores(comparison.cpus, usable_cores())
        allow_connections(max(plan.load.max_users for plan in request.plans) * len(request.targets))
        self._instruments = instruments or Instruments(cores)
        self.recordings = Recordings(request.replayer)
        secrets, now = request.secrets(), datetime.fromtimestamp(self._instruments.now(), UTC)
        if resumed:
            self._request = request = _without(request, resumed.read_manifest().left_out)
        self._asked = request.manifest(now, describe_machine(cores), secrets)
        with ExitStack() as stack:
            wanted = Path(comparison.report).expanduser() if comparison.report else None
            folder = resumed or claim_folder(wanted, overwrite=comparison.overwrite)
            if not (resumed or wanted):
                stack.callback(_remove_if_empty, folder.path)
            stack.enter_context(folder.locked())
            self._fleet = fleet or Fleet(
                request.targets,
                request.private_logs,
                cores.targets,
                comparison.listen,
                folder.path.absolute(),
            )
            self._replaces = comparison.overwrite and not resumed and folder.manifest_file.exists()
            if self._replaces:
                servers = [each.name for each in with_services(request.targets)]
                refuse_to_lose_files(folder, self._asked, servers)
                withdraw_verdict(folder)
            self._plan_copies = {
                folder.plan_file(record): masked_xml(plan.scenario.tree, secrets)
                for plan, record in zip(request.plans, self._asked.plans, strict=True)
            }
            manifest = folder.read_manifest() if resumed else self._asked
            self.writer = RunWriter(folder, manifest, secrets, self._prepare_folder)
            if resumed:
                self.writer.add(_resume(manifest, folder.read_trials(manifest), now))
            trials = folder.read_trials(manifest) if resumed else []
            self._log = Log(
                [
                    *trials,
                    *manifest.warmups,
                    *manifest.run_whole,
                    *manifest.endurance,
                    *manifest.machine_load,
                    *manifest.incidents,
                    *manifest.resumes,
                ]
            )
            self._check_unchanged()
            self.release = stack.pop_all().close

    def results(
        self, afterwards: Callable[[Fleet], None] = lambda _: None
    ) -> Generator[Result, None, None]:
        """Runs as it is iterated. Closing it stops every process and leaves the folder whole.

        `afterwards` is called once a complete run is on disk, while its generators are still up.
        """
        runner = Runner(
            self._request, self._log, self.writer, self._fleet, self._instruments, self.recordings
        )
        logs_due = 0.0
        try:
            with ExitStack() as stack:
                own_lock = stack.enter_context(presence())
                self._set_up(stack, runner)
                for count, result in enumerate(stack.enter_context(closing(runner.results()))):
                    if not count:
                        self._pin_generators()
                    if self.writer.begun:
                        self._note_circumstances(runner, own_lock)
                        # Not only at the end, which a run that is killed never reaches.
                        if time.monotonic() > logs_due:
                            self._fleet.publish_logs()
                            self.writer.copy_logs(self._request.private_logs)
                            logs_due = time.monotonic() + _COPY_LOGS_EVERY_SECONDS
                    yield result
                if runner.complete:
                    self.writer.close(complete=True, now=self._instruments.now())
                    afterwards(self._fleet)
        finally:
            if self.writer.begun:
                if not self.writer.manifest.ended:
                    self.writer.close(complete=runner.complete, now=self._instruments.now())
                self.writer.copy_logs(self._request.private_logs)

    def _set_up(self, stack: ExitStack, runner: Runner) -> None:
        versions = self._asked.environment.versions
        for install in self._request.installers:
            versions |= install()
        stack.callback(self._request.replayer.stop)
        versions |= runner.prepare_cross_checks()
        for generator in self._request.generators.values():  # they load while servers are prepared
            stack.callback(generator.stop)
            generator.start()
        stack.enter_context(self._fleet).prepare(runner.goes_on_without)
        self.writer.secrets.add(self._fleet.secrets())
        versions |= self._fleet.service_versions()
        targets = {target.name: target for target in self._request.targets}
        for record in [*self._asked.targets]:
            try:
                record.versions = self._fleet.versions(targets[record.name])
            except StackmeterError as error:
                if not runner.goes_on_without(targets[record.name], error):
                    raise
        self._check_unchanged()  # again, now that the versions are known
        stack.enter_context(pinned_to(self._cores.generator))

    def _pin_generators(self) -> None:
        """They start on every core, which is sooner. The first trial only verifies answers."""
        for generator in self._request.generators.values():
            if self._cores.generator and generator.pid:
                pin(generator.pid, self._cores.generator)

    def _check_unchanged(self) -> None:
        if self._resumed:
            then, digests, targets = self.writer.manifest, self._digests(), self._request.targets
            refuse_changes(self._resumed, then, self._asked, self._plan_copies, digests, targets)

    def _prepare_folder(self) -> None:
        if self._resumed:
            return
        folder = self.writer.folder
        if self._replaces:  # not sooner, so that its trials outlive a run that is refused
            remove_run(folder)
        folder.write_origin(Origin(working_folder=str(Path.cwd()), digests=self._digests()))
        copies = self._plan_copies.items()
        OwnFiles(folder.path).write({f"plans/{path.name}": content for path, content in copies})
        if self._request.comparison.report is None:
            link_as_latest(folder)

    def _digests(self) -> dict[str, str]:
        salt = str(self.writer.manifest.began.timestamp())
        request = _without(self._request, self.writer.manifest.left_out)
        return digests_of(request, self.writer.folder.path, salt)

    def _note_circumstances(self, runner: Runner, own_lock: Path) -> None:
        comparison, manifest = self._request.comparison, self.writer.manifest
        seen = [incidents.ANOTHER_RUN] if has_neighbour(own_lock) else []
        if not (comparison.workers or self._cores.generator):
            if manifest.environment.cores == 1:
                seen.append(incidents.ONE_CORE)
            elif comparison.cpus == "split":
                seen.append(incidents.cannot_pin(option(manifest.command)))
        for incident in seen:
            if incident not in self._log.of(Incident):
                runner.note(incident)


def withdraw_verdict(folder: RunFolder) -> None:
    """Of a run that is to be replaced. CI would post it if the new one failed before any load."""
    if withdraw_report(folder):
        console.print(
            "The earlier run's report is removed. Until the first load, "
            f"`stackmeter report {shlex.quote(str(folder.path))}` can build it again."
        )


def _without(request: RunRequest, left_out: list[str]) -> RunRequest:
    return replace(request, targets=[each for each in request.targets if each.name not in left_out])


def _resume(manifest: Manifest, trials: list[Trial], now: datetime) -> Resume:
    repeated = in_unfinished_rounds(trials, [target.name for target in manifest.targets])
    counted = sum(trial.kind == "measured" and not trial.invalid for trial in trials)
    ends = (datetime.fromtimestamp(trial.began + trial.seconds, UTC) for trial in trials)
    last_sign_of_life = max([manifest.began, *(each.resumed for each in manifest.resumes), *ends])
    return Resume(
        stopped=manifest.ended or last_sign_of_life,
        resumed=now,
        kept_trials=counted - len(repeated),
        repeated_trials=repeated,
    )


def _remove_if_empty(folder: Path) -> None:
    """Leave no trace of a run that never got as far as load."""
    with suppress(OSError):
        folder.rmdir()
