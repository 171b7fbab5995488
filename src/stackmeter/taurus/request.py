"""Turn Taurus's merged configuration into a checked request for a run. Nothing is fetched here."""

import random
from pathlib import Path

from bzt.engine import Engine

from stackmeter.config.comparison import Comparison
from stackmeter.config.loads import FixedUsers
from stackmeter.config.problems import validated
from stackmeter.config.study import load_study
from stackmeter.config.target import resolve_targets
from stackmeter.generator import Generator
from stackmeter.jmeter.barrier import BarrierGenerator
from stackmeter.jmeter.jar import elements_jar
from stackmeter.jmeter.local import FreshGenerator
from stackmeter.jmeter.plan import Plan, prepare_plan
from stackmeter.jmeter.properties import jvm_flags
from stackmeter.measuring.request import RunRequest
from stackmeter.slug import slug
from stackmeter.taurus.command import repeat_command
from stackmeter.taurus.config_files import check_config_files
from stackmeter.taurus.executions import prepare_data_sets, read_executions
from stackmeter.taurus.executor import TrialExecutor
from stackmeter.taurus.workers import remote_generator, worker_group
from stackmeter.tools.toolbox import require

_TAURUS_OWN_VARIABLES = ("OBJC_DISABLE_INITIALIZE_FORK_SAFETY", "TAURUS_ARTIFACTS_DIR")


def read_request(engine: Engine) -> tuple[RunRequest, dict[str, TrialExecutor]]:
    """The request, and each plan's executor by the plan's name."""
    check_config_files(engine)
    comparison = validated(Comparison, engine.config.get("comparison") or {}, "comparison")
    seed = random.randrange(1_000_000) if comparison.seed is None else comparison.seed
    comparison = comparison.model_copy(update={"seed": seed})
    project = _project_folder(engine)
    targets = resolve_targets(comparison.targets, project)
    study = load_study(comparison.study, project) if comparison.study else None
    group = worker_group(comparison, targets, project) if comparison.workers else None

    private = Path(engine.artifacts_dir)
    logs = private / "logs"
    logs.mkdir(exist_ok=True)
    plans, executors, generators = [], {}, {}
    for scenario, executor in read_executions(engine, comparison):
        prepare_data_sets(engine, scenario, targets)
        plan = prepare_plan(scenario, comparison, targets)
        stem = slug(plan.name)
        long_lived = plan.has_barrier and comparison.warmup > 0
        executor.use(scenario.tree, logs / f"jmeter-{stem}.log", jvm_flags(long_lived=long_lived))
        plans.append(plan)
        executors[plan.name] = executor
        generators[plan.name] = (
            remote_generator(group, plan, executor, long_lived=long_lived)
            if group
            else _local_generator(plan, executor, private / f"{stem}.jtl")
        )
    command = repeat_command(engine, seed)
    values = _environment_values(engine)
    installers = [_install_jmeter, *(executor.install_plugins for executor in executors.values())]
    return RunRequest(
        comparison, targets, plans, generators, study, command, values, logs, installers
    ), executors


def _install_jmeter() -> dict[str, str]:
    versions = require(["java", "jmeter"]).versions
    elements_jar()
    return {"Java": versions["java"], "JMeter": versions["jmeter"]}


def _local_generator(plan: Plan, executor: TrialExecutor, results: Path) -> Generator:
    folder = plan.scenario.folder
    if plan.has_barrier:
        arrivals = not isinstance(plan.load, FixedUsers)
        return BarrierGenerator(executor, results, folder, plan.load.max_users, arrivals=arrivals)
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
