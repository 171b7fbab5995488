"""What was concluded: comparisons, the gate and warnings."""

from typing import Literal

from pydantic import Field

from stackmeter.analysis.results.figures import (
    Described,
    Estimate,
)
from stackmeter.config.loads import AnyLevel

Verdict = Literal["faster", "slower", "equivalent", "inconclusive"]
Measure = Literal["throughput", "latency", "capacity"]


class Comparison(Described):
    """A target against the baseline, at one level or (with no level) on the plan as a whole."""

    plan: str
    """The plan's name."""
    level: AnyLevel | None
    """The load, or null for the plan as a whole."""
    baseline: str
    """The first target's name."""
    target: str
    """The name of the target that is set against it."""
    ratio: Estimate
    """Of `measure`, so that above 1 is faster: the geometric mean over rounds, then over levels."""
    measure: Measure = "throughput"
    """Throughput and capacity are target over baseline. Mean latency is baseline over target."""
    verdict: Verdict | None
    """What can be said of the target. Null when there was only one round."""
    p_value: float | None = None
    """Two-sided, against a ratio of 1, before any correction for the number of comparisons."""
    cpu_ratio: Estimate | None = None
    """CPU time per request, target over baseline. Below 1, the target used less."""
    generator_bound: bool = False
    """Whether the generator was the limit for either target here, which rules out `equivalent`."""
    advice: str | None = None
    """What it would take to decide, when the verdict is `inconclusive`."""


class GateCheck(Described):
    """Whether one target passed `fail-if-slower` on one plan."""

    plan: str
    """The plan's name."""
    target: str
    """The target's name. The baseline is checked for failures only."""
    passed: bool
    """False on a regression that is shown, on failed requests, or when there is no result."""
    message: str
    """The reason, in a sentence."""


class RunWarning(Described):
    """A reason for doubt, given once for all the places where it was seen."""

    code: str
    """A stable name for the kind of warning."""
    plan: str | None = None
    """The plan, when it concerns exactly one."""
    target: str | None = None
    """The target, when it concerns exactly one."""
    level: AnyLevel | None = None
    """The level, when it concerns exactly one."""
    plans: list[str] = Field(default=[])
    """Every plan that it concerns. Empty when it is not particular to any."""
    targets: list[str] = Field(default=[])
    """Every target that it concerns. Empty when it is not particular to any."""
    levels: list[AnyLevel] = Field(default=[])
    """Every level that it concerns. Empty when it is not particular to any."""
    message: str
    """The symptom, cause and remedy in one."""
    symptom: str
    """What was seen."""
    cause: str
    """The likely reason."""
    remedy: str
    """What to do about it."""
