"""Check a scenario's feeds, before Taurus builds its plan and after."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from bzt.engine import Engine
from bzt.utils import BetterDict, guess_csv_dialect

from stackmeter.config.target import Target
from stackmeter.errors import StackmeterError
from stackmeter.jmeter.addressing import ADDRESS_PROPERTIES
from stackmeter.jmeter.feed_file import opened
from stackmeter.jmeter.feeds import clean_feeds
from stackmeter.jmeter.plan import Scenario
from stackmeter.jmeter.properties import property_texts


def settle_data_sources(engine: Engine, scenario: dict[str, Any]) -> None:
    """Give each a delimiter, since Taurus's own guess crashes on a file that is not UTF-8."""
    if given := scenario.get("data-sources"):
        listed = given if isinstance(given, list) else [given]
        scenario["data-sources"] = [_settled(engine, source) for source in listed]


def prepare_feeds(engine: Engine, scenario: Scenario, targets: Sequence[Target]) -> None:
    general = engine.config["modules"]["jmeter"].get("properties")
    # A feed that changes with the target is left to JMeter.
    changing = [*ADDRESS_PROPERTIES, *(key for target in targets for key in target.properties)]
    properties = {
        **property_texts(general),
        **scenario.properties,
        **dict.fromkeys(changing, "${of the target}"),
    }
    clean_feeds(scenario.tree, properties, scenario.folder, Path(engine.artifacts_dir))


def _settled(engine: Engine, given: object) -> Any:
    source: dict[str, Any] = dict(given) if isinstance(given, Mapping) else {"path": given}
    if not source.get("path") or not isinstance(source["path"], str):
        raise StackmeterError("Each of data-sources needs a file, as in `- path: items.csv`.")
    if isinstance(source.get("variable-names"), list):
        source["variable-names"] = ",".join(map(str, source["variable-names"]))
    if "${" not in source["path"]:
        source["path"] = engine.find_file(source["path"])
        with opened(Path(source["path"])) as file:
            beginning = file.read(4096)
        if not source.get("delimiter"):
            # A header shows its own delimiter.
            source["delimiter"] = _guessed(beginning) if source.get("variable-names") else ","
    return BetterDict.from_dict(source)


def _guessed(text: str) -> str:
    try:
        return str(guess_csv_dialect(text).delimiter)
    except csv.Error:  # one column
        return ","
