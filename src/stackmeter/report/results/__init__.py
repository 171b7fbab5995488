"""`results.json`: the figures and decisions of `analysis`, as rows with their sentences."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from stackmeter.analysis.caveats import NotMeasured
from stackmeter.analysis.comparisons import Comparison
from stackmeter.analysis.contests import in_short_trials
from stackmeter.analysis.evidence import Evidence
from stackmeter.analysis.judge import Decision, decide
from stackmeter.analysis.metrics import METRICS
from stackmeter.analysis.ranking import rank
from stackmeter.analysis.results import Results
from stackmeter.analysis.run import describe, judge_run
from stackmeter.analysis.sources import MEASURED
from stackmeter.analysis.trials import Run
from stackmeter.report.results.gate import gate_outcome, gate_rows
from stackmeter.report.results.rows import comparison_rows, cross_check_rows, metric_rows, ranking
from stackmeter.report.results.study import study_result
from stackmeter.report.warnings import find_warnings
from stackmeter.report.wording import advice
from stackmeter.store.records import Manifest, Trial


def analyse(manifest: Manifest, trials: Sequence[Trial], samples: pl.DataFrame) -> Results:
    """Of a run. Only the samples of trials that finished count."""
    run = Run(manifest, trials, samples)
    judged, margin = judge_run(run), manifest.settings.margin
    results = describe(run, judged.plans)
    results.warnings = find_warnings(run, judged.plans, results)
    measured = list(filter(_was_measured, judged.decisions))
    standing = [each for each in measured if each.comparison.is_headline]
    for evidence in judged.plans:
        own = [each for each in standing if each.comparison.plan == evidence.plan.name]
        _add_headlines(results, evidence, own, [each.comparison for each in measured])
    for row in (*results.comparisons, *results.cross_checks):
        if run.plan(row.plan).rounds == 1:  # it was asked for figures alone
            row.verdict = None
    results.metrics = list(metric_rows(measured))
    fields = {
        each.plan.name: [each.side(target.name, each.judging.metric) for target in manifest.targets]
        for each in judged.plans
        if any(decision.comparison.plan == each.plan.name for decision in standing)
    }
    results.rankings = [
        ranking(plan, order, is_judged=run.plan(plan).rounds != 1)
        for plan, order in rank(fields, margin, paired=True).items()
    ]
    results.study = study_result(run, {each.plan.name: each for each in judged.plans})
    results.gate = gate_rows(judged)
    results.gate_outcome = gate_outcome(results)
    return results


def _add_headlines(
    results: Results, evidence: Evidence, standing: Sequence[Decision], all_: Sequence[Comparison]
) -> None:
    """`comparisons` has JMeter's short trials, and `cross_checks` any others that stand."""
    advise = partial(advice.in_a_run, evidence.run)
    if all(each.comparison.source == MEASURED for each in standing):
        results.comparisons += [row for e in standing for row in comparison_rows(e, advise, all_)]
        return
    results.cross_checks += [
        r for e in standing for r in cross_check_rows(e, advise, results, all_)
    ]
    short, cpu = (in_short_trials(evidence, m) for m in (evidence.judging.metric, METRICS["cpu"]))
    for each in decide(short, evidence.run.manifest.settings.margin):
        results.comparisons += comparison_rows(each, lambda _: advice.GO_BY_CROSS_CHECK, cpu)


def _was_measured(decision: Decision) -> bool:
    return not any(isinstance(each, NotMeasured) for each in decision.comparison.caveats)
