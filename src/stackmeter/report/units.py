"""The units that throughput can be read in."""

from dataclasses import dataclass

from stackmeter.analysis.results import Cell, Estimate
from stackmeter.report import figures
from stackmeter.report.blocks import InUnits


@dataclass(frozen=True)
class Unit:
    key: str
    switch: str  # its button's label
    name: str
    seconds: int
    bytes_in_unit: float | None = None  # None when it counts requests

    def of(self, rate: Estimate, cell: Cell) -> Estimate:
        """`rate`, which is in requests a second at this cell, in this unit."""
        scale: float = self.seconds
        if self.bytes_in_unit:
            if cell.bytes_per_request is None:
                return Estimate(value=None)
            scale = self.seconds * cell.bytes_per_request / self.bytes_in_unit
        return Estimate(**{end: figure and figure * scale for end, figure in rate})


PER_SECOND = Unit("per-second", "req/s", "requests a second", 1)
UNITS = [
    PER_SECOND,
    Unit("per-minute", "req/min", "requests a minute", 60),
    Unit("bytes", "MB/min", "megabytes a minute", 60, 1e6),
]

RATE_HEADING = InUnits({unit.key: unit.name.capitalize() for unit in UNITS})


def rate_entry(rate: Estimate, cell: Cell) -> InUnits:
    """`rate` is in requests a second, at a cell whose answers give their size."""
    shown = figures.useful(rate)
    return InUnits({unit.key: figures.estimate(unit.of(shown, cell)) for unit in UNITS})
