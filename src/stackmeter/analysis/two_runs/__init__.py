"""Set a later run beside an earlier one. Each target is its own baseline."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Self

from stackmeter.analysis.comparisons import Comparison, compare
from stackmeter.analysis.evidence import Evidence
from stackmeter.analysis.sources import MEASURED
from stackmeter.analysis.trials import Run
from stackmeter.analysis.two_runs.matching import Spot, place_of


@dataclass(frozen=True)
class MatchedRun:
    """The part of a run that the other matches."""

    run: Run
    plans: dict[str, Evidence]

    @classmethod
    def of(cls, run: Run, matched: Collection[Spot], age: str) -> Self:
        """Untimed trials have no round, and all stay."""
        shared = {place[:2] for place in matched}
        warmups = [each for each in run.manifest.warmups if (each.plan, each.target) in shared]
        run = replace(
            run,
            manifest=run.manifest.model_copy(update={"warmups": warmups}),
            trials=[t for t in run.trials if t.round is None or place_of(t, run) in matched],
            age=age,
        )
        plans = (plan for plan in run.manifest.plans if run.trials_of(plan.name))
        return cls(run, {plan.name: Evidence(run, plan) for plan in plans})


def comparisons_across(
    old: MatchedRun, new: MatchedRun, later: Mapping[str, str], *, standing: bool
) -> list[Comparison]:
    """`later` has each target's name in the new run. Only like trials can stand for both runs."""
    found = []
    for name, after in new.plans.items():
        before, metric = old.plans[name], after.judging.metric
        source = after.source_of(metric)
        source = source if standing and before.source_of(metric) == source else MEASURED
        found += [
            compare(
                name,
                before.side(was, metric, None, source),
                after.side(now, metric, None, source),
                paired=False,
            )
            for was, now in later.items()
            if before.trials_of(was)
        ]
    return found
