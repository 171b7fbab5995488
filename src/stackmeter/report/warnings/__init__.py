"""Reasons to doubt a run's figures, each with its symptom, cause and remedy."""

from collections.abc import Sequence

from stackmeter.analysis.evidence import Evidence
from stackmeter.analysis.loads import judging
from stackmeter.analysis.results import Results, RunWarning
from stackmeter.analysis.trials import MOSTLY_FAILED, Run, failed_share, grouped, whose
from stackmeter.report.warnings import (
    arrivals,
    bottlenecks,
    circumstances,
    failures,
    leaks,
    steadiness,
    suspects,
)


def find_warnings(run: Run, plans: Sequence[Evidence], figures: Results) -> list[RunWarning]:
    """The gravest first."""
    # A capacity search overloads its target on purpose, so its trials give no ground for doubt.
    searched = {plan.name for plan in run.manifest.plans if judging(plan).objective}
    trials = [trial for trial in run.measured if trial.plan not in searched]
    cells = [cell for cell in figures.cells if cell.plan not in searched]
    # Of a target that mostly failed, nothing may suggest that it is only slowed or not yet warm.
    failed = {
        key for key, own in grouped(trials, whose).items() if failed_share(own) >= MOSTLY_FAILED
    }
    failures_found = list(failures.failures(run, cells))
    trials = [trial for trial in trials if whose(trial) not in failed]
    named = {(plan, run.name(target)) for plan, target in failed}
    cells = [cell for cell in cells if whose(cell) not in named]
    return [
        *circumstances.incomplete(run),
        *circumstances.incidents(run),
        *failures_found,
        *suspects.suspects(plans),
        *suspects.disagreements(plans),
        *leaks.memory_leaks(run),
        *failures.cross_check_failed(run, plans),
        *arrivals.generator_behind(run, cells),
        *arrivals.rate_not_reached(run, cells),
        *arrivals.capacity_not_reached(run, figures.capacities),
        *bottlenecks.generator_bound(run, plans, trials),
        *bottlenecks.database_bound(run, trials),
        *circumstances.resumed(run),
        *circumstances.not_warm(run, failed),
        *steadiness.still_warming(run, trials),
        *circumstances.users_pause(run),
        *circumstances.not_gated(run),
        *circumstances.busy_machine(run),
        *steadiness.drift(run, trials),
        *steadiness.noisy(run, trials),
        *bottlenecks.concurrency_not_reached(run, plans, cells),
        *bottlenecks.below_clock_resolution(run, cells, trials),
        *circumstances.usage_unknown(run),
    ]
