"""Three or more targets in order of speed, each set against the next."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from statistics import fmean
from typing import Literal

from stackmeter.analysis.capacity import finished_searches
from stackmeter.analysis.cross_check import cross_checked
from stackmeter.analysis.loads import judging
from stackmeter.analysis.metrics import Metric
from stackmeter.analysis.observations import Conditions, Side, side_of
from stackmeter.analysis.ratios import Ratios, compare
from stackmeter.analysis.results import Estimate, Measure, Place, Ranking
from stackmeter.analysis.trials import Run
from stackmeter.analysis.verdicts import Evidence, PlanEvidence, judge
from stackmeter.config.loads import AnyLevel

LEAST_TARGETS = 3
# The one note that leaves a target in the place that it was measured at.
LOWER_BOUND = "may be faster than it reads"


@dataclass(frozen=True)
class Field:
    """All the targets of one plan, whatever the source of their figures."""

    plan: str
    measure: Measure
    metric: Metric
    sides: Sequence[Side]
    paired: bool
    judged: bool = True  # False when it was set to run one round, for figures alone
    generator: Literal["jmeter", "wrk"] = "jmeter"

    def speed(self, side: Side, over: Side) -> Ratios:
        return compare(over, side, paired=self.paired).as_speed(self.metric)


def rank_targets(run: Run) -> list[Ranking]:
    targets, fields = run.manifest.targets, []
    if len(targets) < LEAST_TARGETS:
        return []
    for plan in run.manifest.plans:
        judged, trials = judging(plan), run.trials_of(plan.name)
        if finished_searches(trials) if judged.objective else trials:
            wrk = cross_checked(run.trials, plan.name, *(target.name for target in targets))
            fields.append(
                Field(
                    plan.name,
                    judged.measure,
                    judged.metric,
                    [side_of(run, plan, target, wrk) for target in targets],
                    paired=True,
                    judged=plan.rounds != 1,
                    generator="wrk" if wrk else "jmeter",
                )
            )
    return rank(fields, run.manifest.settings.margin)


def rank(fields: Sequence[Field], margin: float) -> list[Ranking]:
    """Any two targets might have come out as neighbours, so all pairs are one family of tests."""
    orders = [(field, _in_order(field)) for field in fields if len(field.sides) >= LEAST_TARGETS]
    evidence = {
        (field.plan, ahead.name, behind.name): _evidence(field, ahead, behind)
        for field, order in orders
        for ahead, behind in combinations(order, 2)
    }
    verdicts = dict(zip(evidence, judge(list(evidence.values()), margin), strict=True))
    rankings = []
    for field, order in orders:
        places = [
            Place(target=side.name, rank=number, note=_note(side))
            for number, side in enumerate(order, 1)
        ]
        for place, behind in pairwise(places):
            pair = field.plan, place.target, behind.target
            place.ahead_by = _lead(evidence[pair].overall)
            place.verdict = verdicts[pair].overall if field.judged else None
        rankings.append(
            Ranking(
                plan=field.plan, measure=field.measure, generator=field.generator, places=places
            )
        )
    return rankings


def _in_order(field: Field) -> list[Side]:
    """By each one's mean lead over all, so that a level or round that it missed cannot help it."""
    leads: dict[str, list[float]] = defaultdict(lambda: [0.0])
    for one, other in combinations(sorted(field.sides, key=lambda side: side.name), 2):
        if ratio := field.speed(one, other).overall:
            leads[one.name].append(ratio.mean)
            leads[other.name].append(-ratio.mean)

    def standing(side: Side) -> tuple[bool, bool, float, str]:
        flawed = bool(_conditions(side).flaw)
        return not side.observations, flawed, -fmean(leads[side.name]), side.name

    return sorted(field.sides, key=standing)


def _evidence(field: Field, ahead: Side, behind: Side) -> PlanEvidence:
    speed = field.speed(ahead, behind)
    overall, *levels = (
        Evidence(speed.at(level), _conditions(behind, level), _conditions(ahead, level))
        for level in [None, *speed.levels]
    )
    return PlanEvidence(overall, levels)


def _lead(evidence: Evidence) -> Estimate:
    """A lower bound leaves one end of the interval open, and two leave nothing known."""
    ahead, behind = evidence.target.lower_bound, evidence.baseline.lower_bound
    if evidence.ratio is None or (ahead and behind):
        return Estimate(value=None)
    lead = evidence.ratio.estimate()
    return Estimate(
        value=lead.value, low=None if behind else lead.low, high=None if ahead else lead.high
    )


def _note(side: Side) -> str | None:
    conditions = _conditions(side)
    if conditions.flaw or not side.observations:
        return conditions.flaw or "has no usable trial"
    return LOWER_BOUND if conditions.lower_bound else None


def _conditions(side: Side, level: AnyLevel | None = None) -> Conditions:
    return side.conditions.get(level, Conditions())
