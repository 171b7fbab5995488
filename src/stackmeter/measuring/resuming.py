"""Take up a run that was cut short. Only the records in memory change here."""

from collections.abc import Sequence
from datetime import UTC, datetime

from stackmeter.measuring.slots import filled_slots, slot_of
from stackmeter.store.records import Manifest, Resume, Trial

_REPEATED = "Its round was not finished, and was measured again when the run was resumed."


def take_up(manifest: Manifest, trials: Sequence[Trial], now: datetime) -> None:
    _set_aside_unfinished_rounds(trials, [target.name for target in manifest.targets])
    kept = sum(trial.kind == "measured" and not trial.invalid for trial in trials)
    stopped = manifest.ended or _last_sign_of_life(manifest, trials)
    manifest.resumes.append(Resume(stopped=stopped, resumed=now, kept_trials=kept))
    manifest.ended = None


def _set_aside_unfinished_rounds(trials: Sequence[Trial], targets: Sequence[str]) -> None:
    """A ratio pairs trials that ran side by side, so a round is never finished after a pause."""
    filled = filled_slots(trials)
    for trial in trials:
        if trial.kind != "measured" or trial.invalid:
            continue
        if any(slot_of(trial)._replace(target=name) not in filled for name in targets):
            trial.invalid = _REPEATED
            if not trial.failed:  # failures stay counted, so that resuming cannot hide them
                trial.kind = "interrupted"


def _last_sign_of_life(manifest: Manifest, trials: Sequence[Trial]) -> datetime:
    ends = (datetime.fromtimestamp(trial.began + trial.seconds, UTC) for trial in trials)
    return max([manifest.began, *(each.resumed for each in manifest.resumes), *ends])
