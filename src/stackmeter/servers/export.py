"""Write out the files of a commit as a checkout would have them, away from the user's own."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from stackmeter.config.repository import SHORT_HASH, Repository
from stackmeter.config.target import Target
from stackmeter.errors import StackmeterError

_SUBMODULE_MODE = "160000"
_POINTER = b"version https://git-lfs."  # how each begins


@dataclass
class Export:
    """A commit and its submodules. What the user's checkout leaves out is left out here too."""

    repository: Repository
    commit: str
    submodules: dict[str, "Export"] = field(default_factory=dict)  # by path
    empty_submodules: list[str] = field(default_factory=list)
    lacks_large_files: bool = False

    @classmethod
    def of(cls, repository: Repository, commit: str) -> "Export":
        export = cls(repository, commit, lacks_large_files=_lacks_large_files(repository, commit))
        for path, pinned in _submodules(repository, commit):
            inner = Repository(repository.root / path)
            if not (inner.root / ".git").exists():
                export.empty_submodules.append(path)
            elif inner.find(pinned):
                export.submodules[path] = cls.of(inner, pinned)
            else:
                raise StackmeterError(
                    f"Commit {commit[:SHORT_HASH]} needs a commit that the submodule {path} "
                    f"lacks. Get it in {inner.root} with: git fetch origin {pinned}"
                )
        return export

    def identity(self) -> list[object]:
        """Whatever decides which files are written."""
        inner = {path: each.identity() for path, each in self.submodules.items()}
        return [self.commit, self.lacks_large_files, inner]

    def gaps(self) -> Iterator[str]:
        for path in self.empty_submodules:
            yield (
                f"The submodule {path} is left empty, as it is not checked out. If it is needed, "
                "run: git submodule update --init --recursive"
            )
        if self.lacks_large_files:
            yield (
                "Files in Git LFS are only pointers, as LFS is not set up to fetch them. If they "
                "are needed, run: git lfs install"
            )
        for each in self.submodules.values():
            yield from each.gaps()

    def write(self, folder: Path) -> None:
        """Through an index of its own, as `git archive` drops what is marked export-ignore."""
        git_dir = self.repository.git("rev-parse", "--absolute-git-dir")
        with tempfile.TemporaryDirectory(prefix="stackmeter-") as private:
            env = {
                "GIT_DIR": git_dir,
                "GIT_INDEX_FILE": f"{private}/index",
                "GIT_WORK_TREE": str(folder),
            }
            Repository(folder).git("read-tree", "--reset", "-u", self.commit, env=env)
        for path, each in self.submodules.items():
            each.write(folder / path)


def require_same_large_files(target: Target, written: Path) -> None:
    """`written` has its folder at its revision. A pointer is no match for the checkout's file."""
    if not target.folder.is_dir():
        return
    for name in Repository(target.folder).git("ls-files", "-z", ":(attr:filter=lfs)").split("\0"):
        ours, theirs = target.folder / name, written / name
        if not (ours.is_file() and theirs.is_file()) or _is_pointer(ours) == _is_pointer(theirs):
            continue
        side, remedy = (
            ("your checkout", "Run `git lfs pull`, or give actions/checkout `lfs: true`.")
            if _is_pointer(ours)
            else (target.git, "Run `git lfs install`, and unset GIT_LFS_SKIP_SMUDGE.")
        )
        raise StackmeterError(
            f"Target {target.name}: {name} is in Git LFS, and {side} has only its pointer, which "
            f"cannot be compared with the file itself. {remedy}"
        )


def _is_pointer(file: Path) -> bool:
    with file.open("rb") as content:
        return content.read(len(_POINTER)) == _POINTER


def _submodules(repository: Repository, commit: str) -> Iterator[tuple[str, str]]:
    # With -d, it lists folders and submodules but no files.
    for entry in repository.git("ls-tree", "-r", "-d", "-z", commit).split("\0"):
        details, _, path = entry.partition("\t")
        if details.startswith(_SUBMODULE_MODE):
            yield path, details.split()[2]


def _lacks_large_files(repository: Repository, commit: str) -> bool:
    smudge = repository.answer("config", "filter.lfs.smudge")
    skipped = os.environ.get("GIT_LFS_SKIP_SMUDGE", "0").lower() not in ("", "0", "false")
    if smudge and "--skip" not in smudge and not skipped:
        return False
    return bool(repository.answer("grep", "-l", "filter=lfs", commit, "--", "*.gitattributes"))
