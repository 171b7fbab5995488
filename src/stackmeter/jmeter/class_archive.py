"""An archive of JMeter's classes, parsed and verified once, so that it starts sooner."""

import os
import subprocess
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from threading import Thread

from stackmeter.console import console
from stackmeter.jmeter.properties import jvm_flags
from stackmeter.tools.cache import cached
from stackmeter.tools.jmeter import home_name, jmeter_home

_PLAN = Path(__file__).with_suffix(".jmx")
_FILE = "jmeter.jsa"
# Java does without an archive that is missing or does not fit, as for a JMeter with plugins.
_SILENT = "-Xlog:cds*=off"


def archive_flags() -> str:
    archive = cached(f"{home_name()}-archive", _record) / _FILE
    # JMeter's launcher splits its flags at spaces.
    return "" if " " in str(archive) else f"-XX:SharedArchiveFile={archive} {_SILENT}"


class _Answering(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        """It says nothing."""


def _record(folder: Path) -> None:
    """Java writes the classes that a JMeter loaded in order to send one request."""
    console.print("Preparing JMeter to start quickly, which is done only once")
    flags = [*jvm_flags("", long_lived=False), "-XX:TieredStopAtLevel=1"]
    flags += [f"-XX:ArchiveClassesAtExit={_FILE}", _SILENT]
    with HTTPServer(("127.0.0.1", 0), _Answering) as server:
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        command = [str(jmeter_home() / "bin" / "jmeter"), "-n", "-t", str(_PLAN), "-LWARN"]
        try:
            subprocess.run(
                [*command, "-l", "samples.csv", f"-Jport={server.server_port}"],
                cwd=folder,
                env=os.environ | {"JVM_ARGS": " ".join(flags), "HEAP": ""},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=False,
            )
        finally:
            server.shutdown()
