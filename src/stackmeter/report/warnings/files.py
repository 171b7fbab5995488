"""Reasons to doubt an imported file's figures, or a comparison of files."""

from collections.abc import Iterator, Sequence

from stackmeter.analysis.files.imported import PLAN, ImportedFile
from stackmeter.analysis.files.timeline import idle_gaps
from stackmeter.analysis.results import Cell, FileResult, LabelCell, RunWarning
from stackmeter.analysis.trials import grouped
from stackmeter.report.warnings.building import warning
from stackmeter.report.wording.phrases import listed, what_failed

USERS_APART = 1.2


def file_warnings(file: ImportedFile, total: Cell) -> Iterator[RunWarning]:
    def about(code: str, symptom: str, cause: str, remedy: str) -> RunWarning:
        return warning(code, symptom, cause, remedy, targets=[file.target])

    for flaw in file.digest.source.flaws.values():
        yield about(flaw.code, flaw.symptom, flaw.cause, flaw.remedy)
    if total.failed:
        yield about(
            "failures",
            f"{file.file} failed {total.failed:,} of {total.requests:,} requests.",
            what_failed(total.failures[0]),
            "Look for the reason in that server's log.",
        )
    if lack := _why_no_throughput(file, total):
        yield about("no-timestamps", *lack)
    if symptom := _idle_gaps(file, total):
        yield about(
            "idle-gap",
            symptom,
            "JMeter appends to a result file that exists, so it may hold several runs; or the "
            "plan paused.",
            "Give each run a file of its own; `jmeter -f` replaces the old one.",
        )
    if symptom := _missing_requests(file, total):
        yield about(
            "requests-missing",
            symptom,
            'A Transaction Controller had "Generate parent sample" on, and sub-results were '
            "not saved.",
            "Turn that option off.",
        )


def comparison_warnings(
    sides: Sequence[Cell], labels: Sequence[LabelCell], files: Sequence[FileResult], paced: set[str]
) -> Iterator[RunWarning]:
    names = [side.target for side in sides]
    if len(sides) < 2:
        return
    if sum(side.trials > 1 for side in sides) > 1:
        yield warning(
            "not-interleaved",
            "The files are compared as separate tests, which is weaker evidence than one run.",
            "Whatever else changed between them, such as the machine's load, is in the ratio.",
            "Confirm a difference with `stackmeter run`, in which the two take turns.",
            plans=[PLAN],
        )
    if paced:
        yield warning(
            "paced",
            f"The users of {listed(name for name in names if name in paced)} spent under half "
            "their time waiting for answers, so throughput says little about the server.",
            "Timers in the plan, or a busy generator, set the rate.",
            "Go by the response times.",
            targets=[name for name in names if name in paced],
        )
    peaks = {
        name: peak
        for name, own in grouped(files, lambda file: file.target).items()
        if (peak := max(file.users or 0 for file in own))
    }
    if peaks and max(peaks.values()) > USERS_APART * min(peaks.values()):
        yield warning(
            "different-load",
            f"The most users at once differ: {listed(f'{n:,} in {x}' for x, n in peaks.items())}.",
            "The tests applied different loads, so the ratio is not the servers' alone.",
            "Compare tests of one plan with the same thread groups.",
            targets=peaks,
        )
    kinds = grouped((cell for cell in labels if not cell.transaction), lambda cell: cell.label)
    if partial := [label for label, cells in kinds.items() if len(cells) < len(sides)]:
        yield warning(
            "different-labels",
            f"{len(partial):,} of {len(kinds):,} labels are not on every side, such as "
            f"{partial[0][:80]!r}.",
            "The tests may not have done the same work.",
            "Compare only the labels that they share.",
            plans=[PLAN],
        )


def _why_no_throughput(file: ImportedFile, total: Cell) -> tuple[str, str, str] | None:
    if file.seconds or file.digest.source.has_rounded_stamps:
        return None
    unknown = "so its throughput is unknown."
    if file.seconds == 0:
        return (
            f"{file.file} spans no time, {unknown}",
            "Its requests all began and ended in one tick of JMeter's clock.",
            "Run a longer test.",
        )
    stamped = file.digest.labels["start"].is_not_null().any()
    lacks = ["timestamps"] * (not stamped) + ["elapsed times"] * (total.latency_ms.mean is None)
    return (
        f"{file.file} has no {' or '.join(lacks or ['timestamps'])}, {unknown}",
        "JMeter was set not to save them.",
        "Run the test with jmeter.save.saveservice.timestamp_format=ms and "
        "jmeter.save.saveservice.time=true.",
    )


def _idle_gaps(file: ImportedFile, total: Cell) -> str | None:
    if not (gaps := idle_gaps(file, total.requests)):
        return None
    since, longest = max(gaps, key=lambda gap: gap[1])
    others = f" (the longest of {len(gaps):,} such gaps)" if len(gaps) > 1 else ""
    busy_seconds = (total.seconds or 0) - sum(length for _, length in gaps) / 1000
    return (
        f"{file.file} is idle for {longest / 1000:,.1f} s from {since / 1000:,.1f} s in{others}, "
        "which dilutes its throughput. Without idle time it would be "
        f"{(total.requests - total.failed) / busy_seconds:,.1f} requests a second."
    )


def _missing_requests(file: ImportedFile, total: Cell) -> str | None:
    if file.transactions_only:
        return f"{file.file} holds only transactions, so each was counted as one request."
    if (file.digest.labels["count"] > total.requests).any():
        return f"{file.file} has fewer requests than transactions, so its totals are too low."
    return None
