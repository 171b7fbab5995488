"""Write what happens to the run folder as it happens, with no secret in it."""

import io
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path

import polars as pl

from stackmeter.config.secrets import Secrets
from stackmeter.console import console, printable
from stackmeter.samples.csv_rows import end_of_whole_rows
from stackmeter.store.records import Incident, Manifest, Trial
from stackmeter.store.run_folder import RunFolder, write_whole
from stackmeter.store.sample_rows import append_rows, read_rows

_TEXT_COLUMNS = ("label", "responseMessage", "failureMessage")
_LOG_TAIL_BYTES = 1_000_000


class Journal:
    """Nothing is written before `begin`: a run that is refused leaves its folder as it was."""

    def __init__(self, folder: RunFolder, manifest: Manifest, secrets: Secrets) -> None:
        self.folder = folder
        self.manifest = manifest
        self.secrets = secrets
        self.trials: list[Trial] = []
        self.begun = False

    def begin(self, files: Mapping[Path, bytes]) -> None:
        for path, content in files.items():
            _write(path, content)
        for plan in self.manifest.plans:
            self._drop_stray_samples(self.folder.path / plan.samples)
        self.folder.write_trials(self.trials)
        self.begun = True
        self.save()

    def save(self) -> None:
        if self.begun:
            self.folder.write_manifest(self.manifest)

    def close(self, *, complete: bool) -> None:
        self.manifest.complete = complete
        self.manifest.ended = datetime.now(UTC)
        self.save()

    def add_trial(self, trial: Trial, samples: bytes) -> None:
        # Samples go first, so that a recorded trial always has all of its own.
        if trial.kind == "measured":
            self._add_samples(trial, samples)
        if self.begun:
            self.folder.add_trial(trial)
        self.trials.append(trial)

    def add_incident(self, incident: Incident) -> None:
        scrubbed = {key: self.secrets.scrub(getattr(incident, key)) for key in ("symptom", "cause")}
        incident = incident.model_copy(update=scrubbed)
        self.manifest.incidents.append(incident)
        self.save()
        console.print(printable(incident.symptom), style="yellow")

    def copy_logs(self, private_logs: Path) -> None:
        resumes = len(self.manifest.resumes)
        folder = self.folder.logs / f"resume-{resumes}" if resumes else self.folder.logs
        for log in filter(Path.is_file, private_logs.iterdir()):
            with log.open("rb") as file:
                if log.stat().st_size > _LOG_TAIL_BYTES:
                    file.seek(-_LOG_TAIL_BYTES, io.SEEK_END)
                    file.readline()
                text = file.read().decode(errors="replace")
            _write(folder / log.name, self.secrets.scrub(text).encode())

    def _add_samples(self, trial: Trial, samples: bytes) -> None:
        rows = read_rows(samples)
        rows = rows.with_columns(
            *(self._scrubbed(rows[column]) for column in _TEXT_COLUMNS), trial=trial.id
        )
        plan = next(plan for plan in self.manifest.plans if plan.name == trial.plan)
        append_rows(self.folder.path / plan.samples, rows)

    def _drop_stray_samples(self, path: Path) -> None:
        """Those of a trial that was cut short before it was recorded. Its id is used again."""
        if not path.exists():
            return
        csv = path.read_bytes()
        if not (whole := end_of_whole_rows(csv)):
            path.unlink()
            return
        rows = read_rows(csv[:whole])
        recorded = [str(trial.id) for trial in self.trials if trial.round]
        kept = rows.filter(pl.col("trial").is_in(recorded))
        if whole < len(csv) or kept.height < rows.height:
            write_whole(path, kept.write_csv().encode())

    def _scrubbed(self, texts: pl.Series) -> pl.Series:
        changed = {
            text: clean
            for text in texts.drop_nulls().unique()
            if (clean := self.secrets.scrub(text)) != text
        }
        return texts.replace(changed) if changed else texts


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, content)
