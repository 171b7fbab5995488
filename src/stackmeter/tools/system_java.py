"""The machine's own Java, for systems that the managed one is not locked for."""

import os
import re
import subprocess
from functools import cache
from pathlib import Path

from stackmeter.console import console
from stackmeter.errors import StackmeterError

_SUPPORTED = range(17, 22)


@cache
def system_java() -> tuple[Path, str]:
    """The JDK's home and version."""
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
    return home, version
