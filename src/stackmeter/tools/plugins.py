"""A JMeter home for each set of plugins.

The plain home is never changed. So a run has just the plugins that its files name, whatever other
runs installed, and an installation that is cut short spoils nothing.
"""

import hashlib
import json
import shutil
from dataclasses import dataclass
from pathlib import Path

from stackmeter.console import console
from stackmeter.tools.cache import cache_dir, cached, is_cached
from stackmeter.tools.jmeter import home_name, jmeter_home, locked_catalogue
from stackmeter.tools.plugin_names import locked_versions, wanted_versions
from stackmeter.tools.plugins_manager import USUAL_CATALOGUE, install_from

_VERSIONS = "plugin-versions.json"


@dataclass(frozen=True)
class Plugins:
    names: tuple[str, ...] = ()  # each `id` or `id=version`
    catalogue: str | None = None  # a URL or file, in place of the manager's usual one


@dataclass(frozen=True)
class Equipped:
    home: Path
    versions: dict[str, str]  # of the plugins named, and of those that they brought with them


def install_plugins(plugins: Plugins) -> Equipped:
    wanted = wanted_versions(plugins.names)
    plain = jmeter_home()
    if not wanted:
        return Equipped(plain, {})
    locked: dict[str, str | None] = {
        name: version
        for name, version in locked_versions().items()
        if name in wanted and wanted[name] in (None, version)
    }
    others = {name: wanted[name] for name in sorted(wanted) if name not in locked}
    catalogue = plugins.catalogue or USUAL_CATALOGUE

    def fill(home: Path) -> None:
        console.print(f"Installing JMeter plugins: {', '.join([*locked, *others])}")
        shutil.copytree(plain, home, dirs_exist_ok=True)
        versions = install_from(str(locked_catalogue(home)), locked, home) if locked else {}
        versions |= install_from(catalogue, others, home) if others else {}
        (home / _VERSIONS).write_text(json.dumps(versions, sort_keys=True), encoding="utf-8")

    digest = hashlib.sha256(json.dumps([locked, others, others and catalogue]).encode())
    home = cached(f"{home_name()}-plugins-{digest.hexdigest()[:12]}", fill)
    return Equipped(home, json.loads((home / _VERSIONS).read_bytes()))


def equipped_homes() -> list[Path]:
    """Every home that has been given plugins."""
    homes = cache_dir().glob(f"{home_name()}-plugins-*")
    return [home for home in homes if is_cached(home.name)]
