"""Read how fast a core is running, which on a shared machine changes from moment to moment.

Run as a program, this file times a little work on that core every few milliseconds. The server
beside it changes its reading, so it can only help to compare a server with itself.
"""

import os
import subprocess
import sys
import time
from array import array

_PERIOD_SECONDS = 0.007  # the work and the waking take under 1% of this
_PIPE_BYTES = 2**16


class SpeedProbe:
    def __init__(self, core: int) -> None:
        command = [sys.executable, "-I", "-S", __file__, str(core)]
        self._process = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
        )
        assert self._process.stdout
        self._pipe = self._process.stdout
        os.set_blocking(self._pipe.fileno(), False)

    def take(self) -> list[float]:
        """The speeds since the last call, in units of work a millisecond."""
        return array("d", self._pipe.read(_PIPE_BYTES) or b"").tolist()

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        self._pipe.close()


def _work(n: int) -> int:
    return n if n < 2 else _work(n - 1) + _work(n - 2)


def _probe(core: int) -> None:
    """It ends with an error once nobody reads its output, however the reader died."""
    os.sched_setaffinity(0, [core])
    while True:
        time.sleep(_PERIOD_SECONDS)
        _work(6)  # brings its code back into the cache
        began = time.perf_counter_ns()
        _work(11)
        os.write(1, array("d", [1e6 / (time.perf_counter_ns() - began)]))


if __name__ == "__main__":
    _probe(int(sys.argv[1]))
