"""The true ratios between stacks, from plain wrk and servers warmed for a minute.

None of stackmeter's measuring or statistics is used here. It only starts the servers.
"""

import csv
import json
import math
import random
import re
import signal
import subprocess
import time
from collections import defaultdict
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from statistics import fmean, geometric_mean, stdev

import psutil
from scipy.stats import t as student

from benchmarks.calibration.lab import CORES, PATHS, serving, wrk_program
from stackmeter.bundled import bundled
from stackmeter.errors import StackmeterError
from stackmeter.measuring.cores import pinned_to

TURN_SECONDS = 0.3
# A stack has at least this many turns at a plan, and more until it has used its seconds.
LEAST_TURNS, SECONDS_EACH = 25, 30
# With three plans, four sweeps are a minute of load. The pauses let a runtime finish compiling.
WARM_SECONDS, WARM_SWEEPS, MORE_SWEEPS = 5, 4, {"jersey": 9}

_SCRIPT = Path(__file__).with_name("reference.lua")


@dataclass(frozen=True)
class Truth:
    """A stack's rate over the baseline's, as a geometric mean of the levels."""

    ratio: float
    low: float
    high: float
    alternations: int
    rates: list[float]  # at each level
    baseline_rates: list[float]


def reference(folder: Path, stacks: list[str], levels: list[int]) -> dict[tuple[str, str], Truth]:
    """By plan and stack, against the first. The 95% interval is for one start of each server."""
    folder.mkdir(parents=True, exist_ok=True)
    if missing := [plan for plan in PATHS if not (folder / f"{plan}.json").exists()]:
        _measure(folder, missing, stacks, levels)
    rounds = {plan: json.loads((folder / f"{plan}.json").read_bytes()) for plan in PATHS}
    return {
        (plan, stack): _truth(rounds[plan][stack], rounds[plan][stacks[0]])
        for plan in PATHS
        for stack in stacks[1:]
    }


def _truth(rounds: list[list[float]], baseline: list[list[float]]) -> Truth:
    baseline = baseline[: len(rounds)]
    logs = [
        math.log(geometric_mean(own) / geometric_mean(other))
        for own, other in zip(rounds, baseline, strict=True)
    ]
    reach = student.ppf(0.975, len(logs) - 1) * stdev(logs) / math.sqrt(len(logs))
    ratio, low, high = (math.exp(fmean(logs) + offset) for offset in (0, -reach, reach))
    own, other = ([*map(geometric_mean, zip(*each, strict=True))] for each in (rounds, baseline))
    return Truth(ratio, low, high, len(rounds) * len(own), own, other)


def _measure(folder: Path, plans: list[str], stacks: list[str], levels: list[int]) -> None:
    files = {plan: _write_paths(folder, plan) for plan in PATHS}
    sweeps = {stack: MORE_SWEEPS.get(stack, WARM_SWEEPS) for stack in stacks}
    with serving(stacks) as addresses:
        urls = {stack: address.url for stack, address in zip(stacks, addresses, strict=True)}
        for left in range(max(sweeps.values()), 0, -1):
            for file in files.values():
                for stack in (stack for stack in stacks if sweeps[stack] >= left):
                    steady_rate(urls[stack], file, 32, WARM_SECONDS)
        for plan in plans:
            for url in urls.values():
                steady_rate(url, files[plan], 32, 1)  # its last load was another plan's
            (folder / f"{plan}.json").write_text(json.dumps(_alternate(urls, files[plan], levels)))


def _write_paths(folder: Path, plan: str) -> Path:
    paths = [PATHS[plan]]
    if plan == "record":
        with bundled("data", "record-ids.csv").open(encoding="utf-8") as rows:
            paths = [f"/records/{row['id']}" for row in csv.DictReader(rows)]
    file = folder / f"{plan}.txt"
    file.write_text("\n".join(paths))
    return file


def _alternate(
    urls: dict[str, str], paths: Path, levels: list[int]
) -> dict[str, list[list[float]]]:
    """For each stack, the rates of its rounds at each level."""
    dice, stacks = random.Random(1), list(urls)
    rounds: dict[str, list[list[float]]] = defaultdict(list)
    spent = dict.fromkeys(stacks, 0.0)
    while len(stacks) > 1:
        for stack in stacks:
            rounds[stack].append([])
        for users in levels:
            for stack in dice.sample(stacks, len(stacks)):
                began = time.monotonic()
                rounds[stack][-1].append(steady_rate(urls[stack], paths, users, TURN_SECONDS))
                spent[stack] += time.monotonic() - began
        if len(rounds[stacks[0]]) * len(levels) >= LEAST_TURNS:
            stacks[1:] = [stack for stack in stacks[1:] if spent[stack] < SECONDS_EACH]
    return rounds


def steady_rate(url: str, paths: Path, users: int, seconds: float) -> float:
    """Answers a second, with every connection accepted and busy."""
    # Each turn begins elsewhere in the file, or short turns would ask only for its first rows.
    rows = paths.read_text().split("\n")
    place = random.randrange(len(rows))
    paths.write_text("\n".join(rows[place:] + rows[:place]))
    options = ["-t1", f"-c{users}", "-d120s", "--timeout", "60s", "-s", str(_SCRIPT)]
    command = [wrk_program(), *options, url, "--", str(paths), str(users), str(seconds)]
    pipe = subprocess.PIPE
    with (
        pinned_to(CORES.generator),
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as wrk,
    ):
        assert wrk.stdin and wrk.stderr
        said = wrk.stderr.readline()
        if said == "connected\n":
            _queue_behind(url, rows[0])
            print(file=wrk.stdin, flush=True)
            said = wrk.stderr.readline()
            wrk.send_signal(signal.SIGINT)
        summary, _ = wrk.communicate()
    if not re.fullmatch(r"[\d.]+\n", said) or re.search("Socket errors|Non-2xx", summary):
        raise StackmeterError(f"The reference failed on {paths.stem} at {url}:\n{said}{summary}")
    _queue_behind(url, rows[0])  # the server still has the last request of each connection
    for _ in range(20):
        busy = psutil.cpu_percent(0.03, percpu=True)
        if all(busy[core] < 50 for core in CORES.targets or range(len(busy))):
            break
    return float(said)


def _queue_behind(url: str, path: str) -> None:
    """A new connection is answered only after the earlier ones have been accepted and served."""
    with closing(HTTPConnection(url.removeprefix("http://"), timeout=60)) as connection:
        connection.request("GET", path)
        connection.getresponse().read()
