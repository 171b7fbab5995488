"""Say in one plain sentence what each plan showed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from stackmeter.analysis.bottleneck import GENERATOR_RAN_OUT
from stackmeter.analysis.results import Cell, ComparisonRow, Results
from stackmeter.analysis.trials import grouped
from stackmeter.report import figures
from stackmeter.report.bounds import FAR_BEHIND, both_held_back, is_vague, shown_ratio
from stackmeter.report.plan_view import GATE_FAILED, OTHER_ANSWERS, PlanView, baseline_name
from stackmeter.report.sections.labels import label_sentences
from stackmeter.report.sections.ranking import ranking_sentences
from stackmeter.report.sections.study import delay_sentences
from stackmeter.report.warning_groups import FAILURES
from stackmeter.report.wording.endurance import habits
from stackmeter.report.wording.explanations import why_sentences
from stackmeter.report.wording.phrases import listed, measured_by
from stackmeter.report.wording.stalls import stalls
from stackmeter.store.records import INCOMPLETE

_MOST_NAMED = 3
_POOLING_SHOWS = 0.1  # as a logarithm
_NO_WIN = {"answers-unlike": "it gave other answers", "answers-changed": "its answers changed"}


@dataclass(frozen=True)
class Answer:
    sentence: str
    failures: list[str]  # which request failed, what it got, and what was expected
    notes: list[str]  # where the levels disagree, and what to run to decide
    why: list[str] = field(default_factory=list)  # what is known of the cause


def answer(plan: PlanView) -> Answer:
    if not plan.totals:
        return _unfinished(plan)
    sound = [comparison for comparison in plan.overall if plan.is_sound(comparison)]
    speeds, stalled = _speeds(plan, sound), stalls(plan, plan.targets) if plan.stalls_lead else []
    failed = [total for total in plan.totals if total.target in plan.failing]
    is_decided = any(each.verdict in ("faster", "slower") for each in sound)
    if failed:
        headline, demoted = [_failed(plan, failed)], [*stalled, speeds, *_despite_failures(plan)]
    elif stalled and not is_decided:
        headline, demoted = stalled, [speeds]
    else:
        headline, demoted = [*stalled, speeds], []
    notes = [
        *demoted,
        *plan.preface(),
        *ranking_sentences(plan),
        *delay_sentences(plan.results.study, plan.name),
        *_by_load(plan, sound),
        *_on_pooling(plan, sound),
        *plan.postscript(),
        *([] if _has_limits(plan) else label_sentences(plan)),
        *([] if failed else _advice(plan)),
    ]
    return Answer(" ".join(headline), _failures(plan), list(filter(None, notes)), _why(plan))


def common_notes(plans: Sequence[PlanView]) -> list[str]:
    """Those that every plan has. They are said once, after all the answers."""
    notes = [answer(plan).notes for plan in plans if plan.totals]
    return [note for note in notes[0] if all(note in own for own in notes)] if notes[1:] else []


def _unfinished(plan: PlanView) -> Answer:
    if reading := plan.results.run.provisional.get(plan.name):
        note = "That is a rough reading with no verdict: the run ended before this plan's rounds."
        return Answer(f"{reading}.", [], [note])
    return Answer(f"No trial of {plan.name} was finished, so there is nothing to report.", [], [])


def _why(plan: PlanView) -> list[str]:
    results = plan.results
    told = {each.target for each in results.run.endurance if each.plan == plan.name and each.habit}
    stalled = [] if plan.stalls_lead else stalls(plan, plan.failed_gate - told)
    explained = list(why_sentences(results, plan.name))
    if explained and (own := results.run.own_baseline):
        explained.insert(0, f"The profiles were set against {own}, the run's own baseline.")
    return [*stalled, *explained, *habits(results, plan.name)]


def _speeds(plan: PlanView, sound: list[ComparisonRow]) -> str:
    """Of the targets that did not fail. `sound` has the comparisons among them."""
    rated = [comparison for comparison in sound if comparison.ratio.value]
    if not rated:
        alone = [plan.alone(total) for total in plan.totals if total.target not in plan.failing]
        return f"{listed(alone)}." if alone else ""
    if all(map(both_held_back, sound)) and not plan.failed_gate:
        return f"This run cannot tell which is faster{plan.on}: each figure is a lower bound."
    found = _pair(plan, rated[0]) if len(sound) == 1 else _field(plan, sound)
    return f"{found}{measured_by(plan.source)}."


def _failed(plan: PlanView, totals: list[Cell]) -> str:
    def clause(total: Cell) -> str:
        share = figures.percent(total.failed / total.requests)
        if plan.failing[total.target] == OTHER_ANSWERS:
            return f"{total.target} gave other answers{plan.on}, so its speed is not compared"
        if total.failures and GENERATOR_RAN_OUT.search(total.failures[0].cause):
            return f"JMeter could not send {share} of the {plan.requests} for {total.target}"
        if total.failed == total.requests:
            return f"{total.target} failed all {total.requests:,} of its {plan.requests}"
        return f"{total.target} failed {share} of its {plan.requests}"

    if len(totals) > _MOST_NAMED:
        return f"{len(totals)} of the {len(plan.totals)} targets failed their {plan.requests}."
    return f"{listed(map(clause, totals))}."


def _despite_failures(plan: PlanView) -> list[str]:
    """A target that failed gets a speed only where there is no other to mistake it beside."""
    if not plan.overall:
        answering = (total for total in plan.totals if total.failed < total.requests)
        return [f"{plan.alone(total)}, {plan.failures_count}." for total in answering]
    answering = (t for t in plan.totals if t.target in plan.failing and 0 < t.failed < t.requests)
    return ["Failing can be quick, so a target that fails gets no speed."] * any(answering)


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
    if results.run.provisional and not results.totals:
        return "The run ended before any plan was measured in full."
    if not results.totals:
        return "No trial was measured: the run ended before its first one finished."
    if results.complete:
        return None
    said = [warning.message for warning in results.warnings if warning.code == INCOMPLETE]
    return " ".join(said) or "What was recorded stops short, and the figures cover only that."


def _against(plan: PlanView, comparison: ComparisonRow) -> str:
    """A clause that gives the ratio."""
    ratio, wording = shown_ratio(comparison), plan.wording.in_full
    if plan.is_turned(comparison):
        ratio, wording = figures.ratio(comparison.ratio.inverse()), plan.wording.if_slower
    names = {"requests": plan.requests, "baseline": comparison.baseline, "on": plan.on}
    return f"{comparison.target} {wording.format(ratio=ratio.value, **names)}{ratio.bracket}"


def _pair(plan: PlanView, comparison: ComparisonRow) -> str:
    target, baseline = comparison.target, comparison.baseline
    in_short = f"{target} {_in_short(plan, comparison)}"
    if is_vague(comparison.ratio):
        in_short = "the trials varied too much for a useful ratio"
    if plan.outcome(comparison) == GATE_FAILED:
        known = not (is_vague(comparison.ratio) or both_held_back(comparison))
        return f"{target} failed the gate{plan.on}" + f". Over all requests, {in_short}" * known
    match comparison.verdict:
        case "slower" if _is_far_behind(plan, comparison):
            times = figures.number(comparison.ratio.inverse().value, 2).removesuffix(".0")
            return (
                f"{target} was about {times} times slower than {baseline}{plan.on}: "
                f"it {_in_short(plan, comparison)}"
            )
        case "equivalent":
            return f"{target} and {baseline} were equivalent{plan.on}: {in_short}"
        case "inconclusive" if flaw := _flaw_of_leader(comparison):
            return f"{in_short}, but that is no win, since {flaw}"
        case "inconclusive":
            return f"This run cannot tell which is faster{plan.on}: {in_short}"
        case None:
            return f"{_against(plan, comparison)}, with no verdict"
    return _against(plan, comparison)


def _is_far_behind(plan: PlanView, comparison: ComparisonRow) -> bool:
    is_plain = not (plan.is_turned(comparison) or comparison.lower_bounds)
    return is_plain and (comparison.ratio.value or 1) < FAR_BEHIND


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
        clauses = (
            f"{c.target} {_outcome(plan.outcome(c), 1)}{_ratio_in_brackets(c)}" for c in ranked
        )
        return f"Against {against}, {listed(clauses)}"
    by_verdict = grouped(ranked, plan.outcome).items()
    counts = listed(
        f"{len(alike)} {_outcome(verdict, len(alike))}" for verdict, alike in by_verdict
    )
    return (
        f"Of {len(ranked)} targets set against {against}, {counts}. "
        f"The highest, {ranked[0].target}, {_in_short(plan, ranked[0])}"
    )


def _outcome(outcome: str, targets: int) -> str:
    own = {"no verdict": "got no verdict", GATE_FAILED: "failed the gate"}
    return own.get(outcome, f"{'was' if targets == 1 else 'were'} {outcome}")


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


def _on_pooling(plan: PlanView, comparisons: list[ComparisonRow]) -> list[str]:
    """Where one target's own figure over the other's is not the ratio."""
    values = {total.target: plan.figure(total).value for total in plan.totals}
    for each in plan.drawable(comparisons):
        ours, theirs = values.get(each.target), values.get(each.baseline)
        if ours and theirs and each.ratio.value:
            pooled = math.log(ours / theirs) * (-1 if each.measure == "latency" else 1)
            ratio = math.log(each.ratio.value)
            is_opposite = pooled * ratio < 0 and each.verdict in ("faster", "slower")
            if is_opposite or abs(pooled - ratio) > _POOLING_SHOWS:
                part = "file" if plan.results.files else "level" if plan.levels[1:] else "trial"
                return [
                    f"Each target's own figure pools all its requests, while the ratio gives every "
                    f"{part} the same weight, so the two differ."
                ]
    return []
