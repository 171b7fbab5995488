"""What sends the requests of one given trial. The runner knows a generator by this alone."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel

from stackmeter.config.loads import AnyLevel
from stackmeter.errors import StackmeterError

Stage = Literal["setUp", "load", "tearDown"]
STEPS = 40  # the equal parts of a timed trial in which answers are counted


class GeneratorStoppedError(StackmeterError):
    pass


@dataclass(frozen=True)
class Order:
    level: AnyLevel
    properties: Mapping[str, str]  # the target's address and its own properties
    target: str = ""  # whose users send it
    start: int = 1  # of that target's server; a new number means new users
    # Consecutive orders of different targets with one value send the same data. Orders with none
    # may come between them.
    pairing: str | None = None
    stage: Stage = "load"  # the thread groups of another run as the plan has them, at no level
    verify: bool = False  # each user iterates until it has sent every request that it can
    keep_exchanges: bool = False
    left_out: Sequence[str] = ()  # the labels of requests that are not to be sent
    patience: float = 30  # seconds that an iteration may wait for a user, or wrk for an answer
    slices: int = 1  # more only for a `SlicingGenerator`, and at most one for each iteration
    stepwise: bool = False  # only for a `SteppingGenerator`
    run_in: float = 0  # of a timed level: if set, only answers from then to its end are counted


@dataclass(frozen=True)
class Exchange:
    """One request as it went on the wire, and its answer. It may hold secrets, so is never saved.

    A sampler other than HTTP has no method, url or headers.
    """

    label: str
    method: str
    url: str
    headers: tuple[tuple[str, str], ...]  # cookies and authorization included
    body: str  # the bytes sent, as Latin-1, but with a placeholder for an uploaded file
    status: int  # 0 where it is not a number
    content_type: str
    size: int  # of the answer's body
    checksum: str
    sets_cookie: bool
    redirected: bool  # it led to more requests: redirects or embedded resources
    success: bool = True  # it passed its assertions
    problem: str = ""  # why it did not: an exception, a failed assertion or the status's words
    answer: str = ""  # how the body begins, in a verification, a setUp or a tearDown
    millis: int = 0
    kept: bool = False  # it went to an address marked `keep`, and is in no figure
    redirected_to: str = ""  # the URL at which redirects ended, or that one not followed names


@dataclass(frozen=True)
class Stray:
    """Something that was not sent, since its address is neither the target nor marked `keep`."""

    address: str
    kind: Literal["request", "redirect", "resource", "connection"]
    label: str  # of the sampler that was running


class Answers(BaseModel):
    """The successful answers of one label, status and content type in one trial."""

    label: str
    status: str
    content_type: str
    count: int
    mean_bytes: float  # of the body


@dataclass(frozen=True)
class Counts:
    """A trial, from a generator that writes no samples."""

    requests: int
    failed: int
    seconds: float
    causes: Sequence[str] = ()
    times: Mapping[float, int] = field(default_factory=dict)  # answers, by their milliseconds
    steps: Sequence[int] = ()  # the good answers in each of STEPS


class Slicing(BaseModel):
    """How a trial was cut into slices."""

    count: int
    seconds: float  # in all, each from its first iteration's start to its last one's end


@dataclass(frozen=True)
class Outcome:
    samples: bytes = b""  # JMeter's CSV, with its header
    abandoned: bool = False
    unsent: int = 0  # iterations that fell due and found no user
    spoilt: str | None = None  # why the trial must not count, such as a lost worker
    generator_load: float | None = None  # the busiest remote worker's share of its cores
    exchanges: Sequence[Exchange] = ()  # where they were asked for: the first 100,000 answered
    answers: Sequence[Answers] = ()  # the first 50 kinds
    strays: Sequence[Stray] = ()
    script_error: str | None = None  # the first, of a script that JMeter carries on after
    sampler_error: str | None = None  # the first exception that left a sampler with no sample
    unreached: Sequence[str] = ()  # the samplers that a verification never came to
    counts: Counts | None = None
    slicing: Slicing | None = None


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


class SteppingGenerator(Generator):
    """It can run a trial one sampler at a time, and wait on either side of each."""

    @abstractmethod
    def run_stepwise(
        self, before: Callable[[], None], after: Callable[[], None]
    ) -> list[str | None]:
        """Gives each sampler's label, or None where it sent no request that succeeded."""


class SlicingGenerator(Generator):
    """It can gather one trial for each target, and then run them in turn, a slice at a time."""

    @abstractmethod
    def run_slice(self, target: str) -> Outcome | None:
        """Gives the whole trial's outcome after its last slice, or once it is abandoned."""

    def pid_for(self, target: str) -> int | None:
        """The process that is to send that target's slices."""
        return self.pid
