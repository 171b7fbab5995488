"""The JMeter that people work in: a home of its own, with the plugins of all their runs.

What the Plugins Manager's dialog changes there never reaches a measurement.
"""

import re
import shutil
import tempfile
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from stackmeter.tools.cache import cached
from stackmeter.tools.jmeter import home_name, jmeter_home
from stackmeter.tools.plugins import equipped_homes

# The last one in a jar's name, since log4j-1.2-api-2.22.1.jar is no version of log4j-api.
_VERSION = re.compile(r"-(\d+(?:\.\d+)*)(?!.*-\d)")
_PATIENCE_SECONDS = 3


def gui_home() -> Path:
    plain = jmeter_home()
    home = cached(f"{home_name()}-gui", lambda to: shutil.copytree(plain, to, dirs_exist_ok=True))
    for source in equipped_homes():
        _take_newer_jars(source, home)
    return home


def answers(url: str) -> bool:
    try:
        urlopen(Request(url, method="HEAD"), timeout=_PATIENCE_SECONDS).close()
    except OSError as error:
        return isinstance(error, HTTPError)
    return True


def _take_newer_jars(source: Path, home: Path) -> None:
    own = {_VERSION.sub("", jar.name): jar for jar in home.glob("lib/**/*.jar")}
    for jar in source.glob("lib/**/*.jar"):
        older = own.get(_VERSION.sub("", jar.name))
        if older and _version(older) >= _version(jar):
            continue
        with tempfile.TemporaryDirectory(dir=home) as scratch:  # so that none is left half copied
            Path(shutil.copy(jar, scratch)).replace(home / jar.relative_to(source))
        if older:
            older.unlink(missing_ok=True)


def _version(jar: Path) -> list[int]:
    return [int(part) for found in _VERSION.findall(jar.name) for part in found.split(".")]
