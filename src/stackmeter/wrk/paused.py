"""A trial of wrk's whose server runs only in slices, and whose clock counts only those."""

import math
import time
from collections.abc import Sequence

from stackmeter.generator import Order, Pausing, Slicing
from stackmeter.servers.pausing import Pauser
from stackmeter.wrk.process import Turn, WrkProcess


class PausedTrial:
    def __init__(self, order: Order, pausing: Pausing) -> None:
        self.order = order
        self._slice_seconds = pausing.slice_seconds
        self._server = Pauser(pausing.server_pid)
        self._slices: list[tuple[float, float]] = []  # when the server ran, by wrk's own clock

    def run_slice(self, wrk: WrkProcess, each: int) -> list[Turn] | None:
        """Gives wrk's counts once it has all its answers. Until then, leaves the server paused."""
        is_last = len(self._slices) + 1 == self.order.slices
        began = time.monotonic()
        self._server.resume()
        if not self._slices:
            wrk.order(each, self.order.patience)
        if not (turns := wrk.collect(math.inf if is_last else began + self._slice_seconds)):
            self._server.pause()
        self._slices.append((began, time.monotonic()))
        return turns

    def slicing(self, turns: Sequence[Turn]) -> Slicing:
        first = min(turn.began for turn in turns)
        last = max(turn.began + turn.seconds for turn in turns)
        overlaps = (min(ended, last) - max(began, first) for began, ended in self._slices)
        return Slicing(count=len(self._slices), seconds=sum(max(each, 0) for each in overlaps))

    def release(self) -> None:
        self._server.resume()
