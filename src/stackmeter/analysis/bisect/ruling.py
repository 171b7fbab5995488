"""Rule on a commit by the one check that BAD failed most clearly.

The whole gate would not do: on a noisy machine, some other limit is undecided in most runs.
"""

from dataclasses import dataclass, replace

from stackmeter.analysis.bisect.search import Standing
from stackmeter.analysis.caveats import Caveat
from stackmeter.analysis.comparisons import Comparison, Limit
from stackmeter.analysis.gate import Culprits, checks_in
from stackmeter.analysis.judge import Check, decide
from stackmeter.analysis.run import JudgedRun

Fault = tuple[str, Caveat]  # with its plan


@dataclass(frozen=True)
class Symptom:
    plan: str
    check: Check | None  # as BAD failed it; None where its faults were all that was wrong
    with_faults: bool  # BAD had some, so they are no reason to skip a commit


@dataclass(frozen=True)
class Ruling:
    standing: Standing
    ground: Check | Fault | None = None  # None: nothing was wrong, or if skipped, nothing measured


def symptom_in(judged: JudgedRun) -> Symptom | None:
    """`judged` is of BAD against GOOD."""
    of_baseline, faults = _faults(judged)
    culprits = Culprits.among(judged.decisions, judged.run.manifest.settings.margin)
    if broken := [check for check in checks_in(judged.decisions) if check.outcome == "failed"]:
        check = max(broken, key=lambda each: (culprits.role(each) != "victim", _clearness(each)))
        return Symptom(check.whole.plan, check, bool(faults))
    return Symptom(faults[0][0], None, True) if faults and not of_baseline else None


def rule(judged: JudgedRun, symptom: Symptom | None) -> Ruling:
    """Without a symptom, `judged` is of BAD against GOOD, and `symptom_in` found none."""
    (of_baseline, faults), checks = _faults(judged), checks_in(judged.decisions)
    if symptom is None:
        open_ = next((check for check in checks if check.outcome != "passed"), None)
        if of_baseline:
            return Ruling("skipped", of_baseline[0])
        return Ruling("undecided" if open_ else "good", open_)
    if of_baseline and not (symptom.check and symptom.with_faults):
        return Ruling("undecided", of_baseline[0])
    if symptom.check is None:
        same = next((fault for fault in faults if fault[0] == symptom.plan), None)
        return Ruling("bad" if same else "good", same)
    if faults and not symptom.with_faults:
        return Ruling("skipped", faults[0])
    check = next((each for each in checks if _place(each) == _place(symptom.check)), None)
    if check is None:
        return Ruling("skipped")
    if check.outcome == "failed":
        return Ruling("bad", check)
    is_good = check.outcome == "passed" or _is_unlike(check, symptom.check)
    return Ruling("good" if is_good else "undecided", check)


def _faults(judged: JudgedRun) -> list[list[Fault]]:
    """The baseline's, and the candidate's."""
    return [
        [
            (plan, each)
            for (plan, name), own in judged.faults.items()
            if name == t.name
            for each in own
        ]
        for t in judged.run.manifest.targets
    ]


def _place(check: Check) -> tuple[str, str | None, str | None]:
    return check.whole.plan, check.whole.label, check.limit.key


def _is_unlike(check: Check, bad: Check) -> bool:
    """Whether it reads within the limit, and is shown to be well short of BAD.

    BAD may have broken its limit at one level only, which a mean over all would hide. Its check was
    picked for being the clearest, so its estimate is likely to be too high.
    """
    own = next((c for c in (check.whole, *check.whole.parts) if c.level == bad.part.level), None)
    worst = bad.part.cost
    if not (own and own.cost and worst) or own.cost.mean > check.limit.cost:
        return False
    return _keeps(own, Limit.at_cost(worst.mean - worst.half_width() / 2))


def _keeps(comparison: Comparison, limit: Limit) -> bool:
    (decision,) = decide([replace(comparison, parts=(), limits=[limit])], margin=0)
    return decision.checks[0].outcome == "passed"


def _clearness(check: Check) -> float:
    """How many half-widths of its interval it lies beyond its limit."""
    cost = check.part.cost
    return (cost.mean - check.limit.cost) / max(cost.half_width(), 1e-9) if cost else 0
