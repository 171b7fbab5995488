"""The shape of `history.json`. Runs are referred to by their place in `runs`, from 0."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from stackmeter.analysis.results import Described, Estimate
from stackmeter.store.records import TargetRecord

Basis = Literal["fixed", "chained", "own"]


class PastRun(Described):
    """One run of the history."""

    path: str
    """Its results file."""
    began: datetime
    """When it began."""
    complete: bool
    """False when it was cut short. Its figures are then left out."""
    targets: list[TargetRecord]
    """Its targets, with their commits. The first of several is the baseline."""


class Point(Described):
    """One run's figure in a trend."""

    run: int
    """The run."""
    figure: Estimate
    """The ratio, or the target's own figure."""
    doubt: str | None = None
    """Why it is drawn but not searched for steps, such as too few samples."""
    is_bound: bool = False
    """Whether that is because the load generator, or the end of a search, was the limit."""
    generator: str = "jmeter"
    """What sent the requests. A point is set only against those of the same generator."""


class Figure(Described, frozen=True):
    """What a trend follows."""

    metric: str
    """`throughput`, `latency` or `capacity` for the plan's judged figure, or a row of `metrics`."""
    label: str | None = None
    """The sampler or transaction, or null for all of the plan's requests."""
    one_user: bool = False
    """Whether it was measured with one user, and not at all levels together."""

    @property
    def judged(self) -> bool:
        return self.metric in ("throughput", "latency", "capacity")

    @property
    def higher_is_better(self) -> bool:
        return self.metric in ("throughput", "capacity")


class Trend(Figure, frozen=True):
    """One figure over many runs. A ratio is always the target's figure over the baseline's."""

    points: list[Point]
    """In order. A run that has no usable figure has no point."""
    searched: bool = True
    """False if too few of its points are alike, and free of doubt, to show a step."""


class Omission(Described):
    """Why a run gives no figures."""

    code: Literal["cut-short", "no-answer", "failures", "untrusted", "no-figure"]
    """The kind of reason."""
    target: str | None = None
    """The target that it is about."""
    failed_share: float | None = None
    """Of that target's requests."""


class Series(Described):
    """The trends of one target on one plan."""

    plan: str
    """The plan's name."""
    target: str
    """The target's name."""
    basis: Basis
    """Ratios to a fixed baseline, each run's ratio times those before it, or own figures."""
    baseline: TargetRecord | None
    """The first run's baseline. Null when no run has one."""
    margin: float
    """What a step must exceed, as a fraction: the margin of the last run."""
    measured: dict[int, TargetRecord]
    """The target as each run recorded it."""
    omissions: dict[int, Omission] = Field(default={})
    """The runs that give no figures."""
    left_out: dict[int, str] = Field(default={})
    """The same runs, each with the reason as a clause."""
    trends: list[Trend]
    """The judged figure first."""


class Move(Figure, frozen=True):
    """How one trend moved at a step."""

    plan: str
    """The plan's name."""
    ratio: Estimate
    """Its level after the step over its level before."""
    worse: bool
    """Whether that is for the worse."""


class Step(Described):
    """A lasting change in one target, with every trend that shows it."""

    target: str
    """The target's name."""
    run: int
    """The likeliest first run at the new level."""
    earliest: int
    """The earliest run that could be the first at the new level."""
    latest: int
    """The latest such run."""
    previous: int
    """The target's last run before `earliest`."""
    commit: str | None
    """The commit of `run`. Null without one, or if `previous` measured the same commit."""
    coincides: list[str] = Field(default=[])
    """The kinds of entry in `changes` that fall between `previous` and `latest`."""
    moves: list[Move]
    """The clearest first."""


class Change(Described):
    """Something besides the targets that differs from the run before."""

    run: int
    """The first run after the change."""
    kind: Literal["machine", "settings", "load"]
    """What changed."""
    plan: str | None = None
    """The plan whose load changed."""
    differences: dict[str, tuple[str | None, str | None]]
    """The old and the new value of each thing that differs."""


class Skipped(Described):
    """A file or folder that is not part of the history."""

    path: str
    """Where it is."""
    reason: str
    """Why, as a clause."""


class History(Described):
    """Everything that the history page shows."""

    format: int = 1
    """The version of this layout."""
    order: Literal["committed", "began"]
    """What the runs are ordered by."""
    guessed_order: bool = False
    """Whether commits of the same second had to be put in the order of their runs."""
    runs: list[PastRun]
    """The oldest first."""
    steps: list[Step]
    """The oldest first."""
    changes: list[Change]
    """Changes of machine, settings and load, the oldest first."""
    series: list[Series]
    """One for each plan and target."""
    skipped: list[Skipped] = Field(default=[])
    """What was found and not used."""

    def series_of(self, plan: str, target: str) -> Series:
        return next(each for each in self.series if (each.plan, each.target) == (plan, target))
