"""The results that set a later run beside an earlier one."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial

from stackmeter.analysis.judge import decide
from stackmeter.analysis.loads import judging
from stackmeter.analysis.results import ComparedRun, Results, RunDescription, RunWarning, TwoRuns
from stackmeter.analysis.run import describe
from stackmeter.analysis.sources import MEASURED
from stackmeter.analysis.trials import Run, grouped
from stackmeter.analysis.two_runs import MatchedRun, comparisons_across
from stackmeter.analysis.two_runs.differences import differences
from stackmeter.analysis.two_runs.matching import Spot, match_places, match_targets, places
from stackmeter.errors import StackmeterError
from stackmeter.report.results.rows import comparison_rows, cross_check_rows
from stackmeter.report.warnings import find_warnings
from stackmeter.report.warnings.building import warning
from stackmeter.report.wording import advice
from stackmeter.report.wording.phrases import NOUNS, listed

_TO_DECIDE = "One run of both versions, in which they are interleaved, is likelier to decide."
_MOST_NAMED = 3


def compare_runs(old: Run, new: Run, command: str) -> Results:
    """The margin is the new run's."""
    if not (matches := match_places(old, new)):
        raise StackmeterError(_mismatch(old, new))
    two_runs = TwoRuns(
        old=_compared(old, matches.keys()),
        new=_compared(new, matches.values()),
        differences=differences(old.manifest, new.manifest, match_targets(old, new)),
    )
    first, second = (
        MatchedRun.of(old, matches.keys(), "old"),
        MatchedRun.of(new, matches.values(), "new"),
    )
    before, after = _described(first), _described(second)
    later = {was: now for (_, was, _), (_, now, _) in matches.items()}
    unset: dict[str, object] = {"fail_if_slower": None, "fail_if_worse": {}, "study": None}
    settings = new.manifest.settings.model_copy(update=unset)
    results = Results(
        complete=before.complete and after.complete,
        run=RunDescription(
            began=new.manifest.began,
            seconds=None,
            command=command,
            settings=settings,
            targets=[
                run.target(name).model_copy(update={"name": run.name(name)})
                for target in old.manifest.targets
                if target.name in later
                for run, name in ((first.run, target.name), (second.run, later[target.name]))
            ],
            plans=[each.plan for each in second.plans.values()],
            not_cross_checked=old.manifest.not_cross_checked | new.manifest.not_cross_checked,
        ),
        environment=after.environment,
        comparisons=[],
        warnings=[*_warnings(two_runs), *before.warnings, *after.warnings],
        two_runs=two_runs,
        **{
            key: getattr(before, key) + getattr(after, key)
            for key in (
                "cells",
                "labels",
                "totals",
                "trials",
                "cross_check_cells",
                "capacities",
                "memory",
            )
        },
    )
    advise = partial(advice.apart, margin=settings.margin, to_decide=_TO_DECIDE)
    for each in decide(comparisons_across(first, second, later, standing=False), settings.margin):
        results.comparisons += comparison_rows(each, advise)
    for each in decide(comparisons_across(first, second, later, standing=True), settings.margin):
        if each.comparison.source != MEASURED:
            results.cross_checks += cross_check_rows(each, advise, results)
    checked = {row.plan for row in results.cross_checks}
    results.cross_check_cells = [cell for cell in results.cross_check_cells if cell.plan in checked]
    return results


def _described(matched: MatchedRun) -> Results:
    results = describe(matched.run, plans := list(matched.plans.values()))
    results.warnings = find_warnings(matched.run, plans, results)
    return results


def _compared(run: Run, matched: Collection[Spot]) -> ComparedRun:
    return ComparedRun(
        path=run.path,
        began=run.manifest.began,
        unmatched=_phrases([place for place in places(run) if place not in matched]),
    )


def _warnings(runs: TwoRuns) -> Iterator[RunWarning]:
    yield warning(
        "not-interleaved",
        "The two runs were not interleaved, so this is weaker evidence than one run.",
        "Whatever else changed between them, such as the machine's load or heat, is in the ratios.",
        "Confirm a difference by giving both versions as targets of one run.",
    )
    for each in runs.differences:
        subject = f"{each.subject}: " if each.subject else ""
        yield warning(
            "runs-differ",
            f"{subject}{each.name} was {each.old or 'not set'}, and is {each.new or 'not set'}.",
            "This differs between the runs, and may account for a difference in their figures.",
            "Change one thing at a time.",
        )
    for age, run in ("old", runs.old), ("new", runs.new):
        for phrase in run.unmatched:
            yield warning(
                "unmatched",
                f"Only the {age} run has {phrase}.",
                "Plans and targets are matched by name, and levels and measures exactly.",
                "What has no match is left out; repeat a run to include it.",
            )


def _phrases(some: Sequence[Spot]) -> list[str]:
    """A phrase for each plan and target, such as `a on page at 10 users, 1000 requests`."""
    return [
        f"{target} on {plan} at {'; '.join(str(level or 'capacity') for _, _, level in own)}"
        for (plan, target), own in grouped(some, lambda place: place[:2]).items()
    ]


def _mismatch(old: Run, new: Run) -> str:
    """Why two runs have no place in common: the first thing that they do not share."""
    before, after = places(old), places(new)

    def differ(what: str, ours: Iterable[object], theirs: Iterable[object], remedy: str) -> str:
        return (
            f"The runs share no {what}: {old.path} has {_some(ours)}, and {new.path} has "
            f"{_some(theirs)}. Repeat one of them with the other's {remedy}."
        )

    if not before or not after:
        return f"{new.path if before else old.path} has no measured trial. Give a run that has."
    if not (plans := {place[0] for place in before} & {place[0] for place in after}):
        return differ("plan", (p[0] for p in before), (p[0] for p in after), "scenario names")
    before, after = ([place for place in own if place[0] in plans] for own in (before, after))
    if not {match_targets(old, new).get(p[1]) for p in before} & {p[1] for p in after}:
        return differ("target", (p[1] for p in before), (p[1] for p in after), "target names")
    if all(judging(old.plan(plan)) != judging(new.plan(plan)) for plan in plans):
        ours, theirs = ([_measure(run, plan) for plan in sorted(plans)] for run in (old, new))
        return differ("measure", ours, theirs, "kind of load and judge-by")
    return differ("load", (f"'{p[2]}'" for p in before), (f"'{p[2]}'" for p in after), "load")


def _measure(run: Run, plan: str) -> str:
    judged = judging(run.plan(plan))
    if judged.objective:
        return f"a search for {judged.objective}"
    return (
        f"{NOUNS[judged.metric.name]} {'with fixed users' if judged.fixed_users else 'at a rate'}"
    )


def _some(names: Iterable[object]) -> str:
    distinct = list(dict.fromkeys(map(str, names)))
    more = len(distinct[_MOST_NAMED:])
    return listed([*distinct[:_MOST_NAMED], *([f"{more} more"] if more else [])])
