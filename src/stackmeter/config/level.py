"""A level: how much load one trial applies."""

from pydantic import BaseModel, ConfigDict


class Level(BaseModel):
    """`requests` passes through the workload, shared out among `users`."""

    model_config = ConfigDict(frozen=True)

    users: int
    requests: int

    @property
    def key(self) -> tuple[float, float]:
        """Sorts levels from the lightest to the heaviest."""
        return self.users, self.requests

    def __str__(self) -> str:
        users = "1 user" if self.users == 1 else f"{self.users} users"
        return f"{users}, {self.requests} requests"


class Rate(BaseModel):
    """`rate` passes through the workload fall due each second, for `duration` seconds."""

    model_config = ConfigDict(frozen=True)

    rate: float
    duration: float

    @property
    def users(self) -> None:
        """No crowd of a fixed size is behind a rate."""

    @property
    def requests(self) -> int:
        return max(1, round(self.rate * self.duration))

    @property
    def key(self) -> tuple[float, float]:
        return self.rate, self.duration

    def __str__(self) -> str:
        return f"{self.rate:g} a second for {self.duration:g} s"


AnyLevel = Level | Rate
