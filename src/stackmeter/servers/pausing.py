"""Hold a server still, with its requests in flight, while another target has the cores."""

import os
import signal
from contextlib import suppress

from stackmeter.servers.usage import process_tree


class Pauser:
    """For a server that we started. Signals go to whole groups, so new workers get them too."""

    def __init__(self, pid: int) -> None:
        self._groups = set()
        for each in process_tree([pid]):
            with suppress(ProcessLookupError):
                self._groups.add(os.getpgid(each))

    def pause(self) -> None:
        self._signal(signal.SIGSTOP)

    def resume(self) -> None:
        self._signal(signal.SIGCONT)

    def _signal(self, number: int) -> None:
        for group in self._groups:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(group, number)
