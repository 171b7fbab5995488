"""Judge a commit by the one check that BAD failed most clearly.

The whole gate would not do: on a noisy machine, some other limit is undecided in most runs.
"""

import math
from dataclasses import dataclass

from stackmeter.analysis.bisect.search import Verdict
from stackmeter.analysis.gate import regressions
from stackmeter.analysis.results import Comparison, Estimate, GateCheck, Results


@dataclass(frozen=True)
class Symptom:
    check: GateCheck  # as BAD failed it, with a ratio unless it is about failed requests
    with_faults: bool  # BAD failed requests, so they are no reason to skip a commit

    @property
    def is_failures(self) -> bool:
        return self.check.limit is None


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    reason: str  # the gate's own sentence, where there is one


def symptom_in(results: Results) -> Symptom | None:
    """`results` are of BAD against GOOD."""
    baseline, candidate = (target.name for target in results.run.targets)
    faults = _faults(results, candidate)
    broken = [check for check in _limit_checks(results) if check.outcome == "failed"]
    if broken:
        return Symptom(max(broken, key=_clearness), bool(faults))
    return Symptom(faults[0], True) if faults and not _faults(results, baseline) else None


def judge_without_symptom(results: Results) -> Judgement:
    """For a run of BAD against GOOD in which `symptom_in` found none."""
    if faults := _faults(results, results.run.targets[0].name):
        return Judgement("skipped", faults[0].message)
    checks = _limit_checks(results)
    if open_ := [check for check in checks if check.outcome != "passed"]:
        return Judgement("undecided", open_[0].message)
    return Judgement("good", "Every limit is shown to be kept.")


def judge(results: Results, symptom: Symptom) -> Judgement:
    baseline, candidate = (target.name for target in results.run.targets)
    wanted, faults = symptom.check, _faults(results, candidate)
    if (own := _faults(results, baseline)) and (symptom.is_failures or not symptom.with_faults):
        return Judgement("undecided", own[0].message)
    if symptom.is_failures:
        if same := [fault for fault in faults if fault.plan == wanted.plan]:
            return Judgement("bad", same[0].message)
        return Judgement("good", f"On {wanted.plan}, {candidate} answered every request.")
    if faults and not symptom.with_faults:
        return Judgement("skipped", faults[0].message)
    for check in _limit_checks(results):
        if (check.plan, check.label, check.metric) == (wanted.plan, wanted.label, wanted.metric):
            if check.outcome == "failed":
                return Judgement("bad", check.message)
            if check.outcome == "passed":
                return Judgement("good", check.message)
            if _is_unlike(_ratio_at_level(results, check, wanted), wanted):
                return Judgement("good", f"{check.message} That is clearly better than BAD.")
            return Judgement("undecided", check.message)
    return Judgement("skipped", f"It gave no figure for {wanted.label or wanted.plan}.")


def _limit_checks(results: Results) -> list[GateCheck]:
    """The candidate's. Those of `fail-if-slower` are given a ratio and a limit, like the rest."""
    candidate, limit = results.run.targets[1].name, _slower_limit(results)
    own = [check for check in results.gate if check.target == candidate]
    checks = [check for check in own if check.metric]
    if limit is None:
        return checks
    lost = _lost(results)
    overall = {row.plan: row for row in results.standing() if row.level is None}
    for check in own:
        slower = lost.get((check.plan, candidate))
        if not check.metric and (row := slower or overall.get(check.plan)):
            found: dict[str, object] = {"ratio": row.ratio, "level": row.level, "limit": limit}
            if check.outcome == "failed" and not slower:  # for its failed requests
                found["outcome"] = "undecided"
            checks.append(check.model_copy(update=found))
    return checks


def _faults(results: Results, target: str) -> list[GateCheck]:
    """The checks that `target` failed for anything but its speed."""
    searched = {plan.name for plan in results.run.plans if plan.objective}  # overloaded on purpose
    failing = {c.plan for c in results.totals if c.target == target and c.failed} - searched
    lost = _lost(results)
    return [
        check
        for check in results.gate
        if check.target == target and not check.metric and check.outcome == "failed"
        if check.plan in failing or (check.plan, target) not in lost
    ]


def _slower_limit(results: Results) -> float | None:
    return results.run.settings.fail_if_slower if results.run.settings else None


def _lost(results: Results) -> dict[tuple[str, str], Comparison]:
    limit = _slower_limit(results)
    return {} if limit is None else regressions(results.standing(), limit)


def _ratio_at_level(results: Results, check: GateCheck, wanted: GateCheck) -> Estimate | None:
    """BAD may have broken its limit at one level only, which a mean over all would hide."""
    if check.reason:
        return None
    if check.level == wanted.level:
        return check.ratio
    if _is_rate(check):
        rates = (r for r in results.standing() if not check.metric or r.measure != "latency")
        return next(
            (r.ratio for r in rates if (r.plan, r.level) == (check.plan, wanted.level)), None
        )
    place = check.plan, check.label, check.metric, wanted.level
    return next(
        (r.ratio for r in results.metrics if (r.plan, r.label, r.metric, r.level) == place), None
    )


def _is_unlike(ratio: Estimate | None, bad: GateCheck) -> bool:
    """Whether it reads within the limit, and its whole interval is well short of BAD's ratio."""
    own, worst = _costs(ratio, bad), _costs(bad.ratio, bad)
    if not (own and worst):
        return False
    # BAD's check was picked for being the clearest, so its estimate is likely to be too high.
    return own[1] <= _reach(bad) and own[2] < (worst[0] + worst[1]) / 2


def _clearness(check: GateCheck) -> tuple[bool, float]:
    """How many widths of its interval it lies beyond its limit. One that only waits comes last."""
    costs = _costs(check.ratio, check)
    beyond = (costs[1] - _reach(check)) / max(costs[2] - costs[0], 1e-9) if costs else 0
    return check.role != "victim", beyond


def _costs(ratio: Estimate | None, check: GateCheck) -> list[float] | None:
    """The low end, the estimate and the high end, as logarithms for which higher is worse."""
    if not (ratio and ratio.low and ratio.value and ratio.high):
        return None
    sign = -1 if _is_rate(check) else 1
    return sorted(sign * math.log(each) for each in (ratio.low, ratio.value, ratio.high))


def _reach(check: GateCheck) -> float:
    limit = check.limit or 0
    return -math.log1p(-limit) if _is_rate(check) else math.log1p(limit)


def _is_rate(check: GateCheck) -> bool:
    return check.metric in (None, "throughput")
