"""Reasons to doubt a figure besides chance. Each says which way the truth may lie, and how far.

A new kind is a class here, and a sentence in `report/wording/caveats.py`.
"""

import math
from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, Literal, Self

from stackmeter.config.objective import Objective
from stackmeter.store.records import GeneratorName, UnlikeAnswers

FAILED_SHARE = 0.01  # a target that fails more than this can neither win nor tie
_MOST_BUSY = 0.99


@dataclass(frozen=True)
class Caveat:
    target: str  # whose figure it is about, as the results name it
    _: KW_ONLY
    # How much worse, and how much better, the target may be than it reads, as logarithms.
    worse_by: float = 0
    better_by: float = 0
    hides: bool = False  # it shrinks any difference, so a ratio near 1 shows nothing

    code: ClassVar[str]
    is_fault: ClassVar[bool] = False  # it fails a gate, whatever the figures are
    of_generator: ClassVar[bool] = False  # something else than the target set the rate
    leaves_no_figure: ClassVar[bool] = False

    @property
    def bears(self) -> bool:
        """Whether it can change what a ratio shows."""
        return bool(self.worse_by or self.better_by or self.hides or self.leaves_no_figure)

    @property
    def cannot_win(self) -> bool:
        return math.isinf(self.worse_by)

    @property
    def is_lower_bound(self) -> bool:
        return self.of_generator and not self.hides and self.better_by > 0


def without(share: float) -> float:
    """The most that a target gains if it gets back this share of the time, as a logarithm."""
    return -math.log1p(-min(share, _MOST_BUSY))


@dataclass(frozen=True)
class FailedRequests(Caveat):
    """Failing can be quick."""

    code, is_fault = "failures", True
    failed: int
    requests: int
    generator_ran_out: bool = False  # of ports or open files

    @classmethod
    def of(cls, target: str, failed: int, requests: int, ran_out: bool = False) -> list[Self]:
        worse_by = math.inf if failed > FAILED_SHARE * requests else 0
        return [cls(target, failed, requests, ran_out, worse_by=worse_by)] if failed else []


@dataclass(frozen=True)
class UnsentArrivals(Caveat):
    code, is_fault = "unsent", True
    unsent: int
    due: int


@dataclass(frozen=True)
class NoResult(Caveat):
    """The target died or hung, so that it has no valid trial at some levels."""

    code, is_fault = "no-result", True
    lacking: int
    levels: int


@dataclass(frozen=True)
class NoCapacity(Caveat):
    code, is_fault = "no-capacity", True
    objective: Objective
    empty: int  # searches that found no rate
    searches: int


@dataclass(frozen=True)
class AnswerMix:
    """One label's successful answers in some trials."""

    kinds: tuple[tuple[str, str], ...]  # statuses and media types, the commonest first
    size: float  # the mean, in bytes


@dataclass(frozen=True)
class ChangedAnswers(Caveat):
    code, is_fault = "answers-changed", True
    label: str
    first: AnswerMix
    later: AnswerMix


@dataclass(frozen=True)
class OtherAnswers(Caveat):
    """A label's answers are unlike the baseline's: with one user, or else only under load."""

    code, is_fault = "answers-unlike", True
    label: str
    baseline: str
    seen: UnlikeAnswers | tuple[AnswerMix, AnswerMix]  # the baseline's first


@dataclass(frozen=True)
class BusyWhileIdle(Caveat):
    """Its background work took time from the other targets' trials."""

    code = "busy-while-idle"
    cores: float


@dataclass(frozen=True)
class GeneratorBound(Caveat):
    code, of_generator = "generator-bound", True
    generator: GeneratorName
    users: int | None
    cpu_seconds: float  # that the generator spent on each request


@dataclass(frozen=True)
class SlowedAlike(Caveat):
    """The generator was the limit for both targets, and adds its own time to each answer."""

    code, of_generator = "slowed-alike", True


@dataclass(frozen=True)
class CapacityAtLeast(Caveat):
    code, of_generator = "capacity-not-reached", True


@dataclass(frozen=True)
class Paced(Caveat):
    """The plan behind a result file set its rate."""

    code, of_generator = "paced", True


@dataclass(frozen=True)
class GeneratorsDisagree(Caveat):
    """JMeter's ratio is further from wrk's than the time that JMeter takes can explain."""

    code = "generators-disagree"
    speed_under_jmeter: float
    speed_under_wrk: float


@dataclass(frozen=True)
class BurstsOnly(Caveat):
    """The plan needed unbroken load, and this figure is known only from short trials."""

    code = "bursts-only"


@dataclass(frozen=True)
class BelowClock(Caveat):
    """A percentile that is quicker than the clock can tell, and is read as its resolution."""

    code = "below-clock-resolution"
    metric: str
    resolution_ms: float


@dataclass(frozen=True)
class TooFewRequests(Caveat):
    code, leaves_no_figure = "too-few-requests", True
    metric: str
    count: float  # in a typical trial
    needed: int


@dataclass(frozen=True)
class NotMeasured(Caveat):
    code, leaves_no_figure = "not-measured", True
    because: Literal["one-target", "cut-short", "search", "url", "usage-unknown"]
