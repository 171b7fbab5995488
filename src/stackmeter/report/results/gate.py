"""The rows of `gate`: one for each plan and target, and one for each limit on each label."""

from collections.abc import Iterator

from stackmeter.analysis.caveats import OtherAnswers
from stackmeter.analysis.gate import GRAVITY, Culprits, checks_in, gravest
from stackmeter.analysis.judge import Check
from stackmeter.analysis.results import GateCheck, GateOutcome, Results
from stackmeter.analysis.run import JudgedRun
from stackmeter.report.wording import checks


def gate_rows(judged: JudgedRun) -> list[GateCheck]:
    """None unless a limit is set, or Taurus has failed the run."""
    manifest, settings = judged.run.manifest, judged.run.manifest.settings
    rows: list[GateCheck] = []
    ranked = []
    for plan, target in judged.faults if settings.has_gate else ():
        decisions = judged.of(plan, target)
        culprits, own = Culprits.among(decisions, settings.margin), checks_in(decisions)
        speed = next((_row(judged, c, culprits) for c in own if c.limit.key is None), None)
        rows += _of_target(judged, plan, target, speed)
        ranked += [(culprits.rank(c), _row(judged, c, culprits)) for c in own if c.limit.key]
    rows += [row for _, row in sorted(ranked, key=lambda each: each[0])]
    if settings.fail_if_worse:
        rows.sort(key=lambda row: GRAVITY.index(row.outcome))
    for row in rows:
        row.passed &= row.outcome != "undecided" or settings.if_undecided == "pass"
    return rows + [
        _check("", "", "failed", f"A criterion of Taurus's passfail was met: {criterion}.")
        for criterion in manifest.failed_criteria
    ]


def gate_outcome(results: Results) -> GateOutcome | None:
    if not results.gate:
        return None
    outcomes = [row.outcome or "passed" for row in results.gate]
    return gravest(outcomes if results.complete else [*outcomes, "undecided"])


def _of_target(
    judged: JudgedRun, plan: str, target: str, speed: GateCheck | None
) -> Iterator[GateCheck]:
    """Its first fault, and each label that it answered otherwise. Without any, its speed."""
    faults = sorted(judged.faults[plan, target], key=lambda each: not each.is_fault)
    if speed and not (faults and (faults[0].is_fault or speed.outcome != "failed")):
        yield speed
        return
    if not faults:
        yield _check(plan, target, "passed", checks.of_clean_record(judged.run, plan, target))
    for fault in faults:
        if fault is faults[0] or isinstance(fault, OtherAnswers):
            message = checks.of_fault(judged.run, plan, fault)
            row = _check(plan, target, "failed" if fault.is_fault else "undecided", message)
            row.caveat, row.label = fault.code, getattr(fault, "label", None)
            yield row


def _row(judged: JudgedRun, check: Check, culprits: Culprits) -> GateCheck:
    each = check.part
    row = _check(
        each.plan, each.target, check.outcome, checks.of_check(judged.run, check, culprits)
    )
    if check.outcome == "undecided":
        row.reason = checks.why_limited(each, check.obstacle)
        row.caveat = check.obstacle.code if check.obstacle else None
    row.metric, row.label, row.level = check.limit.key, each.label, each.level
    row.limit, row.role = check.limit.share, culprits.role(check)
    if each.ratio:
        row.ratio, row.generator = each.ratio.estimate(), each.source.generator
    return row


def _check(plan: str, target: str, outcome: GateOutcome, message: str) -> GateCheck:
    passed = outcome != "failed"
    return GateCheck(plan=plan, target=target, passed=passed, outcome=outcome, message=message)
