"""The files of a run folder."""

import json
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from stackmeter.errors import StackmeterError
from stackmeter.store.records import FORMAT, Manifest, Trial


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def manifest_file(self) -> Path:
        return self.path / "manifest.json"

    @property
    def trials_file(self) -> Path:
        return self.path / "trials.jsonl"

    @property
    def logs(self) -> Path:
        return self.path / "logs"

    def write_manifest(self, manifest: Manifest) -> None:
        # Replaced whole, so that a kill leaves either the old manifest or the new.
        draft = self.manifest_file.with_suffix(".tmp")
        draft.write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
        draft.replace(self.manifest_file)

    def add_trial(self, trial: Trial) -> None:
        with self.trials_file.open("a", encoding="utf-8") as file:
            file.write(trial.model_dump_json(exclude_none=True) + "\n")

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

    def read_trials(self) -> list[Trial]:
        if not self.trials_file.exists():
            return []
        # What follows the last line break is a trial that a kill cut short.
        lines = self.trials_file.read_bytes().split(b"\n")[:-1]
        try:
            return [Trial.model_validate_json(line) for line in lines if line.strip()]
        except ValidationError as error:
            raise self._damaged(self.trials_file) from error

    @staticmethod
    def _damaged(file: Path) -> StackmeterError:
        return StackmeterError(
            f"{file} is not as stackmeter wrote it. Restore it from a copy, or repeat the run."
        )
