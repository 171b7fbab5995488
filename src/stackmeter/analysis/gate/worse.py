"""The rule of `fail-if-worse`: when a limit is shown to be broken, or shown to be kept."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from stackmeter.analysis.comparisons import Contest, standing_contests
from stackmeter.analysis.metric_comparisons import MetricContest, Reading, reason_in
from stackmeter.analysis.metrics import METRICS
from stackmeter.analysis.observations import observe
from stackmeter.analysis.ratios import compare
from stackmeter.analysis.results import GateOutcome
from stackmeter.analysis.statistics import holm
from stackmeter.analysis.trials import Run
from stackmeter.analysis.verdicts import Evidence
from stackmeter.config.limits import LimitName
from stackmeter.config.loads import AnyLevel
from stackmeter.store.records import PlanRecord


@dataclass(frozen=True)
class Limited:
    """A contest with its limit."""

    contest: MetricContest
    limit: float

    @property
    def reach(self) -> float:
        """The limit as the logarithm of a cost."""
        is_rate = self.contest.metric == "throughput"
        return -math.log1p(-self.limit) if is_rate else math.log1p(self.limit)

    @property
    def readings(self) -> list[Reading]:
        """Each of them can break the limit. The whole plan's comes first."""
        contest = self.contest
        levels = contest.levels if len(contest.levels) > 1 else []
        return [contest.overall, *levels, *filter(None, [contest.one_user])]

    def excess(self, reading: Reading) -> float:
        """How far beyond the limit the whole 95% interval lies, in logs."""
        cost = reading.cost
        return cost.mean - cost.half_width() - self.reach if cost else -math.inf

    def is_beyond(self, reading: Reading) -> bool:
        return self.excess(reading) > 0 and can_lose(reading.evidence)

    def is_kept(self) -> bool:
        """A pass needs every limit to be kept, so their number adds no chance of a wrong one."""
        overall = self.contest.overall
        if overall.cost is None or not can_keep(overall.evidence):
            return False
        within = overall.cost.mean + overall.cost.half_width() <= self.reach
        return within and self.worst is overall

    @property
    def worst(self) -> Reading:
        """The whole plan's reading, unless only another lies beyond the limit."""
        beyond = (r for r in self.readings if r.cost and r.cost.mean > self.reach)
        return next((r for r in beyond if can_lose(r.evidence)), self.contest.overall)


@dataclass(frozen=True)
class Judged:
    limited: Limited
    outcome: GateOutcome
    reading: Reading  # the one that decided


def can_lose(evidence: Evidence) -> bool:
    return not (evidence.target.lower_bound or evidence.baseline.flaw)


def can_keep(evidence: Evidence) -> bool:
    return not (evidence.baseline.generator_bound or evidence.target.flaw)


def judge_limits(limited: Sequence[Limited]) -> list[Judged]:
    """A failure needs Holm's test over all of a run's readings, and an interval past the limit."""
    tests = [(each, reading) for each in limited for reading in each.readings]
    shown = holm([r.cost.p_value if r.cost and can_lose(r.evidence) else None for _, r in tests])
    broken: dict[int, Reading] = {}
    for (each, reading), differs in zip(tests, shown, strict=True):
        if (differs and each.is_beyond(reading)) or each.contest.leaks_past(each.reach):
            broken.setdefault(id(each), reading)
    return [
        Judged(each, "failed", broken[id(each)])
        if id(each) in broken
        else Judged(each, "passed" if each.is_kept() else "undecided", each.worst)
        for each in limited
    ]


def limits_on(run: Run, plan: PlanRecord, contests: Sequence[MetricContest]) -> list[Limited]:
    """`contests` are the plan's. A limit that has none of them still gets an entry."""
    limits = run.manifest.settings.fail_if_worse
    found = [*(_throughputs(run, plan) if "throughput" in limits else []), *contests]
    had = {(each.target, each.metric) for each in found}
    baseline, *others = run.manifest.targets
    found += [
        MetricContest(plan.name, baseline.name, target.name, metric, None, unread)
        for target in others or [baseline]
        for metric in limits
        if (target.name, metric) not in had
        for unread in [Reading(None, Evidence(None), _why_unread(run, plan, metric))]
    ]
    return [Limited(each, limits[each.metric]) for each in found if each.metric in limits]


def _why_unread(run: Run, plan: PlanRecord, metric: LimitName) -> str:
    if len(run.manifest.targets) < 2:
        return "there is only one target, and so no baseline"
    if not run.trials_of(plan.name):
        return "no trial was finished"
    if plan.objective and metric != "throughput":
        return "a capacity search sends each target different rates"
    if metric in ("cpu", "memory"):
        return "it is read only from targets that stackmeter starts, not from a URL"
    return "no round gave a figure for both targets"


def _throughputs(run: Run, plan: PlanRecord) -> Iterator[MetricContest]:
    """As the run's verdict has them: from the cross-check if there is one, or as capacities."""
    for contest in standing_contests(run, plan):
        names = contest.baseline.name, contest.target.name
        if contest.measure == "latency":
            trials, metric = run.trials_of(plan.name), METRICS["throughput"]
            sides = (observe(plan, run.target(name), trials, metric) for name in names)
            contest = replace(contest, speed=compare(*sides, paired=True))
        overall, *levels = (_reading(contest, level) for level in [None, *contest.levels])
        yield MetricContest(plan.name, *names, "throughput", None, overall, levels, contest.speed)


def _reading(contest: Contest, level: AnyLevel | None) -> Reading:
    evidence = contest.evidence(level)
    return Reading(level, evidence, reason_in(evidence, contest.baseline.name, contest.target.name))
