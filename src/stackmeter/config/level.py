"""A level: how much load one trial applies."""

from pydantic import BaseModel, ConfigDict


class Level(BaseModel):
    """`requests` passes through the workload, shared out among `users`."""

    model_config = ConfigDict(frozen=True)

    users: int
    requests: int

    def __str__(self) -> str:
        users = "1 user" if self.users == 1 else f"{self.users} users"
        return f"{users}, {self.requests} requests"
