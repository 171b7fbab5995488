"""When wrk's trials may stand in for JMeter's, and the rates that they give."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from stackmeter.analysis.results import Estimate
from stackmeter.analysis.trials import (
    FAILED_SHARE,
    Run,
    at_level,
    failed_share,
    grouped,
    measured,
    pooled,
    timed_by_wrk,
    valid,
    whose,
)
from stackmeter.config.loads import AnyLevel
from stackmeter.store.records import Trial

LEAST_TRIALS = 2  # at a level, for it to have an interval

Rates = dict[tuple[str, str, AnyLevel | None], Estimate]  # by plan, target and level


def why_unusable(trials: Sequence[Trial]) -> str | None:
    """A clause, for one target's trials of one plan.

    Failures may be the replay's own doing, so they must not make the target lose either.
    """
    own = timed_by_wrk(trials)
    if failed_share(own) > FAILED_SHARE:
        return f"{failed_share(own):.1%} of wrk's requests failed"
    counts = Counter(trial.level for trial in valid(own) if trial.rate)
    levels = {trial.level for trial in valid(measured(trials))}
    if lacking := sum(counts[level] < LEAST_TRIALS for level in levels):
        return f"wrk has too few valid trials at {lacking} of {len(levels)} levels"
    return None if counts else "wrk has no valid trial"


def cross_checked(trials: Sequence[Trial], plan: str, *targets: str) -> bool:
    """Whether wrk's trials of `plan` are usable for every one of `targets`."""
    own = ([t for t in trials if (t.plan, t.target) == (plan, name)] for name in targets)
    return all(timed_by_wrk(each) and not why_unusable(each) for each in own)


def rates_under_wrk(run: Run) -> Rates:
    rates: Rates = defaultdict(lambda: Estimate(value=None))
    for (plan, target), own in grouped(valid(timed_by_wrk(run.trials)), whose).items():
        successes = {trial.id: (trial.requests - trial.failed, trial.seconds) for trial in own}
        restarted = run.target(target).url is None
        for level, trials in [(None, own), *at_level(own).items()]:
            rates[plan, run.name(target), level] = pooled(trials, successes, restarted)
    return rates
