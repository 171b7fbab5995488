"""Pairs of servers, of which the second has a habit that real services have, and loses by it."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.calibration.lab import VERDICT_ONLY

USERS = 10


@dataclass(frozen=True)
class Habit:
    program: str
    main: dict[str, object]
    changes: dict[str, object]  # to the environment, in the branch
    keys: int = 0  # how many different items are asked for, in turn
    flags: list[str] = field(default_factory=list)  # Node's, in the branch

    @property
    def paths(self) -> list[str]:
        return [f"/item/{key}" for key in range(self.keys)] or ["/item"]

    def targets(self, *, twins: bool = False) -> list[dict[str, Any]]:
        branch = server("branch", self.main | self.changes, self.program, self.flags)
        main = branch | {"name": "main"} if twins else server("main", self.main, self.program)
        return [main, branch]

    def config(self, folder: Path, *, twins: bool = False) -> dict[str, Any]:
        """A gate that allows a loss of 10%. Its data file is written to `folder`."""
        scenario: dict[str, Any] = {"requests": self.paths[:1]}
        if self.keys:
            folder.mkdir(parents=True, exist_ok=True)
            (file := folder / "keys.csv").write_text(
                "\n".join(map(str, ["key", *range(self.keys)]))
            )
            request = {"url": "/item/${key}", "label": "item"}
            scenario = {"requests": [request], "data-sources": [str(file)]}
        comparison = {"targets": self.targets(twins=twins), "users": USERS, "requests": 1000}
        comparison |= {"fail-if-worse": {"throughput": "10%"}, "max-time": "60s"} | VERDICT_ONLY
        return {"comparison": comparison, "execution": [{"scenario": scenario}]}


def server(
    name: str, env: dict[str, object], program: str = "known.mjs", flags: list[str] | None = None
) -> dict[str, Any]:
    command = ["node", *(flags or []), str(Path(__file__).with_name(program))]
    return {"name": name, "command": command, "tools": ["node"], "env": env}


_KNOWN, _HELD_OUT = "known.mjs", "held-out.mjs"
KNOWN = {
    "bucket": Habit(_KNOWN, {"WORK": 30}, {"HABIT": "bucket", "SHARE": 0.45, "BURST": 1200}),
    "cache": Habit(_KNOWN, {"HABIT": "cache", "SIZE": 60000, "MISS": 3}, {"SIZE": 12000}, 50000),
    "pause": Habit(_KNOWN, {}, {"HABIT": "pause", "EVERY": 20000, "MS": 400}),
    "batch": Habit(_KNOWN, {"WORK": 20}, {"HABIT": "batch", "DEFERRED": 20, "MS": 2000}),
    "stall": Habit(_KNOWN, {}, {"HABIT": "stall", "EVERY": 1000, "MS": 1000}),
}
HELD_OUT = {
    "heap": Habit(
        _HELD_OUT,
        {"HABIT": "heap", "WORK": 10, "RECORDS": 400_000, "CHURN": 30},
        {},
        flags=["--max-old-space-size=80", "--max-semi-space-size=1"],
    ),
    "lock": Habit(_HELD_OUT, {"WORK": 10}, {"HABIT": "lock", "FRESH_MS": 1200, "RELOAD_MS": 800}),
    "log": Habit(_HELD_OUT, {"HABIT": "log", "LINES": 20_000}, {"FLUSH": 1}),
    "writer": Habit(_HELD_OUT, {"WORK": 20}, {"HABIT": "writer", "BACKLOG": 2000, "HASHES": 800}),
    "throttle": Habit(
        _HELD_OUT,
        {"HABIT": "throttle", "WORK": 20, "QUOTA_MS": 1000, "PERIOD_MS": 100},
        {"QUOTA_MS": 50},
    ),
}
# A rule was written for each of these, so they test nothing new.
MENDED = {
    "expiry": Habit(
        _HELD_OUT,
        {"HABIT": "expiry", "WORK": 10, "KEYS": 100, "MISS": 200, "TTL_MS": 10**7},
        {"TTL_MS": 1000},
    ),
    "pool": Habit(
        _HELD_OUT, {"HABIT": "pool", "SIZE": 1000, "QUERY_MS": 2, "RESET_MS": 100}, {"SIZE": 200}
    ),
}
