"""Turn Taurus's merged configuration into a checked request for a run. Nothing is fetched here."""

import random
from pathlib import Path

from bzt.engine import Engine

from stackmeter.conduct.request import RunRequest
from stackmeter.config.comparison import Comparison
from stackmeter.config.problems import validated
from stackmeter.config.study import load_study
from stackmeter.config.target import resolve_targets
from stackmeter.jmeter.gated import GatedGenerator
from stackmeter.jmeter.generator import FreshGenerator, Generator
from stackmeter.jmeter.plan import Plan, prepare_plan
from stackmeter.jmeter.tuning import jvm_flags
from stackmeter.slug import slug
from stackmeter.taurus.command import repeat_command
from stackmeter.taurus.executions import read_executions
from stackmeter.taurus.executor import TrialExecutor

_TAURUS_OWN_VARIABLES = ("OBJC_DISABLE_INITIALIZE_FORK_SAFETY", "TAURUS_ARTIFACTS_DIR")


def read_request(engine: Engine) -> tuple[RunRequest, dict[str, TrialExecutor]]:
    """The request, and each plan's executor by the plan's name."""
    comparison = validated(Comparison, engine.config.get("comparison") or {}, "comparison")
    seed = random.randrange(1_000_000) if comparison.seed is None else comparison.seed
    comparison = comparison.model_copy(update={"seed": seed})
    project = _project_folder(engine)
    targets = resolve_targets(comparison.targets, project)
    study = load_study(comparison.study, project) if comparison.study else None

    private = Path(engine.artifacts_dir)
    logs = private / "logs"
    logs.mkdir(exist_ok=True)
    plans, executors, generators = [], {}, {}
    for scenario, executor in read_executions(engine, comparison):
        plan = prepare_plan(scenario, comparison, targets)
        stem = slug(plan.name)
        flags = jvm_flags(long_lived=plan.gated and comparison.warmup > 0)
        executor.use(scenario.tree, logs / f"jmeter-{stem}.log", flags)
        plans.append(plan)
        executors[plan.name] = executor
        generators[plan.name] = _generator(plan, executor, private / f"{stem}.jtl")
    command = repeat_command(engine, seed)
    values = _environment_values(engine)
    return RunRequest(
        comparison, targets, plans, generators, study, command, values, logs
    ), executors


def _generator(plan: Plan, executor: TrialExecutor, results: Path) -> Generator:
    folder = plan.scenario.folder
    if plan.gated:
        users, properties = plan.most_users, plan.scenario.properties
        return GatedGenerator(
            executor, results, folder, users, properties, arrivals=plan.has_arrivals
        )
    return FreshGenerator(executor, results, folder)


def _project_folder(engine: Engine) -> Path:
    """Where the first Taurus file lies. Taurus lists its own `~/.bzt-rc` before that."""
    folders = [Path(path) for path in engine.file_search_paths]
    if folders and folders[0] == Path.home() and len(folders) > 1:
        del folders[0]
    return folders[0] if folders else Path.cwd()


def _environment_values(engine: Engine) -> list[str]:
    tables = [engine.config["settings"], *engine.config["execution"]]
    return [
        str(value)
        for table in tables
        for name, value in table.get("env").items()
        if name not in _TAURUS_OWN_VARIABLES and value is not None
    ]
