"""Read which JMeter plugins the user's own Taurus files ask for."""

from functools import cache
from pathlib import Path

from bzt.engine import Configuration
from bzt.utils import RESOURCES_DIR, BetterDict

from stackmeter.tools.plugin_names import spelt, wanted_versions
from stackmeter.tools.plugins import Plugins
from stackmeter.tools.plugins_manager import CATALOGUE_PROPERTY


def named_plugins(settings: BetterDict) -> Plugins:
    """`settings` is `modules.jmeter`, where Taurus has put the user's list after its own."""
    listed = settings.get("plugins", None) or []
    entries = listed if isinstance(listed, list) else [listed]
    if entries[: len(_taurus_own())] == _taurus_own():
        entries = entries[len(_taurus_own()) :]
    # Taurus joins the entries with commas, so one entry may hold several names.
    wanted = wanted_versions(name for entry in entries for name in str(entry).split(","))
    return Plugins(spelt(wanted), _catalogue(settings))


def _catalogue(settings: BetterDict) -> str | None:
    tables = (settings.get(key, {}) for key in ("properties", "system-properties"))
    address = next((str(t[CATALOGUE_PROPERTY]) for t in tables if CATALOGUE_PROPERTY in t), None)
    return (
        str(Path(address).expanduser().resolve()) if address and "://" not in address else address
    )


@cache
def _taurus_own() -> list[str]:
    base = Configuration()
    base.load([str(Path(RESOURCES_DIR, "10-base-config.yml"))])
    return list(base["modules"]["jmeter"]["plugins"])
