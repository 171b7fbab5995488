"""Which rounds each start holds, and the order of the targets in each round."""

import random
from collections.abc import Sequence
from itertools import pairwise
from typing import TypeVar

from stackmeter.config.loads import AnyLevel

LEAST_ROUNDS = 6
ROUNDS_PER_START = 2

_T = TypeVar("_T")


def first_starts(rounds: int | None, starts: int) -> list[range]:
    """The rounds that always run, numbered from 1 and spread as evenly as they go."""
    rounds = rounds or max(LEAST_ROUNDS, ROUNDS_PER_START * starts)
    starts = min(starts, rounds)
    edges = [1 + -(-rounds * start // starts) for start in range(starts + 1)]
    return [range(low, high) for low, high in pairwise(edges)]


def next_start(previous: range) -> range:
    return range(previous.stop, previous.stop + ROUNDS_PER_START)


def shuffled(
    targets: Sequence[_T], seed: int, plan: str, level: AnyLevel | None, round_: int
) -> list[_T]:
    """Seeded for this round alone, so that nothing else in the run can change the order."""
    key = "/".join(map(str, [seed, plan, *(level.key if level else ()), round_]))
    return random.Random(key).sample(targets, len(targets))
