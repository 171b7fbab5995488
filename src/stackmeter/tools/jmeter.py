"""Assemble a JMeter home, with the Plugins Manager, from its jars."""

import hashlib
import json
import shlex
import shutil
import tempfile
import zipfile
from pathlib import Path

from stackmeter.tools.cache import cached
from stackmeter.tools.installed import installed
from stackmeter.tools.jmeter_jars import (
    JMETER_FILES,
    JMETER_LOCK,
    JMETER_VERSION,
    LOCKED_PLUGINS,
    check_jars,
    fetch_jars,
)
from stackmeter.tools.progress import fetching

__all__ = ["JMETER_VERSION", "home_name", "jmeter_home", "locked_catalogue", "managed_java"]

_LAUNCHERS = ["jmeter", "PluginsManagerCMD.sh"]


def jmeter_home() -> Path:
    """Its `bin/jmeter` needs no environment: the managed Java's path is written into it."""
    return cached(home_name(), _assemble)


def home_name() -> str:
    """Its name in the cache, which changes with anything that goes into a home."""
    sources = [JMETER_LOCK, *sorted(JMETER_FILES.iterdir())]
    content = bytes(managed_java()) + b"".join(file.read_bytes() for file in sources)
    return f"jmeter-{hashlib.sha256(content).hexdigest()[:12]}"


def managed_java() -> Path:
    return Path(installed("java").env["JAVA_HOME"], "bin", "java")


def locked_catalogue(home: Path) -> Path:
    """The locked plugins' jars lie beside it, where JMeter does not load them."""
    return home / "plugins" / LOCKED_PLUGINS.name


def _assemble(home: Path) -> None:
    for folder in ("bin", "lib/ext", "lib/junit", "plugins"):
        (home / folder).mkdir(parents=True)
    shutil.copyfile(LOCKED_PLUGINS, locked_catalogue(home))
    with tempfile.TemporaryDirectory(dir=home) as scratch:
        for jar in _locked_jars(Path(scratch)):
            _place(jar, home)
    with (home / "bin" / "jmeter.properties").open("ab") as properties:
        properties.write((JMETER_FILES / "jmeter.properties").read_bytes())
    # At WARN, every start prints four lines about a setting of JMeter's own.
    logging = home / "bin" / "log4j2.xml"
    logging.write_bytes(logging.read_bytes().replace(b'status="WARN"', b'status="ERROR"'))
    java = shlex.quote(str(managed_java()))
    for name in _LAUNCHERS:
        script = (JMETER_FILES / name).read_text(encoding="utf-8")
        launcher = home / "bin" / name
        launcher.write_text(script.replace("@JAVA@", java), encoding="utf-8")
        launcher.chmod(0o755)


def _locked_jars(scratch: Path) -> list[Path]:
    locked: dict[str, str] = json.loads(JMETER_LOCK.read_bytes())
    installed("maven")  # so that its own download is not shown as part of JMeter's
    arrived = 0
    with fetching(f"JMeter {JMETER_VERSION} ({len(locked)} jars)") as show:

        def count(stem: str) -> None:
            nonlocal arrived
            arrived += f"{stem}.jar" in locked
            show(arrived / (2 * len(locked)))  # each jar comes with a descriptor

        jars = fetch_jars(scratch, count)
    check_jars(jars, locked)
    return jars


def _place(jar: Path, home: Path) -> None:
    if jar.name.startswith("ApacheJMeter-"):
        jar.rename(home / "bin" / "ApacheJMeter.jar")
    elif jar.name.startswith("ApacheJMeter_config-"):
        with zipfile.ZipFile(jar) as config:
            config.extractall(home, [name for name in config.namelist() if name.startswith("bin/")])
    elif jar.name.startswith(("ApacheJMeter_", "jmeter-plugins-manager-")):
        jar.rename(home / "lib" / "ext" / jar.name)
    elif jar.name.startswith("jmeter-plugins-"):
        jar.rename(locked_catalogue(home).with_name(jar.name))
    else:
        jar.rename(home / "lib" / jar.name)
