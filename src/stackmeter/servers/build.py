"""Build a target once, in a copy of its folder in the cache."""

import hashlib
import json
import os
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from stackmeter.bundled import bundled
from stackmeter.config.problems import suggestion
from stackmeter.config.target import Target
from stackmeter.console import console, printable
from stackmeter.errors import StackmeterError
from stackmeter.servers.export import Export
from stackmeter.servers.shell import Shell
from stackmeter.tools.cache import cache_dir, cached

_LEFT_OUT = {".git", ".venv", "__pycache__", "node_modules", "reports"}
# By these files, a run folder and Taurus's artifacts are known under any name.
_WRITTEN_BY_A_RUN = ({"manifest.json", "trials.jsonl"}, {"effective.json", "merged.json"})
_TIMEOUT_SECONDS = 1800
_ONLY_INPUTS = "A build sees only the files in `build-inputs`. If it needs others, add them there."


def built_folder(
    target: Target, tool_versions: Mapping[str, str], shell_in: Callable[[Path], Shell]
) -> Path:
    """The folder that the target's commands run in: its own, if it has no build steps."""
    if not target.build:
        return target.folder
    folder, sources = target.folder, list(source_files(target.folder))
    for pattern in target.build_inputs:
        if not _matching(folder, [pattern], sources):
            advice = suggestion(pattern, (entry.name for entry in folder.iterdir()))
            raise StackmeterError(
                f"Target {target.name}: build-inputs has {pattern}, which matches no file in "
                f"{folder}. {advice}"
            )
    built = _built_from_inputs(target, folder, sources, tool_versions, shell_in)
    if not target.build_inputs:
        return built

    def complete(copy: Path) -> None:
        shutil.copytree(built, copy, symlinks=True, dirs_exist_ok=True)
        _copy(
            folder, (s for s in sources if not os.path.lexists(copy / s.relative_to(folder))), copy
        )

    described = [built.name, *_described(folder, sources)]
    return cached(f"build-{_fingerprint(target, tool_versions, described)}", complete)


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

    builds_whole = target.build and not target.build_inputs

    def build(root: Path) -> None:
        export.write(root)
        if builds_whole:
            console.print(printable(f"Building {target.name} at {short}"))
            _run_steps(target, shell_in(root / inside))

    sources = [export.identity(), str(inside) if builds_whole else None]
    whole = cached(f"revision-{_fingerprint(target, tool_versions, sources)}", build)
    if target.build_inputs:
        files = list(source_files(whole / inside))
        built = _built_from_inputs(target, whole / inside, files, tool_versions, shell_in)
        shutil.copytree(built, private_folder / inside, symlinks=True, dirs_exist_ok=True)

    def built_already(folder: str, names: list[str]) -> list[str]:
        there = (private_folder / Path(folder, name).relative_to(whole) for name in names)
        return [path.name for path in there if path.is_symlink() or path.is_file()]

    shutil.copytree(whole, private_folder, True, built_already, dirs_exist_ok=True)
    return private_folder / inside


def _built_from_inputs(
    target: Target,
    folder: Path,
    sources: list[Path],
    tool_versions: Mapping[str, str],
    shell_in: Callable[[Path], Shell],
) -> Path:
    """The steps see no other file, so a list that lacks one fails rather than goes stale."""
    inputs = _matching(folder, target.build_inputs, sources) if target.build_inputs else sources

    def build(copy: Path) -> None:
        console.print(printable(f"Building {target.use or target.name}"))
        _copy(folder, inputs, copy)
        try:
            _run_steps(target, shell_in(copy))
        except StackmeterError as error:
            if target.build_inputs:
                raise StackmeterError(f"{error}\n{_ONLY_INPUTS}") from None
            raise

    return cached(f"build-{_fingerprint(target, tool_versions, _described(folder, inputs))}", build)


def input_files(target: Target) -> list[Path]:
    """Those of the working tree that `build-inputs` names."""
    if not (target.build_inputs and target.folder.is_dir()):
        return []
    return _matching(target.folder, target.build_inputs, list(source_files(target.folder)))


def _matching(folder: Path, patterns: Iterable[str], files: list[Path]) -> list[Path]:
    found = {path for pattern in patterns for path in folder.glob(pattern)}
    return [file for file in files if not found.isdisjoint([file, *file.parents])]


def _copy(folder: Path, files: Iterable[Path], copy: Path) -> None:
    for file in files:
        destination = copy / file.relative_to(folder)
        destination.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, destination)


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
