"""Run Taurus inside this process."""

import json
import logging
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from bzt.cli import CLI, get_option_parser

from stackmeter.config.yaml_files import check_size
from stackmeter.taurus.chatter import hide_routine_warnings
from stackmeter.taurus.config_files import MAX_TAURUS_FILE_BYTES
from stackmeter.taurus.signals import stop_on_signals

# How `stackmeter resume` tells the plug-in which run to go on with.
RESUMED: ContextVar[Path | None] = ContextVar("resumed", default=None)
# How `stackmeter check` tells it to send no load.
CHECKING: ContextVar[bool] = ContextVar("checking", default=False)


class _Plain(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return super().format(record).replace("Generic Taurus Error:", "Error:", 1)


def run_bzt(arguments: list[str]) -> int:
    """Do as the command `bzt` does. Returns the exit status."""
    sys.argv = ["bzt", *arguments]  # the plug-in reads it too
    options, configs = get_option_parser().parse_args()
    return int(CLI(options).perform(configs))


def run_taurus(config: dict[str, Any], files: Sequence[Path] = ()) -> int:
    """Run `files` and then a configuration that is only in a private folder. Returns the status."""
    for each in files:
        check_size(each, MAX_TAURUS_FILE_BYTES)
    stop_on_signals()  # so that SIGTERM, too, removes the folder and its secrets
    with tempfile.TemporaryDirectory(prefix="stackmeter-") as folder:
        settings = {"check-updates": False, "artifacts-dir": f"{folder}/work"}
        settings |= config.get("settings", {})
        file = Path(folder, "run.json")
        file.write_text(json.dumps({**config, "provisioning": "stackmeter", "settings": settings}))
        options, _ = get_option_parser().parse_args(["--quiet", "--log", f"{folder}/bzt.log"])
        taurus = CLI(options)
        taurus.console_handler.setFormatter(_Plain())
        hide_routine_warnings("Done performing with code")
        return int(taurus.perform([*map(str, files), str(file)]))


@contextmanager
def resuming(folder: Path) -> Iterator[None]:
    token = RESUMED.set(folder)
    try:
        yield
    finally:
        RESUMED.reset(token)
