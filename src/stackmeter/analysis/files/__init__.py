"""The figures of imported result files. A file is one trial, and the files of a side one target."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime

from stackmeter.analysis.caveats import Caveat, FailedRequests, Paced
from stackmeter.analysis.files.cells import cell_of, label_cells
from stackmeter.analysis.files.imported import PLAN, ImportedFile
from stackmeter.analysis.files.timeline import is_paced, peak_users, timeline
from stackmeter.analysis.metrics import METRICS, Reading
from stackmeter.analysis.observations import Observation, Side
from stackmeter.analysis.results import Cell, FileResult, Results, RunDescription, TrialResult
from stackmeter.analysis.sources import MEASURED
from stackmeter.analysis.trials import grouped
from stackmeter.store.records import Environment, TargetRecord


def describe_files(files: Sequence[ImportedFile], command: str) -> Results:
    """With nothing compared. `cells` has one for each target, and `totals` one for each file."""
    sides = grouped(files, lambda file: file.target)
    totals = [cell_of([file]).model_copy(update={"file": file.file}) for file in files]
    described = [_described(file) for file in files]
    return Results(
        complete=not any(file.digest.source.is_cut_short for file in files),
        run=RunDescription(
            began=min((file.began for file in described if file.began), default=None),
            seconds=None,
            command=command,
            settings=None,
            targets=[TargetRecord(name=name) for name in sides],
            plans=[],
        ),
        environment=Environment(),
        cells=[cell_of(side) for side in sides.values()],
        labels=[cell for side in sides.values() for cell in label_cells(side)],
        totals=totals,
        comparisons=[],
        warnings=[],
        trials=[_trial(number, total) for number, total in enumerate(totals, 1)],
        files=described,
    )


def sides_in(results: Results) -> Iterator[Side]:
    """The first is the baseline."""
    for side in results.cells:
        name, metric = side.target, METRICS["throughput"]
        own = [
            pair
            for pair in zip(results.totals, results.files, strict=True)
            if pair[0].target == name
        ]
        readings = (Reading(t.requests - t.failed, t.seconds) for t, _ in own if t.seconds)
        observations = [Observation(PLAN, name, MEASURED, metric.name, None, r) for r in readings]
        caveats: list[Caveat] = [*FailedRequests.of(name, side.failed, side.requests)]
        caveats += [Paced(name, hides=True)] if any(is_paced(*pair) for pair in own) else []
        yield Side(name, metric, observations, {None: caveats}, restarted=False)


def _described(file: ImportedFile) -> FileResult:
    return FileResult(
        file=file.file,
        target=file.target,
        began=datetime.fromtimestamp(file.span[0] / 1000, UTC) if file.span else None,
        users=peak_users(file),
        timeline=timeline(file),
    )


def _trial(number: int, total: Cell) -> TrialResult:
    return TrialResult(
        id=number,
        plan=PLAN,
        target=total.target,
        level=None,
        start=None,
        round=None,
        at_seconds=None,
        requests=total.requests,
        failed=total.failed,
        seconds=total.seconds,
        throughput=total.throughput.value,
        mean_latency_ms=total.latency_ms.mean,
    )
