"""`stackmeter init`: copy the starter project."""

import shlex
import shutil
from pathlib import Path
from typing import Annotated

import typer

from stackmeter.bundled import bundled
from stackmeter.console import console
from stackmeter.errors import StackmeterError


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
) -> None:
    """Write a small project to edit: Taurus files, plans and a target of your own."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise StackmeterError(
            f"{folder} exists and is not an empty folder, so nothing was written. "
            "Name a new or empty one."
        )
    starter = bundled("starter")
    # Contents only: the copies must be editable even where the installed files are read-only.
    for source in filter(Path.is_file, starter.rglob("*")):
        copy = folder / source.relative_to(starter)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
    console.print(
        f"Wrote a project in {folder}; its README.md says what each file is for. To run it:\n"
        f"  cd {shlex.quote(str(folder))}\n"
        "  bzt taurus.yml"
    )
