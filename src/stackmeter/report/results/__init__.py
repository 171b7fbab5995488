"""`results.json`: the figures and decisions of `analysis`, as rows with their sentences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from stackmeter.analysis.caveats import NotMeasured
from stackmeter.analysis.comparisons import Comparison
from stackmeter.analysis.contests import in_short_trials
from stackmeter.analysis.evidence import Evidence
from stackmeter.analysis.judge import Decision, decide
from stackmeter.analysis.metrics import METRICS
from stackmeter.analysis.ranking import LEAST_TARGETS, rank_plans
from stackmeter.analysis.results import Results
from stackmeter.analysis.run import describe, judge_run
from stackmeter.analysis.sources import MEASURED
from stackmeter.analysis.trials import Run
from stackmeter.measuring.provisional import provisional
from stackmeter.report.results.gate import gate_outcome, gate_rows
from stackmeter.report.results.rows import comparison_rows, cross_check_rows, metric_rows, ranking
from stackmeter.report.results.study import study_result
from stackmeter.report.results.sweeps import sweep_rows
from stackmeter.report.warnings import find_warnings
from stackmeter.report.wording import advice
from stackmeter.store.records import Manifest, Trial

_OF_THE_RUN = ("gate", "gate_outcome", "warnings", "study", "explanations", "profiled")


def analyse(manifest: Manifest, trials: Sequence[Trial], samples: pl.DataFrame) -> Results:
    """Of a run. Only the samples of trials that finished count."""
    return _results_of(Run(manifest, trials, samples))


def against(baseline: str, own: Results, run: Run) -> Results:
    """The same run with that target first. `own` has its results with its own baseline.

    The gate has passed or failed once and for all, and neither that nor a warning can be undone by
    looking from another side.
    """
    manifest, first = run.manifest, run.manifest.targets[0].name
    if baseline == first:
        return own
    targets = sorted(manifest.targets, key=lambda target: target.name != baseline)
    turned = manifest.model_copy(update={"targets": targets})
    results = _results_of(replace(run, manifest=turned, own_baseline=first))
    return results.model_copy(update={name: getattr(own, name) for name in _OF_THE_RUN})


def _results_of(run: Run) -> Results:
    manifest, judged = run.manifest, judge_run(run)
    results = describe(run, judged.plans)
    results.run.provisional = dict(_provisional(run))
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
    ranked = rank_plans(judged.plans)
    if len(manifest.targets) >= LEAST_TARGETS:
        results.rankings = [ranking(*each) for each in ranked.items()]
    results.sweeps = sweep_rows(manifest, ranked)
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


def _provisional(run: Run) -> Iterator[tuple[str, str]]:
    """What the terminal last said of each plan that the run ended before measuring."""
    for plan in run.manifest.plans if not run.manifest.complete else ():
        if not run.trials_of(plan.name) and (found := provisional(run.manifest, plan, run.trials)):
            yield plan.name, str(found)


def _was_measured(decision: Decision) -> bool:
    return not any(isinstance(each, NotMeasured) for each in decision.comparison.caveats)
