"""From the digests of result files to their results."""

from collections.abc import Sequence
from datetime import UTC, datetime

from stackmeter.analysis.files.cells import cell_of, label_cells
from stackmeter.analysis.files.comparisons import compare_sides
from stackmeter.analysis.files.doubts import comparison_warnings, file_warnings, is_paced
from stackmeter.analysis.files.imported import PLAN, Imported
from stackmeter.analysis.files.timeline import peak_users, timeline
from stackmeter.analysis.results import Cell, FileResult, Results, RunDescription, TrialResult
from stackmeter.analysis.trials import grouped
from stackmeter.store.records import Environment, TargetRecord


def analyse_files(files: Sequence[Imported], command: str, margin: float) -> Results:
    """The first file's target is the baseline. `cells` has one per target, `totals` per file."""
    sides = grouped(files, lambda file: file.target)
    totals = [cell_of([file]).model_copy(update={"file": file.file}) for file in files]
    described = [_described(file) for file in files]
    cells = [cell_of(side) for side in sides.values()]
    labels = [cell for side in sides.values() for cell in label_cells(side)]
    paced = {t.target for t, file in zip(totals, described, strict=True) if is_paced(t, file)}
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
        cells=cells,
        labels=labels,
        totals=totals,
        comparisons=compare_sides(totals, paced, margin),
        warnings=[
            *(w for f, total in zip(files, totals, strict=True) for w in file_warnings(f, total)),
            *comparison_warnings(cells, labels, described, paced),
        ],
        trials=[_trial(number, total) for number, total in enumerate(totals, 1)],
        files=described,
    )


def _described(file: Imported) -> FileResult:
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
