"""Pass measured trials on to the Taurus reporters that the user added."""

from pathlib import Path

import polars as pl
from bzt.engine import Engine

from stackmeter.conduct.bench import Result
from stackmeter.jmeter.jmx import http_samplers
from stackmeter.jmeter.plan import Plan

_BASE_REPORTERS = ["final-stats", "console"]


def drop_base_modules(engine: Engine) -> None:
    """Taurus's defaults would take the screen, use the cores, and pool all the targets."""
    reporting = engine.config.get("reporting", [])
    if [entry["module"] for entry in reporting[:2]] == _BASE_REPORTERS:
        del reporting[:2]
    first_service = next(iter(engine.services), None)
    if first_service and first_service.parameters.get("module") == "monitoring":
        engine.services.remove(first_service)


def feed_taurus(result: Result, plan: Plan, kpi_file: Path) -> None:
    """Label samples `target/plan/users` or rate, with `x<requests>` and `/label` where those vary."""
    level = result.trial.level
    label = pl.lit(f"{result.trial.target}/{plan.name}/{level.key[0]:g}")
    if len({each.key[1] for each in plan.levels}) > 1:
        label += f"x{level.key[1]:.12g}"
    if len(http_samplers(plan.scenario.tree)) > 1:
        label += "/" + pl.col("label").fill_null("")
    rows = pl.read_csv(result.outcome.samples, infer_schema=False, encoding="utf8-lossy")
    users = level.users or plan.most_users
    rows = rows.with_columns(label=label, allThreads=users, grpThreads=users)
    with kpi_file.open("ab") as file:
        rows.write_csv(file, include_header=file.tell() == 0)
