"""The units that throughput can be read in."""

from dataclasses import dataclass

from stackmeter.analysis.results import Cell


@dataclass(frozen=True)
class Unit:
    key: str
    switch: str  # its button's label
    name: str
    seconds: int
    bytes_in_unit: float | None = None  # None when it counts requests

    def scale(self, cell: Cell) -> float | None:
        """What to multiply this cell's requests a second by."""
        if self.bytes_in_unit is None:
            return self.seconds
        if cell.bytes_per_request is None:
            return None
        return self.seconds * cell.bytes_per_request / self.bytes_in_unit


PER_SECOND = Unit("per-second", "req/s", "requests a second", 1)
UNITS = [
    PER_SECOND,
    Unit("per-minute", "req/min", "requests a minute", 60),
    Unit("bytes", "MB/min", "megabytes a minute", 60, 1e6),
]
