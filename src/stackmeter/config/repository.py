"""Ask git about a repository. Nothing here changes its checkout, its index or its HEAD."""

import os
import re
import shlex
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Self

from stackmeter.console import printable
from stackmeter.environment import users_environment
from stackmeter.errors import StackmeterError

SHORT_HASH = 10

# A hook is given these, and they would aim every git command at the user's own checkout.
_OF_ONE_REPOSITORY = {
    *("GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_PREFIX"),
}
# Without the first, `git status` writes the index.
_QUIETLY = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "LC_ALL": "C"}
_SETTINGS = (
    *(f"core.hooksPath={os.devnull}", "core.fsmonitor=", "core.splitIndex=false"),
    *("core.sparseCheckout=false", "submodule.recurse=false"),
)
_LONGEST_SUBJECT = 200


class GitError(StackmeterError):
    """A git command failed, and this is what it said."""


@dataclass(frozen=True)
class Commit:
    hash: str
    subject: str
    committed: datetime
    parents: tuple[str, ...]

    @property
    def short(self) -> str:
        return self.hash[:SHORT_HASH]

    def __str__(self) -> str:
        return f"{self.short} {self.subject}"


def environment_outside_hooks() -> dict[str, str]:
    given = users_environment()
    return {name: value for name, value in given.items() if name not in _OF_ONE_REPOSITORY}


@dataclass(frozen=True)
class Repository:
    root: Path

    @classmethod
    def holding(cls, folder: Path) -> Self:
        """`folder` need not exist, since only another revision may have it."""
        nearest = next(each for each in (folder, *folder.parents) if each.is_dir())
        try:
            return cls(Path(cls(nearest).git("rev-parse", "--show-toplevel")))
        except GitError as error:
            if "not a git repository" not in str(error):
                raise
            raise GitError(
                f"{folder} is not in a git repository, so it has no revisions. "
                "Set the target's dir to a folder of a checkout."
            ) from None

    def git(self, *words: str, env: Mapping[str, str] | None = None) -> str:
        settings = [word for setting in _SETTINGS for word in ("-c", setting)]
        try:
            done = subprocess.run(
                ["git", "-C", self.root, *settings, *words],
                env={**environment_outside_hooks(), **_QUIETLY, **(env or {})},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                check=False,
            )
        except FileNotFoundError:
            raise StackmeterError(
                "git is needed to read a revision, and is not on PATH. Install it."
            ) from None
        if done.returncode:
            said = printable(done.stderr.decode(errors="replace").strip())
            raise GitError(f"git failed in {self.root}: {said}")
        return os.fsdecode(done.stdout).removesuffix("\n")

    def answer(self, *words: str) -> str:
        """For a question to which git says no by failing. That gives an empty answer."""
        with suppress(GitError):
            return self.git(*words)
        return ""

    def find(self, revision: str) -> Commit | None:
        # In two steps, because a suffix would become part of a search such as `:/text`.
        found = self.answer("rev-parse", "--verify", "--quiet", "--end-of-options", revision)
        if not re.fullmatch("[0-9a-f]+", found):
            return None
        if not (found := self.answer("rev-parse", "--verify", "--quiet", f"{found}^{{commit}}")):
            return None
        return self.commits("--max-count=1", found)[0]

    def commit(self, revision: str) -> Commit:
        if found := self.find(revision):
            return found
        raise StackmeterError(
            printable(f"{self.root} has no commit {revision}. {self._remedy(revision)}")
        )

    def commits(self, *selection: str) -> list[Commit]:
        """Those that `git rev-list` selects, in its order."""
        form = "--format=%x00%H%x00%ct%x00%P%x00%s"
        listing = self.git("rev-list", "--encoding=UTF-8", form, *selection, "--")
        rows = (line.split("\0")[1:] for line in listing.split("\n") if line.startswith("\0"))
        return [
            Commit(
                hash_,
                printable(subject)[:_LONGEST_SUBJECT],
                datetime.fromtimestamp(int(seconds or 0), UTC),
                tuple(parents.split()),
            )
            for hash_, seconds, parents, subject in rows
        ]

    def is_shallow(self) -> bool:
        return self.git("rev-parse", "--is-shallow-repository") == "true"

    def has_folder(self, commit: Commit, folder: Path) -> bool:
        inside = "/".join(folder.relative_to(self.root).parts)
        return self.answer("cat-file", "-t", f"{commit.hash}:{inside}") == "tree"

    def check_folder(self, commit: Commit, folder: Path, revision: str) -> None:
        if not self.has_folder(commit, folder):
            raise StackmeterError(
                f"{revision} has no folder {folder.relative_to(self.root)}. Set the target's dir "
                "to where it lies in that revision, or commit the folder first."
            )

    def is_dirty(self, folder: Path) -> bool:
        """As in `git describe --dirty`, files that git does not track are not counted."""
        return bool(self.git("status", "--porcelain", "--untracked-files=no", *self._only(folder)))

    def changed_files(self, old: str, new: str, folder: Path) -> list[Path]:
        """The files of `old` in `folder` that `new` has changed or removed."""
        flags = ("-r", "-z", "--name-only", "--no-renames", "--diff-filter=a")
        names = self.git("diff-tree", *flags, old, new, *self._only(folder))
        return [self.root / name for name in names.split("\0") if name]

    def _only(self, folder: Path) -> tuple[str, str]:
        return "--", f":(literal){folder.relative_to(self.root)}"

    def _remedy(self, revision: str) -> str:
        remotes, shallow = self.git("remote").split(), self.is_shallow()
        name = re.split(r"[~^]|@\{", revision)[0]
        if name != revision and self.find(name):
            if shallow:
                return "The clone is shallow. Get its history with: git fetch --unshallow"
            return f"Check it against `git log {shlex.quote(name)}`."
        for remote in remotes:
            if self.find(f"{remote}/{revision}"):
                return f"Did you mean {remote}/{revision}?"
            if (branch := name.removeprefix(f"{remote}/")) != name:
                depth = ["--depth=1"] if shallow and name == revision else []
                wanted = f"+refs/heads/{branch}:refs/remotes/{name}"
                fetch = shlex.join(["git", "fetch", *depth, remote, wanted])
                return f"A clone in CI often has one branch only. Get this one with: {fetch}"
        advice = "Give a branch, a tag or a hash that `git log` knows, or fetch it first."
        if shallow and remotes:
            wanted = f"+refs/heads/*:refs/remotes/{remotes[0]}/*"
            fetch = shlex.join(["git", "fetch", "--unshallow", "--tags", remotes[0], wanted])
            advice = f"The clone is shallow. Get the rest with: {fetch}"
        if revision.isdigit():
            return f"In YAML, a hash that begins with 0 needs quotes. {advice}"
        return advice
