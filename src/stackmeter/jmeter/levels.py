"""The load that a plan is measured under: a crowd of users, arrival rates, or a search."""

from dataclasses import dataclass
from itertools import product

from stackmeter.config.comparison import MAX_LEVELS, MAX_REQUESTS, Load, levels_of
from stackmeter.config.level import AnyLevel, Rate
from stackmeter.console import console, printable
from stackmeter.errors import StackmeterError
from stackmeter.jmeter import groups
from stackmeter.jmeter.jmx import Node
from stackmeter.jmeter.variables import Variables

RATE_SECONDS = 10.0
PROBE_SECONDS = 4.0
USERS_FOR_ARRIVALS = 1000


@dataclass(frozen=True)
class Levels:
    levels: list[AnyLevel]  # none for a capacity search, which finds its own
    most_users: int


def plan_levels(name: str, tree: Node, load: Load, variables: Variables, *, gated: bool) -> Levels:
    if load.capacity or load.rate:
        return _for_arrivals(name, load, gated=gated)
    for key, value in (("duration", load.duration), ("max-users", load.max_users)):
        if value:
            raise StackmeterError(
                f"Plan {name}: comparison.{key} goes with comparison.rate or comparison.capacity. "
                "Add one of those, or remove it."
            )
    if load.users:
        users = load.users
    elif gated:
        users = groups.own_users(name, tree, variables)
    else:
        users = [groups.all_users(tree, variables)]
    requests = load.requests or [groups.own_requests(tree, variables, users)]
    return Levels([*levels_of(name, users, requests)], max(users))


def probe_seconds(load: Load) -> float:
    """Long enough for a queue to outgrow the objective's limit."""
    limit_ms = load.capacity.objective.limit_ms if load.capacity else 0
    return load.duration[-1] if load.duration else max(PROBE_SECONDS, 4 * limit_ms / 1000)


def _for_arrivals(name: str, load: Load, *, gated: bool) -> Levels:
    if not gated:
        raise StackmeterError(
            f"Plan {name} runs unchanged, so its own thread groups set its pace, and "
            "comparison.rate and comparison.capacity cannot. Give it one ordinary thread group, "
            "or a Workload fragment."
        )
    if load.judge_by == "throughput":
        raise StackmeterError(
            f"Plan {name}: at a set rate every target that keeps up has the same throughput. "
            "Remove comparison.judge-by."
        )
    winner = "capacity" if load.capacity else "rate"
    if replaced := [k for k in ("users", "requests", "rate") if k != winner and getattr(load, k)]:
        notice = f"Plan {name}: comparison.{winner} takes the place of {' and '.join(replaced)}."
        console.print(printable(notice), style="dim")
    if load.capacity:
        if len(load.duration or []) > 1:
            raise StackmeterError(f"Plan {name}: a capacity search takes one comparison.duration.")
        return Levels([], load.max_users or USERS_FOR_ARRIVALS)
    pairs = product(load.rate or [], load.duration or [RATE_SECONDS])
    rates = [Rate(rate=rate, duration=duration) for rate, duration in pairs]
    lightest, heaviest = rates[0], rates[-1]
    if lightest.rate * lightest.duration < 1:
        raise StackmeterError(
            f"Plan {name}: {lightest} is less than one request. Raise comparison.duration."
        )
    for what, count, limit in (
        ("requests in a trial", heaviest.requests, MAX_REQUESTS),
        ("levels", len(rates), MAX_LEVELS),
    ):
        if count > limit:
            raise StackmeterError(
                f"Plan {name} has {count} {what}, and the limit is {limit}. "
                "Ask for fewer with comparison.rate and comparison.duration."
            )
    return Levels([*rates], min(load.max_users or USERS_FOR_ARRIVALS, heaviest.requests))
