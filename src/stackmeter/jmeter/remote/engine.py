"""A JMeter server for one plan. It runs one test at a time, so every plan has its own."""

import os
import socket
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from stackmeter.jmeter.class_archive import archive_flags
from stackmeter.jmeter.jar import elements_jar
from stackmeter.jmeter.local import last_words
from stackmeter.jmeter.properties import TUNING, default_heap, jvm_flags, properties_file
from stackmeter.jmeter.remote.connection import Job
from stackmeter.jmeter.remote.data_files import ROOT_PROPERTY, below
from stackmeter.jmeter.remote.key import RMI_PROPERTIES, Key
from stackmeter.tools.plugins import install_plugins

_FOR_EVER = str(2**62)

# These win over the user's. The last two would open a port that asks for no key.
_SERVER_PROPERTIES = RMI_PROPERTIES | {
    "server.rmi.create": "true",
    "server.rmi.localport": "0",
    "beanshell.server.port": "0",
    "mirror.server.port": "0",
}

# Samples are stamped by a steady clock, which setting the machine's time does not move.
_STEADY_CLOCK = {
    "sampleresult.useNanoTime": "true",
    "sampleresult.nanoThreadSleep": str(2**31 - 1),  # JMeter ignores what does not fit an int
}

# JMeter watches its input only once a plan runs. Until then, and if it freezes, this shell does:
# when the input closes it kills its own process group, which holds only what was started here.
_LIFELINE = 'exec 3<&0; (read -r _ <&3; kill -KILL 0) & exec "$@"'


class Engine:
    """The launcher of a worker's generator. `jmeter -s` waits for its plan to come by RMI."""

    def __init__(
        self, job: Job, place: tuple[int, int], key: Key, address: tuple[str, int], folder: Path
    ) -> None:
        self._job = job
        self._share = {"stackmeter.place": str(place[0]), "stackmeter.among": str(place[1])}
        self._key = key
        self._host, self._port = address
        self._folder = folder
        self.root = folder / "files"

    def launch(self, properties: Mapping[str, str]) -> "subprocess.Popen[bytes]":
        job = self._job
        working_folder = below(self.root, job.working_folder)
        for folder in (working_folder, below(self.root, job.plan_folder)):
            folder.mkdir(parents=True, exist_ok=True)
        self._key.link_into(working_folder)
        launcher = install_plugins(job.plugins).home / "bin" / "jmeter"
        # RMI would otherwise stop everything for a full collection once an hour.
        flags = [archive_flags(), f"-Dsun.rmi.dgc.server.gcInterval={_FOR_EVER}"]
        own, heap = os.environ.get("JVM_ARGS", ""), os.environ.get("HEAP", "")
        flags += [*jvm_flags(f"{heap} {own}", long_lived=job.long_lived), own]
        with (self._folder / "jmeter.out").open("wb") as output:
            self._process = subprocess.Popen(
                ["/bin/sh", "-c", _LIFELINE, "sh", launcher, *self._arguments(properties)],
                cwd=working_folder,
                env={"HEAP": default_heap(), **os.environ, "JVM_ARGS": " ".join(flags)},
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        return self._process

    def output(self) -> str:
        return last_words(self._folder / "jmeter.out", self._folder / "jmeter.log")

    def listens(self) -> bool:
        """Waits until it does, or has exited."""
        while self._process.poll() is None:
            with suppress(OSError), socket.create_connection((self._host, self._port), 1):
                return True
            time.sleep(0.1)
        return False

    def _arguments(self, properties: Mapping[str, str]) -> list[str | Path]:
        jars = [elements_jar(), *(below(self.root, jar) for jar in self._job.jars)]
        own = {
            "server_port": str(self._port),
            "user.classpath": os.pathsep.join(map(str, jars)),
            ROOT_PROPERTY: str(self.root),
        }
        fixed = TUNING | _SERVER_PROPERTIES | _STEADY_CLOCK | self._share | own
        jmeter, system = self._folder / "jmeter.properties", self._folder / "system.properties"
        jmeter.write_text(properties_file({**self._job.properties, **fixed, **properties}))
        address = {"java.rmi.server.hostname": self._host}  # where it listens, and says it does
        system.write_text(properties_file(self._job.system_properties | address))
        return ["-s", "-q", jmeter, "-S", system, "-j", self._folder / "jmeter.log", "-LWARN"]
