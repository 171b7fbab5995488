"""Rounds: which ones each start holds, the order of the targets in each, and which are finished."""

import random
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from stackmeter.config.loads import AnyLevel, Level
from stackmeter.store.records import PlanRecord, Trial

LEAST_ROUNDS = 6
ROUNDS_PER_START = 2


class Turn(NamedTuple):
    """One target's part in one round: a trial at a level, or a whole capacity search."""

    plan: str
    level: AnyLevel | None  # None for a search
    round: int | None
    target: str


def usual_rounds(plan: PlanRecord) -> int:
    """In a start, unless their number is set. Two short trials are too few for a verdict."""
    is_brief = len(plan.levels) == 1 and isinstance(plan.levels[0], Level)
    return ROUNDS_PER_START * (2 if is_brief and not plan.rounds else 1)


def planned_rounds(rounds: int | None, starts: int, reached: int = 0) -> list[range]:
    """Each start's rounds, numbered from 1 and spread as evenly as they go.

    Starts that were added for precision follow, as far as the round `reached`.
    """
    rounds = rounds or max(LEAST_ROUNDS, ROUNDS_PER_START * starts)
    starts = min(starts, rounds)
    edges = [1 + -(-rounds * start // starts) for start in range(starts + 1)]
    while edges[-1] <= reached:
        edges.append(edges[-1] + ROUNDS_PER_START)
    return [range(low, high) for low, high in pairwise(edges)]


def shuffled(
    targets: Sequence[str], seed: int, plan: str, level: AnyLevel | None, round_: int
) -> list[str]:
    """Seeded for this round alone, so that nothing else in the run can change the order."""
    key = "/".join(map(str, [seed, plan, *(level.key if level else ()), round_]))
    return random.Random(key).sample(targets, len(targets))


def turn_of(trial: Trial) -> Turn:
    return Turn(trial.plan, None if trial.probe else trial.level, trial.round, trial.target)


def ends_turn(trial: Trial) -> bool:
    """With a result, or without one if the trial is invalid."""
    return trial.kind == "measured" and bool(trial.invalid or not trial.probe or trial.probe.found)


def finished_turns(trials: Iterable[Trial]) -> set[Turn]:
    return {turn_of(trial) for trial in trials if ends_turn(trial) and not trial.invalid}


def in_unfinished_rounds(trials: Sequence[Trial], targets: Sequence[str]) -> list[int]:
    """Their ids. A ratio pairs trials that ran side by side, so no round spans a pause."""
    finished = finished_turns(trials)
    return [
        trial.id
        for trial in trials
        if trial.kind == "measured" and not trial.invalid
        if any(turn_of(trial)._replace(target=name) not in finished for name in targets)
    ]
