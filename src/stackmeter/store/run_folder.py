"""The files of a run folder."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from stackmeter.errors import StackmeterError
from stackmeter.store.records import FORMAT, OLDEST_RESUMABLE, Manifest, Origin, PlanRecord, Trial

_REPEATED = "Its round was not finished, and was measured again when the run was resumed."


def write_whole(path: Path, content: bytes) -> None:
    """A kill or a full disk leaves either the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.manifest_file = path / "manifest.json"
        self.trials_file = path / "trials.jsonl"
        self.origin_file = path / "origin.json"
        self.lock_file = path / ".lock"
        self.logs = path / "logs"

    def plan_file(self, plan: PlanRecord) -> Path:
        return self.path / "plans" / f"{Path(plan.samples).stem}.jmx"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep a second run out. The system lets go when a process ends, even a killed one."""
        lock = FileLock(self.lock_file)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise StackmeterError(
                f"A run is still going in {self.path}. Wait for it to end, or stop it."
            ) from None
        try:
            yield
        finally:
            self.lock_file.unlink(missing_ok=True)
            lock.release()

    def write_origin(self, origin: Origin) -> None:
        write_whole(self.origin_file, origin.model_dump_json(indent=2).encode())

    def read_origin(self) -> Origin:
        if self.read_manifest().format < OLDEST_RESUMABLE or not self.origin_file.exists():
            raise StackmeterError(
                f"{self.path} cannot be resumed. It comes from an earlier stackmeter, which ran "
                "plans differently, so its two parts would not measure the same thing. "
                "`stackmeter report` still reads it, and the command in its report repeats the run."
            )
        try:
            return Origin.model_validate_json(self.origin_file.read_bytes())
        except ValidationError as error:
            raise self._damaged(self.origin_file) from error

    def write_manifest(self, manifest: Manifest) -> None:
        write_whole(self.manifest_file, manifest.model_dump_json(indent=2).encode())

    def add_trials(self, trials: Iterable[Trial]) -> None:
        with self.trials_file.open("a", encoding="utf-8") as file:
            file.writelines(trial.model_dump_json(exclude_defaults=True) + "\n" for trial in trials)

    def drop_cut_trial(self) -> int:
        """Remove the part of a line that a kill left. Returns how many trials there are."""
        with self.trials_file.open("ab+") as file:
            file.seek(0)
            lines = file.read()
            file.truncate(lines.rfind(b"\n") + 1)
        return lines.count(b"\n")

    def holds_a_run(self) -> bool:
        """Many a project has a manifest.json of its own, so the name is not enough."""
        try:
            self.read_manifest()
        except StackmeterError:
            return False
        return True

    def read_manifest(self) -> Manifest:
        if not self.manifest_file.is_file():
            raise StackmeterError(
                f"{self.path} is not a run folder: it has no manifest.json. "
                "Give the folder that a run printed, such as reports/latest."
            )
        try:
            fields = json.loads(self.manifest_file.read_bytes())
            if fields["format"] > FORMAT:
                raise StackmeterError(
                    f"{self.path} was written in format {fields['format']}, by a newer "
                    "stackmeter. Upgrade stackmeter to read it."
                )
            return Manifest.model_validate(fields)
        except (ValueError, KeyError, TypeError) as error:
            raise self._damaged(self.manifest_file) from error

    def read_trials(self, manifest: Manifest | None = None) -> list[Trial]:
        """As they stand: the file only grows, and the manifest says which were set aside."""
        if not self.trials_file.exists():
            return []
        # What follows the last line break is a trial that a kill cut short.
        lines = self.trials_file.read_bytes().split(b"\n")[:-1]
        try:
            trials = [Trial.model_validate_json(line) for line in lines if line.strip()]
        except ValidationError as error:
            raise self._damaged(self.trials_file) from error
        resumes = (manifest or self.read_manifest()).resumes
        repeated = {number for resume in resumes for number in resume.repeated_trials}
        for trial in trials:
            if trial.id in repeated:
                trial.invalid = _REPEATED
                if not trial.failed:  # failures stay counted, so that resuming cannot hide them
                    trial.kind = "interrupted"
        return trials

    @staticmethod
    def _damaged(file: Path) -> StackmeterError:
        return StackmeterError(
            f"{file} is not as stackmeter wrote it. Restore it from a copy, or repeat the run."
        )
