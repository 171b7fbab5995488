"""A run's private temporary folder, which is removed however the run ends."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

_SWEEP = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


class Workspace:
    """A sweeper process removes the folder once nobody holds the `lifeline` pipe open.

    Every keeper holds it too, so that no server is still writing when that happens.
    """

    def __init__(self) -> None:
        self._root = Path(tempfile.mkdtemp(prefix="stackmeter-"))
        # A server that changes user must be able to reach its own folder, but not to list others.
        self._root.chmod(0o711)
        sweeper_end, self.lifeline = os.pipe()
        self._sweeper = subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _SWEEP, self._root],
            stdin=sweeper_end,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        os.close(sweeper_end)

    def new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(prefix="", dir=self._root))

    def close(self) -> None:
        os.close(self.lifeline)
        self._sweeper.wait()
