"""Compile the few JMeter elements under `gate/` into the cache."""

import hashlib
import os
import subprocess
from pathlib import Path

from stackmeter.errors import StackmeterError
from stackmeter.tools.cache import cached
from stackmeter.tools.jmeter import jmeter_home
from stackmeter.tools.toolbox import require


def gate_jar() -> Path:
    sources = sorted((Path(__file__).parent / "gate").glob("*.java"))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()

    def build(folder: Path) -> None:
        library = jmeter_home() / "lib"
        classpath = os.pathsep.join([str(library / "*"), str(library / "ext" / "*")])
        classes = folder / "classes"
        _java_tool("javac", "-proc:none", "-cp", classpath, "-d", classes, *sources)
        _java_tool("jar", "--create", "--file", folder / "gate.jar", "-C", classes, ".")

    return cached(f"gate-{digest[:16]}", build) / "gate.jar"


def _java_tool(*command: str | Path) -> None:
    environment = os.environ | require(["java"]).env
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        raise StackmeterError(
            f"{command[0]} could not build stackmeter's JMeter elements. Check that the cache's "
            f"disk has room, and run again.\n{done.stdout}{done.stderr}"
        )
