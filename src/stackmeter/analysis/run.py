"""From what a run folder holds to its figures, and to all that is decided about them."""

from collections.abc import Sequence
from dataclasses import dataclass

from stackmeter.analysis.capacity import capacities
from stackmeter.analysis.caveats import Caveat, NotMeasured
from stackmeter.analysis.cells import cells_of, cross_check_cells, trial_results
from stackmeter.analysis.contests import comparisons_of
from stackmeter.analysis.evidence import Evidence
from stackmeter.analysis.judge import Decision, Look, decide
from stackmeter.analysis.memory import memory_courses
from stackmeter.analysis.results import Pass, Results, RunDescription
from stackmeter.analysis.trials import Run, grouped, run_seconds


@dataclass(frozen=True)
class JudgedRun:
    run: Run
    plans: Sequence[Evidence]
    decisions: Sequence[Decision]
    faults: dict[tuple[str, str], list[Caveat]]  # by plan and target

    def of(self, plan: str, target: str) -> list[Decision]:
        found = ((each, each.comparison) for each in self.decisions)
        return [each for each, about in found if (about.plan, about.target) == (plan, target)]


def judge_run(run: Run, plan: str | None = None) -> JudgedRun:
    """With `plan`, this is a look at that plan while the run may go on."""
    manifest = run.manifest
    plans = [Evidence(run, each) for each in manifest.plans if plan in (None, each.name)]
    comparisons = [c for each in plans for c in comparisons_of(each, limited_only=bool(plan))]
    look = Look(len(manifest.plans)) if plan else None
    faults = {(e.plan.name, t.name): e.faults(t.name) for e in plans for t in manifest.targets}
    if len(manifest.targets) == 1:
        for (_, target), own in faults.items():
            own.append(NotMeasured(target, "one-target"))
    return JudgedRun(run, plans, decide(comparisons, manifest.settings.margin, look), faults)


def describe(run: Run, plans: Sequence[Evidence]) -> Results:
    """A run's figures, with nothing compared and no warning."""
    manifest = run.manifest
    cells, labels, totals = cells_of(run)
    return Results(
        complete=manifest.complete,
        run=RunDescription(
            began=manifest.began,
            seconds=run_seconds(manifest, run.trials),
            command=manifest.command,
            settings=manifest.settings,
            targets=manifest.targets,
            plans=manifest.plans,
            left_out=manifest.left_out,
            own_baseline=run.own_baseline,
            start_seconds=manifest.start_seconds,
            not_cross_checked=manifest.not_cross_checked,
            run_whole=manifest.run_whole,
            endurance=manifest.endurance,
            passes=_passes(run),
            taurus_file=manifest.taurus_file,
        ),
        environment=manifest.environment,
        cells=cells,
        labels=labels,
        totals=totals,
        comparisons=[],
        warnings=[],
        trials=trial_results(run),
        cross_check_cells=[cell for each in plans for cell in cross_check_cells(each)],
        capacities=capacities(run),
        memory=memory_courses(run),
    )


def _passes(run: Run) -> list[Pass]:
    alike = grouped(run.trials, lambda trial: (trial.plan, trial.kind, trial.generator))
    return [
        Pass(
            plan=plan,
            kind=kind,
            generator=generator,
            trials=len(own),
            requests=sum(trial.requests for trial in own),
            starts=len({trial.start for trial in own}),
        )
        for (plan, kind, generator), own in alike.items()
    ]
