"""Send a plan to the workers' JMeter servers over RMI, and start it (see java/Dispatch.java)."""

import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path

from stackmeter.generator import GeneratorStoppedError
from stackmeter.jmeter.jar import elements_jar, java_environment, jmeter_classpath
from stackmeter.jmeter.local import last_words
from stackmeter.jmeter.properties import properties_file
from stackmeter.jmeter.remote.connection import Job
from stackmeter.jmeter.remote.key import RMI_PROPERTIES, Key
from stackmeter.tools.plugins import install_plugins

_SECONDS = 120
_SHORT_LIVED = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"]


class Dispatch:
    def __init__(self, plan: bytes, job: Job, key: Key, private: Path) -> None:
        self._plan = plan
        self._job = job
        self._key = key
        self._private = private
        self._process: subprocess.Popen[bytes] | None = None

    def send(self, registries: Mapping[str, str]) -> None:
        """`registries` has each worker's name and the URL of its server."""
        home = install_plugins(self._job.plugins).home
        classpath = os.pathsep.join([str(elements_jar()), jmeter_classpath(home), *self._job.jars])
        command = ["java", *_SHORT_LIVED, "-cp", classpath, "stackmeter.Dispatch"]
        command += [str(home), self._job.plan_folder, *(w for p in registries.items() for w in p)]
        with tempfile.TemporaryDirectory(dir=self._private) as name:
            folder = Path(name)
            (folder / "plan.jmx").write_bytes(self._plan)
            (folder / "rmi.properties").write_text(properties_file(RMI_PROPERTIES))
            self._key.link_into(folder)
            if self._run(command, folder):
                raise GeneratorStoppedError(
                    f"The plan did not reach the workers.\n{last_words(folder / 'output')}"
                )

    def cancel(self) -> None:
        if self._process:
            self._process.kill()

    def _run(self, command: list[str], folder: Path) -> int:
        with (
            (folder / "output").open("wb") as output,
            subprocess.Popen(
                command,
                cwd=folder,
                env=java_environment(),
                stdin=subprocess.PIPE,  # its lifeline
                stdout=output,
                stderr=output,
            ) as self._process,
        ):
            try:
                return self._process.wait(_SECONDS)
            except subprocess.TimeoutExpired:
                self.cancel()
                raise GeneratorStoppedError(
                    f"The workers did not take the plan within {_SECONDS} s."
                ) from None
