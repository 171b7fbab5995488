"""Choose a plan's levels: by the user's keys, else by Taurus's, else by its own thread groups."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from stackmeter.config.comparison import MAX_REQUESTS, MAX_SECONDS, LoadKeys
from stackmeter.config.load_choice import fixed_users, joined, open_model, timed_users
from stackmeter.config.loads import ArrivalRate, FixedUsers, Load
from stackmeter.errors import StackmeterError
from stackmeter.jmeter.expressions import remedy_for, undefined_variables
from stackmeter.jmeter.groups import Group, run_consecutively
from stackmeter.jmeter.jmx import Node, http_samplers
from stackmeter.jmeter.variables import Variables

DEFAULT_REQUESTS = 1000
# A comparison has at least six trials of each target, where a test has one long one.
LONGEST_TRIAL_SECONDS = 10


@dataclass(frozen=True)
class TaurusLoad:
    """The keys of one `execution` entry by which Taurus would rewrite the thread groups."""

    concurrency: int | None = None
    iterations: int | None = None  # of each user
    hold_for: float | None = None
    throughput: float | None = None  # requests a second


@dataclass(frozen=True)
class Shape:
    """What a plan says about its own load."""

    name: str
    tree: Node
    variables: Variables
    groups: Sequence[Group]  # without setUp and tearDown
    groups_are_levels: bool
    has_barrier: bool

    @property
    def least_users(self) -> int:
        return len(self.groups) if self.has_barrier and not self.groups_are_levels else 1

    def load(self, keys: LoadKeys, taurus: Sequence[TaurusLoad]) -> Load:
        load: Load
        if keys.capacity or keys.rate:
            load = self._open(keys)
        else:
            load = joined(self.name, [self._by(keys, each) for each in taurus or [TaurusLoad()]])
        levels = load.levels if isinstance(load, FixedUsers) else ()
        if (fewest := min((each.users for each in levels), default=load.max_users)) < (
            self.least_users
        ):
            raise StackmeterError(
                f"Plan {self.name} has {self.least_users} thread groups, and each needs a user, "
                f"but a level has only {fewest}. Raise comparison.users or comparison.max-users."
            )
        return load

    def _by(self, keys: LoadKeys, taurus: TaurusLoad) -> FixedUsers | ArrivalRate:
        if rates := self._rates(keys, taurus):
            # Long enough for one arrival of the rarest group.
            rarest = min(math.ceil(round(1 / min(rates), 6)), MAX_SECONDS)
            seconds = keys.duration or [max(_trial_seconds(taurus.hold_for), rarest)]
            given = {"rate": [float(f"{sum(rates):.4g}")], "duration": seconds}
            most = keys.max_users or taurus.concurrency
            load = self._open(keys.model_copy(update=given | {"max_users": most}))
            assert isinstance(load, ArrivalRate)
            return load
        users = keys.users or ([taurus.concurrency] if taurus.concurrency else self._own_users())
        if keys.requests and keys.duration:
            raise StackmeterError(
                f"Plan {self.name}: a trial ends after comparison.requests or after "
                "comparison.duration. Remove one of the two."
            )
        if keys.requests:
            return fixed_users(self.name, keys, users, keys.requests)
        if keys.duration and not self.has_barrier:
            raise self._runs_unchanged("comparison.duration")
        if durations := keys.duration or self._duration(taurus):
            return timed_users(self.name, keys, users, durations)
        if taurus.iterations:
            requests = min(max(users) * taurus.iterations, MAX_REQUESTS)
            return fixed_users(self.name, keys, users, [requests])
        return fixed_users(
            self.name, keys, users, [max(self.own_requests or DEFAULT_REQUESTS, *users)]
        )

    def _rates(self, keys: LoadKeys, taurus: TaurusLoad) -> list[float]:
        """The iterations a second that Taurus's keys ask for, or else those of each group."""
        if keys.users or keys.requests:
            return []
        if taurus.throughput:
            return [taurus.throughput / self._requests_per_iteration()]
        if taurus.concurrency or taurus.iterations or not self.has_barrier:
            return []
        return [group.rate for group in self.groups if group.rate]

    def _open(self, keys: LoadKeys) -> Load:
        if not self.has_barrier:
            raise self._runs_unchanged("comparison.rate and comparison.capacity")
        if timer := next((n for n in self.tree.descendants() if n.kind == "SyncTimer"), None):
            raise StackmeterError(
                f"Plan {self.name}: the Synchronizing Timer '{timer.name}' would hold iterations "
                "back after they are due, so it cannot run at a rate. Disable it, or set "
                "comparison.users."
            )
        if self.least_users > 1 and run_consecutively(self.tree):
            raise StackmeterError(
                f"Plan {self.name} runs its thread groups one after another, so it has no one "
                "rate. Set comparison.users, or let the groups run side by side."
            )
        return open_model(self.name, keys, self.least_users)

    def _runs_unchanged(self, keys: str) -> StackmeterError:
        scheduled = next(group for group in self.groups if group.stage is None)
        return StackmeterError(
            f"Plan {self.name} runs unchanged, since '{scheduled.name}' has a schedule of its "
            f"own, which {keys} cannot change. Make that an ordinary thread group."
        )

    def _duration(self, taurus: TaurusLoad) -> list[float]:
        """Where a trial is to end by the clock."""
        if not self.has_barrier or (self.groups_are_levels and not taurus.hold_for):
            return []
        if taurus.iterations and (taurus.iterations < DEFAULT_REQUESTS or not taurus.hold_for):
            return []
        if taurus.hold_for:
            return [_trial_seconds(taurus.hold_for)]
        if all(group.loops for group in self.groups):
            return []
        if [group.kind for group in self.groups] == ["ThreadGroup"]:
            return []  # its trials have a count, which lets them be sliced
        return [_trial_seconds(max(group.seconds or 0 for group in self.groups))]

    def _own_users(self) -> list[int]:
        counts = [group.users for group in self.groups]
        if not self.has_barrier:
            return [sum(filter(None, counts)) or 1]
        for group in self.groups:
            for key in undefined_variables(group.node, self.variables) if not group.users else []:
                raise StackmeterError(
                    f"Plan {self.name}: the thread group '{group.name}' reads ${{{key}}}, which "
                    f"is not defined, so JMeter would start no user. {remedy_for(key)}"
                )
        if None in counts or not any(counts):
            raise StackmeterError(
                f"Plan {self.name}: its thread groups do not give a plain number of users. "
                "Set comparison.users, as in users: [10, 100]."
            )
        known = list(filter(None, counts))
        return sorted(set(known)) if self.groups_are_levels else [sum(known)]

    @property
    def own_requests(self) -> int | None:
        """A plan's `requests`, or else its threads times their loops."""
        count = self.variables.count
        if stated := count("${requests}") or count("${__P(requests,)}"):
            return stated
        iterations = sum((group.users or 0) * (group.loops or 0) for group in self.groups)
        # One user and one loop is what a new thread group says: nobody chose it.
        return iterations if iterations > 1 else None

    def _requests_per_iteration(self) -> float:
        """As far as the plan shows it, over all its groups."""
        groups = self.groups[:1] if self.groups_are_levels else self.groups
        weights = [(group.users or 1) * (group.loops or 1) for group in groups]
        counts = [self._requests_in(group.node) for group in groups]
        return sum(map(math.prod, zip(weights, counts, strict=True))) / sum(weights) or 1

    def _requests_in(self, node: Node) -> float:
        if node.kind == "OnceOnlyController":
            return 0
        own = len([child for child in http_samplers(node) if child in node.children])
        loops = self.variables.count(node.get("LoopController.loops")) or 1
        return loops * (own + sum(map(self._requests_in, node.children)))


def _trial_seconds(asked: float | None) -> float:
    return min(asked or LONGEST_TRIAL_SECONDS, LONGEST_TRIAL_SECONDS)
