"""Decide when a target's connections must be opened before its trial is timed."""

import time

from stackmeter.config.loads import AnyLevel, Level
from stackmeter.jmeter.properties import UNCHECKED_IDLE_SECONDS

# A connection must not pass JMeter's idle limit during the trial either.
_FRESH_SECONDS = UNCHECKED_IDLE_SECONDS - 1
_CLOSED_BY_SERVER = ("NoHttpResponseException", "SocketException", "SSLException")


class Connections:
    """One plan's connections to one target, during one start."""

    def __init__(self, *, keepalive: bool) -> None:
        self._keepalive = keepalive
        self._users = 0
        self._used_at = 0.0
        self._closes_early = False

    def opening_trial(self, level: Level) -> Level | None:
        """The untimed trial that has to come before one at `level`, if any does."""
        if self._closes_early:
            # Each user's first request may fail on a closed connection; the second opens one.
            return Level(users=level.users, requests=2 * level.users)
        idle = self._keepalive and time.monotonic() - self._used_at > _FRESH_SECONDS
        if idle or level.users > self._users:
            return Level(users=level.users, requests=level.users)
        return None

    def using(self, level: AnyLevel) -> None:
        self._users = level.users or 0
        self._used_at = time.monotonic()

    def newly_found_to_close_early(self, causes: list[str]) -> bool:
        """Whether these failures may be idle connections that the server had closed.

        That excuse is accepted once. From then on connections are opened just before each trial,
        so a server that drops them under load has its failures counted.
        """
        closed = bool(causes) and all(any(k in c for k in _CLOSED_BY_SERVER) for c in causes)
        if not (closed and self._keepalive) or self._closes_early:
            return False
        self._closes_early = True
        return True
