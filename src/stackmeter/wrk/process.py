"""One wrk, which keeps its connections to one target and sends requests when it is told to."""

import math
import os
import resource
import select
import subprocess
import time
from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel

from stackmeter.wrk.workload import Workload

_SCRIPT = Path(__file__).with_name("turns.lua")
_GRACE_SECONDS = 5
_BUCKETS = 200  # for each factor of e, so that a response time is known to 0.25%


class WrkEndedError(Exception):
    """wrk has exited, or no longer answers."""


class ThreadReport(BaseModel):
    """What one of wrk's threads did for one order."""

    requests: int
    good: int
    broken: int  # their connections were refused, reset or closed
    timed_out: int
    wrong: dict[int, int]  # by status, the answers that were unlike JMeter's
    abandoned: bool
    began: float
    seconds: float
    steps: dict[int, int]  # the good answers in each equal part of the time after the run-in
    buckets: dict[int, int]  # answers, by the logarithm of their microseconds

    @property
    def times(self) -> dict[float, int]:
        """Answers, by their milliseconds."""
        return {math.exp(at / _BUCKETS) / 1000: count for at, count in self.buckets.items()}


class WrkProcess:
    def __init__(self, program: str, workload: Workload, users: int, place: float) -> None:
        """It begins that share of the way through the requests."""
        threads = min(users, len(os.sched_getaffinity(0)))
        self._users = [len(range(thread, users, threads)) for thread in range(threads)]
        self._unsent = [
            workload.for_thread(count, (place + thread / threads) % 1)
            for thread, count in enumerate(self._users)
        ]
        theirs, self._pipes = zip(*(os.pipe() for _ in self._users), strict=True)
        load = [f"-t{threads}", f"-c{users}", "-d10000h"]
        try:
            self._process = subprocess.Popen(
                [program, *load, "-s", str(_SCRIPT), workload.origin, "--", *map(str, theirs)],
                stdin=subprocess.PIPE,  # never written to: wrk ends when it closes
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                pass_fds=theirs,
                start_new_session=True,  # Ctrl-C is for the driver to act on
            )
        finally:
            for pipe in theirs:
                os.close(pipe)
        for pipe in self._pipes:
            os.set_blocking(pipe, False)
        with suppress(ProcessLookupError):  # it opens no connection until it has its requests
            _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
            resource.prlimit(self.pid, resource.RLIMIT_NOFILE, (most, most))

    @property
    def pid(self) -> int:
        return self._process.pid

    def send(self, each: int, seconds: float, run_in: float, patience: float) -> list[ThreadReport]:
        """Have requests sent for that long, and at least that many for each user.

        With none, it only gets every connection open and accepted. That must be the first order.
        """
        # A turn stops sending after `patience`, and its last request may take as long again.
        deadline = time.monotonic() + seconds + 2 * patience + _GRACE_SECONDS
        with suppress(BrokenPipeError):  # its output says why
            for pipe, users, unsent in zip(self._pipes, self._users, self._unsent, strict=True):
                order = b"%d %f %f %f\n" % (each * users, seconds, run_in, patience)
                left = memoryview(unsent + order)
                while left:
                    _wait_for(pipe, select.POLLOUT, deadline)
                    left = left[os.write(pipe, left) :]
        self._unsent = [b""] * len(self._pipes)
        return self._collect(deadline)

    def end(self) -> None:
        with self._process:
            self._process.kill()
        for pipe in self._pipes:
            os.close(pipe)

    def _collect(self, deadline: float) -> list[ThreadReport]:
        assert self._process.stdout
        pipe, output = self._process.stdout.fileno(), b""
        while True:
            _wait_for(pipe, select.POLLIN, deadline)
            if not (more := os.read(pipe, 65536)):
                last_words = output.decode(errors="replace").strip().rpartition("\n")[2]
                raise WrkEndedError(f"wrk stopped: {last_words or 'it gave no reason'}")
            output += more
            lines = [line for line in output.split(b"\n")[:-1] if line.startswith(b"{")]
            if len(lines) == len(self._pipes):
                return [ThreadReport.model_validate_json(line) for line in lines]


def _wait_for(pipe: int, event: int, deadline: float) -> None:
    poll = select.poll()
    poll.register(pipe, event)
    if not poll.poll(max(deadline - time.monotonic(), 0) * 1000):
        raise WrkEndedError("wrk stopped answering")
