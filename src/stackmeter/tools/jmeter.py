"""Assemble a JMeter home, with the Plugins Manager, from jars that Maven fetches."""

import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import zipfile
from collections import deque
from collections.abc import Callable
from pathlib import Path

from stackmeter.errors import StackmeterError
from stackmeter.tools.cache import cached
from stackmeter.tools.catalogue import LOCKS
from stackmeter.tools.installed import installed
from stackmeter.tools.progress import fetching

JMETER_VERSION = "5.6.3"
_FILES = Path(__file__).with_name("jmeter_files")
JMETER_LOCK = LOCKS / "jmeter.json"
LOCKED_PLUGINS = _FILES / "plugins.json"  # a catalogue, as the Plugins Manager reads them

_COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
_DOWNLOADED = re.compile(r"Downloaded from .*/(\S+)\.(?:pom|jar) ")
_LAUNCHERS = ["jmeter", "PluginsManagerCMD.sh"]


def jmeter_home() -> Path:
    """Its `bin/jmeter` needs no environment: the managed Java's path is written into it."""
    return cached(home_name(), _assemble)


def home_name() -> str:
    """Its name in the cache, which changes with anything that goes into a home."""
    sources = [JMETER_LOCK, *sorted(_FILES.iterdir())]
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
        properties.write((_FILES / "jmeter.properties").read_bytes())
    # At WARN, every start prints four lines about a setting of JMeter's own.
    logging = home / "bin" / "log4j2.xml"
    logging.write_bytes(logging.read_bytes().replace(b'status="WARN"', b'status="ERROR"'))
    java = shlex.quote(str(managed_java()))
    for name in _LAUNCHERS:
        script = (_FILES / name).read_text(encoding="utf-8")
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


def fetch_jars(scratch: Path, on_download: Callable[[str], None]) -> list[Path]:
    """`on_download` is told the stem of each jar and descriptor as it arrives."""
    maven = installed("maven")
    (scratch / "pom.xml").write_bytes((_FILES / "pom.xml").read_bytes())
    # A repository of its own, so that a damaged download goes when `scratch` does.
    command = [
        str(Path(maven.path[0], "mvn")),
        "--batch-mode",
        "-Dmaven.repo.local=repository",
        f"-Djmeter.version={JMETER_VERSION}",
        "-DincludeScope=runtime",
        "-DincludeTypes=jar",
        "-DoutputDirectory=jars",
        _COPY,
    ]
    last_lines: deque[str] = deque(maxlen=12)
    with subprocess.Popen(
        command,
        cwd=scratch,
        env=os.environ | installed("java").env | maven.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            for line in process.stdout or ():
                last_lines.append(line)
                if download := _DOWNLOADED.search(line):
                    on_download(download[1])
        except BaseException:
            process.kill()
            raise
    if process.returncode:
        raise StackmeterError(
            "Maven could not fetch JMeter. Check the network and that the cache's disk has room, "
            f"then run again.\n{''.join(last_lines)}"
        )
    return sorted((scratch / "jars").iterdir())


def hashes(jars: list[Path]) -> dict[str, str]:
    return {jar.name: hashlib.sha256(jar.read_bytes()).hexdigest() for jar in jars}


def check_jars(jars: list[Path], locked: dict[str, str]) -> None:
    if differing := sorted({name for name, _ in hashes(jars).items() ^ locked.items()}):
        raise StackmeterError(
            f"JMeter's download is not what stackmeter's lock lists: {', '.join(differing)}. "
            "Nothing was kept. Run again, and check any mirror in your Maven settings.xml."
        )
