"""The JVM's own Flight Recorder. It records from the start, and writes when the JVM exits."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from stackmeter.explaining.profilers.profiler import (
    GARBAGE_COLLECTOR,
    UNCOUNTED,
    NoProfileError,
    Profiler,
    Sample,
    Setting,
    output_of,
)
from stackmeter.jmeter.jar import java_environment
from stackmeter.servers.runtimes import JVM
from stackmeter.store.profiles import Frame
from stackmeter.tools.cache import cached

_READER = Path(__file__).with_name("FlightSamples.java")
_ONLY_SAMPLES = """<configuration version="2.0"><event name="jdk.ExecutionSample">
<setting name="enabled">true</setting><setting name="period">1 ms</setting>
</event></configuration>"""
_COLLECTORS = ("GC Thread", "G1 ", "VM Thread", "ZWorker", "ZDri", "XWorker", "Shenandoah")
_LIBRARIES = re.compile(
    r"(javax?|jakarta|jdk|sun|kotlinx?|scala|reactor|com\.(sun|fasterxml|google|mysql|zaxxer)"
    r"|io\.(netty|vertx|undertow)|org\.(apache|eclipse|glassfish|hibernate|postgresql|spring\w+))\."
)
# The numbers in generated names differ between two builds, and addresses between two processes.
_NUMBERING = re.compile(r"[/.+]0x.*|(?<=\$\$Lambda).*|(?<=\$Proxy)\d+|\$\d+$")


class FlightRecorder(Profiler):
    name = "Flight Recorder"

    @staticmethod
    def environment(folder: Path) -> Mapping[str, Setting]:
        (settings := folder / "samples.jfc").write_text(_ONLY_SAMPLES)
        options = (
            # Without it, a sample in compiled code is put down to the next safepoint.
            "-XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints "
            # A large compiled unit can put all its time down to one wrong method. So a method that
            # is hot enough to have been compiled by itself is inlined only if its code is tiny.
            "-XX:InlineSmallCode=150 "
            f"'-XX:FlightRecorderOptions=repository={folder / 'chunks'},stackdepth=256' "
            f"'-XX:StartFlightRecording=settings={settings},filename={folder},dumponexit=true'"
        )
        return {"JAVA_TOOL_OPTIONS": Setting(options, is_list=True)}

    def fetch(self) -> None:
        self._env = java_environment()
        self._classes = cached(
            f"flight-{hashlib.sha256(_READER.read_bytes()).hexdigest()[:16]}",
            lambda folder: output_of(["javac", "-d", folder, _READER], 300, self._env),
        )

    def begin(self) -> None:
        if not (self._server.folder / "chunks").exists():
            raise NoProfileError("no-samples", "JAVA_TOOL_OPTIONS")

    def end(self) -> None:
        """Stopping the server makes it write."""

    def samples(self, timeout: float) -> Iterator[Sample]:
        files = [file for file in self._server.folder.glob("*.jfr") if file.stat().st_size]
        java = ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", str(self._classes)]
        printed = output_of([*java, "stackmeter.FlightSamples", *files], timeout, self._env)
        rows = [line.split("\t") for line in printed.split("\n") if line]
        frames = _frames({each for row in rows for each in row[1:]})
        for millis, *stack in rows:
            yield Sample(int(millis) / 1000, tuple(frames[each] for each in reversed(stack)))

    def part_of(self, thread: int, name: str) -> str | None:
        if name.startswith((*JVM.compiler_threads, "JFR ")):
            return UNCOUNTED
        return GARBAGE_COLLECTOR if name.startswith(_COLLECTORS) else None


def _frames(printed: set[str]) -> dict[str, Frame]:
    """A sample gives the line that was running. The lowest that was seen stands for the method."""
    places = {text: text.split(";") for text in printed}
    lowest: dict[tuple[str, str], int] = {}
    for owner, method, line in places.values():
        if int(line) > 0:
            lowest[owner, method] = min(int(line), lowest.get((owner, method), int(line)))
    return {
        text: Frame(
            name=_NUMBERING.sub("", method),
            file=_NUMBERING.sub("", owner),
            line=lowest.get((owner, method)),
            library=bool(_LIBRARIES.match(owner)),
        )
        for text, (owner, method, _) in places.items()
    }
