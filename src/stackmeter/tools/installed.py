"""One tool of the catalogue, ready to run: the locked one, or else the system's own Java."""

import os
import platform
import re
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from stackmeter.console import console
from stackmeter.errors import StackmeterError
from stackmeter.tools.cache import cache_dir, cached, is_cached
from stackmeter.tools.catalogue import Tool, catalogue
from stackmeter.tools.maven import follow_proxy, keep_repository_in_cache, maven_options

_SUPPORTED = range(17, 22)  # versions of a system's own Java


@dataclass(frozen=True)
class Installed:
    version: str
    path: list[str]
    env: dict[str, str]


def is_managed(name: str) -> bool:
    """Whether stackmeter can fetch the tool for this system."""
    locked_for = (platform.system(), platform.machine()) == ("Linux", "x86_64")
    return locked_for or catalogue()[name].runs_on is not None


def is_installed(name: str) -> bool:
    """Whether `installed` would fetch nothing."""
    return not is_managed(name) or is_cached(catalogue()[name].cache_name)


def installed(name: str) -> Installed:
    """Fetches the tool if the cache lacks it."""
    tool = catalogue()[name]
    if not is_managed(name):
        return _stand_in(name)
    folders = {"prefix": cached(tool.cache_name, lambda to: _fill(tool, to)), "cache": cache_dir()}
    env = {variable: value.format_map(folders) for variable, value in tool.env.items()}
    if name == "maven":
        env |= {"MAVEN_OPTS": maven_options()} | follow_proxy(folders["prefix"])
    return Installed(tool.lock.version, [entry.format_map(folders) for entry in tool.path], env)


def _fill(tool: Tool, prefix: Path) -> None:
    from stackmeter.tools import conda  # slow to import, and a warm cache has no use for it

    conda.install(tool.name, tool.lock, prefix)
    if tool.name == "maven":
        keep_repository_in_cache(prefix)


def _stand_in(name: str) -> Installed:
    if platform.system() == "Windows":
        raise StackmeterError("stackmeter cannot run its tools on Windows itself. Run it in WSL.")
    if name != "java":
        raise StackmeterError(
            f"stackmeter fetches {name} only for Linux on x86-64, and this is {platform.system()} "
            f"on {platform.machine()}. Start the server yourself, and give it as a `url` target."
        )
    return system_java()


@cache
def system_java() -> Installed:
    java = Path(os.environ["JAVA_HOME"], "bin", "java") if os.environ.get("JAVA_HOME") else "java"
    try:
        command = [java, "-XshowSettings:properties", "-version"]
        shown = subprocess.run(command, capture_output=True, text=True, check=False).stderr
    except OSError:
        shown = ""
    found = dict(re.findall(r"^ +java\.(home|version) = (.+)$", shown, re.MULTILINE))
    home, version = Path(found.get("home", "")), found.get("version", "")
    if not (version.startswith(tuple(map(str, _SUPPORTED))) and (home / "bin" / "javac").exists()):
        raise StackmeterError(
            "stackmeter fetches Java only for Linux on x86-64. Here it needs a JDK of your own, "
            f"version {_SUPPORTED[0]} to {_SUPPORTED[-1]} and with javac, and found "
            f"{f'Java {version} in {home}' if version else 'none'}. Install one and set JAVA_HOME."
        )
    console.print(f"Using your Java {version}: stackmeter's own is only for Linux on x86-64.")
    return Installed(version, [str(home / "bin")], {"JAVA_HOME": str(home)})
