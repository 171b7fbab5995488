"""Where the results came from: a run, two runs, or imported files."""

from datetime import datetime

from stackmeter.analysis.results.figures import (
    Described,
)
from stackmeter.store.records import PlanRecord, Settings, TargetRecord


class RunDescription(Described):
    """What was run, and how to run it again."""

    began: datetime | None
    """When the run began."""
    seconds: float | None
    """How long it took."""
    command: str
    """The command that repeats it."""
    settings: Settings | None
    """Its settings as resolved."""
    targets: list[TargetRecord]
    """Its targets. The first is the baseline."""
    plans: list[PlanRecord]
    """Its plans."""


class Moment(Described):
    """One step in the course of an imported file."""

    at_seconds: float
    """When the step began, in seconds since the file's first request did."""
    seconds: float
    """How long the step is."""
    requests: int
    """Requests that ended in it, failed ones included."""
    failed: int
    """Those that failed."""
    throughput: float
    """Successful requests a second."""
    p50_ms: float | None
    """The median response time."""
    p95_ms: float | None
    """The 95th percentile of the response time."""
    users: int | None
    """The most users at once, summed across workers."""


class FileResult(Described):
    """One imported file. Its figures are in the total with the same `file`."""

    file: str
    """Its path, as it was given."""
    target: str
    """The side whose trial it is."""
    began: datetime | None
    """When its first request began. A date without a zone is taken as UTC."""
    users: int | None
    """The most users at once, summed across workers."""
    timeline: list[Moment]
    """Its course over time. Empty without timestamps."""


class Difference(Described):
    """Something besides their figures in which two runs differ."""

    kind: str
    """What it belongs to: `environment`, `settings`, `target` or `plan`."""
    subject: str | None
    """The name of the target or plan."""
    name: str
    """The field of the manifest, such as `versions.Java`."""
    old: str | None
    """Its value in the old run."""
    new: str | None
    """Its value in the new run."""


class ComparedRun(Described):
    """One of two runs that were compared."""

    path: str
    """Its folder, as it was given."""
    began: datetime
    """When it began."""
    unmatched: list[str]
    """What it measured and the other did not, which is left out."""


class TwoRuns(Described):
    """The runs behind `stackmeter compare`."""

    old: ComparedRun
    """The baseline."""
    new: ComparedRun
    """The run that is set against it."""
    differences: list[Difference]
    """What differs in their environments, settings, targets and plans."""
