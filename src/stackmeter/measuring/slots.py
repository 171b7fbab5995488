"""A slot is one target's turn in one round: a trial at a level, or a whole capacity search."""

from collections.abc import Iterable
from typing import NamedTuple

from stackmeter.config.loads import AnyLevel
from stackmeter.store.records import Trial


class Slot(NamedTuple):
    plan: str
    level: AnyLevel | None  # None for a search
    round: int | None
    target: str


def slot_of(trial: Trial) -> Slot:
    return Slot(trial.plan, None if trial.probe else trial.level, trial.round, trial.target)


def filled_slots(trials: Iterable[Trial]) -> set[Slot]:
    return {
        slot_of(trial)
        for trial in trials
        if trial.kind == "measured" and not trial.invalid and (not trial.probe or trial.probe.found)
    }
