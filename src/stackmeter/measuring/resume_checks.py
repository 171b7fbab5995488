"""Refuse to resume a run when it would go on measuring something else."""

import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from stackmeter.config.secrets import CREDENTIAL_NAME, without_values_of
from stackmeter.config.target import Target
from stackmeter.errors import StackmeterError
from stackmeter.jmeter.data_sets import plan_data_sets
from stackmeter.measuring.request import RunRequest
from stackmeter.servers.build import digest, source_files
from stackmeter.store.records import Manifest
from stackmeter.store.run_folder import RunFolder

_WITHOUT_EFFECT = {
    *("title", "notes", "folder", "services", "url_credentials"),
    *("repository", "commit", "dirty"),  # a commit may leave the target as it was
}
_KEPT_DIGITS = 8
_MOST_NAMED = 8
# A CSV file may be a tidied copy, in a new folder each time. Its content has a digest.
_DATA_FOLDER = re.compile(rb'(?<=<stringProp name="filename">)[^<]*/')
_MACHINE = {
    "cpu": "the processor",
    "cores": "the number of cores",
    "system": "the system",
    "kernel": "the kernel",
    "generator_cpus": "the generator's set of cores",
    "target_cpus": "the targets' set of cores",
}


def refuse_changes(
    folder: RunFolder,
    then: Manifest,
    now: Manifest,
    plans: Mapping[Path, bytes],
    digests: Mapping[str, str],
    targets: Sequence[Target],
) -> None:
    """A new file is let pass: one that matters is named by another, which has then changed."""
    earlier = folder.read_origin().digests
    changes = [*changed_facts(then, now), *changed_plans(plans)]
    changes += [f"{name} has changed" for name in earlier if digests.get(name) != earlier[name]]
    changes = list(dict.fromkeys([*changes, *_changed_by_commits(then, targets, folder.path)]))
    if changes:
        lines = "".join(f"\n- {change}" for change in changes[:_MOST_NAMED])
        more = f"\n- and {len(changes) - _MOST_NAMED} more" if changes[_MOST_NAMED:] else ""
        raise StackmeterError(
            f"The run cannot go on, as its two parts would not measure the same thing:{lines}"
            f"{more}\nPut that back as it was, or begin a new run. Its folder is untouched."
        )


def changed_facts(then: Manifest, now: Manifest) -> Iterator[str]:
    """What `now` does not know yet, such as a version, is passed over."""
    before = _facts(then)
    for name, value in _facts(now).items():
        if name in before and value != before[name]:
            yield f"{name} was {_shown(before[name])} and is now {_shown(value)}"


def changed_plans(wrapped: Mapping[Path, bytes]) -> Iterator[str]:
    for saved, content in wrapped.items():
        then = saved.read_bytes() if saved.exists() else b""
        if _DATA_FOLDER.sub(b"", then) != _DATA_FOLDER.sub(b"", content):
            yield f"plan {saved.stem} is no longer the one saved as {saved}"


def _changed_by_commits(then: Manifest, targets: Sequence[Target], run: Path) -> Iterator[str]:
    """Otherwise the run would name a commit that only its first part had measured."""
    clean = {each.name: each.commit for each in then.targets if not each.dirty}
    for target in targets:
        old, repository = clean.get(target.name), target.repository
        if old and repository and target.commit and repository.find(old):
            for file in repository.changed_files(old, target.commit.hash, target.folder):
                if file.name != "target.yml" and not file.is_relative_to(run.resolve()):
                    yield f"{file.relative_to(target.folder)} of target {target.name} has changed"


def digests_of(request: RunRequest, run_folder: Path, salt: str) -> dict[str, str]:
    """Of the settings and files that a manifest cannot hold, by the words that name each."""
    written_by_runs = (run_folder.resolve(), request.private_logs.parent.resolve())
    found = {"comparison.listen": request.comparison.listen or ""}
    for target in with_services(request.targets):
        found[f"a setting of target {target.name}"] = _settings_digest(target, salt)
        if target.git and target.commit:
            found[f"the commit of target {target.name}"] = target.commit.hash
        for name, file in _target_files(target).items():
            if not any(file.is_relative_to(folder) for folder in written_by_runs):
                found[f"{name} of target {target.name}"] = digest(file)[:_KEPT_DIGITS]
    environment = request.environment_secrets()  # what comes from there may be renewed
    for plan in request.plans:
        scenario = plan.scenario
        lasting = map(
            environment.without_known, request.values_of(plan).lasting(scenario.properties)
        )
        name = f"plan {plan.name} is no longer the one saved: a value that is masked there"
        found[name] = _slow_digest(json.dumps([*lasting]), salt)
        for each in plan_data_sets(scenario.tree, scenario.properties, scenario.folder):
            if each.file and each.file.is_file():
                found[f"{each.file.name} of plan {plan.name}"] = digest(each.file)[:_KEPT_DIGITS]
    return found


def with_services(targets: Sequence[Target]) -> Iterator[Target]:
    for target in targets:
        yield target
        yield from with_services(target.services)


def _settings_digest(target: Target, salt: str) -> str:
    """A password may be renewed. Other values may be secret too, so the digest is slow to try."""
    settings = target.model_dump(mode="json", exclude=_WITHOUT_EFFECT, exclude_defaults=True)
    for table in ("env", "properties"):
        pairs = settings.get(table, {}).items()
        settings[table] = {
            name: without_values_of(value, CREDENTIAL_NAME.search)
            for name, value in pairs
            if not CREDENTIAL_NAME.search(name)
        }
    return _slow_digest(json.dumps(settings, sort_keys=True), salt)


@cache
def _slow_digest(text: str, salt: str) -> str:
    return hashlib.pbkdf2_hmac("sha256", text.encode(), salt.encode(), 100_000).hex()[:_KEPT_DIGITS]


def _target_files(target: Target) -> dict[str, Path]:
    """A folder that is not built may be a whole project, with data that its server writes."""
    if target.url or target.git:
        return {}
    if target.build:
        files = list(source_files(target.folder))
    elif (target.folder / "target.yml").exists():
        files = list(target.folder.glob("*"))
    else:
        command = target.command or []
        words = command.partition(">")[0].split() if isinstance(command, str) else command
        named = (target.folder / word.strip("'\"") for word in words)
        files = [file for file in named if file.is_relative_to(target.folder)]
    return {str(file.relative_to(target.folder)): file for file in filter(_is_source, files)}


def _is_source(path: Path) -> bool:
    # A target.yml is compared by its settings, which leave passwords out.
    if path.suffix == ".log" or path.name == "target.yml":
        return False
    return os.access(path, os.R_OK) and path.is_file()


def _facts(manifest: Manifest) -> dict[str, object]:
    machine = manifest.environment
    facts: dict[str, object] = {words: getattr(machine, key) for key, words in _MACHINE.items()}
    # The exact figure differs from one boot to the next.
    facts["the memory"] = f"{round((machine.memory_bytes or 0) / 2**30)} GiB"
    facts |= {f"the version of {name}": version for name, version in machine.versions.items()}
    facts |= {f"comparison.{key}": value for key, value in _keys(manifest.settings)}
    facts["the list of targets"] = [target.name for target in manifest.targets]
    for target in manifest.targets:
        facts[f"the url of {target.name}"] = target.url
        for name, version in target.versions.items():
            facts[f"the version of {name} in {target.name}"] = version
    facts["the list of plans"] = [plan.name for plan in manifest.plans]
    for plan in manifest.plans:
        for key, value in _keys(plan):
            if key not in (
                "source",
                "groups",
                "notes",
            ):  # the plan itself is compared, wherever it lies
                facts[f"`{key}` of plan {plan.name}"] = value
    return facts


def _keys(record: BaseModel) -> Iterator[tuple[str, object]]:
    return ((name.replace("_", "-"), value) for name, value in record)


def _shown(value: object) -> str:
    if isinstance(value, list):
        return f"[{'; '.join(map(str, value))}]"
    return "unset" if value is None else str(value)
