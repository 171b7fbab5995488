"""A run beside a study."""

from typing import Literal

from pydantic import Field

from stackmeter.analysis.results.figures import (
    Described,
    Estimate,
)
from stackmeter.config.loads import AnyLevel
from stackmeter.config.study import Metric

Doubt = Literal[
    "untestable-here",
    "not-run",
    "failures",
    "generator-bound",
    "interval-too-wide",
    "within-margin",
]


class Finding(Described):
    """What a run says of a published claim."""

    outcome: Literal["reproduced", "contradicted", "cannot tell"]
    """Judged from intervals, never from estimates alone."""
    doubt: Doubt | None = None
    """Why it cannot tell."""
    reason: str
    """The grounds, in a sentence or two."""


class ClaimResult(Described):
    """One claim of a published study."""

    says: str
    """The claim in words."""
    plan: str
    """The plan that it is about."""
    label: str | None
    """The kind of request that it is about, if only one."""
    metric: Metric
    """What the ratio is of."""
    target: str
    """The target that it is about."""
    against: str
    """The target that `target` is set against, which may be itself under another load."""
    ratio: Estimate
    """`target` over `against`, in this run."""
    direction: Finding
    """Whether the ratio lies on the claimed side of 1."""
    size: Finding | None
    """Whether it is of the claimed size. Null when no size is claimed."""


class FigureRow(Described):
    """One level of a published table."""

    level: AnyLevel
    """The study's level."""
    published: list[float]
    """The study's figure for `against`, then for `target`."""
    published_ratio: float
    """The second of those over the first."""
    our_level: AnyLevel | None
    """This run's level with the same users and the nearest count of requests."""
    our_ratio: Estimate
    """`target` over `against` at `our_level`."""


class FigureTable(Described):
    """One published table beside this run."""

    plan: str
    """The plan that it is about."""
    metric: Metric
    """What its figures measure."""
    unit: str
    """The unit of the published figures."""
    note: str | None
    """What to know when reading them."""
    against: str
    """The target under each ratio."""
    target: str
    """The target over each ratio."""
    rows: list[FigureRow]
    """One for each published level."""


class Delay(Described):
    """How much longer one kind of request took on one target in one plan than in another."""

    says: str
    """What the difference is due to, in words."""
    label: str
    """The kind of request."""
    plan: str
    """The plan with the cause of the delay."""
    against: str
    """The plan without it."""
    target: str
    """The target's name."""
    level: AnyLevel
    """The load in both plans."""
    with_ms: Estimate
    """The mean response time in `plan`."""
    without_ms: Estimate
    """The mean response time in `against`."""
    added_ms: Estimate
    """The first less the second, with an interval from its scatter across starts."""


class StudyResult(Described):
    """A run set beside a published study."""

    title: str
    """A short name for the study."""
    citation: str
    """Where it was published."""
    claims: list[ClaimResult]
    """Each claim, with this run's finding."""
    figures: list[FigureTable]
    """Its figures beside this run's, as ratios."""
    scale: list[str]
    """A sentence for each plan whose load was not the study's."""
    differences: list[str]
    """What else differs: versions, cores and settings."""
    delays: list[Delay] = Field(default=[])
    """What one kind of request loses to the others, on each target at each level."""
