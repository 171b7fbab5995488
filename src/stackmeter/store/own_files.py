"""Write into a folder that may hold a user's files too, and replace only what we wrote there."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from pydantic import BaseModel, ValidationError

from stackmeter.errors import StackmeterError
from stackmeter.store.run_folder import write_whole
from stackmeter.store.unlisted_files import files_of_earlier_releases

LIST_NAME = "stackmeter-files.json"
_MOST_NAMED = 5


class _List(BaseModel):
    # By path. A file has two while it is being replaced, so that a kill leaves it ours.
    sha256: dict[str, list[str]]


class OwnFiles:
    """A file is ours while it has the digest that the folder's list gives for it.

    Names are relative to the folder, with forward slashes.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._list_file = folder / LIST_NAME

    def listed(self) -> list[str]:
        """What we wrote, whatever has become of it since."""
        return list(self._read())

    def refuse_to_lose(self, names: Iterable[str]) -> None:
        known = self._read()
        found = [str(p) for name in names if (p := self._in_the_way(name, known.get(name, [])))]
        if found := list(dict.fromkeys(found)):
            more = f", and {len(found) - _MOST_NAMED} more" if found[_MOST_NAMED:] else ""
            it = "them" if found[1:] else "it"
            raise StackmeterError(
                f"This would write over {', '.join(found[:_MOST_NAMED])}{more}, which stackmeter "
                f"did not write, or which changed since. Move {it} away, or name another folder."
            )

    def write(self, files: Mapping[str, bytes]) -> None:
        """Writes nothing if one of them would replace something that is not ours."""
        self.refuse_to_lose(files)
        known = self._read()
        new = {name: [hashlib.sha256(content).hexdigest()] for name, content in files.items()}
        self._save(known | {name: [*known.get(name, []), *new[name]] for name in new})
        for name, content in files.items():
            write_whole(self.folder / name, content)
        self._save(known | new)

    def remove(self, chosen: Callable[[str], bool]) -> None:
        """One that has been changed is the user's by now, and stays."""
        known = self._read()
        if names := list(filter(chosen, known)):
            for name in names:
                if _digest(self.folder / name) in known[name]:
                    self.unlink(name)
            self._save({name: known[name] for name in known.keys() - names})

    def unlink(self, name: str) -> None:
        """Remove a file that is known to be ours, and the folders that this leaves empty."""
        (self.folder / name).unlink(missing_ok=True)
        for parent in (self.folder / each for each in Path(name).parents[:-1]):
            if parent.is_dir() and not parent.is_symlink() and not any(parent.iterdir()):
                parent.rmdir()

    def _in_the_way(self, name: str, digests: list[str]) -> Path | None:
        for parent in (self.folder / each for each in Path(name).parents[:-1]):
            if os.path.lexists(parent) and not parent.is_dir():
                return parent
        path = self.folder / name
        return path if os.path.lexists(path) and _digest(path) not in digests else None

    def _read(self) -> dict[str, list[str]]:
        if not os.path.lexists(self._list_file):
            found = {path: _digest(path) for path in files_of_earlier_releases(self.folder)}
            return {p.relative_to(self.folder).as_posix(): [d] for p, d in found.items() if d}
        try:
            known = _List.model_validate_json(self._list_file.read_bytes()).sha256
        except ValidationError as error:
            raise StackmeterError(
                f"{self._list_file} is not as stackmeter wrote it. Move it away, and try again."
            ) from error
        # A folder may come from anywhere, and its list must not lead out of it.
        return {n: d for n, d in known.items() if not (Path(n).anchor or ".." in Path(n).parts)}

    def _save(self, known: dict[str, list[str]]) -> None:
        listed = _List(sha256=dict(sorted(known.items())))
        write_whole(self._list_file, listed.model_dump_json(indent=1).encode())


def _digest(path: Path) -> str | None:
    """None for a link or a folder, since we write neither."""
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
