"""The shape of `results.json`. What cannot be known is None, never zero."""

from pydantic import Field

from stackmeter.analysis.results.figures import (
    ArrivalFigures,
    Described,
    Estimate,
    Failure,
    Latency,
    Resources,
)
from stackmeter.analysis.results.judged import Comparison, GateCheck, Measure, RunWarning, Verdict
from stackmeter.analysis.results.measured import CapacityResult, Cell, LabelCell, TrialResult
from stackmeter.analysis.results.sources import (
    ComparedRun,
    Difference,
    FileResult,
    Moment,
    RunDescription,
    TwoRuns,
)
from stackmeter.analysis.results.study import (
    ClaimResult,
    Delay,
    Doubt,
    FigureRow,
    FigureTable,
    Finding,
    StudyResult,
)
from stackmeter.store.records import Environment

__all__ = [
    "ArrivalFigures",
    "CapacityResult",
    "Cell",
    "ClaimResult",
    "ComparedRun",
    "Comparison",
    "Delay",
    "Described",
    "Difference",
    "Doubt",
    "Estimate",
    "Failure",
    "FigureRow",
    "FigureTable",
    "FileResult",
    "Finding",
    "GateCheck",
    "LabelCell",
    "Latency",
    "Measure",
    "Moment",
    "Resources",
    "Results",
    "RunDescription",
    "RunWarning",
    "StudyResult",
    "TrialResult",
    "TwoRuns",
    "Verdict",
]


class Results(Described):
    """Everything that a report shows."""

    format: int = 1
    """The version of this layout."""
    complete: bool
    """False when the run was cut short."""
    run: RunDescription
    """What was run."""
    environment: Environment
    """The machine and the versions."""
    cells: list[Cell]
    """One for each plan, target and level that was measured, or for each side's imported files."""
    labels: list[LabelCell]
    """Cells for each kind of request, where a plan has several."""
    totals: list[Cell]
    """One for each plan and target, or for each imported file."""
    comparisons: list[Comparison]
    """Each target against the baseline, per plan and per level."""
    warnings: list[RunWarning]
    """Reasons for doubt, the gravest first."""
    trials: list[TrialResult]
    """Every measured trial, in the order that they ran."""
    capacities: list[CapacityResult] = Field(default=[])
    """One for each target on each plan that has an objective."""
    gate: list[GateCheck] = Field(default=[])
    """The checks of `fail-if-slower`. Empty when it is not set."""
    files: list[FileResult] = Field(default=[])
    """The result files, when the report is on imported ones."""
    two_runs: TwoRuns | None = None
    """The runs, when the report compares two."""
    study: StudyResult | None = None
    """Set when the run names a study."""
