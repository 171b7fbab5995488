"""The most that one JMeter can send from the generator's cores, to a very fast server."""

import time
from pathlib import Path
from typing import Any

from benchmarks.calibration.lab import CORES, JMETER_ALONE, bzt, comparison_config, serving, wrk
from benchmarks.calibration.stock import stock_config
from stackmeter.bundled import bundled
from stackmeter.measuring.cores import pinned_to
from stackmeter.samples.recorded import read_trial_samples
from stackmeter.samples.table import tally

USERS = 10
_BARE = dict.fromkeys(
    ["store-cache", "store-cookie", "retrieve-resources", "use-dns-cache-mgr"], False
)


def ceiling(folder: Path, requests: int) -> str:
    with serving(["aspnet"]) as (address,):
        for _ in range(4):  # .NET compiles its next tier only in a pause
            wrk(address, "page", USERS, seconds=5)
            time.sleep(3)
        rates = {"wrk": wrk(address, "page", USERS, seconds=3)}
        one_level = {f"users{level}": 0 for level in range(2, 6)} | {"port": address.port}
        one_level["requests"] = requests
        page = {"script": str(bundled("plans", "page.jmx")), "properties": one_level}
        bare = _BARE | {"requests": [f"{address.url}/page"]}
        load = {"concurrency": USERS, "iterations": requests // USERS}
        rates["page.jmx, stock Taurus"] = _stock(folder / "stock-page", {"scenario": page})
        rates["one bare sampler, stock Taurus"] = _stock(
            folder / "stock", load | {"scenario": bare}
        )
        for name, scenario in (("page.jmx", page), ("one bare sampler", {"requests": ["/page"]})):
            place = folder / name
            config = comparison_config(place, [], targets=[address.url], users=USERS, requests=5000)
            config["comparison"] |= JMETER_ALONE
            run = bzt(place, config | {"execution": [{"scenario": _BARE | scenario}]})
            rates[f"{name}, stackmeter"] = run.results.totals[0].throughput.value or 0
    return "\n".join(f"{name}: {rate:.0f} requests a second" for name, rate in rates.items())


def _stock(folder: Path, execution: dict[str, Any]) -> float:
    """The rate in the last third of a run, when its JVM is as warm as it gets."""
    with pinned_to(CORES.generator):
        bzt(folder, stock_config([execution]))
    samples = read_trial_samples((folder / "taurus" / "kpi.jtl").read_bytes())
    counts = tally(samples.tail(samples.height // 3))
    return (counts.requests - counts.failed) / (counts.seconds or 0)
