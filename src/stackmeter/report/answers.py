"""Say in one plain sentence what each plan showed."""

from dataclasses import dataclass

from stackmeter.analysis.results import Cell, Comparison, Results
from stackmeter.report import figures
from stackmeter.report.plan_view import PlanView
from stackmeter.report.text import listed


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
    advice = dict.fromkeys(each.advice for each in plan.overall if each.advice)
    return Answer(
        sentence, [*_exceptions(plan), *_cpu_times(plan), *_time_per_request(plan), *advice]
    )


def verdict_name(comparison: Comparison | None) -> str:
    return (comparison.verdict or "no verdict") if comparison else ""


def standing_name(plan: PlanView, total: Cell) -> str:
    return "baseline" if plan.is_baseline(total.target) else verdict_name(plan.comparison(total))


def shortfall(results: Results) -> str | None:
    """Why the run as a whole is less than was asked for."""
    if results.files and not results.complete:
        return "A file ends in the middle of a sample. Its figures cover what came before."
    if not any(total.requests for total in results.totals):
        return "No trial was measured: the run ended before its first one finished."
    if not results.complete:
        finished = figures.counted(len(results.trials), "finished trial")
        return f"This run was cut short. Its figures cover the {finished} only."
    return None


def _alone(plan: PlanView, total: Cell) -> str:
    if total.failed == total.requests:
        return f"{total.target} failed all {total.requests:,} of its {plan.name} requests"
    rate = figures.estimate(total.throughput)
    if total.throughput.value is None:
        return f"{total.target} has no usable rate for {plan.name}"
    return f"{total.target} served {rate.value} {plan.name} requests a second{_bracket(rate)}"


def _pair(comparison: Comparison) -> str:
    target, baseline, plan = comparison.target, comparison.baseline, comparison.plan
    ratio = figures.ratio(comparison.ratio)
    served = f"{target} served {ratio.value} times as many"
    match comparison.verdict:
        case "equivalent":
            return f"{target} and {baseline} were equivalent on {plan}: {served}{_tail(ratio)}"
        case "inconclusive":
            return f"This run cannot tell which is faster on {plan}: {served}{_tail(ratio)}"
        case None:
            return f"{served} {plan} requests as {baseline}{_bracket(ratio)}, with no verdict."
    return f"{served} {plan} requests as {baseline}{_bracket(ratio)}."


def _tail(ratio: figures.Rounded) -> str:
    return f" requests{_bracket(ratio)}."


def _field(plan: PlanView) -> str:
    """Several targets against one baseline, gathered by verdict, the highest ratio first."""
    ranked = sorted(plan.overall, key=lambda comparison: -(comparison.ratio.value or 0))
    clauses = []
    for verdict in ("faster", "equivalent", "slower", "inconclusive", None):
        group = [comparison for comparison in ranked if comparison.verdict == verdict]
        if group:
            verb = "was" if len(group) == 1 else "were"
            outcome = f"{verb} {verdict}" if verdict else "got no verdict"
            clauses.append(f"{listed(_with_ratio(each) for each in group)} {outcome}")
    return f"Against {ranked[0].baseline} on {plan.name}, {'; '.join(clauses)}."


def _with_ratio(comparison: Comparison) -> str:
    if not comparison.ratio.value:
        return comparison.target
    return f"{comparison.target} ({figures.ratio(comparison.ratio).value} times)"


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
