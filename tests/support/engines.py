"""Taurus's engine, once it has read a file and before any of its modules runs."""

import json
import logging

from bzt.engine import Engine


def configured_engine(config, folder):
    settings = {"check-updates": False, "artifacts-dir": str(folder / "bzt")}
    (folder / "taurus.json").write_text(json.dumps(config | {"settings": settings}))
    engine = Engine(logging.getLogger("bzt"))
    engine.configure([str(folder / "taurus.json")])
    engine.create_artifacts_dir()
    engine.unify_config()
    engine.aggregator = engine.instantiate_module("consolidator")
    return engine
