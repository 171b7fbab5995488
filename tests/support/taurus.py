"""Read a `bzt` command line as `bzt` does, in this process, and stop before anything starts."""

import logging
import os
import sys
from unittest.mock import patch

from bzt.cli import ConfigOverrider, get_option_parser
from bzt.engine import Engine

from stackmeter.taurus.request import read_request


def offline_file(scratch):
    """To be given last. Taurus asks for updates before it looks at any override."""
    file = scratch / "offline.yml"
    file.write_text("settings: {check-updates: false}", encoding="utf-8")
    return str(file)


def read_arguments(scratch, *arguments):
    """The engine, and the checked request for a run."""
    words = [str(argument) for argument in arguments]
    options, files = get_option_parser().parse_args(words)
    overrides = [*(options.option or []), f"settings.artifacts-dir={scratch / 'bzt'}"]
    engine = Engine(logging.getLogger("bzt"))
    with patch.dict(os.environ), patch.object(sys, "argv", ["bzt", *words]):
        engine.configure([*files, offline_file(scratch)])
        ConfigOverrider(engine.log).apply_overrides(overrides, engine.config)
        engine.create_artifacts_dir()
        engine.eval_env()
        engine.unify_config()
        engine.aggregator = engine.instantiate_module("consolidator")
        return engine, read_request(engine)[0]
