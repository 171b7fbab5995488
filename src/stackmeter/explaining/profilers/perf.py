"""Linux's perf, for .NET, Go and native code. It samples only what runs outside the kernel."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path

from stackmeter.explaining.profilers.profiler import (
    UNCOUNTED,
    NoProfileError,
    ParentProfiler,
    Sample,
    Setting,
    output_of,
    since_epoch,
)
from stackmeter.servers.runtimes import DOTNET
from stackmeter.store.profiles import Frame

PARANOIA = Path("/proc/sys/kernel/perf_event_paranoid")
_MOST_PARANOIA = 2
_SAMPLE = re.compile(r"^(.*?) +(\d+\.\d+): *\n((?:\t.* \(.*\)\n)+)", re.MULTILINE)
_CALL = re.compile(r"^\s*[0-9a-f]+ (.*) \((.*)\)$", re.MULTILINE)
# As in `instance int32 [Shop] Shop.Cart::Price(int32)[OptimizedTier1]`.
_DOTNET_METHOD = re.compile(r".*?\[([\w.-]+)\] (\S+?)(?:\[.*\])?::([^(]+)\(.*")
_LIBRARY = re.compile(r"(System|Microsoft|runtime|internal|syscall|net|encoding|std|core)[./:]")


class Perf(ParentProfiler):
    name = "perf"

    @staticmethod
    def environment(folder: Path) -> Mapping[str, Setting]:
        """These make .NET name the methods that it compiles, with no socket for a debugger."""
        values = {"PerfMapEnabled": "3", "EnableWriteXorExecute": "0", "EnableDiagnostics": "1"}
        values |= {"EnableDiagnostics_IPC": "0", "EnableDiagnostics_Debugger": "0"}
        return {f"DOTNET_{name}": Setting(value) for name, value in values.items()}

    def fetch(self) -> None:
        paranoia = PARANOIA.read_text().strip() if PARANOIA.exists() else ""
        if not paranoia or (int(paranoia) > _MOST_PARANOIA and os.geteuid()):
            raise NoProfileError("kernel", paranoia)
        super().fetch()

    def begin(self) -> None:
        data = self._server.folder / "perf.data"
        arguments = ["record", "--event=cpu-clock:u", "--freq=999", "-g", "--user-callchains"]
        arguments += ["--clockid=monotonic", "--no-buildid", "--no-buildid-cache", "--no-bpf-event"]
        arguments += [f"--pid={','.join(map(str, self._server.pids))}", f"--output={data}"]
        try:
            self._take_over(arguments, lambda: data.exists() and data.stat().st_size > 0)
        except NoProfileError:
            if re.search("perf_event_paranoid|No permission|not permitted", self._output()):
                raise NoProfileError("kernel", PARANOIA.read_text().strip()) from None
            raise

    def samples(self, timeout: float) -> Iterator[Sample]:
        data = self._server.folder / "perf.data"
        command = [self._program, "script", f"--input={data}", "--no-inline"]
        printed = output_of([*command, "--fields=comm,time,ip,sym,dso"], timeout)
        for thread, at, calls in _SAMPLE.findall(printed):
            stack = tuple(_function(*call) for call in reversed(_CALL.findall(calls)))
            if not thread.startswith(DOTNET.compiler_threads):
                yield Sample(since_epoch(float(at)), stack)

    def part_of(self, thread: int, name: str) -> str | None:
        return UNCOUNTED if name.startswith(DOTNET.compiler_threads) else None


def remove_method_names(pid: int) -> None:
    """.NET leaves them where perf looks for them."""
    Path(f"/tmp/perf-{pid}.map").unlink(missing_ok=True)


@cache
def _function(symbol: str, program: str) -> Frame:
    if method := _DOTNET_METHOD.fullmatch(symbol):  # each tier of its code is the same function
        return Frame(name=method[3], file=method[2], library=bool(_LIBRARY.match(method[1])))
    file = Path(program).name
    is_shared = ".so" in file or file.endswith((".map", ".dll", "]"))
    name = "(no symbol)" if symbol == "[unknown]" else symbol
    shown = None if file.endswith((".map", "]")) else file
    return Frame(name=name, file=shown, library=is_shared or bool(_LIBRARY.match(symbol)))
