"""Digests of what a run measures but its manifest cannot hold: targets' settings, and files."""

import hashlib
import json
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from stackmeter.config.secrets import SECRET_NAME
from stackmeter.config.target import Target
from stackmeter.jmeter.data_sets import plan_data_sets
from stackmeter.measuring.request import RunRequest
from stackmeter.servers.build import digest, source_files

_WITHOUT_EFFECT = {"title", "notes", "folder", "services", "url_credentials"}
_KEPT_DIGITS = 8


def digests_of(request: RunRequest, run_folder: Path, salt: str) -> dict[str, str]:
    """By the words that name each in a message."""
    written_by_runs = (run_folder.resolve(), request.private_logs.parent.resolve())
    found = {"comparison.listen": request.comparison.listen or ""}
    for target in _with_services(request.targets):
        found[f"a setting of target {target.name}"] = _settings_digest(target, salt)
        for name, file in _target_files(target).items():
            if not any(file.is_relative_to(folder) for folder in written_by_runs):
                found[f"{name} of target {target.name}"] = digest(file)[:_KEPT_DIGITS]
    for plan in request.plans:
        for feed in plan_data_sets(
            plan.scenario.tree, plan.scenario.properties, plan.scenario.folder
        ):
            if feed.file and feed.file.is_file():
                found[f"{feed.file.name} of plan {plan.name}"] = digest(feed.file)[:_KEPT_DIGITS]
    return found


def _with_services(targets: Sequence[Target]) -> Iterator[Target]:
    for target in targets:
        yield target
        yield from _with_services(target.services)


def _settings_digest(target: Target, salt: str) -> str:
    """A password may be renewed. Other values may be secret too, so the digest is slow to try."""
    settings = target.model_dump(mode="json", exclude=_WITHOUT_EFFECT, exclude_defaults=True)
    for table in ("env", "properties"):
        pairs = settings.get(table, {}).items()
        settings[table] = {name: value for name, value in pairs if not SECRET_NAME.search(name)}
    text = json.dumps(settings, sort_keys=True).encode()
    return hashlib.pbkdf2_hmac("sha256", text, salt.encode(), 100_000).hex()[:_KEPT_DIGITS]


def _target_files(target: Target) -> dict[str, Path]:
    """A folder that is not built may be a whole project, with data that its server writes."""
    if target.url:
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
