"""Read all that a run folder holds, and notice what it has lost since it was written."""

from collections import Counter
from collections.abc import Iterator, Sequence

import polars as pl

from stackmeter.samples.files.source import NEGATIVE_TIME, WHY_NEGATIVE
from stackmeter.samples.recorded import read_run_samples
from stackmeter.store.records import INCOMPLETE, Incident, Manifest, Trial
from stackmeter.store.run_folder import RunFolder


def read_whole_run(folder: RunFolder) -> tuple[Manifest, list[Trial], pl.DataFrame]:
    """The manifest of a folder that lacks something is not complete, and an incident says why."""
    manifest = folder.read_manifest()
    trials, samples = folder.read_trials(manifest), read_run_samples(folder, manifest)
    lost = [*_lost_trials(manifest, trials, samples), *_lost_samples(manifest, trials, samples)]
    if lost:
        manifest.complete = False
        manifest.incidents.append(
            Incident(
                code=INCOMPLETE,
                symptom=f"Part of the run folder is missing: {'; '.join(lost)}.",
                cause="The figures cover only what is left.",
                remedy="Copy the whole folder again from where the run was made.",
            )
        )
    is_negative = (samples["elapsed"] < 0).fill_null(False)
    if count := int(is_negative.sum()):
        symptom = f"Samples with a negative time are left out of the response times: {count:,}."
        cause, remedy = WHY_NEGATIVE
        note = Incident(code=NEGATIVE_TIME, symptom=symptom, cause=cause, remedy=remedy)
        manifest.incidents.append(note)
        samples = samples.filter(~is_negative)
    return manifest, trials, samples


def _lost_trials(
    manifest: Manifest, trials: Sequence[Trial], samples: pl.DataFrame
) -> Iterator[str]:
    if not manifest.complete:  # a kill may fall between a trial's samples and its record
        return
    ids = {trial.id for trial in trials}
    if manifest.trial_count is not None:
        if (lost := manifest.trial_count - len(ids)) > 0:
            yield f"trials.jsonl lacks {lost:,} of its {manifest.trial_count:,} trials"
    elif unknown := set(samples["trial"].drop_nulls().unique()) - ids:
        yield f"trials.jsonl lacks at least {len(unknown):,} of its trials"
    elif not ids:
        yield "trials.jsonl has no trials"


def _lost_samples(
    manifest: Manifest, trials: Sequence[Trial], samples: pl.DataFrame
) -> Iterator[str]:
    found = dict(samples.filter(~pl.col("transaction")).group_by("trial").len().iter_rows())
    files = {plan.name: plan.samples for plan in manifest.plans}
    sent: Counter[str] = Counter()
    lost: Counter[str] = Counter()
    for trial in trials:
        if trial.kind == "measured" and trial.invalid is None:
            sent[files[trial.plan]] += trial.requests
            lost[files[trial.plan]] += max(0, trial.requests - found.get(trial.id, 0))
    for file, count in (+lost).items():
        yield f"{file} lacks {count:,} of its {sent[file]:,} requests"
