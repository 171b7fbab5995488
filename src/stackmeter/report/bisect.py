"""The lines that `stackmeter bisect` prints."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stackmeter.analysis.bisect.ruling import Ruling
from stackmeter.analysis.bisect.search import BisectStep, Ending, Standing, standings
from stackmeter.analysis.gate import Culprits
from stackmeter.analysis.judge import Check
from stackmeter.analysis.run import JudgedRun
from stackmeter.config.repository import Commit
from stackmeter.report.text import one_line
from stackmeter.report.wording.checks import of_check, of_fault


class Judgement(NamedTuple):
    verdict: Standing
    reason: str  # the gate's own sentence, where there is one
    why: Sequence[str] = ()  # what profiling found


Steps = Sequence[tuple[BisectStep, Judgement]]

_MOST_LISTED = 20
_LONGEST_SUBJECT = 50


def worded(ruling: Ruling, judged: JudgedRun) -> Judgement:
    run, is_good = judged.run, ruling.standing == "good"
    match ruling.ground:
        case Check() as check:
            culprits = Culprits.among(judged.decisions, run.manifest.settings.margin)
            better = " That is clearly better than BAD." * (is_good and check.outcome != "passed")
            reason = of_check(run, check, culprits) + better
        case (plan, fault):
            reason = of_fault(run, plan, fault)
        case None:
            reason = "Nothing was found wrong." if is_good else "It gave no figure for BAD's limit."
    return Judgement(ruling.standing, reason)


def step_heading(number: int, step: BisectStep, line: Sequence[Commit]) -> str:
    commit = line[step.candidate]
    subject = one_line(commit.subject)
    if len(subject) > _LONGEST_SUBJECT:
        subject = f"{subject[: _LONGEST_SUBJECT - 1]}\N{HORIZONTAL ELLIPSIS}"
    manner = {"search": "", "confirm": ", against its parent", "recheck": ", again"}[step.purpose]
    longer = ", for longer" if step.attempt > 1 else ""
    return f"{number:2}. {commit.short} ({subject}){manner}{longer}: "


def step_outcome(judgement: Judgement) -> str:
    reason = judgement.reason.partition("\n")[0].removesuffix(" The end of its log:")
    return f"{judgement.verdict}. {one_line(reason)}"


def ending_lines(ending: Ending, line: Sequence[Commit], steps: Steps) -> Iterator[str]:
    suspect, parent = line[ending.bad], line[ending.good]
    if ending.kind == "range":
        yield "No single commit can be named, as some were skipped or stayed undecided."
        yield from range_lines(ending.good, ending.bad, line, steps)
        return
    if ending.kind == "not-broken":
        last = steps[-1][1]
        shown = "keeps the limits" if last.verdict == "good" else "is not shown to break a limit"
        yield f"BAD {shown} against GOOD, so there is nothing to search for."
        return
    direct = {step.candidate: each for step, each in steps if step.purpose == "confirm"}[ending.bad]
    if ending.kind == "culprit":
        yield f"The culprit is {one_line(str(suspect))}"
    else:
        yield f"The first commit that is bad against GOOD is {one_line(str(suspect))}"
        yield (
            "It is not confirmed as the culprit: it keeps the limit against its parent, so the "
            "loss may have built up over several commits."
            if direct.verdict == "good"
            else "It is not confirmed as the culprit: its run against its parent decided nothing."
        )
    yield f"Against its parent {parent.short}: {step_outcome(direct).partition('. ')[2]}"
    yield from (f"  {one_line(cause)}" for cause in direct.why)


def range_lines(good: int, bad: int, line: Sequence[Commit], steps: Steps) -> Iterator[str]:
    known = standings([(step, judgement.verdict) for step, judgement in steps])
    yield f"The limit was broken in {line[good].short}..{line[bad].short}, by one of these:"
    numbers = range(good + 1, bad + 1)
    for number in numbers[:_MOST_LISTED]:
        yield f"  {one_line(str(line[number]))} ({known.get(number, 'not measured')})"
    if more := len(numbers[_MOST_LISTED:]):
        yield f"  and {more:,} more"
