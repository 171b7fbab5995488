"""Wait between trials until the generator and the servers are idle.

A compiler or garbage collector that is still busy would take its time out of the next trial,
which is often another target's. Left alone, it also finishes sooner.
"""

import time
from collections.abc import Iterable

from stackmeter.servers.usage import cpu_counter

_LOOK_SECONDS = 0.015
_IDLE_CORES = 0.3
_LONGEST_SECONDS = 3.0
_PATIENCE = 3


class Settler:
    def __init__(self, servers: Iterable[int | None]) -> None:
        self._servers = list(servers)
        self._waits_in_vain = 0

    def wait(self, generator: int | None) -> None:
        if self._waits_in_vain >= _PATIENCE:
            return  # something here is never idle
        cpu_seconds = cpu_counter([generator, *self._servers])
        deadline = time.monotonic() + _LONGEST_SECONDS
        while time.monotonic() < deadline:
            before = cpu_seconds()
            time.sleep(_LOOK_SECONDS)
            if cpu_seconds() - before < _IDLE_CORES * _LOOK_SECONDS:
                self._waits_in_vain = 0
                return
        self._waits_in_vain += 1
