"""True ratios, from plain wrk in long stretches of unbroken load.

None of stackmeter's measuring or statistics is used here. It only starts the servers.
"""

import json
import math
import re
import signal
import subprocess
import tempfile
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from statistics import fmean, geometric_mean, variance
from typing import Any

from scipy.stats import t as student

from benchmarks.calibration.lab import CORES, serving, wrk_program
from stackmeter.errors import StackmeterError
from stackmeter.measuring.cores import pinned_to

# What a server saved up while it rested is spent in the untimed seconds, and so is what the
# server before it had left undone.
UNTIMED_SECONDS, TIMED_SECONDS = 3, 4

_SCRIPT = Path(__file__).with_name("reference.lua")


@dataclass(frozen=True)
class Truth:
    """A target's rate over the baseline's, with a 95% interval for one start of each."""

    ratio: float
    low: float
    high: float
    rates: tuple[float, float]  # the baseline's and its own, as a geometric mean of the levels
    rounds: int
    taken: str

    def __str__(self) -> str:
        return f"{self.ratio:.3g} ({self.low:.3g} to {self.high:.3g})"

    @property
    def in_full(self) -> str:
        return (
            f"{self}: {self.rates[1]:,.0f} against {self.rates[0]:,.0f} a second, "
            f"from {self.rounds} rounds that ended at {self.taken}"
        )


def reference(
    file: Path,
    targets: Sequence[object],
    paths: Sequence[str],
    levels: Sequence[int],
    rounds: int,
    warm_seconds: float = 2,
) -> list[Truth]:
    """For each target after the first. Only the rounds that `file` lacks are run."""
    saved: list[dict[str, Any]] = json.loads(file.read_bytes()) if file.exists() else []
    if len(saved) < rounds:
        file.parent.mkdir(parents=True, exist_ok=True)
        with serving(targets) as addresses:
            urls = [address.url for address in addresses]
            for url in urls:
                unbroken_rate(url, paths, 32, 0, warm_seconds)
            while len(saved) < rounds:
                order = urls[::-1] if len(saved) % 2 else urls
                rates = [{url: unbroken_rate(url, paths, n) for url in order} for n in levels]
                by_target = [[level[url] for level in rates] for url in urls]
                saved.append({"rates": by_target, "taken": time.strftime("%Y-%m-%d %H:%M")})
                file.write_text(json.dumps(saved))
    baseline, *others = zip(*(each["rates"] for each in saved), strict=True)
    return [truth_of(baseline, own, saved[-1]["taken"]) for own in others]


def truth_of(baseline: Sequence[list[float]], own: Sequence[list[float]], taken: str) -> Truth:
    """Each has a row for each round, with its rate at each level. A level's ratio is of sums."""
    old, new = ([*zip(*rounds, strict=True)] for rounds in (baseline, own))
    rates = geometric_mean(map(fmean, old)), geometric_mean(map(fmean, new))
    scatter = fmean(
        variance(math.log(b / a) for a, b in zip(*level, strict=True))
        for level in zip(old, new, strict=True)
    )
    error = math.sqrt(scatter / len(own) / len(new))
    reach = math.exp(student.ppf(0.975, (len(own) - 1) * len(new)) * error)
    ratio = rates[1] / rates[0]
    return Truth(ratio, ratio / reach, ratio * reach, rates, len(own), taken)


def unbroken_rate(
    url: str,
    paths: Sequence[str],
    users: int,
    untimed: float = UNTIMED_SECONDS,
    timed: float = TIMED_SECONDS,
) -> float:
    """Answers a second, with every connection accepted and busy."""
    options = ["-t1", f"-c{users}", "-d600s", "--timeout", "60s", "-s", str(_SCRIPT)]
    pipe = subprocess.PIPE
    with tempfile.NamedTemporaryFile("w") as file, pinned_to(CORES.generator):
        print(*paths, sep="\n", file=file, flush=True)
        command = [wrk_program(), *options, url, "--", file.name, str(untimed), str(timed)]
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as wrk:
            assert wrk.stdin and wrk.stderr
            said = wrk.stderr.readline()
            if said == "connected\n":
                _queue_behind(url, paths[0])
                print(file=wrk.stdin, flush=True)
                said = wrk.stderr.readline()
                wrk.send_signal(signal.SIGINT)
            summary, _ = wrk.communicate()
    if not re.fullmatch(r"[\d.]+\n", said) or re.search("Socket errors|Non-2xx", summary):
        raise StackmeterError(f"The reference failed at {url}{paths[0]}:\n{said}{summary}")
    _queue_behind(url, paths[0])  # the server still has the last request of each connection
    return float(said)


def _queue_behind(url: str, path: str) -> None:
    """A new connection is answered only after the earlier ones have been accepted and served."""
    with closing(HTTPConnection(url.removeprefix("http://"), timeout=60)) as connection:
        connection.request("GET", path)
        connection.getresponse().read()
