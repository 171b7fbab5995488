"""Time `stackmeter report` beside `jmeter -g`, and see how its time and memory grow.

    python benchmarks/result_files.py [--samples 2000000] [--large 20000000] [--xml 1000000]

Both programs read the same seeded file from start to finished report, as commands. The files go
to a temporary folder (about 130 MB for a million CSV samples) and are removed afterwards.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np
import polars as pl
import psutil

from stackmeter.tools.jmeter import jmeter_home

LEAST_SPEEDUP = 10
MOST_BYTES = 2e9
_BATCH = 200_000
_RATE, _USERS, _LABELS, _FAILING = 2000, 200, 10, 0.01
_XML_ATTRIBUTES = {
    "t": "elapsed",
    "lt": "Latency",
    "ts": "timeStamp",
    "s": "success",
    "lb": "label",
    "rc": "responseCode",
    "rm": "responseMessage",
    "tn": "threadName",
    "by": "bytes",
    "na": "allThreads",
}


@dataclass(frozen=True)
class Cost:
    seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.peak_bytes / 1e6:7,.0f} MB"


def batches(samples: int) -> Iterator[pl.DataFrame]:
    """Rows with the seventeen columns that JMeter saves by default."""
    random = np.random.default_rng(1)
    for first in range(0, samples, _BATCH):
        count = min(_BATCH, samples - first)
        fine = pl.col("fine")
        yield pl.DataFrame(
            {
                "end": 1_700_000_000_000 + np.arange(first, first + count) * 1000 // _RATE,
                "elapsed": random.lognormal(4.2, 0.7, count).astype(int),
                "page": random.integers(_LABELS, size=count),
                "user": random.integers(1, _USERS + 1, count),
                "fine": random.random(count) >= _FAILING,
                "bytes": random.integers(800, 30_000, count),
            }
        ).select(
            timeStamp=pl.col("end") - pl.col("elapsed"),
            elapsed="elapsed",
            label=pl.format("Page {}", "page"),
            responseCode=pl.when(fine).then(200).otherwise(503),
            responseMessage=pl.when(fine).then(pl.lit("OK")).otherwise(pl.lit("Unavailable")),
            threadName=pl.format("Thread Group 1-{}", "user"),
            dataType=pl.lit("text"),
            success=fine,
            failureMessage=None,
            bytes="bytes",
            sentBytes=130,
            grpThreads=_USERS,
            allThreads=_USERS,
            URL=pl.format("http://127.0.0.1:8080/pages/{}", "page"),
            Latency="elapsed",
            IdleTime=0,
            Connect=0,
        )


def write_csv(path: Path, samples: int) -> None:
    with path.open("wb") as file:
        for number, batch in enumerate(batches(samples)):
            batch.write_csv(file, include_header=number == 0)


def write_xml(path: Path, samples: int) -> None:
    attributes = " ".join(f'{name}="{{}}"' for name in _XML_ATTRIBUTES)
    element = pl.format(f"<httpSample {attributes}/>", *_XML_ATTRIBUTES.values())
    with path.open("wb", buffering=0) as file:
        file.write(b'<?xml version="1.0" encoding="UTF-8"?>\n<testResults version="1.2">\n')
        for batch in batches(samples):
            batch.select(element).write_csv(file, include_header=False, quote_style="never")
        file.write(b"</testResults>\n")


def cost_of(command: Sequence[str | Path], folder: Path) -> Cost:
    """Memory is the kernel's high-water mark, read as the command runs.

    The mark that `wait4` gives would include this script's own, inherited at the fork.
    """
    began, peak = time.perf_counter(), 0
    with (folder / "output.log").open("w+") as log:
        process = psutil.Popen(command, cwd=folder, stdout=log, stderr=subprocess.STDOUT)
        while process.poll() is None:
            time.sleep(0.02)
            peak = max(peak, _high_water_mark(process.pid))
        if process.returncode:
            log.seek(0)
            sys.exit(f"{command[0]} failed:\n{log.read()}")
    return Cost(time.perf_counter() - began, peak)


def _high_water_mark(pid: int) -> int:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next((int(line.split()[1]) * 1024 for line in lines if line.startswith("VmHWM")), 0)


def report_cost(file: Path, samples: int, repeats: int) -> Cost:
    """The median time, and the most memory, of reports that counted every sample."""
    out = file.parent / "report"
    command = [Path(sys.executable).with_name("stackmeter"), "report", file, "-o", out]
    costs = [cost_of([*map(str, command)], file.parent) for _ in range(repeats)]
    counted = json.loads((out / "results.json").read_bytes())["totals"][0]["requests"]
    if counted != samples:
        sys.exit(f"stackmeter counted {counted:,} of {samples:,} samples")
    cost = Cost(median(each.seconds for each in costs), max(each.peak_bytes for each in costs))
    print(f"stackmeter report {samples:>12,} {file.suffix[1:].upper()} samples {cost}", flush=True)
    return cost


def dashboard_cost(file: Path, samples: int) -> Cost:
    out = file.parent / "dashboard"
    cost = cost_of([jmeter_home() / "bin" / "jmeter", "-g", file, "-o", out], file.parent)
    counted = json.loads((out / "statistics.json").read_bytes())["Total"]["sampleCount"]
    if counted != samples:
        sys.exit(f"JMeter counted {counted:,} of {samples:,} samples")
    print(f"jmeter -g         {samples:>12,} CSV samples {cost}", flush=True)
    return cost


def findings(options: argparse.Namespace, folder: Path) -> Iterator[tuple[str, bool]]:
    csv, xml = folder / "samples.csv", folder / "samples.xml"
    write_csv(csv, options.samples)
    ours = report_cost(csv, options.samples, options.repeats)
    speedup = dashboard_cost(csv, options.samples).seconds / ours.seconds
    yield f"{speedup:.1f} times as fast as jmeter -g (at least 10)", speedup >= LEAST_SPEEDUP
    if options.large:
        write_csv(csv, options.large)
        large = report_cost(csv, options.large, options.repeats)
        rows, longer = options.large / options.samples, large.seconds / ours.seconds
        yield f"{rows:g} times the rows took {longer:.1f} times as long (no more)", longer <= rows
        yield _memory("the large CSV file", large, ours)
    if options.xml:
        costs = []
        for samples in options.xml // 10, options.xml:
            write_xml(xml, samples)
            costs.append(report_cost(xml, samples, 1))
        yield _memory("ten times the XML", costs[1], costs[0])


def _memory(what: str, large: Cost, small: Cost) -> tuple[str, bool]:
    growth, gigabytes = large.peak_bytes / small.peak_bytes, large.peak_bytes / 1e9
    text = f"{what} took {growth:.2f} times the memory: {gigabytes:.2f} GB (under 2)"
    return text, large.peak_bytes < MOST_BYTES


def main() -> None:
    parser = argparse.ArgumentParser(description="Benchmark the reading of result files.")
    parser.add_argument("--samples", type=int, default=2_000_000, help="read by both programs")
    parser.add_argument("--large", type=int, default=20_000_000, help="0 skips it")
    parser.add_argument("--xml", type=int, default=1_000_000, help="0 skips it")
    parser.add_argument("--repeats", type=int, default=3, help="of each CSV report")
    options = parser.parse_args()
    jmeter_home()  # fetched before anything is timed
    print(f"{len(os.sched_getaffinity(0))} cores")
    with tempfile.TemporaryDirectory(prefix="result-files-") as folder:
        found = list(findings(options, Path(folder)))
    for text, met in found:
        print(f"{'met   ' if met else 'MISSED'} {text}")
    sys.exit(0 if all(met for _, met in found) else 1)


if __name__ == "__main__":
    main()
