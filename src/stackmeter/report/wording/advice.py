"""Why a comparison was inconclusive, and what it would take to decide it."""

import math

from stackmeter.analysis import caveats
from stackmeter.analysis.advice import growth_needed
from stackmeter.analysis.comparisons import Comparison
from stackmeter.analysis.judge import Decision, differs
from stackmeter.analysis.trials import Run, run_seconds
from stackmeter.config.comparison import MAX_ROUNDS, MAX_STARTS
from stackmeter.report.wording.caveats import clause, deed
from stackmeter.report.wording.phrases import GENERATORS, more_generator

GO_BY_CROSS_CHECK = "These are the figures of JMeter's short trials. Go by the cross-check."


def in_a_run(run: Run, decision: Decision) -> str:
    each, margin = decision.comparison, run.manifest.settings.margin
    match decision.obstacle:
        case caveats.CapacityAtLeast():  # its warning has the step to take
            return "A capacity is known only as a lower bound, so more searches will not help."
        case caveats.GeneratorBound() | caveats.SlowedAlike():
            generator, step = GENERATORS[each.source.generator], more_generator(run, each.plan)
            return f"{generator} was the limit, so more rounds will not help. {step}"
    if found := _on_caveats(decision):
        return found
    assert each.cost
    is_close = abs(each.cost.mean) <= math.log1p(margin)
    if is_close and any(differs(part, math.log1p(margin)) for part in each.parts):
        return (
            "The targets are close overall but differ at some load. Run only the load that "
            f"matters to you, with {run.options.key('users')}."
        )
    growth = growth_needed(decision, each.cost, margin)
    return _on_the_bar(decision, margin) + _on_length(run, each, growth)


def apart(decision: Decision, margin: float, to_decide: str) -> str:
    """For result files and for two runs, whose trials cannot simply be continued."""
    return _on_caveats(decision) or _on_the_bar(decision, margin) + to_decide


def _on_caveats(decision: Decision) -> str | None:
    each, obstacle = decision.comparison, decision.obstacle
    if obstacle is None:
        return (
            None
            if each.cost
            else (
                f"No round gave a figure for both {each.baseline} and {each.target}. "
                "Put right what the warnings name, then measure again."
            )
        )
    if obstacle.of_generator:
        return f"More trials will not help, since {clause(obstacle)}."
    flaws = [caveat for caveat in each.caveats if caveat.cannot_win] or [obstacle]
    alike = len(flaws) == 2 and deed(flaws[0]) == deed(flaws[1])
    said = f"each target {deed(flaws[0])}" if alike else " and ".join(map(clause, flaws))
    return f"Put this right, then measure again: {said}."


def _on_the_bar(decision: Decision, margin: float) -> str:
    """An interval that is clear of the margin looks like a verdict, so needs a word."""
    if not differs(decision.comparison, math.log1p(margin)):
        return ""
    return (
        "Its 95% interval is beyond the margin, but one such interval in twenty misleads, so a "
        f"winner needs {(1 - decision.alpha) * 100:.4g}% confidence. "
    )


def _on_length(run: Run, comparison: Comparison, growth: float) -> str:
    options, scatter = run.options, comparison.scatter
    restarted = any(not run.target(name).url for name in (comparison.baseline, comparison.target))
    if math.isinf(growth) and scatter.lasting_variance:
        return (
            "A url target is never restarted, so the difference between one start of a "
            "server and the next stays in the interval, and more rounds are unlikely to "
            "decide. Give the target as a command, so that it can be restarted."
        )
    # A cross-check has rounds of its own, and JMeter's are the ones that a user can ask for.
    trials = run.trials_of(comparison.plan)
    each_start = max(t.round or 1 for t in trials) / len({t.start for t in trials})
    starts = math.ceil(scatter.starts * min(growth, MAX_ROUNDS))
    rounds = math.ceil(each_start * starts)
    if rounds > MAX_ROUNDS or (restarted and starts > MAX_STARTS):
        return (
            f"The difference is so near the {run.manifest.settings.margin * 100:g}% margin, for "
            "this much scatter, that no run of a sensible length will decide. Steady the trials "
            f"with a larger {options.key('requests')}."
        )
    overrides = f"{options.setting('starts', starts)} " * restarted
    seconds = (run_seconds(run.manifest, run.measured) or 0) * starts / scatter.starts
    return (
        f"A longer run would probably decide: {overrides}{options.setting('rounds', rounds)} "
        f"(about {max(1, math.ceil(seconds / 60))} min)."
    )
