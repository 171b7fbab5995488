"""Run one given trial in JMeter."""

import subprocess
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from stackmeter.config.level import AnyLevel
from stackmeter.errors import StackmeterError

_EXIT_SECONDS = 10


class Launcher(Protocol):
    """Starts JMeter on one wrapped plan. Taurus's executor is the one in use."""

    def launch(self, properties: Mapping[str, str]) -> "subprocess.Popen[bytes]": ...

    def output(self) -> str:
        """What the last JMeter printed and logged."""


class JMeterStoppedError(StackmeterError):
    pass


@dataclass(frozen=True)
class Order:
    level: AnyLevel
    properties: Mapping[str, str]  # the target's address and its own properties
    keep_answers: bool = False
    patience: float = 30  # at a rate, seconds that a pass may wait for a user before the trial ends


@dataclass(frozen=True)
class Outcome:
    samples: bytes  # JMeter's CSV, with its header
    abandoned: bool = False
    answers: str = ""  # status, size and checksum of each response, where they were asked for
    unsent: int = 0  # passes that fell due and found no user
    spoilt: str | None = None  # why the trial must not count, such as a lost worker
    generator_load: float | None = None  # the busiest remote worker's share of its cores


class Generator(ABC):
    """A trial comes in two steps, so that counters can be read just before its first request."""

    def __init__(self, launcher: Launcher, results: Path, plan_folder: Path) -> None:
        self._launcher = launcher
        self._results = results
        self._plan_folder = plan_folder
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def pid(self) -> int | None:
        """The JMeter that stays up between trials, if there is one."""
        return None

    @abstractmethod
    def start(self) -> None:
        """Begin getting ready, without waiting."""

    @abstractmethod
    def gather(self, order: Order) -> None: ...

    @abstractmethod
    def run(self) -> Outcome: ...

    @abstractmethod
    def disconnect(self) -> None:
        """Close every user's connections."""

    def stop(self) -> None:
        if self._process and self._process.stdin:
            self._process.stdin.close()  # its lifeline
            try:
                self._process.wait(_EXIT_SECONDS)
            except subprocess.TimeoutExpired:
                self._process.kill()
                self._process.wait()
        self._results.unlink(missing_ok=True)

    def _launch(self, properties: Mapping[str, str]) -> "subprocess.Popen[bytes]":
        self._results.unlink(missing_ok=True)
        files = {"stackmeter.results": self._results, "stackmeter.folder": self._plan_folder}
        self._process = self._launcher.launch(
            {**properties, **{key: str(path) for key, path in files.items()}}
        )
        return self._process

    def _stopped(self) -> JMeterStoppedError:
        self.stop()
        return JMeterStoppedError(f"JMeter stopped. Its last words:\n{self._launcher.output()}")


class FreshGenerator(Generator):
    """Runs a plan unchanged, in a new JMeter for each trial."""

    def start(self) -> None:
        """Each trial starts its own."""

    def gather(self, order: Order) -> None:
        load = {"users": str(order.level.users), "requests": str(order.level.requests)}
        self._properties = {**order.properties, **load}

    def run(self) -> Outcome:
        if self._launch(self._properties).wait() or not self._results.exists():
            raise self._stopped()
        outcome = Outcome(self._results.read_bytes())
        self.stop()
        return outcome

    def disconnect(self) -> None:
        """They closed with their JMeter."""
