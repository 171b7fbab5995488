"""Build a target once, in a copy of its folder in the cache."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from stackmeter.bundled import bundled
from stackmeter.config.target import Target
from stackmeter.console import console, printable
from stackmeter.servers.export import Export
from stackmeter.servers.shell import Shell
from stackmeter.tools.cache import cache_dir, cached

_LEFT_OUT = {".git", ".venv", "__pycache__", "node_modules", "reports"}
# By these files, a run folder and Taurus's artifacts are known under any name.
_WRITTEN_BY_A_RUN = ({"manifest.json", "trials.jsonl"}, {"effective.json", "merged.json"})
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
        _run_steps(target, shell_in(copy))

    sources = _described(target.folder, source_files(target.folder))
    return cached(f"build-{_fingerprint(target, tool_versions, sources)}", build)


def built_revision(
    target: Target,
    tool_versions: Mapping[str, str],
    shell_in: Callable[[Path], Shell],
    private_folder: Path,
) -> Path:
    """The same for a target with `git`, in a copy of the whole commit that is this run's own.

    A baseline's build serves many runs, and must not gather what its server writes in each.
    """
    assert target.repository and target.commit
    export, short = Export.of(target.repository, target.commit.hash), target.commit.short
    inside = target.folder.relative_to(target.repository.root)
    for gap in export.gaps():
        console.print(printable(f"Target {target.name}: {gap}"), style="yellow")

    def build(root: Path) -> None:
        export.write(root)
        if target.build:
            console.print(printable(f"Building {target.name} at {short}"))
            _run_steps(target, shell_in(root / inside))

    sources = [export.identity(), str(inside) if target.build else None]
    built = cached(f"revision-{_fingerprint(target, tool_versions, sources)}", build)
    shutil.copytree(built, private_folder, symlinks=True, dirs_exist_ok=True)
    return private_folder / inside


def _run_steps(target: Target, shell: Shell) -> None:
    for step in target.build:
        shell.run(step, "build", _TIMEOUT_SECONDS)


def _fingerprint(
    target: Target, tool_versions: Mapping[str, str], sources: Iterable[object]
) -> str:
    data = sorted(file for file in bundled("data").iterdir() if file.is_file())
    inputs = [target.build, dict(tool_versions), *sources, *_described(bundled("data"), data)]
    return hashlib.sha256(json.dumps(inputs, sort_keys=True).encode()).hexdigest()[:16]


def _described(root: Path, files: Iterable[Path]) -> Iterator[object]:
    for file in files:
        yield [str(file.relative_to(root)), os.access(file, os.X_OK), digest(file)]


def digest(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def source_files(folder: Path, parents: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Links are followed, unless they lead in a circle or into the cache."""
    real = folder.resolve()
    if real in parents or real == cache_dir().resolve():
        return
    entries = sorted(folder.iterdir())
    if parents and _is_output({entry.name for entry in entries}):
        return
    for entry in entries:
        if entry.is_file():
            yield entry
        elif entry.is_dir() and entry.name not in _LEFT_OUT:
            yield from source_files(entry, (*parents, real))


def _is_output(names: set[str]) -> bool:
    """The folder of a run that has sent no load yet holds only its lock."""
    return names == {".lock"} or any(marks <= names for marks in _WRITTEN_BY_A_RUN)
