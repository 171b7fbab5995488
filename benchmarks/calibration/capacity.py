"""The capacity search on servers whose capacity is known, and on one that outruns the generator."""

import sys
from pathlib import Path

from benchmarks.calibration.lab import Kept, bzt, comparison_config, kept

OBJECTIVE = {"p99": "100ms", "failures": "1%"}


def known_server(name: str, capacity: float, **env: object) -> dict[str, object]:
    command = [sys.executable, str(Path(__file__).with_name("known_server.py"))]
    settings = {key: str(value) for key, value in {"CAPACITY": capacity, **env}.items()}
    return {"name": name, "command": command, "env": settings}


def capacity(folder: Path, rates: list[int]) -> str:
    lines = []
    for rate in rates:
        run = _search(folder / str(rate), known_server("known", rate), "/")
        found = run.results.capacities[0].rate.value or 0
        lines.append(f"A capacity of {rate}: {_finding(run)}, {found / rate - 1:+.1%}.")
    fast = _search(folder / "fast", "aspnet", "/page")
    return "\n".join([*lines, f"ASP.NET Core's page: {_finding(fast)}."])


def _search(folder: Path, target: object, path: str) -> Kept:
    config = comparison_config(folder, [], targets=[target], capacity=OBJECTIVE)
    return kept(folder) or bzt(folder, config | {"execution": [{"scenario": {"requests": [path]}}]})


def _finding(run: Kept) -> str:
    found = run.results.capacities[0]
    reach = "or more" if found.at_least else f"({found.rate.low:.0f} to {found.rate.high:.0f})"
    return f"{found.rate.value:.0f} {reach} in {run.seconds:.0f} s"
