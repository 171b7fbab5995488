"""Compile the few JMeter elements under `java/` into the cache."""

import hashlib
import os
import subprocess
from pathlib import Path

from stackmeter.errors import StackmeterError
from stackmeter.tools.cache import cached
from stackmeter.tools.jmeter import jmeter_home
from stackmeter.tools.toolbox import require

_BRIEF_JAVAC = ["-proc:none", "-J-XX:TieredStopAtLevel=1"]  # it ends before optimising would pay


def elements_jar() -> Path:
    sources = sorted((Path(__file__).parent / "java").glob("*.java"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()

    def build(folder: Path) -> None:
        classes, classpath = folder / "classes", jmeter_classpath(jmeter_home())
        _java_tool("javac", *_BRIEF_JAVAC, "-cp", classpath, "-d", classes, *sources)
        _java_tool("jar", "--create", "--file", folder / "elements.jar", "-C", classes, ".")

    return cached(f"elements-{digest[:16]}", build) / "elements.jar"


def jmeter_classpath(home: Path) -> str:
    return os.pathsep.join([str(home / "lib" / "*"), str(home / "lib" / "ext" / "*")])


def java_environment() -> dict[str, str]:
    # In the C locale Java cannot open a path with non-ASCII letters.
    return os.environ | require(["java"]).env | {"LC_ALL": "C.UTF-8"}


def _java_tool(*command: str | Path) -> None:
    environment = java_environment()
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise StackmeterError(
            f"{command[0]} could not build stackmeter's JMeter elements. Check that the cache's "
            f"disk has room, and run again.\n{done.stdout}{done.stderr}"
        )
