"""Real runs of `bzt` and `stackmeter`, as a user would start them."""

import json
import os
import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil
import yaml

from stackmeter.servers.address import Ports
from stackmeter.store.run_folder import RunFolder
from tests.support.forked import run_forked

ROOT = Path(__file__).parents[2]
BIN = Path(sys.executable).parent
TOY_SERVER = [sys.executable, str(Path(__file__).with_name("toy_server.py"))]
# No test's JVM lives long enough for the optimising compiler to pay for the time that it takes.
SHORT_LIVED = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
SHORT_LIVED_TARGETS = {"JAVA_TOOL_OPTIONS": SHORT_LIVED}
COLD = {"warmup": 0, "rounds": 1}  # the cheapest run there is
# Drawing takes a quarter of a small run. One real run of each kind still draws its charts.
BLANK_CHARTS = {"PYTHONPATH": str(Path(__file__).with_name("blank_charts"))}
_READ_AT_START = {"HOME", "LC_ALL", "TERM"}  # by Python or a library, so too early for a fork
_LONGEST_SECONDS = 600


@dataclass
class Run:
    status: int
    output: str
    folder: Path
    marker: str

    @property
    def results(self):
        assert (self.folder / "results.json").exists(), self.output
        return json.loads((self.folder / "results.json").read_bytes())

    @property
    def trials(self):
        return [trial.model_dump(mode="json") for trial in RunFolder(self.folder).read_trials()]

    def warnings(self, code):
        return [warning for warning in self.results["warnings"] if warning["code"] == code]

    def total(self, target):
        return next(total for total in self.results["totals"] if total["target"] == target)


def start(command, scratch, cwd=None, **options):
    """Every process that the command starts inherits a marker, by which it can be found."""
    marker = uuid.uuid4().hex
    env = os.environ | options.pop("env", {}) | {"TEST_RUN_MARKER": marker}
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True} | options
    process = subprocess.Popen(command, cwd=cwd or scratch, env=env, **options)
    process.marker = marker
    return process


def finish(process, scratch):
    try:
        output, _ = process.communicate(timeout=_LONGEST_SECONDS)
    finally:
        process.kill()
    return _ended_cleanly(Run(process.returncode, output, scratch / "run", process.marker))


def run_command(command, scratch, env=None, **options):
    """`bzt` or `stackmeter`, to its end. It is forked unless the test needs it to start anew."""
    env = env or {}
    if options or env.keys() & _READ_AT_START:
        return finish(start(command, scratch, env=env, **options), scratch)
    marker = uuid.uuid4().hex
    env = os.environ | env | {"TEST_RUN_MARKER": marker}
    status, output = run_forked(command, scratch, env, _LONGEST_SECONDS)
    return _ended_cleanly(Run(status, output, scratch / "run", marker))


def _ended_cleanly(run):
    assert "Traceback" not in (run.output or ""), run.output
    wait_until(lambda: not survivors(run.marker), "every process to end", seconds=20)
    return run


def survivors(marker):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get("TEST_RUN_MARKER") == marker:
                found.append(process)
    return found


def wait_until(condition, what, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, f"waited too long for {what}"
        time.sleep(0.05)


def bzt_command(config, scratch, *overrides):
    """`config` is a Taurus file or the content of one. The run folder is `scratch/run`."""
    if isinstance(config, dict):
        config = {"provisioning": "stackmeter", **config}
        if "comparison" in config:  # each takes seconds, so a test of one asks for it
            config["comparison"] = {"sustain": 0, "explain": False, **config["comparison"]}
        config["settings"] = {"check-updates": False, **config.get("settings", {})}
        text, config = yaml.safe_dump(config), scratch / "taurus.yml"
        config.write_text(text, encoding="utf-8")
    places = [f"comparison.report={scratch / 'run'}", f"settings.artifacts-dir={scratch / 'bzt'}"]
    found = filter(Path.is_file, [scratch / config, ROOT / config])
    if not any(b"cpus:" in file.read_bytes() for file in found):
        # Pinned, the runs of all test workers would put JMeter on the same core.
        places.append("comparison.cpus=shared")
    return [BIN / "bzt", config, *(word for each in [*places, *overrides] for word in ("-o", each))]


def run_bzt(config, scratch, *overrides, **options):
    return run_command(bzt_command(config, scratch, *overrides), scratch, **options)


def run_stackmeter(scratch, *arguments, **options):
    return run_command([BIN / "stackmeter", *arguments], scratch, **options)


def toy(name, **env):
    """A target that stackmeter starts; toy_server.py lists what `env` can hold."""
    return {"name": name, "command": TOY_SERVER, "env": {k: str(v) for k, v in env.items()}}


@contextmanager
def running_toy(**env):
    """The port of a toy server that is already running."""
    port = Ports().take()  # not one that the other test worker's connections could take first
    env = os.environ | {key: str(value) for key, value in {"PORT": port, **env}.items()}
    with subprocess.Popen(TOY_SERVER, env=env) as server:
        try:
            wait_until(lambda: _listening(port), "the toy server")
            yield port
        finally:
            server.kill()


def requests_in(log):
    return [json.loads(line) for line in log.read_text(encoding="utf-8").splitlines()]


def _listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
