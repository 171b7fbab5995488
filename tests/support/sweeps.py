"""Made-up runs of sweeps and of a league."""

from stackmeter.config.loads import Level
from stackmeter.config.sweep import Variant
from stackmeter.store.records import PlanRecord, TargetRecord
from tests.support.simulated_run import SimulatedRun

STEADY = {"users": [4], "requests": 100, "rounds": 8, "starts": 4, "scatter": 0.002}
STEADY |= {"start_spread": 0.002}


def target_sweep(rates, parameters=("POOL",), **changes) -> SimulatedRun:
    """`rates` has one for each value, or for each tuple of values."""
    variants = [
        Variant(
            of="app", values=dict(zip(parameters, key if parameters[1:] else [key], strict=True))
        )
        for key in rates
    ]
    return SimulatedRun(
        rates={each.name: rate for each, rate in zip(variants, rates.values(), strict=True)},
        manifest={"targets": [TargetRecord(name=each.name, variant=each) for each in variants]},
        **STEADY | changes,
    )


def plan_sweep(rates, **changes) -> SimulatedRun:
    """`rates` has each target's, for each value of n."""
    variants = [Variant(of="page", values={"n": value}) for value in rates]
    levels = [Level(users=4, requests=100)]
    plans = [
        PlanRecord(name=each.name, variant=each, levels=levels, samples=f"samples/{number}.csv")
        for number, each in enumerate(variants)
    ]
    return SimulatedRun(
        targets=list(next(iter(rates.values()))),
        plans=[plan.name for plan in plans],
        rates=lambda plan, target, level: rates[plan.partition("=")[2]][target],
        manifest={"plans": plans},
        **STEADY | changes,
    )


def league(rates, **changes) -> SimulatedRun:
    """`rates` has each target's, for each plan."""
    return SimulatedRun(
        targets=list(next(iter(rates.values()))),
        plans=list(rates),
        rates=lambda plan, target, level: rates[plan][target],
        **STEADY | changes,
    )
