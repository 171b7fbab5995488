"""Give a plan, with all that Taurus would give its JMeter, to remote workers."""

import ipaddress
import os
import socket
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from stackmeter.config.comparison import ComparisonKeys
from stackmeter.config.loads import FixedUsers
from stackmeter.config.target import Target
from stackmeter.config.workers import WorkerAddress
from stackmeter.errors import StackmeterError
from stackmeter.jmeter.plan import Plan
from stackmeter.jmeter.properties import property_texts
from stackmeter.jmeter.remote.connection import Job
from stackmeter.jmeter.remote.generator import RemoteGenerator, WorkerGroup
from stackmeter.jmeter.remote.key import default_key_path
from stackmeter.taurus.executor import TrialExecutor


def worker_group(
    comparison: ComparisonKeys, targets: Sequence[Target], project: Path
) -> WorkerGroup:
    check_reach(comparison.workers, targets, comparison.listen)
    if not comparison.worker_key:
        return WorkerGroup(comparison.workers, default_key_path())
    key = Path(comparison.worker_key).expanduser()
    return WorkerGroup(comparison.workers, key if key.exists() else project / key)


def remote_generator(
    group: WorkerGroup, plan: Plan, executor: TrialExecutor, *, long_lived: bool
) -> RemoteGenerator:
    if not plan.has_barrier:
        raise StackmeterError(
            f"Plan {plan.name} runs unchanged, so every worker would send its whole load. Give it "
            "ordinary thread groups, or remove comparison.workers."
        )
    if plan.least_users > 1 and not isinstance(plan.load, FixedUsers):
        raise StackmeterError(
            f"Plan {plan.name} has several thread groups, which workers can share only with a "
            "fixed number of users. Set comparison.users, or remove comparison.workers."
        )
    scenario, properties = plan.scenario, property_texts(executor.properties)
    classpath = [Path(entry) for entry in properties["user.classpath"].split(os.pathsep) if entry]
    jars = _jars([*classpath, scenario.folder] if scenario.source else classpath)
    job = Job(
        name=plan.name,
        users=plan.load.max_users,
        arrivals=not isinstance(plan.load, FixedUsers),
        long_lived=long_lived,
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


def check_reach(workers: Sequence[str], targets: Sequence[Target], listen: str | None) -> None:
    """To a worker on another machine, a loopback address means that machine itself."""
    afar = next((w for w in workers if not _is_loopback(WorkerAddress.parse(w).host)), None)
    for target in targets if afar else []:
        if target.url and _is_loopback(urlsplit(target.url).hostname or ""):
            raise StackmeterError(
                f"Worker {afar} cannot reach target {target.name}, whose url is on loopback. "
                "Give a url with an address that the workers can reach."
            )
        if not target.url and (not listen or _is_loopback(listen)):
            raise StackmeterError(
                f"Worker {afar} cannot reach target {target.name}, which listens only on "
                "loopback. Set comparison.listen to an address of this machine that the workers "
                "can reach. Anyone on that network can then reach the targets."
            )


def _is_loopback(host: str) -> bool:
    try:
        addresses = {str(found[4][0]) for found in socket.getaddrinfo(host, None)}
    except (OSError, UnicodeError):
        return False
    return all(ipaddress.ip_address(address).is_loopback for address in addresses)
