"""What JMeter sent to each target on each plan, kept for wrk to replay."""

from collections.abc import Sequence

from stackmeter.generator import Exchange
from stackmeter.wrk.generator import WrkGenerator
from stackmeter.wrk.workload import moved


class Recordings:
    def __init__(self, wrk: WrkGenerator) -> None:
        self.wrk = wrk
        self._kept: dict[tuple[str, str], tuple[int, Sequence[Exchange]]] = {}
        self._loaded: dict[str, tuple[str, int]] = {}  # the plan and port that wrk has for a target

    def keep(self, plan: str, target: str, port: int, exchanges: Sequence[Exchange]) -> None:
        self._kept[plan, target] = port, exchanges

    def has(self, plan: str, target: str) -> bool:
        return (plan, target) in self._kept

    def load(self, plan: str, target: str, port: int) -> None:
        """Call it before each of wrk's trials. A restarted server has another port."""
        if self._loaded.get(target) != (plan, port):
            self._loaded[target] = plan, port
            recorded_port, exchanges = self._kept[plan, target]
            self.wrk.replay(target, moved(exchanges, recorded_port, port))
