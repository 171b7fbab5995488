"""Run trials in a JMeter on this machine."""

import errno
import json
import re
import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Protocol

import psutil
from pydantic import TypeAdapter

from stackmeter.generator import Generator, GeneratorStoppedError, Order, Outcome

OUTCOME = TypeAdapter(Outcome)

START_SECONDS = 300
FROZEN_SECONDS = 60
_EXIT_SECONDS = 10
_LAST_LINES = 12
_ROUTINE = re.compile(r" INFO |^\t|^WARNING: .*(setSecurityManager|Firewall|deprecated method)")
_CANNOT_WRITE = 74  # see java/Recorder.java
_STILL_RUNNING = (subprocess.TimeoutExpired, psutil.TimeoutExpired)  # Taurus's process is psutil's


class Launcher(Protocol):
    """Starts JMeter on one wrapped plan: Taurus's executor does, and so does a worker."""

    def launch(self, properties: Mapping[str, str]) -> "subprocess.Popen[bytes]": ...

    def output(self) -> str:
        """What the last JMeter printed and logged."""


class LocalGenerator(Generator):
    def __init__(self, launcher: Launcher, results: Path, plan_folder: Path) -> None:
        self._launcher = launcher
        self._results = results
        self._plan_folder = plan_folder
        self._process: subprocess.Popen[bytes] | None = None

    def stop(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()  # its lifeline
            try:
                self._process.wait(_EXIT_SECONDS)
            except _STILL_RUNNING:
                self.kill()
        self._results.unlink(missing_ok=True)

    def kill(self) -> None:
        """Unlike the rest, this may be called while another thread waits for a trial."""
        if self._process:
            with suppress(psutil.NoSuchProcess):
                self._process.kill()
            self._process.wait()

    def _launch(self, properties: Mapping[str, str]) -> "subprocess.Popen[bytes]":
        self._results.unlink(missing_ok=True)
        files = {"stackmeter.results": self._results, "stackmeter.folder": self._plan_folder}
        self._process = self._launcher.launch(
            {**properties, **{key: str(path) for key, path in files.items()}}
        )
        return self._process

    def _await(self, wait_a_second: Callable[[], object]) -> None:
        """Repeat it until it does not time out, for as long as JMeter shows signs of life.

        Seconds are counted, not read from a clock, so that a run survives Ctrl-Z and `fg`.
        """
        pulse, still = self._pulse(), 0
        while still < (FROZEN_SECONDS if pulse else START_SECONDS):
            with suppress(TimeoutError, *_STILL_RUNNING):
                wait_a_second()
                return
            last, pulse = pulse, self._pulse()
            still = still + 1 if pulse == last else 0
        self.kill()
        raise self._stopped(f"JMeter showed no sign of life for {still} s, and was ended.")

    def _pulse(self) -> int | None:
        """Once a plan runs, java/Watchdog.java touches its result file every second."""
        return self._results.stat().st_mtime_ns if self._results.exists() else None

    def _stopped(self, how: str = "JMeter stopped.") -> Exception:
        self.stop()
        if self._process and self._process.returncode == _CANNOT_WRITE:
            return OSError(errno.EIO, "JMeter could not write its samples", str(self._results))
        if "OutOfMemoryError" in (last_words := self._launcher.output()):
            how = (
                "JMeter ran out of memory. Raise modules.jmeter.memory-xmx, as in 4G, or lower "
                "comparison.users."
            )
        return GeneratorStoppedError(f"{how} Its last words:\n{last_words}")


class FreshGenerator(LocalGenerator):
    """Runs a plan unchanged, in a new JMeter for each trial."""

    def start(self) -> None:
        """Each trial starts its own."""

    def gather(self, order: Order) -> None:
        load = {"users": str(order.level.users), "requests": str(order.level.requests)}
        self._properties = {**order.properties, **load}

    def run(self) -> Outcome:
        process = self._launch(self._properties)
        self._await(lambda: process.wait(1))
        if process.returncode or not self._results.exists():
            raise self._stopped()
        samples = self._results.read_bytes()
        # JMeter exits with 0 even when every thread failed before its first request.
        if samples.count(b"\n") < 2:
            raise self._stopped("JMeter sent no request.")
        answers = Path(f"{self._results}.json")  # see java/Recorder.java
        fields = json.loads(answers.read_bytes()) if answers.exists() else {}
        answers.unlink(missing_ok=True)
        self.stop()
        return OUTCOME.validate_python({**fields, "samples": samples})

    def disconnect(self) -> None:
        """They closed with their JMeter."""


def last_words(*files: Path) -> str:
    """The end of what a JMeter printed and logged, without stack traces, routine or repeats."""
    texts = [file.read_text(errors="replace") for file in files if file.exists()]
    lines = [line for text in texts for line in text.splitlines()]
    said = [line for line in lines if line and not _ROUTINE.search(line)]
    return "\n".join(list(dict.fromkeys(said))[-_LAST_LINES:])
