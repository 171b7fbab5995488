"""What the experiments share: real runs kept in a folder, servers, and wrk."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from stackmeter.analysis.results import ComparisonRow, Results
from stackmeter.bundled import bundled
from stackmeter.config.target import resolve_targets
from stackmeter.errors import StackmeterError
from stackmeter.measuring.cores import choose_cores, pinned_to, usable_cores
from stackmeter.servers.address import Address
from stackmeter.servers.fleet import Fleet
from stackmeter.store.records import Trial
from stackmeter.store.run_folder import RunFolder
from stackmeter.tools.toolbox import require

CORES = choose_cores("split", usable_cores())
PATHS = {"page": "/page", "record": "/records/1", "fibonacci": "/fibonacci/25"}
VERDICT_ONLY = {"explain": False}  # the `why` experiment times what follows a failed gate
JMETER_ALONE = {"cross-check": False}  # for the experiments that are about JMeter's own trials


@dataclass(frozen=True)
class Kept:
    """A finished `bzt` command. An experiment that is started again goes on after these."""

    folder: Path
    status: int
    seconds: float
    peak_bytes: int = 0  # of the largest process: bzt, or a JMeter or server that it started
    lines: Sequence[tuple[float, str]] = ()  # of its output, each with the seconds until it came

    @cached_property
    def results(self) -> Results:
        return Results.model_validate_json((self.folder / "run" / "results.json").read_bytes())

    @cached_property
    def measured(self) -> list[Trial]:
        trials = RunFolder(self.folder / "run").read_trials()
        return [trial for trial in trials if trial.kind == "measured"]

    @property
    def overall(self) -> ComparisonRow:
        return next(each for each in self.results.standing() if each.level is None)


def kept(folder: Path) -> Kept | None:
    done = folder / "done.json"
    return Kept(folder, **json.loads(done.read_bytes())) if done.exists() else None


def bzt(folder: Path, config: dict[str, Any]) -> Kept:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    done = timed(folder, ["bzt", str(write_config(folder, config))])
    if done.status not in (0, 3):
        raise StackmeterError(f"A run failed. {folder / 'output.txt'} says why.")
    return keep(done)


def write_config(folder: Path, config: dict[str, Any]) -> Path:
    settings = {"check-updates": False, "artifacts-dir": str(folder / "taurus")}
    file = folder / "taurus.json"
    file.write_text(json.dumps(config | {"settings": settings}))
    return file


def timed(
    folder: Path, command: Sequence[str], cwd: Path | None = None, checkout: Path | None = None
) -> Kept:
    """Run `bzt` or `stackmeter`, with its output in the folder's output.txt."""
    programs = checkout / ".venv" / "bin" if checkout else Path(sys.executable).parent
    if checkout and command[0] == "bzt":  # an earlier release refuses this key
        command = [*command, "-o", "comparison.^explain="]
    lines, began = [], time.monotonic()
    with (
        (folder / "output.txt").open("w", buffering=1) as output,
        subprocess.Popen(
            [programs / command[0], *command[1:]],
            cwd=cwd or checkout,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        ) as process,
    ):
        for line in process.stdout or ():
            lines.append((round(time.monotonic() - began, 2), line))
            output.write(line)
        _, ending, usage = os.wait4(process.pid, 0)
        process.returncode = status = os.waitstatus_to_exitcode(ending)
    return Kept(folder, status, time.monotonic() - began, usage.ru_maxrss * 1024, lines)


def keep(done: Kept) -> Kept:
    facts = {name: value for name, value in asdict(done).items() if name != "folder"}
    (done.folder / "done.json").write_text(json.dumps(facts))
    return done


def comparison_config(folder: Path, plans: Sequence[str], **comparison: Any) -> dict[str, Any]:
    return {
        "comparison": comparison | {"report": str(folder / "run")},
        "execution": [{"scenario": {"script": f"plans/{plan}.jmx"}} for plan in plans],
    }


def compare(folder: Path, plans: Sequence[str], **comparison: Any) -> Kept:
    return kept(folder) or bzt(folder, comparison_config(folder, plans, **comparison))


def twins(stack: str) -> list[object]:
    return [stack, {"name": "twin", "use": stack}]


def with_loss(loss: float) -> list[object]:
    """Express, and a copy that wastes that share of its time. Both pay for keeping count."""
    if not loss:
        return twins("express")
    preload = f"--import={Path(__file__).with_name('extra-work.mjs').as_uri()}"
    return [
        {"name": name, "use": "express", "env": {"NODE_OPTIONS": preload, "LOSS": share}}
        for name, share in (("unchanged", 0), ("slowed", loss))
    ]


@contextmanager
def serving(entries: Sequence[object], *, pinned: bool = True) -> Iterator[list[Address]]:
    targets = resolve_targets(entries, bundled())
    with Fleet(targets, None, CORES.targets if pinned else None) as fleet:
        fleet.prepare()
        yield [fleet.start(target).address for target in targets]


@cache
def wrk_program() -> str:
    return shutil.which("wrk", path=require(["wrk"]).env["PATH"]) or "wrk"


def wrk(address: Address, plan: str, connections: int, seconds: int) -> float:
    """Requests a second, from the cores that JMeter gets."""
    command = [wrk_program(), "-t1", f"-c{connections}", f"-d{seconds}s", address.url + PATHS[plan]]
    with pinned_to(CORES.generator):
        output = subprocess.check_output(command, text=True)
    return float(re.findall(r"Requests/sec:\s*([\d.]+)", output)[0])
