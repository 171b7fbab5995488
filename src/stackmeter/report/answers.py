"""Say in one plain sentence what each plan showed."""

from dataclasses import dataclass

from stackmeter.analysis.files.imported import PLAN as IMPORTED
from stackmeter.analysis.results import Cell, Comparison, Results
from stackmeter.analysis.trials import grouped
from stackmeter.report import figures
from stackmeter.report.doubts import INCOMPLETE
from stackmeter.report.headlines import capacity_figure
from stackmeter.report.measures import WORDINGS
from stackmeter.report.plan_view import PlanView, baseline_name
from stackmeter.report.sections.delays import delay_sentences
from stackmeter.report.text import listed

_MOST_NAMED = 3
_UNNAMED = (IMPORTED, "request", "requests")  # what a plan is called for want of a name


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
    notes = (_objective, _delays, _exceptions, _cpu_times, _time_per_request, _advice)
    return Answer(sentence, [note for notes_on in notes for note in notes_on(plan)])


def shortfall(results: Results) -> str | None:
    """Why the results as a whole are less than was asked for."""
    if not results.totals:
        return "No trial was measured: the run ended before its first one finished."
    if results.complete:
        return None
    said = [warning.message for warning in results.warnings if warning.code == INCOMPLETE]
    return " ".join(said) or "What was recorded stops short, and the figures cover only that."


def _alone(plan: PlanView, total: Cell) -> str:
    if plan.objective:
        return _sustained(plan, total) + _on(plan.name)
    if total.failed == total.requests:
        return f"{total.target} failed all {total.requests:,} of its {_requests(plan.name)}"
    if plan.measure == "latency":
        mean = figures.estimate(total.mean_latency_ms)
        answered = f"{total.target} answered {_requests(plan.name)}"
        return f"{answered} in {mean.value} ms on average{_bracket(mean)}"
    rate = figures.estimate(total.throughput)
    if total.throughput.value is None:
        return f"{total.target} has no usable rate{_on(plan.name)}"
    return f"{total.target} served {rate.value} {_requests(plan.name)} a second{_bracket(rate)}"


def _sustained(plan: PlanView, total: Cell) -> str:
    capacity = plan.capacity(total.target)
    if capacity is None:
        return f"{total.target} finished no search"
    if not capacity.rate.value:
        return f"{total.target} met the objective at no rate"
    rate = capacity_figure(capacity)
    return f"{total.target} sustained {rate.value} arrivals a second{_bracket(rate)}"


def _pair(comparison: Comparison) -> str:
    target, baseline, plan = comparison.target, comparison.baseline, comparison.plan
    ratio = figures.ratio(comparison.ratio)
    in_full = WORDINGS[comparison.measure].in_full.format(
        ratio=ratio.value, requests=_requests(plan), baseline=baseline, on=_on(plan)
    )
    in_short = f"{target} {_in_short(comparison)}"
    match comparison.verdict:
        case "equivalent":
            return f"{target} and {baseline} were equivalent{_on(plan)}: {in_short}"
        case "inconclusive":
            return f"This run cannot tell which is faster{_on(plan)}: {in_short}"
        case None:
            return f"{target} {in_full}{_bracket(ratio)}, with no verdict."
    return f"{target} {in_full}{_bracket(ratio)}."


def _requests(plan: str) -> str:
    return "requests" if plan in _UNNAMED else f"{plan} requests"


def _on(plan: str) -> str:
    return "" if plan in _UNNAMED else f" on {plan}"


def _in_short(comparison: Comparison) -> str:
    ratio = figures.ratio(comparison.ratio)
    return f"{WORDINGS[comparison.measure].in_short.format(ratio=ratio.value)}{_bracket(ratio)}."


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
    return (
        f"Of {len(ranked)} targets set against {against}, {counts}. "
        f"The highest, {ranked[0].target}, {_in_short(ranked[0])}"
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


def _objective(plan: PlanView) -> list[str]:
    if not (plan.objective and plan.totals):
        return []
    if not any(each.ratio.value for each in plan.overall):
        return [f"The objective was {plan.objective}."]
    return [f"Keeping {plan.objective}, {listed(_sustained(plan, each) for each in plan.totals)}."]


def _delays(plan: PlanView) -> list[str]:
    return delay_sentences(plan.study, plan.name)


def _exceptions(plan: PlanView) -> list[str]:
    """Levels with a winner that the plan's verdict does not lead a reader to expect."""
    notes = []
    # One overloaded level can put any size on a ratio of latencies.
    verdicts = ["faster", "slower", *(["equivalent"] if plan.measure == "latency" else [])]
    for whole in plan.overall:
        own = [each for each in plan.by_level if each.target == whole.target]
        parts = [
            f"{verdict} at {listed(plan.level_name(each.level) for each in matching)}"
            for verdict in verdicts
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
    compared_by_time = plan.single_user or (plan.measure == "latency" and plan.overall)
    if not (compared_by_time and plan.totals):
        return []
    times = (f"{each.target} {figures.estimate(each.mean_latency_ms)}" for each in plan.totals)
    return [f"Milliseconds per request: {listed(times)}."]


def _bracket(figure: figures.Rounded) -> str:
    return f" ({figure.interval})" if figure.interval else ""
