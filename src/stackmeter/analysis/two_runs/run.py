"""From what two run folders hold to results in which each target is its own baseline."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from stackmeter.analysis.doubts.wording import listed, warning
from stackmeter.analysis.results import (
    ComparedRun,
    Comparison,
    Results,
    RunDescription,
    RunWarning,
    TwoRuns,
)
from stackmeter.analysis.run import analyse
from stackmeter.analysis.trials import measure_of, measured
from stackmeter.analysis.two_runs.differences import differences
from stackmeter.analysis.two_runs.evidence import Side, weigh
from stackmeter.analysis.two_runs.matching import (
    Place,
    Run,
    described,
    match_places,
    match_targets,
)
from stackmeter.analysis.unpaired import unpaired_comparison
from stackmeter.analysis.verdicts import judge
from stackmeter.errors import StackmeterError

_TO_DECIDE = "One run of both versions, in which they are interleaved, is likelier to decide."


@dataclass(frozen=True)
class _Half:
    """The part of one run that the other matches, with its age in its targets' names."""

    age: str
    run: Run
    results: Results

    def side(self, plan: str, target: str) -> Side:
        name = _aged(target, self.age)
        return Side(
            next(each for each in self.results.run.targets if each.name == name),
            self.results.environment,
            [t for t in measured(self.run.trials) if (t.plan, t.target) == (plan, target)],
            [cell for cell in self.results.cells if (cell.plan, cell.target) == (plan, name)],
        )


def compare_runs(old: Run, new: Run, command: str) -> Results:
    """The margin is the new run's."""
    matches = match_places(old, new)
    if not matches:
        had = (
            f"{run.path} has {listed(described(run.places()) or ['no trial'])}"
            for run in (old, new)
        )
        raise StackmeterError(
            f"The runs share no plan, target and level: {'. '.join(had)}. Repeat one of them "
            "with the other's plans, target names and levels."
        )
    before, after = _half("old", old, list(matches)), _half("new", new, list(matches.values()))
    contests = {was[:2]: now[1] for was, now in matches.items()}
    targets = {was: now for (_, was), now in contests.items()}
    two_runs = TwoRuns(
        old=_compared(old, list(matches)),
        new=_compared(new, list(matches.values())),
        differences=differences(old.manifest, new.manifest, match_targets(old, new)),
    )
    settings = new.manifest.settings.model_copy(update={"fail_if_slower": None, "study": None})
    records = {t.name: t for half in (before, after) for t in half.results.run.targets}
    plans = [plan for plan in after.results.run.plans if plan.name in dict(list(contests))]
    order = [plan.name for plan in plans]
    contests = dict(sorted(contests.items(), key=lambda item: order.index(item[0][0])))
    return Results(
        complete=old.manifest.complete and new.manifest.complete,
        run=RunDescription(
            began=new.manifest.began,
            seconds=None,
            command=command,
            settings=settings,
            targets=[
                records[name]
                for target in old.manifest.targets
                if target.name in targets
                for name in (_aged(target.name, "old"), _aged(targets[target.name], "new"))
            ],
            plans=plans,
        ),
        environment=new.manifest.environment,
        cells=before.results.cells + after.results.cells,
        labels=before.results.labels + after.results.labels,
        totals=before.results.totals + after.results.totals,
        comparisons=list(_comparisons(before, after, contests, settings.margin)),
        warnings=[*_warnings(two_runs), *_own_warnings(before), *_own_warnings(after)],
        trials=before.results.trials + after.results.trials,
        capacities=before.results.capacities + after.results.capacities,
        two_runs=two_runs,
    )


def _aged(target: str, age: str) -> str:
    return f"{target} ({age})"


def _half(age: str, run: Run, places: Sequence[Place]) -> _Half:
    run = run.only(places)
    manifest = run.manifest.model_copy(deep=True)
    manifest.study = None
    trials = [trial.model_copy() for trial in run.trials]
    shared = {place[:2] for place in places}
    manifest.warmups = [w for w in manifest.warmups if (w.plan, w.target) in shared]
    for target in manifest.targets:
        target.name = _aged(target.name, age)
    for records in (trials, manifest.warmups, manifest.incidents):
        for record in records:
            if record.target:
                record.target = _aged(record.target, age)
    return _Half(age, run, analyse(manifest, trials, run.samples))


def _compared(run: Run, matched: Sequence[Place]) -> ComparedRun:
    return ComparedRun(
        path=run.path,
        began=run.manifest.began,
        unmatched=described([place for place in run.places() if place not in matched]),
    )


def _comparisons(
    before: _Half, after: _Half, contests: dict[tuple[str, str], str], margin: float
) -> Iterator[Comparison]:
    pairs = [(before.side(p, was), after.side(p, now)) for (p, was), now in contests.items()]
    measures = {plan.name: measure_of(plan) for plan in after.results.run.plans}
    evidence = [weigh(old, new) for old, new in pairs]
    for (old, new), weighed, verdicts in zip(pairs, evidence, judge(evidence, margin), strict=True):
        plan, names = new.cells[0].plan, (old.target.name, new.target.name)
        for level, each, verdict in zip(
            [None, *new.levels],
            [weighed.overall, *weighed.levels],
            [verdicts.overall, *verdicts.levels],
            strict=True,
        ):
            found = unpaired_comparison(plan, level, names, each, verdict, margin, _TO_DECIDE)
            yield found.model_copy(update={"measure": measures[plan]})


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
                "Plans and targets are matched by name, and levels and objectives exactly.",
                "What has no match is left out; repeat a run to include it.",
            )


def _own_warnings(half: _Half) -> Iterator[RunWarning]:
    for each in half.results.warnings:
        where = "" if _aged("", half.age) in each.symptom else f"In the {half.age} run: "
        update = {"symptom": where + each.symptom, "message": where + each.message}
        yield each.model_copy(update=update)
