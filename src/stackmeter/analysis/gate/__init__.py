"""The gate for CI. It fails on a regression that is shown, or on failures, and never on noise."""

from collections.abc import Sequence

from stackmeter.analysis.gate.checks import limit_checks
from stackmeter.analysis.gate.slower import regressions, target_checks
from stackmeter.analysis.metric_comparisons import MetricContest
from stackmeter.analysis.results import GateCheck, GateOutcome, Results
from stackmeter.analysis.trials import Run

__all__ = ["GRAVITY", "check_gate", "gate_outcome", "regressions"]

GRAVITY: tuple[GateOutcome | None, ...] = ("failed", "undecided", "passed")


def check_gate(run: Run, results: Results, contests: Sequence[MetricContest]) -> list[GateCheck]:
    """None unless a limit is set, or Taurus has failed the run."""
    manifest, settings = run.manifest, run.manifest.settings
    checks = target_checks(run, results) if settings.has_gate else []
    if settings.fail_if_worse:
        checks += limit_checks(run, contests)
        checks.sort(key=lambda check: GRAVITY.index(check.outcome))
    for check in checks:
        check.passed &= check.outcome != "undecided" or settings.if_undecided == "pass"
    return checks + [
        GateCheck(plan="", target="", passed=False, outcome="failed", message=message)
        for criterion in manifest.failed_criteria
        for message in [f"A criterion of Taurus's passfail was met: {criterion}."]
    ]


def gate_outcome(results: Results) -> GateOutcome | None:
    if not results.gate:
        return None
    outcomes = [check.outcome for check in results.gate]
    return min(outcomes if results.complete else [*outcomes, "undecided"], key=GRAVITY.index)
