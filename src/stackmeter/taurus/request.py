"""Turn Taurus's merged configuration into a checked request for a run. Nothing is fetched here."""

import random
import re
import shlex
from contextlib import suppress
from functools import reduce
from pathlib import Path

from bzt.engine import Engine

from stackmeter.config.comparison import ComparisonKeys
from stackmeter.config.loads import FixedUsers
from stackmeter.config.options import option
from stackmeter.config.problems import validated
from stackmeter.config.secrets import CREDENTIAL_NAME
from stackmeter.config.study import load_study
from stackmeter.config.target import resolve_targets
from stackmeter.console import console, printable
from stackmeter.environment import declare
from stackmeter.errors import Problems, StackmeterError
from stackmeter.generator import Generator
from stackmeter.jmeter.addressing import UnlistedHostsError
from stackmeter.jmeter.barrier import BarrierGenerator
from stackmeter.jmeter.jar import elements_jar
from stackmeter.jmeter.labels import check_may_differ
from stackmeter.jmeter.local import FreshGenerator
from stackmeter.jmeter.plan import Plan, prepare_plan
from stackmeter.measuring.request import RunRequest
from stackmeter.measuring.uncheckable import uncheckable
from stackmeter.slug import slug
from stackmeter.store.run_folder import RunFolder
from stackmeter.taurus.bisect.overrides import apply_overrides
from stackmeter.taurus.command import repeat_command, shown_settings
from stackmeter.taurus.config_files import check_config_files
from stackmeter.taurus.embedded import RESUMED
from stackmeter.taurus.executions import read_executions
from stackmeter.taurus.executor import TrialExecutor
from stackmeter.taurus.imported import settle_brought
from stackmeter.taurus.sweeps import refuse_idle_sweep, restore_typed_values
from stackmeter.taurus.workers import remote_generator, worker_group
from stackmeter.tools.toolbox import require

_TAURUS_OWN_VARIABLES = ("OBJC_DISABLE_INITIALIZE_FORK_SAFETY", "TAURUS_ARTIFACTS_DIR")


def read_request(engine: Engine) -> tuple[RunRequest, dict[str, TrialExecutor]]:
    """The request, and each plan's executor by the plan's name. It names every problem at once."""
    problems, project = Problems(), _project_folder(engine)
    with problems.noting():
        check_config_files(engine)
        restore_typed_values(engine)
        apply_overrides(engine)
    settle_brought(engine)
    comparison = _comparison(engine.config.get("comparison") or {}, problems)
    seed = random.randrange(1_000_000) if comparison.seed is None else comparison.seed
    comparison = comparison.model_copy(update={"seed": seed})
    targets, study, group = [], None, None
    with problems.noting():
        targets = resolve_targets(comparison.targets, project, pinned=_commits_so_far())
    with problems.noting():
        study = load_study(comparison.study, project) if comparison.study else None
    with problems.noting():
        group = worker_group(comparison, targets, project) if comparison.workers else None
    values, command = _environment_values(engine, problems), repeat_command(engine, seed)
    shown = shown_settings(engine)  # before Taurus's executors add their defaults

    private = Path(engine.artifacts_dir)
    # Under new names, since that folder may hold an earlier run's files, or the user's.
    logs = Path(engine.create_artifact("logs", ""))
    logs.mkdir()
    plans, executors, generators = [], {}, dict[str, Generator]()
    for scenario, executor in read_executions(engine, comparison, problems):
        with problems.noting():
            refuse_idle_sweep(scenario, targets)
            options = option(shlex.join(command))
            plan = prepare_plan(
                scenario, comparison, targets, private, options, executor.check_unnamed_plugins
            )
            plans.append(plan)
            executors[plan.name] = executor
    installers = [_install_jmeter, *(executor.install_plugins for executor in executors.values())]
    request = RunRequest(
        *(comparison, targets, plans, generators, study, command, values, logs, installers),
        taurus_file=shown,
    ).with_labels_masked()
    for plan in plans:
        with problems.noting():
            stem, long_lived = slug(plan.name), plan.has_barrier and comparison.warmup > 0
            executor = executors[plan.name]
            executor.use(plan.scenario.tree, logs / f"jmeter-{stem}.log", long_lived=long_lived)
            generators[plan.name] = (
                remote_generator(group, plan, executor, long_lived=long_lived)
                if group
                else _local_generator(plan, executor, Path(engine.create_artifact(stem, ".jtl")))
            )
    _join_hosts(problems)
    problems.raise_all()
    if not RESUMED.get():  # what it has measured so far is worth finishing
        for problem in uncheckable(comparison, targets, plans, request.options):
            problems.add(problem)
        problems.raise_all()
    check_may_differ(request.comparison.may_differ, [plan.scenario.tree for plan in plans])
    secrets = request.secrets()
    for plan in plans:
        if plan.notes:
            notes = "\n  ".join([f"Plan {plan.name}:", *plan.notes])
            console.print(printable(secrets.hide(notes)))
    return request, executors


def _comparison(block: object, problems: Problems) -> ComparisonKeys:
    """Without the keys that are wrong, so that the rest of the file can be checked too."""
    if isinstance(block, dict) and block.pop("sweep", None):
        problems.add(
            "comparison.sweep: put it in a target to vary an environment variable, or in an entry "
            "of `execution` to vary a plan's property."
        )
    with problems.noting():
        return validated(ComparisonKeys, block, "comparison")
    usable: dict[str, object] = {"targets": ["http://127.0.0.1"]}
    for key, value in block.items() if isinstance(block, dict) else ():
        with suppress(StackmeterError):
            validated(ComparisonKeys, usable | {key: value}, "comparison")
            usable[key] = value
    return ComparisonKeys.model_validate(usable)


def _commits_so_far() -> dict[tuple[str, str], str]:
    """A resumed run goes on with the commits that it began with, wherever a branch is now."""
    targets = RunFolder(path).read_manifest().targets if (path := RESUMED.get()) else []
    return {
        (t.variant.of if t.variant else t.name, t.revision): t.commit
        for t in targets
        if t.revision and t.commit
    }


def _join_hosts(problems: Problems) -> None:
    """So that there is one `hosts` block to paste."""
    if unlisted := [each for each in problems.found if isinstance(each, UnlistedHostsError)]:
        others = [each for each in problems.found if each not in unlisted]
        problems.found = [*others, reduce(UnlistedHostsError.joined, unlisted)]


def _install_jmeter() -> dict[str, str]:
    versions = require(["java", "jmeter"]).versions
    elements_jar()
    return {"Java": versions["java"], "JMeter": versions["jmeter"]}


def _local_generator(plan: Plan, executor: TrialExecutor, results: Path) -> Generator:
    folder = plan.scenario.folder
    if plan.has_barrier:
        arrivals = not isinstance(plan.load, FixedUsers)
        users, groups = plan.load.max_users, plan.least_users
        return BarrierGenerator(executor, results, folder, users, arrivals=arrivals, groups=groups)
    return FreshGenerator(executor, results, folder)


def _project_folder(engine: Engine) -> Path:
    """Where the first Taurus file lies. Taurus lists its own `~/.bzt-rc` before that."""
    folders = [Path(path) for path in engine.file_search_paths]
    if folders and folders[0] == Path.home() and len(folders) > 1:
        del folders[0]
    return folders[0] if folders else Path.cwd()


def _environment_values(engine: Engine, problems: Problems) -> list[tuple[str, str]]:
    exported = engine.config["settings"].get("env").items()
    declare({name: value for name, value in exported if name not in _TAURUS_OWN_VARIABLES})
    tables = [engine.config["settings"], *engine.config.get("execution", [])]
    given = {
        (name, str(value))
        for table in tables
        for name, value in table.get("env").items()
        if name not in _TAURUS_OWN_VARIABLES and value is not None
    }
    for name, value in sorted(given):
        # Taurus leaves it as it is written, and would send that in the credential's place.
        if (unset := re.fullmatch(r"\$\{(\w+)\}", value)) and CREDENTIAL_NAME.search(name):
            problems.add(
                f"The environment variable {unset[1]} is not set. Export it, and run again."
            )
    return sorted(given)
