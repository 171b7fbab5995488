"""How many iterations a plan takes to send all of its data."""

import csv
import math

from stackmeter.jmeter.data_sets import plan_data_sets
from stackmeter.jmeter.plan import Plan


def data_cycle(plan: Plan) -> int | None:
    """After that many, at its lightest level, its data files are all back at the same rows.

    None where only the running plan can tell.
    """
    scenario, cycle = plan.scenario, 1
    properties = {**scenario.general_properties, **scenario.properties}
    users = (plan.load.levels[0].users if plan.load.levels else None) or 1
    for each in plan_data_sets(scenario.tree, properties, scenario.folder):
        if not (each.file and each.file.is_file()):
            return None
        field = each.element.get
        with each.file.open(encoding="latin-1", newline="") as file:
            lines = sum(1 for _ in (csv.reader(file) if field("quotedData") == "true" else file))
        rows = lines - (not field("variableNames") or field("ignoreFirstLine") == "true")
        readers = users if field("shareMode") == "shareMode.thread" else 1
        cycle = math.lcm(cycle, max(rows, 1) * readers)
    return cycle
