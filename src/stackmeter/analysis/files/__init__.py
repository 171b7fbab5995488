"""Results from imported result files. A file is one trial, and the files of a side one target."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime

from stackmeter.analysis.advice import UnpairedAdviser
from stackmeter.analysis.comparisons import Contest, judge_contests
from stackmeter.analysis.files.cells import cell_of, label_cells
from stackmeter.analysis.files.imported import PLAN, Imported
from stackmeter.analysis.files.timeline import peak_users, timeline
from stackmeter.analysis.files.warnings import comparison_warnings, file_warnings, is_paced
from stackmeter.analysis.metrics import METRICS
from stackmeter.analysis.observations import Conditions, Observation, Side, failing
from stackmeter.analysis.ranking import Field, rank
from stackmeter.analysis.ratios import compare
from stackmeter.analysis.results import (
    Cell,
    Comparison,
    FileResult,
    Results,
    RunDescription,
    TrialResult,
)
from stackmeter.analysis.trials import grouped
from stackmeter.store.records import Environment, TargetRecord

_FOR_A_VERDICT = (
    "One file is one trial, which cannot show how much tests vary. For a verdict, give two or "
    "more files for each side, as in `stackmeter report old=a1.jtl,a2.jtl new=b1.jtl,b2.jtl`."
)
_TO_DECIDE = "More files for each side may decide."


def analyse_files(files: Sequence[Imported], command: str, margin: float) -> Results:
    """The first file's target is the baseline. `cells` has one per target, `totals` per file."""
    sides = grouped(files, lambda file: file.target)
    totals = [cell_of([file]).model_copy(update={"file": file.file}) for file in files]
    described = [_described(file) for file in files]
    cells = [cell_of(side) for side in sides.values()]
    labels = [cell for side in sides.values() for cell in label_cells(side)]
    paced = {t.target for t, file in zip(totals, described, strict=True) if is_paced(t, file)}
    by_side = grouped(totals, lambda total: total.target)
    observed = [_side(name, own, name in paced) for name, own in by_side.items()]
    field = Field(PLAN, "throughput", METRICS["throughput"], observed, paired=False)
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
        comparisons=_compare_sides(observed, by_side, margin),
        rankings=rank([field], margin),
        warnings=[
            *(w for f, total in zip(files, totals, strict=True) for w in file_warnings(f, total)),
            *comparison_warnings(cells, labels, described, paced),
        ],
        trials=[_trial(number, total) for number, total in enumerate(totals, 1)],
        files=described,
    )


def _compare_sides(
    sides: Sequence[Side], files: Mapping[str, Sequence[Cell]], margin: float
) -> list[Comparison]:
    """`files` has a cell for each file of each side."""
    old, *others = sides
    adviser = UnpairedAdviser(margin, _TO_DECIDE)
    contests = [
        Contest(PLAN, "throughput", old, new, compare(old, new, paired=False), adviser)
        for new in others
    ]
    rows = list(judge_contests(contests, margin))
    for row in rows:
        if row.verdict is None or min(len(files[row.baseline]), len(files[row.target])) < 2:
            row.verdict, row.advice = None, _FOR_A_VERDICT
    return rows


def _side(name: str, totals: Sequence[Cell], paced: bool) -> Side:
    """`paced` is whether the plan had set its rate."""
    rates = [total.throughput.value for total in totals]
    observations = [Observation(PLAN, name, "throughput", rate) for rate in rates if rate]
    conditions = Conditions(failing(totals), generator_bound=paced)
    return Side(name, observations, restarted=False, conditions={None: conditions})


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
