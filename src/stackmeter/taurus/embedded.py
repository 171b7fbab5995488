"""Run Taurus inside this process."""

import json
import logging
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from bzt.cli import CLI, get_option_parser

from stackmeter.taurus.signals import stop_on_signals

_CEREMONY = ("Please wait for graceful shutdown", "Done performing with code")

# How `stackmeter resume` tells the plug-in which run to go on with.
RESUMED: ContextVar[Path | None] = ContextVar("resumed", default=None)


def run_bzt(arguments: list[str]) -> int:
    """Do as the command `bzt` does. Returns the exit status."""
    sys.argv = ["bzt", *arguments]  # the plug-in reads it too
    options, configs = get_option_parser().parse_args()
    return int(CLI(options).perform(configs))


def run_taurus(config: dict[str, Any]) -> int:
    """Run a configuration that exists only in a private folder. Returns the exit status."""
    stop_on_signals()  # so that SIGTERM, too, removes the folder and its secrets
    with tempfile.TemporaryDirectory(prefix="stackmeter-") as folder:
        settings = {"check-updates": False, "artifacts-dir": f"{folder}/work"}
        file = Path(folder, "run.json")
        file.write_text(json.dumps({**config, "provisioning": "stackmeter", "settings": settings}))
        options, _ = get_option_parser().parse_args(["--quiet", "--log", f"{folder}/bzt.log"])
        taurus = CLI(options)
        taurus.console_handler.setFormatter(logging.Formatter())
        taurus.console_handler.addFilter(
            lambda record: not record.getMessage().startswith(_CEREMONY)
        )
        return int(taurus.perform([str(file)]))


@contextmanager
def resuming(folder: Path) -> Iterator[None]:
    token = RESUMED.set(folder)
    try:
        yield
    finally:
        RESUMED.reset(token)
