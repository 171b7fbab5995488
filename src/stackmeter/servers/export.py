"""Write out the files of a commit as a checkout would have them, away from the user's own."""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from stackmeter.config.repository import SHORT_HASH, Repository
from stackmeter.errors import StackmeterError

_SUBMODULE_MODE = "160000"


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
