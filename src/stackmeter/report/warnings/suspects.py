"""Warnings that a target's speed may not be what it reads."""

from collections.abc import Iterator, Sequence
from itertools import chain

from stackmeter.analysis.contests import disagreement
from stackmeter.analysis.evidence import Evidence
from stackmeter.analysis.results import RunWarning
from stackmeter.report.warnings.building import warning
from stackmeter.report.wording.caveats import clause

_CAUSE_AND_REMEDY = {
    "answers-changed": (
        "It may have turned to error pages that pass as successes, so it is never called faster.",
        "Add an assertion on what a right answer holds.",
    ),
    "answers-unlike": (
        "The two may not be doing the same work, so it is never called faster.",
        "Make both give the same answer, compressed alike, or list the label in {may_differ}.",
    ),
    "busy-while-idle": (
        "That time is taken from the other targets' trials, so it counts in their favour.",
        "For a closer comparison, turn its background work off.",
    ),
}


def suspects(plans: Sequence[Evidence]) -> Iterator[RunWarning]:
    for evidence in plans:
        run, plan = evidence.run, evidence.plan.name
        measured = (own for name, own in evidence.suspicions.items() if evidence.trials_of(name))
        for each in chain(*measured):
            cause, remedy = _CAUSE_AND_REMEDY[each.code]
            remedy = remedy.format(may_differ=run.options.key("may-differ"))
            symptom = f"On {plan}, {clause(each)}."
            yield warning(each.code, symptom, cause, remedy, plans=[plan], targets=[each.target])


def disagreements(plans: Sequence[Evidence]) -> Iterator[RunWarning]:
    for evidence in plans:
        run, plan = evidence.run, evidence.plan.name
        for target in run.manifest.targets[1:] if not run.age else ():
            if found := disagreement(evidence, target.name):
                yield warning(
                    found.code,
                    f"For {target.name} on {plan}, {clause(found)}.",
                    f"{found.target} may stall now and then, or treat the two generators "
                    "differently. So neither a tie nor a passed gate can rest on these figures.",
                    f"To go by JMeter alone, set {run.options.setting('cross-check', 'false')}.",
                    plans=[plan],
                    targets=[target.name],
                )
