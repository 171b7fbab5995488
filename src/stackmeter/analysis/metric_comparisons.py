"""Each target against the baseline in every metric, for a plan and for each of its labels."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import geometric_mean

from stackmeter.analysis import timings
from stackmeter.analysis.loads import judging
from stackmeter.analysis.memory import leaks_beside, tracks
from stackmeter.analysis.metrics import METRICS
from stackmeter.analysis.observations import Conditions, Observation, Side, observe, side_of
from stackmeter.analysis.ratios import Ratios, compare
from stackmeter.analysis.results import Estimate, MetricComparison, MetricVerdict, Verdict
from stackmeter.analysis.statistics import LogEstimate
from stackmeter.analysis.trials import Run, valid
from stackmeter.analysis.verdicts import Evidence, PlanEvidence, judge
from stackmeter.config.limits import LATENCY_METRICS, LatencyMetric, LimitName
from stackmeter.config.loads import AnyLevel
from stackmeter.store.records import PlanRecord, TargetRecord, Timing, Trial

_VERDICTS: dict[Verdict | None, MetricVerdict] = {
    "faster": "better",
    "slower": "worse",
    "equivalent": "equivalent",
}
_Timed = list[tuple[Trial, Timing]]
_AtLevels = Mapping[AnyLevel | None, Conditions]


@dataclass(frozen=True)
class Reading:
    """One metric of one target against the baseline's, at one level or at all of them."""

    level: AnyLevel | None
    evidence: Evidence  # its ratio is of speed: above 1 is better
    reason: str | None = None  # what limits the verdict besides chance, as a clause
    values: tuple[float | None, float | None] = (None, None)  # the baseline's and the target's

    @property
    def cost(self) -> LogEstimate | None:
        """Above 1 is worse."""
        return self.evidence.ratio and self.evidence.ratio.inverse()


@dataclass(frozen=True)
class MetricContest:
    plan: str
    baseline: str
    target: str
    metric: LimitName
    label: str | None
    overall: Reading
    levels: Sequence[Reading] = ()
    ratios: Ratios = field(default_factory=Ratios)  # for how its rounds and starts scatter
    one_user: Reading | None = None  # from the one-user pass, which compares means
    leaks: bool = False  # the target's memory kept growing, and the baseline's did not

    def leaks_past(self, reach: float) -> bool:
        """A leak scatters its own ratio, as each start serves another number of requests.

        Its steady growth shows that the difference is no chance, so the estimate is enough.
        """
        return self.leaks and self.overall.cost is not None and self.overall.cost.mean > reach


def metric_rows(contests: Sequence[MetricContest], margin: float) -> list[MetricComparison]:
    """The rows of `metrics`. The contests are one family of tests."""
    groups = [(contest, [contest.overall, *contest.levels]) for contest in contests]
    groups += [(contest, [contest.one_user]) for contest in contests if contest.one_user]
    evidence = [PlanEvidence(own[0].evidence, [r.evidence for r in own[1:]]) for _, own in groups]
    return [
        MetricComparison(
            plan=contest.plan,
            level=reading.level,
            label=contest.label,
            metric=contest.metric,
            baseline=contest.baseline,
            target=contest.target,
            ratio=reading.cost.estimate() if reading.cost else Estimate(value=None),
            verdict="worse"
            if reading is contest.overall and contest.leaks_past(math.log1p(margin))
            else _VERDICTS.get(verdict, "inconclusive"),
            baseline_value=reading.values[0],
            target_value=reading.values[1],
            reason=reading.reason,
        )
        for (contest, own), verdicts in zip(groups, judge(evidence, margin), strict=True)
        if contest.metric != "throughput"
        for reading, verdict in zip(own, [verdicts.overall, *verdicts.levels], strict=True)
    ]


def metric_contests(run: Run, plan: PlanRecord) -> list[MetricContest]:
    """None for a capacity search, which sends each target different rates."""
    if judging(plan).objective or not run.trials_of(plan.name):
        return []
    baseline, *others = (_Measurements(run, plan, target) for target in run.manifest.targets)
    return [contest for target in others for contest in _contests(baseline, target)]


def reason_in(evidence: Evidence, baseline: str, target: str) -> str | None:
    """What the conditions of a comparison rule out, as a clause."""
    for name, side in (baseline, evidence.baseline), (target, evidence.target):
        if side.flaw:
            return f"{name} {side.flaw}"
    if evidence.ratio is None:
        return "no round gave a figure for both targets"
    if evidence.ratio.error is None:
        return "one round cannot show how much trials vary"
    if evidence.generator_bound:
        return "the load generator was the limit, which can hide a difference"
    return None


class _Measurements:
    """One target's on one plan."""

    def __init__(self, run: Run, plan: PlanRecord, target: TargetRecord) -> None:
        self.plan, self.target = plan, target
        self.trials = run.trials_of(plan.name, target.name)
        self.conditions = side_of(run, plan, target, timed=False).conditions
        place = plan.name, run.name(target.name)
        warmed = tracks(run) if run.manifest.settings.warmup != 0 else []
        self.memory = [each for each in warmed if (each.course.plan, each.course.target) == place]
        self.loaded = _by_label(run, self.trials)
        own = (t for t in run.trials if (t.plan, t.target) == (plan.name, target.name))
        passes = {t.round: t for t in own if t.kind == "one-user" and t.round and not t.failed}
        self.alone = _by_label(run, list(passes.values()))

    def side(self, timed: _Timed, metric: LatencyMetric, conditions: _AtLevels) -> Side:
        observations = [
            Observation(t.plan, t.target, metric, value, t.level, each.label, t.start, t.round)
            for t, each in timed
            if (value := timings.reading(each, metric))
        ]
        return Side(self.target.name, observations, self.target.url is None, conditions)

    def usage(self, metric: str, conditions: _AtLevels) -> Side:
        side = observe(self.plan, self.target, self.trials, METRICS[metric])
        return replace(side, conditions=conditions)


def _by_label(run: Run, trials: Sequence[Trial]) -> dict[str | None, _Timed]:
    found: dict[str | None, _Timed] = defaultdict(list)
    for trial in valid(trials):
        for timing in run.timings_of(trial):
            found[timing.label].append((trial, timing))
    return found


def _contests(old: _Measurements, new: _Measurements) -> Iterator[MetricContest]:
    for label in [None, *_labels(old, new)]:
        for metric in LATENCY_METRICS:
            yield _latency(old, new, metric, label)
    if old.target.url is None and new.target.url is None:
        cpu = (each.usage("cpu-per-request", each.conditions) for each in (old, new))
        yield _contest(old.plan, "cpu", None, *cpu)
        memory = (each.usage("memory", _flaws_only(each.conditions)) for each in (old, new))
        contest = _contest(old.plan, "memory", None, *memory)
        yield replace(contest, leaks=leaks_beside(new.memory, old.memory))


def _labels(old: _Measurements, new: _Measurements) -> list[str]:
    """A label that no later round repeats, such as a URL with an id in it, has no interval."""
    least = min(2, len({trial.round for trial in old.trials}))
    shared = [label for label in old.loaded if label is not None and label in new.loaded]
    if len(shared) < 2:
        return []
    return sorted(each for each in shared if len({t.round for t, _ in old.loaded[each]}) >= least)


def _flaws_only(conditions: _AtLevels) -> _AtLevels:
    return {level: Conditions(each.flaw) for level, each in conditions.items()}


def _latency(
    old: _Measurements, new: _Measurements, metric: LatencyMetric, label: str | None
) -> MetricContest:
    timed = [each.loaded[label] for each in (old, new)]
    sides = (each.side(each.loaded[label], metric, each.conditions) for each in (old, new))
    contest = _contest(old.plan, metric, label, *sides)

    def resolved(reading: Reading) -> Reading:
        own = [[each for t, each in side if reading.level in (None, t.level)] for side in timed]
        return _within_resolution(reading, own, metric)

    one_user = None
    if metric == "mean" and old.alone[label] and new.alone[label]:
        sides = (e.side(e.alone[label], metric, _flaws_only(e.conditions)) for e in (old, new))
        level = old.alone[label][0][0].level
        one_user = replace(_contest(old.plan, metric, label, *sides).overall, level=level)
    levels = list(map(resolved, contest.levels))
    return replace(contest, overall=resolved(contest.overall), levels=levels, one_user=one_user)


def _within_resolution(reading: Reading, sides: Sequence[list[Timing]], metric: str) -> Reading:
    evidence = reading.evidence
    if obstacle := timings.obstacle(sides, metric):
        return Reading(reading.level, Evidence(None), obstacle)
    old, new = (bool(side) and timings.is_unresolved(side, metric) for side in sides)
    if not (old or new):
        return reading
    evidence = Evidence(
        evidence.ratio,
        replace(evidence.baseline, generator_bound=old or evidence.baseline.generator_bound),
        replace(evidence.target, generator_bound=new or evidence.target.generator_bound),
    )
    reason = f"one {metric} is taken as {timings.RESOLUTION_MS:g} ms, and may be less"
    return replace(reading, evidence=evidence, reason=reading.reason or reason)


def _contest(
    plan: PlanRecord, metric: LimitName, label: str | None, old: Side, new: Side
) -> MetricContest:
    ratios = compare(old, new, paired=True)

    def reading(level: AnyLevel | None) -> Reading:
        first, second = (side.conditions.get(level, Conditions()) for side in (old, new))
        if first.lower_bound and second.lower_bound:  # JMeter adds as much to one as to the other
            first, second = replace(first, lower_bound=False), replace(second, lower_bound=False)
        cost = ratios.at(level)
        evidence = Evidence(cost and cost.inverse(), first, second)
        values = _typical(old, level), _typical(new, level)
        return Reading(level, evidence, reason_in(evidence, old.name, new.name), values)

    levels = [reading(level) for level in plan.levels if level in ratios.levels]
    return MetricContest(
        plan.name, old.name, new.name, metric, label, reading(None), levels, ratios
    )


def _typical(side: Side, level: AnyLevel | None) -> float | None:
    values = [each.value for each in side.observations if level in (None, each.level)]
    return geometric_mean(values) if values else None
