"""Results that set a later run beside an earlier one. Each target is its own baseline."""

from collections.abc import Collection, Iterator
from dataclasses import replace

from stackmeter.analysis.advice import UnpairedAdviser
from stackmeter.analysis.comparisons import Contest, judge_contests, judge_cross_checks
from stackmeter.analysis.cross_check import cross_checked, rates_under_wrk
from stackmeter.analysis.loads import judging
from stackmeter.analysis.observations import side_of
from stackmeter.analysis.ratios import compare
from stackmeter.analysis.results import ComparedRun, Results, RunDescription, RunWarning, TwoRuns
from stackmeter.analysis.run import describe
from stackmeter.analysis.trials import Run
from stackmeter.analysis.two_runs.differences import differences
from stackmeter.analysis.two_runs.matching import (
    Place,
    described,
    match_places,
    match_targets,
    mismatch,
    place_of,
    places,
)
from stackmeter.analysis.warnings.wording import warning
from stackmeter.errors import StackmeterError

_TO_DECIDE = "One run of both versions, in which they are interleaved, is likelier to decide."


def compare_runs(old: Run, new: Run, command: str) -> Results:
    """The margin is the new run's."""
    matches = match_places(old, new)
    if not matches:
        raise StackmeterError(mismatch(old, new))
    two_runs = TwoRuns(
        old=_compared(old, matches.keys()),
        new=_compared(new, matches.values()),
        differences=differences(old.manifest, new.manifest, match_targets(old, new)),
    )
    old, new = _only(old, matches.keys(), "old"), _only(new, matches.values(), "new")
    before, after = describe(old), describe(new)
    pairs = dict.fromkeys((plan, was, now) for (plan, was, _), (_, now, _) in matches.items())
    later = {was: now for _, was, now in pairs}
    plans = [plan for plan in new.manifest.plans if new.trials_of(plan.name)]
    ordered = [pair for plan in plans for pair in pairs if pair[0] == plan.name]
    contests = [_contest(old, new, *pair) for pair in ordered]
    standing = [
        _contest(old, new, plan, was, now, wrk=True)
        if cross_checked(old.trials, plan, was) and cross_checked(new.trials, plan, now)
        else contest
        for (plan, was, now), contest in zip(ordered, contests, strict=True)
    ]
    rates = rates_under_wrk(old)
    rates.update(rates_under_wrk(new))
    unset: dict[str, object] = {"fail_if_slower": None, "fail_if_worse": {}, "study": None}
    settings = new.manifest.settings.model_copy(update=unset)
    return Results(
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
                for run, name in ((old, target.name), (new, later[target.name]))
            ],
            plans=plans,
            not_cross_checked=old.manifest.not_cross_checked | new.manifest.not_cross_checked,
        ),
        environment=after.environment,
        cells=before.cells + after.cells,
        labels=before.labels + after.labels,
        totals=before.totals + after.totals,
        comparisons=list(judge_contests(contests, settings.margin)),
        cross_checks=judge_cross_checks(standing, settings.margin, rates),
        warnings=[*_warnings(two_runs), *before.warnings, *after.warnings],
        trials=before.trials + after.trials,
        capacities=before.capacities + after.capacities,
        memory=before.memory + after.memory,
        two_runs=two_runs,
    )


def _only(run: Run, matched: Collection[Place], age: str) -> Run:
    """The part of a run that the other matches. Untimed trials have no round, and all stay."""
    shared = {place[:2] for place in matched}
    warmups = [each for each in run.manifest.warmups if (each.plan, each.target) in shared]
    return replace(
        run,
        manifest=run.manifest.model_copy(update={"warmups": warmups}),
        trials=[t for t in run.trials if t.round is None or place_of(t, run) in matched],
        age=age,
    )


def _compared(run: Run, matched: Collection[Place]) -> ComparedRun:
    return ComparedRun(
        path=run.path,
        began=run.manifest.began,
        unmatched=described([place for place in places(run) if place not in matched]),
    )


def _contest(old: Run, new: Run, plan: str, was: str, now: str, wrk: bool = False) -> Contest:
    judged = judging(new.plan(plan))
    baseline = side_of(old, old.plan(plan), old.target(was), wrk)
    target = side_of(new, new.plan(plan), new.target(now), wrk)
    return Contest(
        plan,
        judged.measure,
        baseline,
        target,
        compare(baseline, target, paired=False).as_speed(judged.metric),
        UnpairedAdviser(new.manifest.settings.margin, _TO_DECIDE),
        sorted(filter(None, target.conditions), key=lambda level: level.key),
        wrk=wrk,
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
