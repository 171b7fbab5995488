"""Drive the JMeter Plugins Manager's command line, and explain its failures."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from stackmeter.errors import StackmeterError
from stackmeter.tools.jmeter import managed_java
from stackmeter.tools.maven import network_properties
from stackmeter.tools.plugin_names import PLUGINS_KEY, locked_versions, nearest_hint, spelt

USUAL_CATALOGUE = "https://jmeter-plugins.org/repo/"
CATALOGUE_PROPERTY = "jpgc.repo.address"

# Java must spell paths as Python does, which in the C locale it would not.
_LOCALE = {"LC_ALL": "C.UTF-8"} if sys.getfilesystemencoding() == "utf-8" else {}
_MOST_SECONDS = 900  # the manager would wait for ever on a download that stalls
_INSTALLED = re.compile(r"Plugins Status: \[(.*)\]")  # logged once the catalogue has been read
_UNKNOWN_NAME = re.compile(r"Plugin not found in repo: (\S+)")
_UNKNOWN_VERSION = re.compile(r"Version (\S+) not found for plugin (\S+)")
_AVAILABLE = re.compile(r"([\w.-]+)=\[(.*?)\]")
_REASON = re.compile(r"^(?:ERROR: |Caused by: )(?:[\w.]+\.)?(.+)", re.MULTILINE)


def install_from(catalogue: str, wanted: Mapping[str, str | None], home: Path) -> dict[str, str]:
    """Returns the version of each plugin that `home` has gained or was asked to have."""
    with tempfile.TemporaryDirectory(dir=home) as scratch:
        manager = _Manager(home, catalogue, Path(scratch))
        done = manager.run("install", ",".join(spelt(wanted)))
        if done.returncode:
            raise StackmeterError(_explain(done.stdout, wanted, manager))
        # It exits with 0 whatever becomes of the jars, so ask what it finds now.
        before, after = _installed(done.stdout), _installed(manager.run("status").stdout)
    if lacking := [name for name in wanted if name not in after]:
        raise StackmeterError(
            f"The Plugins Manager fetched {', '.join(lacking)}, but JMeter cannot load that. "
            f"Check that the cache's disk has room, or name another version under {PLUGINS_KEY}."
        )
    return {name: after[name] for name in after if name in wanted or name not in before}


class _Manager:
    def __init__(self, home: Path, catalogue: str, scratch: Path) -> None:
        self.catalogue = catalogue
        self._home = home
        self._scratch = scratch

    def run(self, *arguments: str) -> "subprocess.CompletedProcess[str]":
        properties = network_properties(urlsplit(self.catalogue).hostname or "") | {
            CATALOGUE_PROPERTY: self.catalogue,
            "jpgc.repo.sendstats": "false",
            "java.awt.headless": "true",
            "java.io.tmpdir": self._scratch,
        }
        command = [
            *(str(managed_java()), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"),
            *(f"-D{name}={value}" for name, value in properties.items()),
            *("-jar", str(next(self._home.glob("lib/cmdrunner-*.jar")))),
            *("--tool", "org.jmeterplugins.repository.PluginManagerCMD", *arguments),
        ]
        with subprocess.Popen(
            command,
            cwd=self._scratch,
            env=os.environ | _LOCALE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            start_new_session=True,
        ) as process:
            try:
                output, _ = process.communicate(timeout=_MOST_SECONDS)
                # As it exits, it starts a second Java to move the jars into place.
                while _has_members(process.pid):
                    time.sleep(0.05)
            except subprocess.TimeoutExpired:
                raise StackmeterError(
                    f"The Plugins Manager had not finished after {_MOST_SECONDS // 60} minutes. "
                    "Check the network, and run again."
                ) from None
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        return subprocess.CompletedProcess(command, process.returncode, output)


def _has_members(group: int) -> bool:
    """Zombies do not count, as a container may have no process that clears them away."""
    for pid in psutil.pids():
        with suppress(OSError, psutil.Error):
            if os.getpgid(pid) == group and psutil.Process(pid).status() != psutil.STATUS_ZOMBIE:
                return True
    return False


def _installed(output: str) -> dict[str, str]:
    listed = _INSTALLED.search(output)
    return dict(re.findall(r"([^\s,=]+)=([^\s,]+)", listed[1])) if listed else {}


def _explain(output: str, wanted: Mapping[str, str | None], manager: _Manager) -> str:
    reason = (_REASON.findall(output) or [output.strip()])[-1].rstrip(".")
    names = ", ".join(wanted)
    if not _INSTALLED.search(output):
        usual = manager.catalogue == USUAL_CATALOGUE
        locked = ", ".join(spelt(locked_versions()))
        return (
            f"{PLUGINS_KEY}: {names} must come from the Plugins Manager's catalogue, and "
            f"{USUAL_CATALOGUE if usual else f'the one in {CATALOGUE_PROPERTY}'} could not be read "
            f"({reason}). {nearest_hint(wanted)}Check the network and https_proxy, or set "
            f"{CATALOGUE_PROPERTY} under modules.jmeter.properties. These need no catalogue: "
            f"{locked}."
        )
    name, version = _UNKNOWN_NAME.search(output), _UNKNOWN_VERSION.search(output)
    available = dict(_AVAILABLE.findall(manager.run("available").stdout)) if name or version else {}
    if name:
        return (
            f"{PLUGINS_KEY}: the Plugins Manager's catalogue has no plugin {name[1]}. "
            f"{nearest_hint([name[1]], available)}Write a plugin's id, such as jpgc-casutg."
        )
    if version:
        return (
            f"{PLUGINS_KEY}: the Plugins Manager's catalogue has no version {version[1]} of "
            f"{version[2]}. Choose from: {available.get(version[2], 'those that it lists')}."
        )
    return f"The Plugins Manager could not install {names} ({reason}). Check the network."
