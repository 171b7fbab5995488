"""A run's journal, for a new folder or for one that is resumed, up to its first load."""

from pathlib import Path

from stackmeter.jmeter.masking import masked_xml
from stackmeter.measuring import sameness
from stackmeter.measuring.digests import digests_of
from stackmeter.measuring.journal import Journal
from stackmeter.measuring.request import RunRequest
from stackmeter.measuring.resuming import take_up
from stackmeter.store.new_run import link_as_latest
from stackmeter.store.origin import Origin
from stackmeter.store.records import Environment
from stackmeter.store.run_folder import RunFolder


class NewRun:
    def __init__(self, request: RunRequest, folder: RunFolder, machine: Environment) -> None:
        self._request = request
        self._folder = folder
        secrets = request.secrets()
        self.as_now = request.manifest(machine, secrets)
        self.journal = Journal(folder, self.as_now, secrets)
        self._wrapped = {
            folder.path / "plans" / f"{Path(record.samples).stem}.jmx": masked_xml(
                plan.scenario.tree, secrets
            )
            for plan, record in zip(request.plans, self.as_now.plans, strict=True)
        }

    def check(self) -> None:
        """Called before anything is fetched, and again once `as_now` has its versions."""

    def begin(self) -> None:
        origin = Origin(working_folder=str(Path.cwd()), digests=self._digests())
        self._folder.write_origin(origin)
        self.journal.begin(self._wrapped)
        if self._request.comparison.report is None:
            link_as_latest(self._folder)

    def _digests(self) -> dict[str, str]:
        salt = str(self.journal.manifest.began.timestamp())
        return digests_of(self._request, self._folder.path, salt)


class ResumedRun(NewRun):
    def __init__(self, request: RunRequest, folder: RunFolder, machine: Environment) -> None:
        super().__init__(request, folder, machine)
        self.journal.manifest = folder.read_manifest()
        self.journal.trials = folder.read_trials()
        take_up(self.journal.manifest, self.journal.trials, self.as_now.began)

    def check(self) -> None:
        sameness.refuse_changes(
            sameness.changed_facts(self.journal.manifest, self.as_now),
            sameness.changed_plans(self._wrapped),
            sameness.changed_digests(self._folder.read_origin().digests, self._digests()),
        )

    def begin(self) -> None:
        self.journal.begin({})
