"""What sends the requests of one given trial. The runner knows a generator by this alone."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass

from stackmeter.config.loads import AnyLevel
from stackmeter.errors import StackmeterError


class GeneratorStoppedError(StackmeterError):
    pass


@dataclass(frozen=True)
class Order:
    level: AnyLevel
    properties: Mapping[str, str]  # the target's address and its own properties
    keep_answers: bool = False
    patience: float = 30  # at a rate, seconds that an iteration may wait for a user
    target: str = ""


@dataclass(frozen=True)
class Outcome:
    samples: bytes  # JMeter's CSV, with its header
    abandoned: bool = False
    answers: str = ""  # status, size and checksum of each response, where they were asked for
    unsent: int = 0  # iterations that fell due and found no user
    spoilt: str | None = None  # why the trial must not count, such as a lost worker
    generator_load: float | None = None  # the busiest remote worker's share of its cores


class Generator(ABC):
    """A trial comes in two steps, so that counters can be read just before its first request."""

    @property
    def pid(self) -> int | None:
        """The process that stays up on this machine between trials, if there is one."""
        return None

    @abstractmethod
    def start(self) -> None:
        """Begin getting ready, without waiting."""

    @abstractmethod
    def gather(self, order: Order) -> None: ...

    @abstractmethod
    def run(self) -> Outcome: ...

    @abstractmethod
    def disconnect(self) -> None:
        """Close every user's connections."""

    @abstractmethod
    def stop(self) -> None: ...
