"""Run Taurus inside this process, on a configuration that exists only in a private folder."""

import json
import logging
import tempfile
from pathlib import Path
from typing import Any

from bzt.cli import CLI, get_option_parser

_CEREMONY = ("Please wait for graceful shutdown", "Done performing with code")


def run_taurus(config: dict[str, Any]) -> int:
    """Returns Taurus's exit status."""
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
