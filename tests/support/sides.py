"""Made-up sides of a comparison."""

import math

from stackmeter.analysis.metrics import METRICS, Reading
from stackmeter.analysis.observations import Observation, Side
from stackmeter.analysis.sources import MEASURED


def side(logs, name="app", restarted=True):
    """`logs` has the logarithms of its rates at each level, with two rounds to a start."""
    readings = {level: [Reading(math.exp(log)) for log in own] for level, own in logs.items()}
    return side_reading(readings, name, restarted)


def side_reading(readings, name="app", restarted=True):
    observations = [
        Observation("page", name, MEASURED, "throughput", None, reading, level, n // 2 + 1, n + 1)
        for level, own in readings.items()
        for n, reading in enumerate(own)
    ]
    return Side(name, METRICS["throughput"], observations, restarted=restarted)
