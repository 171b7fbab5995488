"""All that has happened in a run. It only grows, and is all that the scheduler goes by."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from stackmeter.store.records import (
    Endurance,
    Incident,
    MachineLoad,
    Resume,
    RunWhole,
    Trial,
    Warmup,
)


@dataclass(frozen=True)
class Started:
    """The servers of one start are up."""

    start: int
    rounds: Mapping[str, range]  # that it is to hold, by plan
    targets: Sequence[str]  # those that came up
    began: float
    ended: float
    without_jmeter: frozenset[str] = frozenset()  # plans whose rounds only set its length


@dataclass(frozen=True)
class Stopped:
    start: int


@dataclass(frozen=True)
class Dropped:
    """A target sits out the rest of a plan in this start."""

    start: int
    plan: str
    target: str


@dataclass(frozen=True)
class GivenUp:
    """A plan's generator has stopped. Its rounds stay planned, so the run stays incomplete."""

    plan: str


@dataclass(frozen=True)
class NotCrossChecked:
    plan: str
    obstacle: str


# The first four end with their processes, so the run folder keeps only the others.
Event = (Started | Stopped | Dropped | GivenUp) | (
    Trial | Warmup | MachineLoad | Incident | Resume | RunWhole | Endurance | NotCrossChecked
)
_E = TypeVar("_E", bound=Event)


class Log:
    def __init__(self, events: Iterable[Event] = ()) -> None:
        self._events: dict[type, list[Any]] = defaultdict(list)
        for event in events:
            self.append(event)

    def append(self, event: Event) -> None:
        self._events[type(event)].append(event)

    def of(self, kind: type[_E]) -> Sequence[_E]:
        """The events of one kind, the earliest first."""
        return self._events[kind]

    def trials_of(self, plan: str) -> list[Trial]:
        return [trial for trial in self.of(Trial) if trial.plan == plan]
