"""An archive of JMeter's classes, parsed and verified once, which halves the work of a start."""

import os
import subprocess
from pathlib import Path

from stackmeter.bundled import bundled
from stackmeter.tools.cache import cached, is_cached
from stackmeter.tools.installed import is_installed
from stackmeter.tools.jmeter import home_name, jmeter_home
from tests.support.runs import running_toy

# No test's JVM lives long enough for the optimising compiler to pay for the time that it takes.
SHORT_LIVED = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"
_SILENT = "-Xlog:cds*=off"  # a JMeter with plugins has another home, and does without the archive


def archive_flags() -> str:
    """Empty until some test has fetched JMeter, since not every test needs it."""
    if not (is_installed("java") and is_cached(home_name())):
        return ""
    archive = cached(f"{home_name()}-classes", _record) / "jmeter.jsa"
    # JMeter's launcher splits its flags at spaces.
    return "" if " " in str(archive) else f"-XX:SharedArchiveFile={archive} {_SILENT}"


def _record(folder: Path) -> None:
    command = [jmeter_home() / "bin" / "jmeter", "-n", "-t", bundled("plans", "journey.jmx")]
    command += ["-l", "samples.csv", "-Jrequests=1", "-Jthink=0", "-Jcompute=100"]
    command += [f"-Jusers{level}={int(level == 1)}" for level in range(1, 6)]
    env = {"JVM_ARGS": f"{SHORT_LIVED} -XX:ArchiveClassesAtExit=jmeter.jsa {_SILENT}"}
    with running_toy() as port:
        command.append(f"-Jport={port}")
        subprocess.run(command, cwd=folder, env=os.environ | env, check=True, timeout=300)
