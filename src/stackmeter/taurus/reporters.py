"""Pass measured trials on to the Taurus reporters that the user added."""

from collections.abc import Mapping
from pathlib import Path

import polars as pl
from bzt import AutomatedShutdown
from bzt.engine import Engine
from bzt.modules.passfail import PassFailStatus

from stackmeter.console import console
from stackmeter.jmeter.jmx import http_samplers
from stackmeter.jmeter.plan import Plan
from stackmeter.measuring.loads.procedure import Result
from stackmeter.store.sample_rows import append_rows, read_rows
from stackmeter.taurus.execution_keys import states_a_load

_BASE_REPORTERS = ["final-stats", "console"]
# They would take the screen, or post the results to a server.
_UNWANTED_REPORTERS = ("console", "blazemeter", "influxdb-reporter")


def drop_base_modules(engine: Engine) -> None:
    """Taurus's defaults would take the screen, use the cores, and pool all the targets."""
    reporting = engine.config.get("reporting", [])
    if [entry["module"] for entry in reporting[:2]] == _BASE_REPORTERS:
        del reporting[:2]
    if any(map(states_a_load, engine.config.get("execution", []))):  # it was written for Taurus
        unwanted = [entry for entry in reporting if entry["module"] in _UNWANTED_REPORTERS]
        reporting[:] = [entry for entry in reporting if entry not in unwanted]
        if unwanted:
            names = ", ".join(dict.fromkeys(entry["module"] for entry in unwanted))
            console.print(f"These reporters are switched off in a comparison: {names}.")
    first_service = next(iter(engine.services), None)
    if first_service and first_service.parameters.get("module") == "monitoring":
        engine.services.remove(first_service)


def failed_criteria(engine: Engine) -> list[str]:
    """Those for which Taurus is about to exit with 3."""
    if not isinstance(engine.stopping_reason, AutomatedShutdown):
        return []
    reporters = [each for each in engine.reporters if isinstance(each, PassFailStatus)]
    met = (c for each in reporters for c in each.criteria if c.is_triggered and c.fail)
    return [_as_written(c.config, c.message) for c in met] or [str(engine.stopping_reason)]


def _as_written(criterion: Mapping[str, object], message: str | None) -> str:
    label = f" of {criterion['label']}" if criterion.get("label") else ""
    test = f"{criterion['subject']}{label} {criterion['condition']} {criterion['threshold']}"
    return f"{message} ({test})" if message else test


class KpiFile:
    """Labels samples `target/plan/level`, with `x<requests>` and `/label` where those vary."""

    def __init__(self, plan: Plan, kpi_file: Path) -> None:
        self._plan = plan
        self._kpi_file = kpi_file
        self._several_lengths = len({level.key[1] for level in plan.load.levels}) > 1
        self._several_labels = len(http_samplers(plan.scenario.tree)) > 1

    def add(self, result: Result) -> None:
        level = result.trial.level
        label = pl.lit(f"{result.trial.target}/{self._plan.name}/{level.key[0]:g}")
        if self._several_lengths:
            label += f"x{level.key[1]:.12g}"
        if self._several_labels:
            label += "/" + pl.col("label").fill_null("")
        users = level.users or self._plan.load.max_users
        rows = read_rows(result.samples)
        append_rows(
            self._kpi_file, rows.with_columns(label=label, allThreads=users, grpThreads=users)
        )
