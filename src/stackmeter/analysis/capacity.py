"""From the searches of a plan to each target's capacity."""

from collections.abc import Iterable
from statistics import fmean, geometric_mean

from stackmeter.analysis.loads import judging
from stackmeter.analysis.objective import BACKLOG_GROWTH
from stackmeter.analysis.results import CapacityResult, Estimate
from stackmeter.analysis.statistics import TOO_FEW_STARTS, interval_across_starts
from stackmeter.analysis.trials import Run, grouped, valid
from stackmeter.config.objective import STEPS_TO_DOUBLE
from stackmeter.store.records import Found, Trial


def is_lower_bound(trials: Iterable[Trial]) -> bool:
    """Whether half of the searches or more stopped short of the target's own limit."""
    found = finished_searches(trials)
    return bool(found) and 2 * sum(each.at_least for each in found) >= len(found)


def capacities(run: Run) -> list[CapacityResult]:
    results = []
    for plan in run.manifest.plans:
        objective = judging(plan).objective
        for target in run.manifest.targets:
            probes = run.trials_of(plan.name, target.name)
            if not (objective and (found := finished_searches(probes))):
                continue
            rates, at_least = [each.rate for each in found], is_lower_bound(probes)
            by_start = [probes] if target.url else grouped(probes, lambda t: t.start).values()
            starts = [[f.rate for f in own] for own in map(finished_searches, by_start) if own]
            rate = interval_across_starts(
                geometric_mean(rates) if min(rates) else fmean(rates), starts
            )
            results.append(
                CapacityResult(
                    plan=plan.name,
                    target=run.name(target.name),
                    objective=objective,
                    rate=_with_resolution(rate, at_least=at_least),
                    at_least=at_least,
                    searches=found,
                    too_few_starts=len(starts) == TOO_FEW_STARTS,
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


def finished_searches(trials: Iterable[Trial]) -> list[Found]:
    return [trial.probe.found for trial in valid(trials) if trial.probe and trial.probe.found]
