"""Say in one plain sentence what each plan showed."""

from dataclasses import dataclass

from stackmeter.analysis.files.imported import PLAN as IMPORTED
from stackmeter.analysis.results import Cell, Comparison, Results
from stackmeter.analysis.trials import grouped
from stackmeter.report import figures
from stackmeter.report.doubts import INCOMPLETE
from stackmeter.report.plan_view import PlanView, baseline_name
from stackmeter.report.text import listed

_MOST_NAMED = 3


@dataclass(frozen=True)
class Answer:
    sentence: str
    notes: list[str]  # where the levels disagree, and what to run to decide


def answer(plan: PlanView) -> Answer:
    rated = [comparison for comparison in plan.overall if comparison.ratio.value]
    if not plan.totals:
        sentence = f"No trial of {plan.name} was finished, so there is nothing to report."
    elif not rated:
        sentence = listed(_alone(plan, total) for total in plan.totals) + "."
    elif len(plan.overall) == 1:
        sentence = _pair(rated[0])
    else:
        sentence = _field(plan)
    return Answer(
        sentence, [*_exceptions(plan), *_cpu_times(plan), *_time_per_request(plan), *_advice(plan)]
    )


def verdict_name(comparison: Comparison | None) -> str:
    return (comparison.verdict or "no verdict") if comparison else ""


def standing_name(plan: PlanView, total: Cell) -> str:
    return "baseline" if plan.is_baseline(total.target) else verdict_name(plan.comparison(total))


def shortfall(results: Results) -> str | None:
    """Why the results as a whole are less than was asked for."""
    if not results.totals:
        return "No trial was measured: the run ended before its first one finished."
    if results.complete:
        return None
    said = [warning.message for warning in results.warnings if warning.code == INCOMPLETE]
    return " ".join(said) or "What was recorded stops short, and the figures cover only that."


def _alone(plan: PlanView, total: Cell) -> str:
    if total.failed == total.requests:
        return f"{total.target} failed all {total.requests:,} of its {_requests(plan.name)}"
    rate = figures.estimate(total.throughput)
    if total.throughput.value is None:
        return f"{total.target} has no usable rate{_on(plan.name)}"
    return f"{total.target} served {rate.value} {_requests(plan.name)} a second{_bracket(rate)}"


def _pair(comparison: Comparison) -> str:
    target, baseline, plan = comparison.target, comparison.baseline, comparison.plan
    ratio = figures.ratio(comparison.ratio)
    served = f"{target} served {ratio.value} times as many"
    match comparison.verdict:
        case "equivalent":
            return f"{target} and {baseline} were equivalent{_on(plan)}: {served}{_tail(ratio)}"
        case "inconclusive":
            return f"This run cannot tell which is faster{_on(plan)}: {served}{_tail(ratio)}"
        case None:
            return f"{served} {_requests(plan)} as {baseline}{_bracket(ratio)}, with no verdict."
    return f"{served} {_requests(plan)} as {baseline}{_bracket(ratio)}."


def _requests(plan: str) -> str:
    """Imported files do not say what their plan was called."""
    return "requests" if plan == IMPORTED else f"{plan} requests"


def _on(plan: str) -> str:
    return "" if plan == IMPORTED else f" on {plan}"


def _tail(ratio: figures.Rounded) -> str:
    return f" requests{_bracket(ratio)}."


def _field(plan: PlanView) -> str:
    """Several targets against one baseline: by name if they are few, and else counted."""
    ranked = sorted(plan.overall, key=lambda comparison: -(comparison.ratio.value or 0))
    against = f"{baseline_name(ranked)}{_on(plan.name)}"
    if len(ranked) <= _MOST_NAMED:
        clauses = (f"{c.target} {_outcome(c.verdict, 1)}{_ratio_in_brackets(c)}" for c in ranked)
        return f"Against {against}, {listed(clauses)}."
    by_verdict = grouped(ranked, lambda comparison: comparison.verdict).items()
    counts = listed(
        f"{len(alike)} {_outcome(verdict, len(alike))}" for verdict, alike in by_verdict
    )
    best = figures.ratio(ranked[0].ratio)
    return (
        f"Of {len(ranked)} targets set against {against}, {counts}. "
        f"The highest, {ranked[0].target}, served {best.value} times as many{_tail(best)}"
    )


def _outcome(verdict: str | None, targets: int) -> str:
    return f"{'was' if targets == 1 else 'were'} {verdict}" if verdict else "got no verdict"


def _ratio_in_brackets(comparison: Comparison) -> str:
    if not comparison.ratio.value:
        return ""
    ratio = figures.ratio(comparison.ratio)
    return f" (ratio {', '.join(filter(None, [ratio.value, ratio.interval]))})"


def _advice(plan: PlanView) -> list[str]:
    if plan.overall and not any(each.verdict or each.advice for each in plan.overall):
        return ["One round cannot show how much trials vary. For a verdict, run more rounds."]
    advised = grouped((each for each in plan.overall if each.advice), lambda each: each.advice)
    return [
        f"For {listed(c.target for c in alike)}: {advice}" if len(plan.overall) > 1 else f"{advice}"
        for advice, alike in advised.items()
    ]


def _exceptions(plan: PlanView) -> list[str]:
    """Levels with a winner that the plan's verdict does not lead a reader to expect."""
    notes = []
    for whole in plan.overall:
        own = [each for each in plan.by_level if each.target == whole.target]
        parts = [
            f"{verdict} at {listed(plan.level_name(each.level) for each in matching)}"
            for verdict in ("faster", "slower")
            if verdict != whole.verdict and (matching := [c for c in own if c.verdict == verdict])
        ]
        if parts:
            notes.append(f"It depends on the load: {whole.target} was {', but '.join(parts)}.")
    return notes


def _cpu_times(plan: PlanView) -> list[str]:
    """Where the generator held the rates down, this is what still tells the targets apart."""
    return [
        f"Per request, {each.target} used {ratio.value} times the CPU time of {each.baseline}"
        f"{_bracket(ratio)}."
        for each in plan.overall
        if each.generator_bound and (ratio := figures.ratio(each.cpu_ratio)).interval
    ]


def _time_per_request(plan: PlanView) -> list[str]:
    if not (plan.single_user and plan.totals):
        return []
    times = (f"{each.target} {figures.estimate(each.mean_latency_ms)}" for each in plan.totals)
    return [f"Milliseconds per request: {listed(times)}."]


def _bracket(figure: figures.Rounded) -> str:
    return f" ({figure.interval})" if figure.interval else ""
