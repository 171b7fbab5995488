"""Work out a plan's load from the keys that the user set, and refuse one that cannot be run."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

from stackmeter.config.comparison import MAX_LEVELS, MAX_REQUESTS, MAX_USERS, LoadKeys
from stackmeter.config.loads import (
    AnyLevel,
    ArrivalRate,
    CapacitySearch,
    FixedUsers,
    Level,
    Rate,
    TimedLevel,
)
from stackmeter.config.objective import Capacity
from stackmeter.console import console, printable
from stackmeter.errors import StackmeterError

RATE_SECONDS = 10.0
USERS_FOR_ARRIVALS = 1000


def fixed_users(
    plan: str, keys: LoadKeys, users: Sequence[int], requests: Sequence[int]
) -> FixedUsers:
    """Every pairing of users and requests, from the lightest to the heaviest."""
    _refuse_max_users(plan, keys)
    most_users, fewest_requests = max(users), min(requests)
    if fewest_requests < most_users:
        raise StackmeterError(
            f"Plan {plan}: comparison.requests is {fewest_requests}, which leaves some of "
            f"{most_users} users with nothing to send. Raise comparison.requests to "
            f"{most_users} or more, or lower comparison.users."
        )
    pairs = product(sorted(users), sorted(requests))
    levels = tuple(Level(users=users, requests=requests) for users, requests in pairs)
    _check_size(plan, levels, "comparison.users and comparison.requests")
    return FixedUsers(levels, by_latency=keys.by_latency)


def timed_users(
    plan: str, keys: LoadKeys, users: Sequence[int], durations: Sequence[float]
) -> FixedUsers:
    _refuse_max_users(plan, keys)
    pairs = product(sorted(users), sorted(durations))
    levels = tuple(TimedLevel(users=users, duration=duration) for users, duration in pairs)
    _check_size(plan, levels, "comparison.users and comparison.duration")
    return FixedUsers(levels, by_latency=keys.by_latency)


def joined(plan: str, loads: Sequence[FixedUsers | ArrivalRate]) -> FixedUsers | ArrivalRate:
    """One load with the levels of them all, which must be of one kind."""
    levels = sorted({level for load in loads for level in load.levels}, key=lambda each: each.key)
    _check_size(plan, levels, "fewer entries under `execution`")
    if isinstance(first := loads[0], FixedUsers):
        return replace(first, levels=tuple(each for each in levels if not isinstance(each, Rate)))
    rates = tuple(each for each in levels if isinstance(each, Rate))
    return ArrivalRate(rates, max(load.max_users for load in loads))


def _refuse_max_users(plan: str, keys: LoadKeys) -> None:
    if keys.max_users:
        raise StackmeterError(
            f"Plan {plan}: comparison.max-users goes with comparison.rate or comparison.capacity. "
            "Add one of those, or remove it."
        )


def open_model(plan: str, keys: LoadKeys, least_users: int = 1) -> ArrivalRate | CapacitySearch:
    """For keys that hold `capacity` or `rate`."""
    if keys.judge_by == "throughput":
        raise StackmeterError(
            f"Plan {plan}: at a set rate every target that keeps up has the same throughput. "
            "Remove comparison.judge-by."
        )
    if keys.capacity and keys.percentile:
        raise StackmeterError(
            f"Plan {plan}: a capacity search is judged by the rate that it finds. Remove "
            "comparison.judge-by, and give the percentile in comparison.capacity."
        )
    winner = "capacity" if keys.capacity else "rate"
    if replaced := [k for k in ("users", "requests", "rate") if k != winner and getattr(keys, k)]:
        notice = f"Plan {plan}: comparison.{winner} takes the place of {' and '.join(replaced)}."
        console.print(printable(notice), style="dim")
    if keys.capacity:
        return _capacity_search(plan, keys, keys.capacity)
    return _arrival_rate(plan, keys, least_users)


def _capacity_search(plan: str, keys: LoadKeys, capacity: Capacity) -> CapacitySearch:
    if len(keys.duration or []) > 1:
        raise StackmeterError(f"Plan {plan}: a capacity search takes one comparison.duration.")
    return CapacitySearch(
        capacity.objective,
        keys.max_users or USERS_FOR_ARRIVALS,
        max_rate=capacity.max_rate if "max_rate" in capacity.model_fields_set else None,
        duration=keys.duration[0] if keys.duration else None,
    )


def _arrival_rate(plan: str, keys: LoadKeys, least_users: int) -> ArrivalRate:
    pairs = product(keys.rate or [], keys.duration or [RATE_SECONDS])
    levels = tuple(Rate(rate=rate, duration=duration) for rate, duration in pairs)
    lightest, heaviest = levels[0], levels[-1]
    if lightest.rate * lightest.duration < 1:
        raise StackmeterError(
            f"Plan {plan}: {lightest} is less than one request. Raise comparison.duration."
        )
    _check_size(plan, levels, "comparison.rate and comparison.duration")
    useful = max(heaviest.requests, least_users)
    return ArrivalRate(levels, min(keys.max_users or USERS_FOR_ARRIVALS, useful))


def _check_size(plan: str, levels: Sequence[AnyLevel], keys: str) -> None:
    for what, count, limit in (
        ("users", levels[-1].users or 0, MAX_USERS),
        ("requests in a trial", levels[-1].requests, MAX_REQUESTS),
        ("levels", len(levels), MAX_LEVELS),
    ):
        if count > limit:
            raise StackmeterError(
                f"Plan {plan} has {count} {what}, and the limit is {limit}. "
                f"Ask for fewer with {keys}."
            )
