"""Start JMeter on a folder's plan.jmx, with no Taurus."""

import os
import subprocess

import psutil

from stackmeter.jmeter.class_archive import archive_flags
from stackmeter.jmeter.jar import elements_jar
from stackmeter.jmeter.local import last_words
from stackmeter.jmeter.properties import jvm_flags
from stackmeter.tools.jmeter import jmeter_home


class PlainLauncher:
    def __init__(self, folder):
        self.folder = folder

    def launch(self, properties):
        flags = [f"-J{key}={value}" for key, value in properties.items()]
        command = [jmeter_home() / "bin" / "jmeter", "-n", "-t", "plan.jmx", "-LWARN", *flags]
        flags_of_a_run = jvm_flags("", long_lived=False)
        with (self.folder / "output").open("wb") as output:
            return psutil.Popen(  # as Taurus does
                [*command, f"-Juser.classpath={elements_jar()}"],
                cwd=self.folder,
                env=os.environ
                | {
                    "JVM_ARGS": " ".join(
                        ["-XX:TieredStopAtLevel=1", archive_flags(), *flags_of_a_run]
                    )
                },
                stdin=subprocess.PIPE,
                stdout=output,
            )

    def output(self):
        return last_words(self.folder / "output", self.folder / "jmeter.log")
