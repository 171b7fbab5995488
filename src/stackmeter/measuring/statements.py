"""Send requests one at a time, and ask the database what each of them made it run."""

import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import count

from stackmeter.config.known_secrets import Secrets
from stackmeter.generator import Order, SteppingGenerator
from stackmeter.servers.databases import Database
from stackmeter.store.profiles import Statements, Window

_ENOUGH_REQUESTS = 20  # of each label
_SECONDS_A_TARGET = 2  # after which no further round begins
_LEAST_ROUNDS = 3  # for which there is twice that time
_IDLE_SECONDS = 0.3  # before any request, to see the statements that come by themselves
_QUIET_SECONDS = 0.005  # a server may commit, or write a log row, just after it has answered
_MOST_WAITS = 6


def count_statements(
    generator: SteppingGenerator,
    orders: Mapping[str, Order],
    databases: Mapping[str, Sequence[Database]],
    secrets: Secrets,
) -> dict[str, Statements]:
    """Each order is for one round. Targets take turns, and are sent the same data."""
    with ExitStack() as stack:
        watches = {
            name: _Watch(own, [stack.enter_context(each.counting()) for each in own], secrets)
            for name, own in databases.items()
        }
        time.sleep(_IDLE_SECONDS)
        began, allowed = time.monotonic(), _SECONDS_A_TARGET * len(watches)
        for round_ in count(1):
            for name, watch in watches.items():
                generator.gather(replace(orders[name], stepwise=True, pairing=f"count {round_}"))
                watch.name_requests(generator.run_stepwise(watch.before, watch.after))
            sent = [len(own) for each in watches.values() for own in each.found.requests.values()]
            # A label that came only once, such as a login, is not waited for.
            is_enough = min([round_, *(each for each in sent if each > 1)]) >= _ENOUGH_REQUESTS
            is_late = time.monotonic() - began > allowed * (1 if round_ >= _LEAST_ROUNDS else 2)
            if is_enough or is_late:
                break
        return {name: watch.found for name, watch in watches.items()}


class _Watch:
    """Cuts one target's time into requests and the gaps between them."""

    def __init__(
        self,
        databases: Sequence[Database],
        readers: Sequence[Callable[[], Counter[str]]],
        secrets: Secrets,
    ) -> None:
        self.found = Statements(engines=[type(each).__name__ for each in databases])
        self._readers, self._secrets = readers, secrets
        self._unnamed: list[Window] = []
        self._until_quiet()  # the last of the load that came before
        self._since = time.monotonic()

    def before(self) -> None:
        gap, idle = self._window(self._read()), self.found.idle
        counts = Counter(idle.counts) + Counter(gap.counts)
        self.found.idle = Window(seconds=idle.seconds + gap.seconds, counts=counts)

    def after(self) -> None:
        self._unnamed.append(self._window(self._until_quiet()))

    def name_requests(self, labels: Sequence[str | None]) -> None:
        for label, window in zip(labels, self._unnamed, strict=True):
            if label is not None:
                self.found.requests.setdefault(self._secrets.label(label), []).append(window)
        self._unnamed = []

    def _read(self) -> Counter[str]:
        counts = Counter[str]()
        for read in self._readers:
            for statement, calls in read().items():
                counts[self._secrets.without_known(statement)] += calls  # a name may be one
        return counts

    def _until_quiet(self) -> Counter[str]:
        counts = self._read()
        for _ in range(_MOST_WAITS):
            time.sleep(_QUIET_SECONDS)
            counts += (more := self._read())
            if more.keys() <= self.found.idle.counts.keys():
                break
        return counts

    def _window(self, counts: Counter[str]) -> Window:
        began, self._since = self._since, time.monotonic()
        return Window(seconds=round(self._since - began, 6), counts=counts)
