"""The three kinds of load, and the levels at which their trials run.

Each kind is run by its file in `measuring/loads/`, and presented by its file in `report/loads/`.
"""

from dataclasses import dataclass

from pydantic import BaseModel

from stackmeter.config.objective import Objective


class Level(BaseModel, frozen=True):
    """`requests` iterations of the workload, shared out among `users`."""

    users: int
    requests: int

    @property
    def key(self) -> tuple[float, float]:
        """Sorts levels from the lightest to the heaviest."""
        return self.users, self.requests

    def __str__(self) -> str:
        users = "1 user" if self.users == 1 else f"{self.users} users"
        return f"{users}, {self.requests} requests"


class TimedLevel(BaseModel, frozen=True):
    """`users` begin iterations of the workload for `duration` seconds, and finish the last."""

    users: int
    duration: float

    @property
    def requests(self) -> int:
        """The fewest that a trial can have."""
        return self.users

    @property
    def key(self) -> tuple[float, float]:
        return self.users, self.duration

    def __str__(self) -> str:
        users = "1 user" if self.users == 1 else f"{self.users} users"
        return f"{users} for {self.duration:g} s"


class Rate(BaseModel, frozen=True):
    """`rate` iterations of the workload start each second, for `duration` seconds."""

    rate: float
    duration: float

    @property
    def users(self) -> None:
        """No fixed number of users is behind a rate."""

    @property
    def requests(self) -> int:
        return max(1, round(self.rate * self.duration))

    @property
    def key(self) -> tuple[float, float]:
        return self.rate, self.duration

    def __str__(self) -> str:
        return f"{self.rate:g} a second for {self.duration:g} s"


AnyLevel = Level | Rate | TimedLevel


@dataclass(frozen=True)
class FixedUsers:
    """A closed model: each user waits for an answer before it sends its next request."""

    levels: tuple[Level | TimedLevel, ...]
    by_latency: bool = False  # targets are judged by latency, not by throughput

    @property
    def max_users(self) -> int:
        return max(level.users for level in self.levels)


@dataclass(frozen=True)
class ArrivalRate:
    """An open model: iterations start at a fixed rate, whether or not earlier ones have ended."""

    levels: tuple[Rate, ...]
    max_users: int


@dataclass(frozen=True)
class CapacitySearch:
    """A search for the highest arrival rate that meets an objective. It finds its own levels."""

    objective: Objective
    max_users: int
    max_rate: float | None = None  # where the user set one
    duration: float | None = None  # of a trial, where the user set one
    levels: tuple[()] = ()


Load = FixedUsers | ArrivalRate | CapacitySearch
