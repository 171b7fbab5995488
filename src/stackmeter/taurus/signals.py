"""How Ctrl-C, SIGTERM and a closed terminal stop a run. `bzt` itself handles only the first."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

from bzt import ManualShutdown


def stop_on_signals() -> None:
    _handle(_interrupt)


@contextmanager
def signals_held() -> Iterator[None]:
    """A signal takes effect once the block is done."""
    received: list[int] = []
    _handle(lambda number, _: received.append(number))
    yield
    if received:
        raise ManualShutdown


def _interrupt(number: int, frame: FrameType | None) -> None:
    # A second signal must not break off the stopping of the servers.
    _handle(lambda *_: None)
    raise ManualShutdown


def _handle(handler: Callable[[int, FrameType | None], None]) -> None:
    signal.signal(signal.SIGINT, handler)
    signal.signal(signal.SIGTERM, handler)
    # Under nohup it is ignored, so that the run outlasts the terminal.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        signal.signal(signal.SIGHUP, handler)
