"""py-spy, which reads Python's stacks from outside its processes."""

import json
import random
import time
from collections.abc import Iterator, Mapping
from typing import Any

import psutil

from stackmeter.explaining.profilers.profiler import NoProfileError, ParentProfiler, Sample
from stackmeter.store.profiles import Frame

_SAMPLES_A_SECOND = 500
_FEW_THREADS = 2


class PySpy(ParentProfiler):
    name = "py-spy"

    def begin(self) -> None:
        # Among many threads, those that only wait for a core would count as running. So there,
        # only the one that holds the interpreter's lock is sampled.
        threads = max(psutil.Process(pid).num_threads() for pid in self._server.pids)
        self.sees_kernel = threads <= _FEW_THREADS
        (command,) = psutil.Process(self._server.launcher).children()
        arguments = ["record", "--pid", command.pid, "--subprocesses", "--nonblocking"]
        arguments += ["--function", "--full-filenames", "--rate", _SAMPLES_A_SECOND]
        arguments += ["--format", "speedscope", "--output", self._server.folder / "py-spy.json"]
        arguments += [] if self.sees_kernel else ["--gil"]
        self._take_over(arguments, lambda: "Sampling process" in self._output())
        self._began = time.time()

    def end(self) -> None:
        self._ended = time.time()
        super().end()

    def samples(self, timeout: float) -> Iterator[Sample]:
        """py-spy keeps each thread's samples in order with no times, so they are spread evenly."""
        file = self._server.folder / "py-spy.json"
        if not file.exists():
            raise NoProfileError("no-samples")
        saved, phases = json.loads(file.read_bytes()), random.Random(0)
        frames = list(map(self._function, saved["shared"]["frames"]))
        for stacks in (thread["samples"] for thread in saved["profiles"]):
            phase = phases.random()  # or every short-lived thread would fall in the middle round
            for place, stack in enumerate(stacks):
                at = self._began + (self._ended - self._began) * (place + phase) / len(stacks)
                if functions := tuple(filter(None, (frames[each] for each in stack))):
                    yield Sample(at, functions)

    def _function(self, frame: Mapping[str, Any]) -> Frame | None:
        """One with no file stands for a process, and shows its command line."""
        if not (file := frame.get("file")):
            return None
        if file.startswith("<"):
            return Frame(name=frame["name"], file=file, library=True)
        return self._frame(frame["name"], file, frame.get("line") or None)
