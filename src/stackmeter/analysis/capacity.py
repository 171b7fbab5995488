"""From the searches of a plan to each target's capacity."""

from collections.abc import Iterable, Sequence
from statistics import fmean, geometric_mean

from stackmeter.analysis.objective import BACKLOG_GROWTH
from stackmeter.analysis.results import CapacityResult, Estimate
from stackmeter.analysis.statistics import interval_across_starts
from stackmeter.analysis.trials import grouped, valid
from stackmeter.config.loads import Rate
from stackmeter.config.objective import STEPS_TO_DOUBLE
from stackmeter.store.records import Found, Manifest, Trial

# Searches visit different rates, so they are paired as if they were trials at this one level.
SEARCH = Rate(rate=0, duration=0)


def contested(trials: Iterable[Trial]) -> list[Trial]:
    """What targets are compared on: each trial, or in a capacity plan each finished search."""
    as_search = {"level": SEARCH, "failed": 0, "target_usage": None}
    return [
        trial.model_copy(update=as_search) if trial.probe else trial
        for trial in trials
        if not trial.probe or trial.probe.found
    ]


def is_lower_bound(trials: Iterable[Trial]) -> bool:
    """Whether half of the searches or more stopped short of the target's own limit."""
    found = _results(trials)
    return bool(found) and 2 * sum(each.at_least for each in found) >= len(found)


def capacities(manifest: Manifest, trials: Sequence[Trial]) -> list[CapacityResult]:
    own = grouped(trials, lambda trial: (trial.plan, trial.target))
    results = []
    for plan in manifest.plans:
        for target in manifest.targets:
            probes = own.get((plan.name, target.name), [])
            if not (plan.objective and (found := _results(probes))):
                continue
            rates, at_least = [each.rate for each in found], is_lower_bound(probes)
            starts = map(_results, grouped(probes, lambda trial: trial.start).values())
            rate = interval_across_starts(
                geometric_mean(rates) if min(rates) else fmean(rates),
                [[each.rate for each in start] for start in starts if start],
            )
            results.append(
                CapacityResult(
                    plan=plan.name,
                    target=target.name,
                    objective=plan.objective,
                    rate=_with_resolution(rate, at_least=at_least),
                    at_least=at_least,
                    searches=found,
                )
            )
    return results


def _with_resolution(rate: Estimate, *, at_least: bool) -> Estimate:
    """Searches that agree are still not exact: a slight overload passes, and rates go in steps."""
    return Estimate(
        value=rate.value,
        low=rate.low and rate.low / (1 + BACKLOG_GROWTH),
        high=None if at_least else rate.high and rate.high * 2 ** (1 / STEPS_TO_DOUBLE),
    )


def _results(trials: Iterable[Trial]) -> list[Found]:
    return [trial.probe.found for trial in valid(trials) if trial.probe and trial.probe.found]
