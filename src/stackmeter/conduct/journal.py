"""Write what happens to the run folder as it happens, with no secret in it."""

import io
import shutil
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from stackmeter.config.secrets import Secrets
from stackmeter.console import console, printable
from stackmeter.store.records import Incident, Manifest, Trial
from stackmeter.store.run_folder import RunFolder

_TEXT_COLUMNS = ("label", "responseMessage", "failureMessage")
_LOG_TAIL_BYTES = 1_000_000


class Journal:
    def __init__(self, folder: RunFolder, manifest: Manifest, secrets: Secrets) -> None:
        self.folder = folder
        self.manifest = manifest
        self.secrets = secrets
        self.trials: list[Trial] = []

    def save(self) -> None:
        self.folder.write_manifest(self.manifest)

    def close(self, *, complete: bool) -> None:
        self.manifest.complete = complete
        self.manifest.ended = datetime.now(UTC)
        self.save()

    def add_trial(self, trial: Trial, samples: bytes) -> None:
        # Samples go first, so that a recorded trial always has all of its own.
        if trial.kind == "measured":
            self._add_samples(trial, samples)
        self.folder.add_trial(trial)
        self.trials.append(trial)

    def add_incident(self, incident: Incident) -> None:
        scrubbed = {key: self.secrets.scrub(getattr(incident, key)) for key in ("symptom", "cause")}
        incident = incident.model_copy(update=scrubbed)
        self.manifest.incidents.append(incident)
        self.save()
        console.print(printable(incident.symptom), style="yellow")

    def add_file(self, name: str, content: bytes) -> None:
        path = self.folder.path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)

    def copy_logs(self, private_logs: Path) -> None:
        for log in filter(Path.is_file, private_logs.iterdir()):
            with log.open("rb") as file:
                if log.stat().st_size > _LOG_TAIL_BYTES:
                    file.seek(-_LOG_TAIL_BYTES, io.SEEK_END)
                    file.readline()
                text = file.read().decode(errors="replace")
            self.add_file(f"logs/{log.name}", self.secrets.scrub(text).encode())

    def discard(self) -> None:
        """Empty the folder again, so that the corrected command can use it."""
        for path in self.folder.path.iterdir():
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()

    def _add_samples(self, trial: Trial, samples: bytes) -> None:
        rows = pl.read_csv(samples, infer_schema=False, encoding="utf8-lossy")
        rows = rows.with_columns(
            *(self._scrubbed(rows[column]) for column in _TEXT_COLUMNS), trial=trial.id
        )
        plan = next(plan for plan in self.manifest.plans if plan.name == trial.plan)
        path = self.folder.path / plan.samples
        path.parent.mkdir(exist_ok=True)
        with path.open("ab") as file:
            file.write(rows.write_csv(include_header=file.tell() == 0).encode())

    def _scrubbed(self, texts: pl.Series) -> pl.Series:
        changed = {
            text: clean
            for text in texts.drop_nulls().unique()
            if (clean := self.secrets.scrub(text)) != text
        }
        return texts.replace(changed) if changed else texts
