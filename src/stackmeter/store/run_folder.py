"""The files of a run folder."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from stackmeter.errors import StackmeterError
from stackmeter.store.origin import Origin
from stackmeter.store.records import FORMAT, Manifest, Trial


def write_whole(path: Path, content: bytes) -> None:
    """A kill or a full disk leaves either the old file or the new one, never a part."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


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

    @property
    def lock_file(self) -> Path:
        return self.path / ".lock"

    @property
    def origin_file(self) -> Path:
        return self.path / "origin.json"

    def write_origin(self, origin: Origin) -> None:
        write_whole(self.origin_file, origin.model_dump_json(indent=2).encode())

    def read_origin(self) -> Origin:
        if not self.origin_file.exists():
            raise StackmeterError(
                f"{self.path} cannot be resumed. It has no origin.json, so it comes from an "
                "earlier stackmeter, which ran plans differently. `stackmeter report` still "
                "reads it, and the command in its report repeats the run."
            )
        try:
            return Origin.model_validate_json(self.origin_file.read_bytes())
        except ValidationError as error:
            raise self._damaged(self.origin_file) from error

    def write_manifest(self, manifest: Manifest) -> None:
        write_whole(self.manifest_file, manifest.model_dump_json(indent=2).encode())

    def write_trials(self, trials: Iterable[Trial]) -> None:
        write_whole(self.trials_file, "".join(map(_line, trials)).encode())

    def add_trial(self, trial: Trial) -> None:
        with self.trials_file.open("a", encoding="utf-8") as file:
            file.write(_line(trial))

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


def _line(trial: Trial) -> str:
    return trial.model_dump_json(exclude_none=True) + "\n"
