"""Say in one plain sentence what each plan showed."""

from dataclasses import dataclass, field

from stackmeter.analysis.bottleneck import GENERATOR_RAN_OUT
from stackmeter.analysis.results import Cell, ComparisonRow, Results
from stackmeter.analysis.trials import grouped
from stackmeter.report import figures
from stackmeter.report.bounds import both_held_back, shown_ratio
from stackmeter.report.plan_view import PlanView, baseline_name
from stackmeter.report.sections.labels import slowest_sentences
from stackmeter.report.sections.ranking import ranking_sentences
from stackmeter.report.sections.study import delay_sentences
from stackmeter.report.warning_groups import FAILURES
from stackmeter.report.wording.phrases import listed, measured_by
from stackmeter.store.records import INCOMPLETE

_MOST_NAMED = 3
_NO_WIN = {"answers-unlike": "it gave other answers", "answers-changed": "its answers changed"}


@dataclass(frozen=True)
class Answer:
    sentence: str
    failures: list[str]  # which request failed, what it got, and what was expected
    notes: list[str]  # where the levels disagree, and what to run to decide
    why: list[str] = field(default_factory=list)  # what is known of the cause


def answer(plan: PlanView) -> Answer:
    if not plan.totals:
        return Answer(
            f"No trial of {plan.name} was finished, so there is nothing to report.", [], []
        )
    sound = [c for c in plan.overall if not {c.baseline, c.target} & plan.failing.keys()]
    speeds = _speeds(plan, sound)
    failed = [total for total in plan.totals if total.target in plan.failing]
    headline = [_failed(plan, failed)] if failed else [speeds, *plan.exceptions()]
    notes = [
        *([speeds, *_despite_failures(plan), *plan.exceptions()] if failed else []),
        *plan.preface(),
        *ranking_sentences(plan),
        *delay_sentences(plan.results.study, plan.name),
        *_by_load(plan, sound),
        *plan.postscript(),
        *([] if _has_limits(plan) else slowest_sentences(plan)),
        *_no_interval(plan),
        *([] if failed else _advice(plan)),
    ]
    return Answer(" ".join(headline), _failures(plan), list(filter(None, notes)), _why(plan))


def _why(plan: PlanView) -> list[str]:
    return []


def _speeds(plan: PlanView, sound: list[ComparisonRow]) -> str:
    """Of the targets that did not fail. `sound` has the comparisons among them."""
    rated = [comparison for comparison in sound if comparison.ratio.value]
    if not rated:
        alone = [plan.alone(total) for total in plan.totals if total.target not in plan.failing]
        return f"{listed(alone)}." if alone else ""
    if all(map(both_held_back, sound)):
        return f"This run cannot tell which is faster{plan.on}: each figure is a lower bound."
    found = _pair(plan, rated[0]) if len(sound) == 1 else _field(plan, sound)
    return f"{found}{measured_by(plan.source)}."


def _failed(plan: PlanView, totals: list[Cell]) -> str:
    def clause(total: Cell) -> str:
        share = figures.percent(total.failed / total.requests)
        if total.failures and GENERATOR_RAN_OUT.search(total.failures[0].cause):
            return f"JMeter could not send {share} of the {plan.requests} for {total.target}"
        if total.failed == total.requests:
            return f"{total.target} failed all {total.requests:,} of its {plan.requests}"
        return f"{total.target} failed {share} of its {plan.requests}"

    if len(totals) > _MOST_NAMED:
        return f"{len(totals)} of the {len(plan.totals)} targets failed their {plan.requests}."
    return f"{listed(map(clause, totals))}."


def _despite_failures(plan: PlanView) -> list[str]:
    """What can still be said of targets that failed. A lead is never part of it."""
    if not plan.overall:
        answering = (total for total in plan.totals if total.failed < total.requests)
        return [f"{plan.alone(total)}, {plan.failures_count}." for total in answering]
    affected = [c for c in plan.overall if {c.baseline, c.target} & plan.failing.keys()]
    notes = [
        f"Counting only successful requests, {_against(plan, each)}."
        for each in plan.drawable(affected)[:_MOST_NAMED]
        if each.measure == "throughput" and not both_held_back(each)
    ]
    if any(map(plan.flatters_failure, affected)):
        notes.append("Failing can be quick, so a target that fails is never called faster.")
    return notes


def _failures(plan: PlanView) -> list[str]:
    own = [
        each
        for each in plan.results.warnings
        if each.code == FAILURES and plan.name in (each.plans or [plan.name])
    ]
    lines = [f"{each.symptom} {each.cause}" for each in own[:_MOST_NAMED]]
    if more := len(own[_MOST_NAMED:]):
        lines.append(f"The report's panel on failures has {more:,} more.")
    if lines:
        lines[-1] += f" {own[0].remedy}"
    return lines


def shortfall(results: Results) -> str | None:
    """Why the results as a whole are less than was asked for."""
    if not results.totals:
        return "No trial was measured: the run ended before its first one finished."
    if results.complete:
        return None
    said = [warning.message for warning in results.warnings if warning.code == INCOMPLETE]
    return " ".join(said) or "What was recorded stops short, and the figures cover only that."


def _against(plan: PlanView, comparison: ComparisonRow) -> str:
    """A clause that gives the ratio."""
    ratio, wording = shown_ratio(comparison), plan.wording.in_full
    if plan.wording.if_slower and not comparison.lower_bounds and (comparison.ratio.value or 1) < 1:
        ratio, wording = figures.ratio(comparison.ratio.inverse()), plan.wording.if_slower
    names = {"requests": plan.requests, "baseline": comparison.baseline, "on": plan.on}
    return f"{comparison.target} {wording.format(ratio=ratio.value, **names)}{ratio.bracket}"


def _pair(plan: PlanView, comparison: ComparisonRow) -> str:
    target, baseline = comparison.target, comparison.baseline
    in_short = f"{target} {_in_short(plan, comparison)}"
    match comparison.verdict:
        case "equivalent":
            return f"{target} and {baseline} were equivalent{plan.on}: {in_short}"
        case "inconclusive" if flaw := _flaw_of_leader(comparison):
            return f"{in_short}, but that is no win, since {flaw}"
        case "inconclusive":
            return f"This run cannot tell which is faster{plan.on}: {in_short}"
        case None:
            return f"{_against(plan, comparison)}, with no verdict"
    return _against(plan, comparison)


def _flaw_of_leader(comparison: ComparisonRow) -> str | None:
    leader = comparison.target if (comparison.ratio.low or 0) > 1 else None
    codes = {each.code for each in comparison.caveats if each.target == leader}
    return next((words for code, words in _NO_WIN.items() if code in codes), None)


def _in_short(plan: PlanView, comparison: ComparisonRow) -> str:
    ratio = shown_ratio(comparison)
    return f"{plan.wording.in_short.format(ratio=ratio.value)}{ratio.bracket}"


def _field(plan: PlanView, comparisons: list[ComparisonRow]) -> str:
    """Several targets against one baseline: by name if they are few, and else counted."""
    ranked = sorted(comparisons, key=lambda each: (both_held_back(each), -(each.ratio.value or 0)))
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


def _ratio_in_brackets(comparison: ComparisonRow) -> str:
    if not comparison.ratio.value:
        return ""
    ratio = shown_ratio(comparison)
    return f" (ratio {', '.join(filter(None, [ratio.value, ratio.interval]))})"


def _has_limits(plan: PlanView) -> bool:
    """The gate then names the request that matters, and gives its own advice."""
    return any(check.metric for check in plan.results.gate)


def _advice(plan: PlanView) -> list[str]:
    if _has_limits(plan) or plan.results.gate_outcome == "failed":
        return []
    if plan.overall and not any(each.verdict or each.advice for each in plan.overall):
        return ["One round cannot show how much trials vary. For a verdict, run more rounds."]
    advised = grouped((each for each in plan.overall if each.advice), lambda each: each.advice)
    # One step only: that for the most targets, or else for the first of them.
    return [
        f"For {listed(c.target for c in alike)}: {advice}" if len(plan.overall) > 1 else f"{advice}"
        for advice, alike in sorted(advised.items(), key=lambda item: -len(item[1]))[:1]
    ]


def _by_load(plan: PlanView, comparisons: list[ComparisonRow]) -> list[str]:
    """Levels with a winner that the plan's verdict does not lead a reader to expect."""
    notes = []
    for whole in comparisons:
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
    cells = [*plan.cells, *plan.totals, *filter(None, map(plan.checked, plan.totals))]
    if not any(cell.too_few_starts for cell in cells):
        return []
    return ["Figures without brackets come from too few starts of the server to have an interval."]
