"""How much longer one kind of request takes in one plan than in another, on each target."""

from collections.abc import Iterator, Sequence

from stackmeter.analysis.caveats import FAILED_SHARE
from stackmeter.analysis.cells import waits_by_trial
from stackmeter.analysis.loads import judging
from stackmeter.analysis.results import Delay, Estimate
from stackmeter.analysis.statistics import TOO_FEW_STARTS, t_half_width
from stackmeter.analysis.trials import Run, at_level, grouped, pooled, valid
from stackmeter.config.study import DelayQuestion
from stackmeter.store.records import Trial

_Waits = dict[int, tuple[float, float]]  # by trial id: milliseconds in all, and requests


def delays_of(question: DelayQuestion, run: Run) -> Iterator[Delay]:
    """One for each target and level at which both plans were measured in the same round."""
    waits = waits_by_trial(run.samples.filter(label=question.label))
    trials = (t for t in run.measured if not judging(run.plan(t.plan)).objective)
    # Requests that fail at once would delay nobody.
    sound = (t for t in valid(trials) if t.id in waits and t.failed <= FAILED_SHARE * t.requests)
    for level, alike in sorted(at_level(sound).items(), key=lambda item: item[0].key):
        for target in run.manifest.targets:
            own = {(t.plan, t.round): t for t in alike if t.target == target.name}
            pairs = [
                (trial, own[question.against, round_])
                for (plan, round_), trial in own.items()
                if plan == question.plan and (question.against, round_) in own
            ]
            if pairs:
                restarted = target.url is None
                yield Delay(
                    **question.model_dump(),
                    target=target.name,
                    level=level,
                    with_ms=pooled((slowed for slowed, _ in pairs), waits, restarted),
                    without_ms=pooled((plain for _, plain in pairs), waits, restarted),
                    added_ms=_added(pairs, waits, restarted),
                )


def _added(pairs: list[tuple[Trial, Trial]], waits: _Waits, restarted: bool) -> Estimate:
    """Plans take turns within a start, so its rounds share their luck and count as one reading."""

    def mean(trials: Sequence[Trial]) -> float:
        return sum(waits[t.id][0] for t in trials) / sum(waits[t.id][1] for t in trials)

    def gap(some: list[tuple[Trial, Trial]]) -> float:
        slowed, plain = zip(*some, strict=True)
        return mean(slowed) - mean(plain)

    starts = list(grouped(pairs, lambda pair: pair[0].start).values())
    readings = list(
        map(gap, starts if len(starts) > TOO_FEW_STARTS else [[pair] for pair in pairs])
    )
    value = gap(pairs)
    if len(readings) < 2 or (restarted and len(starts) == TOO_FEW_STARTS):
        return Estimate(value=value)
    reach = t_half_width(readings)
    return Estimate(value=value, low=value - reach, high=value + reach)
