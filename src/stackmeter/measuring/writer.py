"""Keep a run's log in its folder as it grows, with no secret in it."""

import io
import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

import polars as pl

from stackmeter.config.known_secrets import Secrets
from stackmeter.config.secrets import MASK, only_words
from stackmeter.generator import Exchange
from stackmeter.measuring.log import Event, NotCrossChecked
from stackmeter.samples.csv_rows import end_of_whole_rows
from stackmeter.samples.table import TRANSACTION_MESSAGE
from stackmeter.store.own_files import OwnFiles
from stackmeter.store.records import (
    FORMAT,
    Endurance,
    Incident,
    MachineLoad,
    Manifest,
    Resume,
    RunWhole,
    Trial,
    UnlikeAnswers,
    Warmup,
)
from stackmeter.store.run_folder import RunFolder
from stackmeter.store.sample_rows import append_rows, read_rows, write_rows

# The words by which a sample's kind is known, and the part of an answer that an assertion quotes.
_JMETERS_WORDS = re.compile(rf"({TRANSACTION_MESSAGE}[\da-z ,:]*|Non HTTP response \w+: ?)?")
_QUOTED_ANSWER = r"(?s)(\*{6} received\s*: ).*(\n\n\*{6} comparison)|( but found ).*"
_LISTS = {
    Warmup: "warmups",
    MachineLoad: "machine_load",
    RunWhole: "run_whole",
    Endurance: "endurance",
    Incident: "incidents",
}
_MOST_LEARNT = 200
_LOG_TAIL_BYTES = 1_000_000


class RunWriter:
    """Nothing is written before `begin`: a run that is refused leaves its folder as it was."""

    def __init__(
        self, folder: RunFolder, manifest: Manifest, secrets: Secrets, prepare: Callable[[], None]
    ) -> None:
        """`prepare` writes whatever else the folder is to begin with."""
        self.folder = folder
        self.manifest = manifest
        self.secrets = secrets
        self.begun = False
        self._prepare = prepare
        self._unwritten: list[Trial] = []
        self._trial_count = 0
        self._log_sizes: dict[str, int] = {}

    def begin(self) -> None:
        if self.begun:
            return
        self._prepare()
        recorded = self.folder.drop_cut_trial()
        for plan in self.manifest.plans:
            _drop_stray_samples(self.folder.path / plan.samples, recorded)
        self.folder.add_trials(self._unwritten)
        self._trial_count = recorded + len(self._unwritten)
        self.begun = True
        self._save()

    def add(self, event: Event) -> None:
        """It masks the event itself, so that the run's own log agrees with the folder."""
        if isinstance(event, Trial):
            self._mask(event)
        match event:
            case Trial() if self.begun:
                self.folder.add_trials([event])
                self._trial_count += 1
                return None
            case Trial():
                self._unwritten.append(event)
            case Warmup() | MachineLoad() | RunWhole() | Endurance() | Incident():
                getattr(self.manifest, _LISTS[type(event)]).append(event)
            case NotCrossChecked(plan, obstacle):
                self.manifest.not_cross_checked[plan] = self.secrets.scrub(obstacle)
            case Resume():
                self.manifest.resumes.append(event)
                self.manifest.ended, self.manifest.format = None, FORMAT
                self.manifest.failed_criteria.clear()
                self.manifest.not_cross_checked.clear()  # they are found again, if they still hold
        return self._save()

    def learn(self, exchanges: Iterable[Exchange]) -> None:
        """Values that only a running plan has, such as a token from a login, may be secret too."""
        for each in islice(exchanges, _MOST_LEARNT):
            self.secrets.add_request(each.url, each.headers, each.body)

    def add_notes(self, target: str, notes: Iterable[str]) -> None:
        record = next(each for each in self.manifest.targets if each.name == target)
        record.notes = list(dict.fromkeys([*record.notes, *notes]))

    def add_start_seconds(self, target: str, seconds: float) -> None:
        self.manifest.start_seconds.setdefault(target, []).append(round(seconds, 3))

    def leave_out(self, target: str) -> None:
        """If it was the baseline, the next takes its place."""
        self.manifest.left_out.append(target)
        self.manifest.targets = [each for each in self.manifest.targets if each.name != target]
        for each in self.manifest.targets:
            each.same_as = None if each.same_as == target else each.same_as

    def add_unlike_answers(self, found: Iterable[UnlikeAnswers]) -> None:
        """A resumed run finds them again."""
        scrub, recorded = self.secrets.scrub, self.manifest.unlike_answers
        for each in found:
            each.label = self.secrets.label(each.label)
            for outline in (each.of_baseline, each.of_target):
                outline.final_path = outline.final_path and scrub(outline.final_path)
                outline.keys = [only_words(scrub(key)) for key in outline.keys]
            place = each.plan, each.target, each.label
            if all(place != (old.plan, old.target, old.label) for old in recorded):
                recorded.append(each)
                self._save()

    def add_failed_criteria(self, criteria: Iterable[str]) -> None:
        self.manifest.failed_criteria += map(self.secrets.scrub, criteria)
        self._save()

    def add_samples(self, trial: Trial, samples: bytes) -> None:
        rows = read_rows(samples)
        failures = rows["failureMessage"].str.replace(_QUOTED_ANSWER, f"${{1}}${{3}}{MASK}${{2}}")
        rows = rows.with_columns(
            _replaced(rows["label"], self.secrets.label),
            _replaced(rows["responseMessage"], self._message),
            _replaced(failures, self._message),
            trial=trial.id,
        )
        plan = next(plan for plan in self.manifest.plans if plan.name == trial.plan)
        append_rows(self.folder.path / plan.samples, rows)

    def copy_logs(self, private_logs: Path) -> None:
        resumes = len(self.manifest.resumes)
        place = f"logs/resume-{resumes}" if resumes else "logs"
        copies = {}
        for log in filter(Path.is_file, private_logs.iterdir()):
            if (size := log.stat().st_size) == self._log_sizes.get(log.name):
                continue
            self._log_sizes[log.name] = size
            with log.open("rb") as file:
                if size > _LOG_TAIL_BYTES:
                    file.seek(-_LOG_TAIL_BYTES, io.SEEK_END)
                    file.readline()
                text = file.read().decode(errors="replace")
            copies[f"{place}/{log.name}"] = self.secrets.scrub(text).encode()
        if copies:
            OwnFiles(self.folder.path).write(copies)

    def close(self, *, complete: bool, now: float) -> None:
        self.manifest.complete = complete
        self.manifest.trial_count = self._trial_count
        self.manifest.ended = datetime.fromtimestamp(now, UTC)
        self._save()

    def _save(self) -> None:
        if self.begun:
            self.folder.write_manifest(self.manifest)

    def _mask(self, trial: Trial) -> None:
        for answers in trial.answers:
            answers.label = self.secrets.label(answers.label)
            answers.content_type = only_words(answers.content_type)
        for timing in trial.timings:
            timing.label = timing.label and self.secrets.label(timing.label)
        trial.causes = list(map(self.secrets.scrub, trial.causes))
        trial.invalid = trial.invalid and self.secrets.scrub(trial.invalid)

    def _message(self, text: str) -> str:
        _, own, rest = _JMETERS_WORDS.split(text, maxsplit=1)
        return f"{own or ''}{only_words(self.secrets.scrub(rest))}"


def _replaced(texts: pl.Series, change: Callable[[str], str]) -> pl.Series:
    """In order, since labels are numbered as they come."""
    distinct = sorted(text for text in texts.unique() if text is not None)
    changed = {text: new for text in distinct if (new := change(text)) != text}
    return texts.replace(changed) if changed else texts


def _drop_stray_samples(path: Path, recorded: int) -> None:
    """Those of a trial that was cut short before it was recorded. Its id is used again."""
    if not path.exists():
        return
    csv = path.read_bytes()
    if not (whole := end_of_whole_rows(csv)):
        path.unlink()
        return
    rows = read_rows(csv[:whole])
    kept = rows.filter(pl.col("trial").cast(pl.Int64) <= recorded)
    if whole < len(csv) or kept.height < rows.height:
        write_rows(path, kept)
