"""Whether intervals bear out a study's claims. No finding rests on a point estimate."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from stackmeter.analysis.bottleneck import cores_for_targets
from stackmeter.analysis.caveats import Caveat, OtherAnswers
from stackmeter.analysis.comparisons import BETTER, WORSE, Comparison, compare
from stackmeter.analysis.evidence import Evidence
from stackmeter.analysis.judge import Decision, decide
from stackmeter.analysis.metrics import metric_of_study
from stackmeter.analysis.observations import Side
from stackmeter.analysis.results import Doubt
from stackmeter.analysis.trials import Run
from stackmeter.config.loads import AnyLevel
from stackmeter.config.study import Claim, Study

ABOUT = 1.25  # "about twice" is 1.6 to 2.5 times, and "level" is 0.8 to 1.25
_SHARE_OF_LEVELS = {"at-every-level": 1.0, "at-nearly-every-level": 0.8}


class Tally(NamedTuple):
    """Of a claim about every level, or nearly every one."""

    levels: int
    agree: int
    disagree: int
    unrun_users: list[int]


@dataclass(frozen=True)
class Grounds:
    """A finding, with whichever numbers it rests on."""

    outcome: Literal["reproduced", "contradicted", "cannot tell"] = "cannot tell"
    doubt: Doubt | None = None
    is_higher: bool | None = None  # the direction that was shown
    needs: tuple[float, float] | None = None  # the range of ratios that the claim asks for
    tally: Tally | None = None
    caveat: Caveat | None = None
    unrun: tuple[str, int | None] | None = None  # a target, and its users


class JudgedClaim(NamedTuple):
    claim: Claim
    comparison: Comparison | None
    direction: Grounds
    size: Grounds | None


def judge_claims(study: Study, run: Run, plans: Mapping[str, Evidence]) -> list[JudgedClaim]:
    """Claims are one family of tests, so many of them make no winner by chance."""
    cases = [(claim, *_case(claim, run, plans.get(claim.plan))) for claim in study.claims]
    open_ = [comparison for _, comparison, obstacle in cases if comparison and not obstacle]
    decisions = iter(decide(open_, run.manifest.settings.margin))
    judged = []
    for claim, comparison, obstacle in cases:
        is_sized = claim.about or claim.at_least
        if obstacle:
            judged.append(JudgedClaim(claim, comparison, obstacle, obstacle if is_sized else None))
            continue
        decision = next(decisions)
        direction = _direction(claim, decision, study.plans[claim.plan].users)
        size = _within(decision.comparison, *_size(claim)) if is_sized else None
        judged.append(JudgedClaim(claim, comparison, direction, size))
    return judged


def side_of(
    evidence: Evidence | None,
    target: str,
    metric: str,
    label: str | None = None,
    users: int | None = None,
) -> Side | None:
    """Claims and figures are about fixed numbers of users. None if it was not run so."""
    if not (evidence and evidence.judging.fixed_users):
        return None
    levels = {t.level for t in evidence.trials_of(target) if users in (None, t.level.users)}
    if not levels:
        return None
    side = evidence.side(target, metric_of_study(metric), label)
    whole = [e for at in levels for e in side.caveats[at]] if users else side.caveats[None]
    caveats = {at: side.caveats[at] for at in levels} | {None: whole}
    return replace(
        side,
        observations=[each for each in side.observations if each.level in levels],
        # A study may be about what differs in the answers.
        caveats={
            at: [e for e in own if not isinstance(e, OtherAnswers)] for at, own in caveats.items()
        },
    )


def _case(
    claim: Claim, run: Run, evidence: Evidence | None
) -> tuple[Comparison | None, Grounds | None]:
    """Its comparison, and why no interval could decide it."""
    places = (claim.target, claim.users), (claim.against, claim.against_users or claim.users)
    over, under = (side_of(evidence, name, claim.metric, claim.label, n) for name, n in places)
    if over and under and claim.against_users:
        under = _at_levels_of(over, under)
    found = compare(claim.plan, under, over) if over and under else None
    if (cores_for_targets(run.manifest.environment) or 1) < claim.needs_cores:
        return found, Grounds(doubt="untestable-here")
    if found is None:
        return None, Grounds(doubt="not-run", unrun=places[bool(over)])
    if flaw := next(
        (each for each in (*found.of_target, *found.of_baseline) if each.is_fault), None
    ):
        return found, Grounds(doubt="failures", caveat=flaw)
    if found.cost is None or found.cost.error is None:
        return found, Grounds(doubt="interval-too-wide" if found.cost else "not-run")
    return found, None


def _at_levels_of(over: Side, under: Side) -> Side:
    """Levels of different users are paired by their requests."""
    theirs = {level.requests: level for level in over.caveats if level}
    moved: dict[AnyLevel | None, AnyLevel | None] = {None: None}
    moved |= {at: theirs[at.requests] for at in under.caveats if at and at.requests in theirs}
    return replace(
        under,
        observations=[
            o._replace(level=moved[o.level]) for o in under.observations if o.level in moved
        ],
        caveats={moved[at]: own for at, own in under.caveats.items() if at in moved},
    )


def _direction(claim: Claim, decision: Decision, studied_users: Sequence[int]) -> Grounds:
    if claim.holds == "overall":
        return _shown(claim, decision)
    parts = [part for part in decision.parts if part.comparison.cost]
    findings = [_shown(claim, part) for part in parts]
    run = {part.comparison.level.users for part in parts if part.comparison.level}
    unrun = sorted(({claim.users} if claim.users else set(studied_users)) - run)
    outcomes = [finding.outcome for finding in findings]
    tally = Tally(
        len(parts) + len(unrun), outcomes.count("reproduced"), outcomes.count("contradicted"), unrun
    )
    needed = math.ceil(_SHARE_OF_LEVELS[claim.holds] * tally.levels)
    if tally.agree >= needed:
        return Grounds("reproduced", tally=tally)
    if tally.disagree > tally.levels - needed:
        return Grounds("contradicted", tally=tally)
    doubtful = Grounds(doubt="not-run") if unrun else next(each for each in findings if each.doubt)
    return replace(doubtful, tally=tally)


def _shown(claim: Claim, decision: Decision) -> Grounds:
    comparison = decision.comparison
    if claim.expect == "level":
        return _within(comparison, 1 / ABOUT, ABOUT)
    if decision.verdict in ("better", "worse"):
        is_higher = (decision.verdict == "worse") == (comparison.metric.sign > 0)
        agrees = is_higher == (claim.expect == "higher")
        return Grounds("reproduced" if agrees else "contradicted", is_higher=is_higher)
    if decision.verdict == "equivalent":
        return Grounds(doubt="within-margin")
    return _undecided(comparison)


def _size(claim: Claim) -> tuple[float, float]:
    low, high = claim.at_least or 1, math.inf
    if claim.about:
        low, high = claim.about / ABOUT, claim.about * ABOUT
    return (1 / high, 1 / low) if claim.expect == "lower" else (low, high)


def _within(comparison: Comparison, low: float, high: float) -> Grounds:
    if not (ratio := comparison.ratio):
        return _undecided(comparison)
    below, above = (comparison.leeway(way) for way in (BETTER, WORSE)[:: comparison.metric.sign])
    if comparison.hides:  # the difference may be any amount larger
        below, above = (below, math.inf) if ratio.mean > 0 else (math.inf, above)
    least = math.exp(ratio.mean - ratio.half_width() - below)
    most = math.exp(ratio.mean + ratio.half_width() + above)
    if low <= least and most <= high:
        return Grounds("reproduced", needs=(low, high))
    if most < low or high < least:
        return Grounds("contradicted", needs=(low, high))
    return _undecided(comparison, (low, high))


def _undecided(comparison: Comparison, needs: tuple[float, float] | None = None) -> Grounds:
    if any(caveat.of_generator for caveat in comparison.caveats):
        return Grounds(doubt="generator-bound")
    if comparison.caveats:
        return Grounds(doubt="failures", caveat=comparison.caveats[0])
    return Grounds(doubt="interval-too-wide", needs=needs)
