"""The check of each target: on its failures, and on `fail-if-slower` if that is set."""

from stackmeter.analysis.capacity import missed_everywhere
from stackmeter.analysis.limits import GENERATOR_RAN_OUT
from stackmeter.analysis.loads import judging
from stackmeter.analysis.results import (
    Cell,
    Comparison,
    CrossCheck,
    GateCheck,
    GateOutcome,
    Results,
)
from stackmeter.analysis.suspects import suspicions
from stackmeter.analysis.trials import Run
from stackmeter.analysis.verdicts import plans_shown, strict_level_alpha
from stackmeter.store.records import PlanRecord


def target_checks(run: Run, results: Results) -> list[GateCheck]:
    """One for each plan and target."""
    limit, standing = run.manifest.settings.fail_if_slower, results.standing()
    lost = {} if limit is None else regressions(standing, limit)
    overall = {(c.plan, c.target): c for c in standing if c.level is None}
    checks = []
    for plan in results.run.plans:
        for target in results.run.targets:
            key = plan.name, target.name
            cells = [cell for cell in results.cells if (cell.plan, cell.target) == key]
            changed = (s.deed for s in suspicions(run, *key) if s.code == "answers-changed")
            fault = (
                _no_capacity(results, key)
                if judging(plan).objective
                else _fault(cells, len(plan.levels))
            ) or next(changed, None)
            outcome: GateOutcome = "failed" if fault else "passed"
            finding = fault or _clean_record(plan)
            if not fault and limit is not None and key in overall:
                if key in lost:
                    outcome = "failed"
                    finding = f"{_standing(lost[key])}; the limit is {limit * 100:g}% slower"
                else:
                    own = [each for each in standing if (each.plan, each.target) == key]
                    outcome = "passed" if _is_kept(own, limit) else "undecided"
                    finding = _clearance(overall[key], limit, plan, outcome)
            checks.append(
                GateCheck(
                    plan=plan.name,
                    target=target.name,
                    passed=outcome != "failed",
                    message=f"On {plan.name}, {target.name} {finding}.",
                    outcome=outcome,
                )
            )
    return checks


def regressions(comparisons: list[Comparison], limit: float) -> dict[tuple[str, str], Comparison]:
    """Judged from p-values, not verdicts, since the limit may be below the margin."""
    plans = [comparison for comparison in comparisons if comparison.level is None]
    levels = [comparison for comparison in comparisons if comparison.level is not None]
    alpha = strict_level_alpha([_p_value(level) for level in levels])
    # One level of many is past the limit by chance too easily, so its whole interval must be.
    found = [
        level
        for level in levels
        if (p := _p_value(level)) is not None and p < alpha and _lost(level.ratio.high) > limit
    ]
    shown = zip(plans, plans_shown([_p_value(plan) for plan in plans]), strict=True)
    found += [plan for plan, passed in shown if passed and _lost(plan.ratio.value) > limit]
    return {(comparison.plan, comparison.target): comparison for comparison in found}


def _p_value(comparison: Comparison) -> float | None:
    return None if _excuse(comparison) else comparison.p_value


def _excuse(comparison: Comparison) -> str | None:
    """Why a target that reads lower than the baseline may not be slower."""
    if _lost(comparison.ratio.value) <= 0:
        return None
    if comparison.target in comparison.lower_bounds:
        return "its figure is only a lower bound"
    if comparison.baseline in comparison.cannot_win:
        return f"{comparison.baseline}'s figure is in doubt"
    return None


def _lost(ratio: float | None) -> float:
    return 0 if ratio is None else 1 - ratio


def _no_capacity(results: Results, key: tuple[str, str]) -> str | None:
    """A search overloads its target on purpose, so failed requests are no fault there."""
    found = [each for each in results.capacities if (each.plan, each.target) == key]
    if not found:
        return "gave no result"
    return missed_everywhere(found[0].objective, found[0].searches)


def _fault(cells: list[Cell], levels: int) -> str | None:
    if failed := sum(cell.failed for cell in cells):
        count = f"{failed:,} of {sum(cell.requests for cell in cells):,} requests"
        causes = [failure.cause for cell in cells for failure in cell.failures]
        if causes and all(map(GENERATOR_RAN_OUT.search, causes)):
            return f"was not sent {count}, as the generator ran out of ports or files"
        return f"failed {count}"
    schedules = [cell.arrivals for cell in cells if cell.arrivals]
    if unsent := sum(each.unsent for each in schedules):
        return f"was never sent {unsent:,} of {sum(each.due for each in schedules):,} arrivals"
    measured = sum(bool(cell.throughput.value) for cell in cells)
    if not measured:
        return "gave no result"
    if measured < levels:
        return f"gave no result at {levels - measured} of {levels} levels"
    return None


def _clean_record(plan: PlanRecord) -> str:
    return "met the objective" if judging(plan).objective else "answered every request"


def _is_kept(comparisons: list[Comparison], limit: float) -> bool:
    """`comparisons` are the plan's and then its levels', none of which may read beyond it."""
    whole = comparisons[0]
    if whole.is_understated or whole.baseline in whole.lower_bounds or whole.ratio.low is None:
        return False
    return max(_lost(whole.ratio.low), *(_lost(each.ratio.value) for each in comparisons)) <= limit


def _clearance(comparison: Comparison, limit: float, plan: PlanRecord, outcome: GateOutcome) -> str:
    passed = _clean_record(plan)
    if outcome == "passed" and comparison.ratio.high:
        return f"{_standing(comparison)}, and is shown not to be over {limit * 100:g}% slower"
    if comparison.measure == "capacity" and comparison.generator_bound:
        return f"{passed}, and is not shown to be over {limit * 100:g}% slower"
    if comparison.ratio.low is None:
        return f"{passed}; its speed cannot be judged without two rounds to compare"
    because = f", since {excuse}" if (excuse := _excuse(comparison)) else ""
    if not because and (
        comparison.is_understated or comparison.baseline in comparison.lower_bounds
    ):
        because = f", though {comparison.baseline}'s figure is only a lower bound"
    return f"{_standing(comparison)}, and is not shown to be over {limit * 100:g}% slower{because}"


def _standing(comparison: Comparison) -> str:
    ratio, where = comparison.ratio, f" at {comparison.level}" if comparison.level else ""
    if isinstance(comparison, CrossCheck):
        where += f", measured with {comparison.generator}"
    assert ratio.value is not None
    change = f"{abs(ratio.value - 1):.0%} {'slower' if ratio.value < 1 else 'faster'}"
    if ratio.low is None or ratio.high is None:  # a capacity is a lower bound
        bound = "at least" if (ratio.low is None) == (ratio.value < 1) else "at most"
        return f"was {bound} {change} than {comparison.baseline}"
    return (
        f"was {change} than {comparison.baseline}{where} "
        f"(95% interval {ratio.low - 1:+.0%} to {ratio.high - 1:+.0%})"
    )
