"""The results of imported result files."""

from collections.abc import Sequence
from functools import partial

from stackmeter.analysis.caveats import Paced
from stackmeter.analysis.comparisons import compare
from stackmeter.analysis.files import describe_files, sides_in
from stackmeter.analysis.files.imported import PLAN, ImportedFile
from stackmeter.analysis.judge import decide
from stackmeter.analysis.ranking import LEAST_TARGETS, rank
from stackmeter.analysis.results import Results
from stackmeter.report.results.rows import comparison_rows, ranking
from stackmeter.report.warnings.files import comparison_warnings, file_warnings
from stackmeter.report.wording import advice

_FOR_A_VERDICT = (
    "One file is one trial, which cannot show how much tests vary. For a verdict, give two or "
    "more files for each side, as in `stackmeter report old=a1.jtl,a2.jtl new=b1.jtl,b2.jtl`."
)


def analyse_files(files: Sequence[ImportedFile], command: str, margin: float) -> Results:
    """The first file's target is the baseline."""
    results = describe_files(files, command)
    old, *others = sides = list(sides_in(results))
    advise = partial(advice.apart, margin=margin, to_decide="More files for each side may decide.")
    counts = {cell.target: cell.trials for cell in results.cells}
    for decision in decide([compare(PLAN, old, new, paired=False) for new in others], margin):
        (row,) = comparison_rows(decision, advise)
        if row.verdict is None or min(counts[row.baseline], counts[row.target]) < 2:
            row.verdict, row.advice = None, _FOR_A_VERDICT
        results.comparisons.append(row)
    if len(sides) >= LEAST_TARGETS:
        results.rankings = [ranking(PLAN, rank({PLAN: sides}, margin, paired=False)[PLAN])]
    paced = {
        each.target for side in sides for each in side.caveats[None] if isinstance(each, Paced)
    }
    results.warnings = [
        *(w for pair in zip(files, results.totals, strict=True) for w in file_warnings(*pair)),
        *comparison_warnings(results.cells, results.labels, results.files, paced),
    ]
    return results
