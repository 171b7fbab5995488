"""Refuse a Taurus file that Taurus has read as something other than what its writer meant."""

import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

import yaml
from bzt import TaurusConfigError
from bzt.engine import Engine

from stackmeter.config.yaml_files import check_size, note_repeated_keys
from stackmeter.errors import StackmeterError

MAX_TAURUS_FILE_BYTES = 10_000_000


def refuse_misspelt_comparison(keys: Iterable[object]) -> None:
    """Otherwise the file would run as in stock Taurus, and send load to the plan's defaults."""
    for key in keys:
        if get_close_matches(str(key).lower(), ["comparison"], cutoff=0.85):
            raise TaurusConfigError(f"{key} is not a known key. Did you mean comparison?")


def config_files(engine: Engine) -> Iterator[Path]:
    # Taurus keeps no list of the files that it was given.
    given = [name for name in sys.argv[1:] if name.lower().endswith((".yml", ".yaml", ".json"))]
    included = engine.config.get("included-configs", [])
    folders = [Path(), *map(Path, engine.file_search_paths)]
    for name in [*given, *included]:
        if file := next(filter(Path.is_file, (folder / name for folder in folders)), None):
            yield file


def check_config_files(engine: Engine) -> None:
    for file in config_files(engine):
        _check(file)


def _check(file: Path) -> None:
    check_size(file, MAX_TAURUS_FILE_BYTES)
    text = file.read_text(encoding="utf-8-sig")
    if not text.lstrip().startswith("{") and (tabs := re.search(r"^\t\t+\S", text, re.MULTILINE)):
        line = text.count("\n", 0, tabs.start()) + 1
        raise StackmeterError(
            f"{file}: line {line} is indented with tabs, and Taurus reads any number of tabs as "
            "one. Indent with spaces."
        )
    with suppress(yaml.YAMLError):  # Taurus has read it, so it is JSON that YAML cannot read
        for document in yaml.compose_all(text.expandtabs(4)):
            note_repeated_keys(file, document)
