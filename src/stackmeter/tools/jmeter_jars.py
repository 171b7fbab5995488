"""Fetch JMeter's jars through Maven, and check each against its locked hash."""

import hashlib
import os
import re
import subprocess
from collections import deque
from collections.abc import Callable
from pathlib import Path

from stackmeter.errors import StackmeterError
from stackmeter.tools.catalogue import LOCKS
from stackmeter.tools.installed import installed

JMETER_VERSION = "5.6.3"
JMETER_FILES = Path(__file__).with_name("jmeter_files")
JMETER_LOCK = LOCKS / "jmeter.json"
LOCKED_PLUGINS = JMETER_FILES / "plugins.json"  # a catalogue, as the Plugins Manager reads them

_COPY = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
_DOWNLOADED = re.compile(r"Downloaded from .*/(\S+)\.(?:pom|jar) ")


def fetch_jars(scratch: Path, on_download: Callable[[str], None]) -> list[Path]:
    """`on_download` is told the stem of each jar and descriptor as it arrives."""
    maven = installed("maven")
    (scratch / "pom.xml").write_bytes((JMETER_FILES / "pom.xml").read_bytes())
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
