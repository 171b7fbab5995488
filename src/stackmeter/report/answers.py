"""Say in one plain sentence what each plan showed."""

from dataclasses import dataclass

from stackmeter.analysis.results import Comparison, Results
from stackmeter.analysis.trials import grouped
from stackmeter.analysis.warnings.wording import listed
from stackmeter.report.bounds import both_held_back, shown_ratio
from stackmeter.report.plan_view import PlanView, baseline_name
from stackmeter.report.sections.ranking import ranking_sentences
from stackmeter.report.sections.study import delay_sentences
from stackmeter.report.warnings import INCOMPLETE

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
        sentence = listed(map(plan.alone, plan.totals)) + "."
    elif all(map(both_held_back, plan.overall)):
        sentence = f"This run cannot tell which is faster{plan.on}: each figure is a lower bound."
    else:
        found = _pair(plan, rated[0]) if len(plan.overall) == 1 else _field(plan)
        sentence = f"{found}, measured with wrk." if plan.all_by_wrk else f"{found}."
    delays = delay_sentences(plan.results.study, plan.name)
    notes = (
        plan.preface() + ranking_sentences(plan) + delays + _exceptions(plan) + plan.postscript()
    )
    return Answer(sentence, notes + _no_interval(plan) + _advice(plan))


def shortfall(results: Results) -> str | None:
    """Why the results as a whole are less than was asked for."""
    if not results.totals:
        return "No trial was measured: the run ended before its first one finished."
    if results.complete:
        return None
    said = [warning.message for warning in results.warnings if warning.code == INCOMPLETE]
    return " ".join(said) or "What was recorded stops short, and the figures cover only that."


def _pair(plan: PlanView, comparison: Comparison) -> str:
    target, baseline = comparison.target, comparison.baseline
    ratio = shown_ratio(comparison)
    in_full = plan.wording.in_full.format(
        ratio=ratio.value, requests=plan.requests, baseline=baseline, on=plan.on
    )
    in_short = f"{target} {_in_short(plan, comparison)}"
    match comparison.verdict:
        case "equivalent":
            return f"{target} and {baseline} were equivalent{plan.on}: {in_short}"
        case "inconclusive":
            return f"This run cannot tell which is faster{plan.on}: {in_short}"
        case None:
            return f"{target} {in_full}{ratio.bracket}, with no verdict"
    return f"{target} {in_full}{ratio.bracket}"


def _in_short(plan: PlanView, comparison: Comparison) -> str:
    ratio = shown_ratio(comparison)
    return f"{plan.wording.in_short.format(ratio=ratio.value)}{ratio.bracket}"


def _field(plan: PlanView) -> str:
    """Several targets against one baseline: by name if they are few, and else counted."""
    ranked = sorted(plan.overall, key=lambda each: (both_held_back(each), -(each.ratio.value or 0)))
    against = f"{baseline_name(ranked)}{plan.on}"
    if len(ranked) <= _MOST_NAMED:
        clauses = (f"{c.target} {_outcome(c.verdict, 1)}{_ratio_in_brackets(c)}" for c in ranked)
        return f"Against {against}, {listed(clauses)}"
    by_verdict = grouped(ranked, lambda comparison: comparison.verdict).items()
    counts = listed(
        f"{len(alike)} {_outcome(verdict, len(alike))}" for verdict, alike in by_verdict
    )
    return (
        f"Of {len(ranked)} targets set against {against}, {counts}. "
        f"The highest, {ranked[0].target}, {_in_short(plan, ranked[0])}"
    )


def _outcome(verdict: str | None, targets: int) -> str:
    return f"{'was' if targets == 1 else 'were'} {verdict}" if verdict else "got no verdict"


def _ratio_in_brackets(comparison: Comparison) -> str:
    if not comparison.ratio.value:
        return ""
    ratio = shown_ratio(comparison)
    return f" (ratio {', '.join(filter(None, [ratio.value, ratio.interval]))})"


def _advice(plan: PlanView) -> list[str]:
    if any(check.metric for check in plan.results.gate):  # the gate gives its own
        return []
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
            for verdict in plan.notable
            if verdict != whole.verdict and (matching := [c for c in own if c.verdict == verdict])
        ]
        if parts:
            notes.append(f"It depends on the load: {whole.target} was {', but '.join(parts)}.")
    return notes


def _no_interval(plan: PlanView) -> list[str]:
    if not any(cell.too_few_starts for cell in plan.cells + plan.totals):
        return []
    return ["Figures without brackets come from too few starts of the server to have an interval."]
