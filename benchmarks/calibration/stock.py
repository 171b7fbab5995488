"""The paper's method in stock Taurus: cold servers, shared cores, and one execution per figure."""

from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from benchmarks.calibration.lab import PATHS, Kept, bzt, kept, serving
from stackmeter.samples.recorded import read_trial_samples
from stackmeter.samples.table import tally
from stackmeter.tools.jmeter import JMETER_VERSION, jmeter_home
from stackmeter.tools.toolbox import require


def stock_config(executions: list[dict[str, Any]]) -> dict[str, Any]:
    path = {"PATH": require(["java"]).env["PATH"]}
    jmeter = {
        "path": str(jmeter_home() / "bin" / "jmeter"),
        "version": JMETER_VERSION,
        "detect-plugins": False,
    }
    return {
        "execution": [execution | {"env": path} for execution in executions],
        "modules": {"jmeter": jmeter, "local": {"sequential": True}},
    }


def run_stock(
    folder: Path, targets: Sequence[object], plan: str, users: Sequence[int], requests: int
) -> Kept:
    if done := kept(folder):
        return done
    with serving(targets, pinned=False) as addresses:
        executions = [
            {
                "concurrency": level,
                "iterations": requests // level,
                "scenario": {"requests": [address.url + PATHS[plan]], "retrieve-resources": False},
            }
            for address in addresses
            for level in users
        ]
        return bzt(folder, stock_config(executions))


def stock_rates(run: Kept) -> list[float]:
    """One for each execution, in order."""
    rates: list[float] = []
    for number in count():
        file = run.folder / "taurus" / (f"kpi-{number}.jtl" if number else "kpi.jtl")
        if not file.exists():
            break
        counts = tally(read_trial_samples(file.read_bytes()))
        rates.append((counts.requests - counts.failed) / (counts.seconds or 0))
    return rates
