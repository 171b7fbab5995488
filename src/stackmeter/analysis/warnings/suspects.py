"""Warnings that name a target which cannot win."""

from collections.abc import Iterator

from stackmeter.analysis.results import RunWarning
from stackmeter.analysis.suspects import Code, suspicions
from stackmeter.analysis.trials import Run, grouped, whose
from stackmeter.analysis.warnings.wording import warning

_CAUSE_AND_REMEDY: dict[Code, tuple[str, str]] = {
    "answers-changed": (
        "It may have turned to error pages that pass as successes, so it is never called faster.",
        "Add an assertion on what a right answer holds.",
    ),
    "answers-unlike": (
        "The two may not be doing the same work, so it is never called faster.",
        "Make both give the same answer, compressed alike.",
    ),
    "busy-while-idle": (
        "That time is taken from the other targets' trials, so it is never called faster.",
        "Turn its background work off.",
    ),
}


def suspects(run: Run) -> Iterator[RunWarning]:
    for plan, target in grouped(run.measured, whose):
        name = run.name(target)
        for each in suspicions(run, plan, target):
            symptom = f"On {plan}, {name} {each.deed}."
            yield warning(
                each.code, symptom, *_CAUSE_AND_REMEDY[each.code], plans=[plan], targets=[name]
            )
