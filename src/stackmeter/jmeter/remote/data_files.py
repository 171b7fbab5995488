"""Find and pack the files that a plan reads, which JMeter's remote mode does not send.

A worker unpacks each at its own absolute path below one private folder, so relative paths lead to
the same files there. Absolute ones get that folder put in front of them.
"""

import io
import os
import re
import zipfile
from collections.abc import Collection, Mapping
from pathlib import Path

from stackmeter.errors import StackmeterError
from stackmeter.jmeter.jmx import Node
from stackmeter.jmeter.variables import Variables

MAX_BYTES = 500_000_000
ROOT_PROPERTY = "stackmeter.root"

_FILE_FIELD = re.compile(r"(.*\.)?(filename|scriptfile)|file\.path", re.IGNORECASE)
_WHOLE_FIELD = re.compile(r"\A(\s*)(.+)", re.DOTALL)
_FIRST_ARGUMENT = re.compile(
    r"(\$\{__(?:FileToString|CSVRead|StringFromFile|XPath)\()((?:\$\{[^{}]*\}|[^,)])+)"
)


def relocate(plan: Node, folder: Path, properties: Mapping[str, str]) -> set[Path]:
    """The files that `plan` names. It is changed to find them on a worker."""
    variables = Variables(plan, properties)
    files: set[Path] = set()

    def relocated(mention: re.Match[str]) -> str:
        name = variables.resolve(mention[2]).strip()
        found = {path for base in (folder, Path.cwd()) if os.path.isfile(path := base / name)}  # noqa: PTH113
        files.update(found)
        if found and Path(name).is_absolute():
            return f"{mention[1]}${{__P({ROOT_PROPERTY})}}{mention[2]}"
        return mention[0]

    for node in [plan, *plan.descendants()]:
        for field in node.element.iter("stringProp"):
            names_file = _FILE_FIELD.fullmatch(field.get("name", ""))
            mentions = _WHOLE_FIELD if names_file else _FIRST_ARGUMENT
            field.text = mentions.sub(relocated, field.text or "")
    return files


def check_size(plan_name: str, files: Collection[Path]) -> None:
    sizes = {file: file.stat().st_size for file in files}
    if sum(sizes.values()) > MAX_BYTES:
        raise StackmeterError(
            f"Plan {plan_name}: its data files are over the limit of {MAX_BYTES // 1_000_000} MB "
            f"that is sent to a worker. Shorten {max(sizes, key=sizes.__getitem__)}, the largest."
        )


def pack(files: Collection[Path]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", strict_timestamps=False) as archive:
        for file in {os.path.normpath(file) for file in files}:
            archive.write(file)
    return packed.getvalue()


def unpack(packed: bytes, root: Path) -> None:
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        archive.extractall(root)


def below(root: Path, path: str) -> Path:
    """Where a worker keeps what the run's machine has at `path`."""
    return root / os.path.normpath(path).lstrip("/")
