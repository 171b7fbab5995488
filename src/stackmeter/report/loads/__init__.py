"""How each kind of load is presented. A new kind is a file here, and a case in `_view`."""

from stackmeter.analysis.results import Results
from stackmeter.config.loads import AnyLevel, ArrivalRate, CapacitySearch, FixedUsers, Level
from stackmeter.report import figures
from stackmeter.report.loads.capacity import CapacityView
from stackmeter.report.loads.rate import RateView
from stackmeter.report.loads.users import UsersByLatency, UsersByThroughput
from stackmeter.report.plan_view import PlanView


def plan_views(results: Results) -> list[PlanView]:
    named = [plan.name for plan in results.run.plans] + [total.plan for total in results.totals]
    return [_view(results, name) for name in dict.fromkeys(named)]


def study_level(level: AnyLevel, lengths_vary: bool) -> str:
    """A level that a study names, which no plan of this run may have."""
    short = isinstance(level, Level) and not lengths_vary
    return figures.counted(int(level.key[0]), "user") if short else str(level)


def _view(results: Results, name: str) -> PlanView:
    match load := next((plan.load for plan in results.run.plans if plan.name == name), None):
        case FixedUsers(by_latency=True):
            return UsersByLatency(results, name)
        case FixedUsers() | None:  # imported files have no record of their load
            return UsersByThroughput(results, name)
        case ArrivalRate():
            return RateView(results, name)
        case CapacitySearch():
            return CapacityView(results, name, load)
