"""Build a target once, in a copy of its folder in the cache."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from stackmeter.bundled import bundled
from stackmeter.config.target import Target
from stackmeter.console import console
from stackmeter.servers.shell import Shell
from stackmeter.tools.cache import cache_dir, cached

_LEFT_OUT = {".git", ".venv", "__pycache__", "node_modules", "reports"}
_TIMEOUT_SECONDS = 1800


def built_folder(
    target: Target, tool_versions: Mapping[str, str], shell_in: Callable[[Path], Shell]
) -> Path:
    """The folder that the target's commands run in: its own, if it has no build steps."""
    if not target.build:
        return target.folder

    def build(copy: Path) -> None:
        console.print(f"Building {target.use or target.name}")
        for source in source_files(target.folder):
            destination = copy / source.relative_to(target.folder)
            destination.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, destination)
        shell = shell_in(copy)
        for step in target.build:
            shell.run(step, "build", _TIMEOUT_SECONDS)

    return cached(f"build-{_fingerprint(target, tool_versions)}", build)


def _fingerprint(target: Target, tool_versions: Mapping[str, str]) -> str:
    inputs: list[object] = [target.build, dict(tool_versions)]
    data = sorted(file for file in bundled("data").iterdir() if file.is_file())
    for root, files in ((target.folder, source_files(target.folder)), (bundled("data"), data)):
        for file in files:
            inputs.append([str(file.relative_to(root)), os.access(file, os.X_OK), digest(file)])
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:16]


def digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def source_files(folder: Path, parents: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Links are followed, unless they lead in a circle or into the cache."""
    real = folder.resolve()
    if real in parents or real == cache_dir().resolve():
        return
    for entry in sorted(folder.iterdir()):
        if entry.is_file():
            yield entry
        elif entry.is_dir() and entry.name not in _LEFT_OUT:
            yield from source_files(entry, (*parents, real))
