"""Give a plan, with all that Taurus would give its JMeter, to remote workers."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from stackmeter.config.comparison import Comparison
from stackmeter.config.loads import FixedUsers
from stackmeter.config.target import Target
from stackmeter.errors import StackmeterError
from stackmeter.jmeter.plan import Plan
from stackmeter.jmeter.properties import property_texts
from stackmeter.jmeter.remote.generator import Group, RemoteGenerator
from stackmeter.jmeter.remote.job import Job
from stackmeter.jmeter.remote.key import default_key_path
from stackmeter.jmeter.remote.reach import check_reach
from stackmeter.taurus.executor import TrialExecutor


def worker_group(comparison: Comparison, targets: Sequence[Target], project: Path) -> Group:
    check_reach(comparison.workers, targets, comparison.listen)
    if not comparison.worker_key:
        return Group(comparison.workers, default_key_path())
    key = Path(comparison.worker_key).expanduser()
    return Group(comparison.workers, key if key.exists() else project / key)


def remote_generator(
    group: Group, plan: Plan, executor: TrialExecutor, *, long_lived: bool
) -> RemoteGenerator:
    if not plan.gated:
        raise StackmeterError(
            f"Plan {plan.name} runs unchanged, so every worker would send its whole load. Give it "
            "one ordinary thread group or a Workload fragment, or remove comparison.workers."
        )
    scenario, properties = plan.scenario, property_texts(executor.properties)
    classpath = [Path(entry) for entry in properties["user.classpath"].split(os.pathsep) if entry]
    jars = _jars([*classpath, scenario.folder] if scenario.source else classpath)
    job = Job(
        name=plan.name,
        users=plan.load.max_users,
        arrivals=not isinstance(plan.load, FixedUsers),
        long_lived=long_lived,
        plan_properties=dict(scenario.properties),
        properties=properties,
        system_properties=property_texts(executor.settings.get("system-properties")),
        plugins=executor.plugins,
        jars=sorted(map(str, jars)),
        plan_folder=str(scenario.folder),
        working_folder=str(Path.cwd()),
    )
    files = jars | _listed_files(executor)
    return RemoteGenerator(group, job, scenario.tree, files, Path(executor.engine.artifacts_dir))


def _jars(classpath: Iterable[Path]) -> set[Path]:
    """To JMeter, a folder on the class path stands for the jars in it too."""
    paths = [path for entry in classpath for path in [entry, *entry.glob("*.jar")]]
    return {path.absolute() for path in paths if path.is_file()}


def _listed_files(executor: TrialExecutor) -> set[Path]:
    """Taurus's `files`, for those whose names only the running plan can tell."""
    files = set()
    for name in executor.execution.get("files", []):
        path = Path(executor.engine.find_file(str(name))).absolute()
        if not path.exists():
            raise StackmeterError(f"execution.files names {name}, which was not found.")
        files |= {each for each in [path, *path.rglob("*")] if each.is_file()}
    return files
