"""Which comparisons a plan of a run has: each target against the baseline, in every metric."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

from stackmeter.analysis.bottleneck import generator_bound
from stackmeter.analysis.caveats import GeneratorsDisagree
from stackmeter.analysis.comparisons import BETTER, WORSE, Comparison, Limit, compare
from stackmeter.analysis.evidence import Evidence
from stackmeter.analysis.memory import leaks_beside, tracks
from stackmeter.analysis.metrics import METRICS, Metric
from stackmeter.analysis.sources import MEASURED, ONE_USER, Source
from stackmeter.analysis.statistics import LogEstimate
from stackmeter.analysis.trials import at_level

# Two generators may differ by this much for no deeper reason than how they use their connections.
_AGREEMENT, _AGREEMENT_CONFIDENCE = math.log(1.15), 0.99


def headlines(evidence: Evidence) -> list[Comparison]:
    """In what the plan is judged by."""
    others = evidence.run.manifest.targets[1:]
    wanted = [(evidence.judging.metric, None)]
    return [each for t in others for each in _against_baseline(evidence, t.name, wanted)]


def in_short_trials(evidence: Evidence, metric: Metric) -> list[Comparison]:
    """JMeter's own, whichever trials stand."""
    others = evidence.run.manifest.targets[1:]
    return [_plain(evidence, target.name, metric, None, MEASURED) for target in others]


def comparisons_of(evidence: Evidence, *, limited_only: bool = False) -> list[Comparison]:
    """For each target: its headline, its response times label by label, and its other metrics."""
    labels = [None, *([] if evidence.judging.objective else evidence.labels)]
    others = [(metric, label) for label in labels for metric in METRICS.values() if metric.by_label]
    others += [(metric, None) for metric in METRICS.values() if not metric.by_label]
    headline = evidence.judging.metric, None
    wanted = [
        (metric, label)
        for metric, label in others
        if (metric, label) != headline
        if any(_limits(evidence, metric, label)) or (metric.tabulated and not limited_only)
    ]
    return [
        each
        for target in evidence.run.manifest.targets[1:]
        for each in _against_baseline(evidence, target.name, [headline, *wanted])
    ]


def disagreement(evidence: Evidence, target: str) -> GeneratorsDisagree | None:
    """Whether JMeter's ratio and wrk's are further apart than JMeter's own share of the time.

    Unbroken load is meant to differ from short trials, so it is only asked to be no kinder.
    """
    if evidence.standing.generator != "wrk":
        return None
    jmeter, wrk = (
        _plain(evidence, target, evidence.judging.metric, None, source)
        for source in (MEASURED, evidence.standing)
    )
    if not (jmeter.cost and wrk.cost) or any(each.cannot_win for each in jmeter.caveats):
        return None
    way = WORSE if jmeter.cost.mean > wrk.cost.mean else BETTER
    loser = target if way == WORSE else evidence.run.manifest.targets[0].name
    ceilings = (
        generator_bound(loser, own, evidence.run.manifest.environment).better_by
        for own in at_level(evidence.trials_of(loser)).values()
    )
    apart = jmeter.cost.over(wrk.cost)
    reach = apart.half_width(_AGREEMENT_CONFIDENCE) + max(ceilings) + wrk.leeway(way)
    gap = abs(apart.mean) - reach - _AGREEMENT
    if evidence.standing.unbroken:
        is_missed = way * jmeter.cost.mean - reach > _AGREEMENT > way * wrk.cost.mean
        gap = 0 if is_missed and gap > 0 else -1
    if gap < 0:
        return None
    speeds = math.exp(-jmeter.cost.mean), math.exp(-wrk.cost.mean)
    return GeneratorsDisagree(evidence.run.name(loser), *speeds, worse_by=gap, hides=True)


def _against_baseline(
    evidence: Evidence, target: str, wanted: Sequence[tuple[Metric, str | None]]
) -> list[Comparison]:
    caveat = disagreement(evidence, target)
    return [_in_metric(evidence, target, metric, label, caveat) for metric, label in wanted]


def _in_metric(
    evidence: Evidence,
    target: str,
    metric: Metric,
    label: str | None,
    caveat: GeneratorsDisagree | None,
) -> Comparison:
    found = _plain(evidence, target, metric, label, None)
    if caveat and found.source.generator == "wrk" and metric.unleashed:
        ours, theirs = ([caveat], []) if caveat.target == found.target else ([], [caveat])
        found, *parts = (
            replace(
                each, of_target=[*each.of_target, *ours], of_baseline=[*each.of_baseline, *theirs]
            )
            for each in (found, *found.parts)
        )
        found = replace(found, parts=parts)
    if metric.name == "mean" and evidence.trials_of(target, ONE_USER):
        alone = _plain(evidence, target, metric, label, ONE_USER)
        found = replace(found, parts=[*found.parts, *(each for each in alone.parts if each.cost)])
    return replace(
        found,
        is_headline=(metric, label) == (evidence.judging.metric, None),
        limits=list(_limits(evidence, metric, label)),
        leaks=metric.name == "memory" and _leaks(evidence, target),
    )


def _plain(
    evidence: Evidence, target: str, metric: Metric, label: str | None, source: Source | None
) -> Comparison:
    names = evidence.run.manifest.targets[0].name, target
    found = compare(evidence.plan.name, *(evidence.side(n, metric, label, source) for n in names))
    return without_interval(found) if evidence.plan.rounds == 1 else found


def without_interval(comparison: Comparison) -> Comparison:
    """One round is asked for to get figures and no verdict, however wrk divides it."""
    cost = comparison.cost and LogEstimate(comparison.cost.mean)
    return replace(comparison, cost=cost, parts=list(map(without_interval, comparison.parts)))


def _limits(evidence: Evidence, metric: Metric, label: str | None) -> Iterator[Limit]:
    settings, judging = evidence.run.manifest.settings, evidence.judging
    if (metric, label) == (judging.metric, None) and settings.fail_if_slower is not None:
        yield Limit(None, settings.fail_if_slower)
    for key, share in settings.fail_if_worse.items():
        if metric.name == ("capacity" if key == "throughput" and judging.objective else key):
            yield Limit(key, share)


def _leaks(evidence: Evidence, target: str) -> bool:
    run = evidence.run
    warmed = tracks(run) if run.manifest.settings.warmup != 0 else []
    own = [track for track in warmed if track.course.plan == evidence.plan.name]
    ours, theirs = (
        [track for track in own if track.course.target == run.name(name)]
        for name in (target, run.manifest.targets[0].name)
    )
    return leaks_beside(ours, theirs)
