"""One run. Its arguments are a Taurus file, and JSON to lay over it."""

import json
import os
import signal
import sys
import threading
from pathlib import Path

from stackmeter.taurus.embedded import run_taurus


def _stop_when_input_closes() -> None:
    """So that the run does not outlive the search, even after `kill -9`."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    threading.Thread(target=_stop_when_input_closes, daemon=True).start()
    sys.exit(run_taurus(json.loads(sys.argv[2]), [Path(sys.argv[1])]))
