"""How each kind of load is judged. No other part of the analysis tells the kinds apart."""

from dataclasses import dataclass

from stackmeter.analysis.metrics import METRICS, Metric
from stackmeter.analysis.results import Measure
from stackmeter.config.loads import ArrivalRate, CapacitySearch, FixedUsers
from stackmeter.config.objective import Objective
from stackmeter.store.records import PlanRecord


@dataclass(frozen=True)
class Judging:
    measure: Measure
    metric: Metric  # what the verdict is on
    fixed_users: bool = False  # as in every study
    # What a search looks for. It overloads its target on purpose, at levels of its own choosing,
    # so its trials count only through the rate that it finds.
    objective: Objective | None = None


def judging(plan: PlanRecord) -> Judging:
    latency = METRICS[f"p{plan.percentile}" if plan.percentile else "mean"]
    match plan.load:
        case FixedUsers(by_latency=True):
            return Judging("latency", latency, fixed_users=True)
        case FixedUsers():
            return Judging("throughput", METRICS["throughput"], fixed_users=True)
        case ArrivalRate():
            return Judging("latency", latency)
        case CapacitySearch(objective=objective):
            return Judging("capacity", METRICS["capacity"], objective=objective)
