"""Node's own profiler, which a preloaded script starts and stops."""

import json
import re
import shutil
from collections.abc import Iterator, Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from stackmeter.explaining.profilers.profiler import (
    UNCOUNTED,
    NoProfileError,
    Profiler,
    Sample,
    Setting,
    since_epoch,
    wait_until,
)
from stackmeter.store.profiles import Frame, Stack

_PRELOAD = Path(__file__).with_name("node.cjs")
# V8 samples by the clock on the wall. A write to a socket may wake a database on the same core,
# whose time would then count as the write's. So the kernel's own count stands for these.
_NOT_IN_JAVASCRIPT = re.compile(r"\(idle\)|write(v|Buffer|\w+String)")


class NodeInspector(Profiler):
    name = "Node's inspector"

    @staticmethod
    def environment(folder: Path) -> Mapping[str, Setting]:
        quoted = json.dumps(str(shutil.copy(_PRELOAD, folder)), ensure_ascii=False)
        return {"NODE_OPTIONS": Setting(f"--require {quoted}", is_list=True)}

    def begin(self) -> None:
        for pid in self._server.pids:
            (self._server.folder / f"{pid}.wanted").touch()
        (self._server.folder / "begin").touch()
        wait_until(lambda: self._threads("began").issuperset(self._server.pids))
        if not self._threads("began"):
            raise NoProfileError("no-samples", "NODE_OPTIONS")

    def end(self) -> None:
        (self._server.folder / "end").touch()
        living = {each for each in self._threads("began") if Path(f"/proc/{each}").exists()}
        wait_until(lambda: living <= self._threads("cpuprofile"))

    def samples(self, timeout: float) -> Iterator[Sample]:
        for file in self._server.folder.glob("*.cpuprofile"):
            profile = json.loads(file.read_bytes())
            stacks, began = self._stacks(profile["nodes"]), since_epoch(profile["startTime"] / 1e6)
            for node, at in zip(profile["samples"], accumulate(profile["timeDeltas"]), strict=True):
                stack = stacks[node]
                if stack and (stack[-1].file or not _NOT_IN_JAVASCRIPT.fullmatch(stack[-1].name)):
                    yield Sample(began + at / 1e6, stack)

    def part_of(self, thread: int, name: str) -> str | None:
        if name.startswith("v8:ProfEvnt"):
            return UNCOUNTED
        is_sampled = (self._server.folder / f"{thread}.began").exists()
        return None if is_sampled else "(Node's helper threads)"

    def _threads(self, ending: str) -> set[int]:
        return {int(file.stem) for file in self._server.folder.glob(f"*.{ending}")}

    def _stacks(self, nodes: list[dict[str, Any]]) -> dict[int, Stack]:
        """The root comes first, and every node before its children."""
        stacks: dict[int, Stack] = {nodes[0]["id"]: ()}
        frames = {node["id"]: self._function(node["callFrame"]) for node in nodes}
        for node in nodes:
            for child in node.get("children", ()):
                stacks[child] = (*stacks[node["id"]], frames[child])
        return stacks

    def _function(self, call: Mapping[str, Any]) -> Frame:
        name, url, line = call["functionName"] or "(anonymous)", call["url"], call["lineNumber"] + 1
        if url.startswith(("file:", "/")):
            return self._frame(name, url if url[0] == "/" else unquote(urlsplit(url).path), line)
        is_built_in = url.startswith("node:")  # any other URL may hold a whole script
        return Frame(
            name=name, library=True, **({"file": url, "line": line} if is_built_in else {})
        )
