"""`stackmeter resume`: go on with a run that was cut short."""

import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stackmeter.config.secrets import MASK
from stackmeter.console import console, printable
from stackmeter.errors import StackmeterError

if TYPE_CHECKING:
    from stackmeter.store.run_folder import RunFolder


def resume(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(help="The run folder, such as reports/latest.")],
    command: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[-- COMMAND]",
            help="The command that began the run. Needed only if it held a secret.",
        ),
    ] = None,
) -> None:
    """Go on with a run that was cut short, without repeating its finished rounds."""
    from stackmeter.store.lock import locked
    from stackmeter.store.run_folder import RunFolder
    from stackmeter.taurus.embedded import run_bzt
    from stackmeter.taurus.resuming import RESUMED

    run = RunFolder(folder.resolve())
    manifest = run.read_manifest()
    with locked(run):  # the run takes it again, but Taurus must not get going before that
        if manifest.complete:
            raise StackmeterError(
                f"{folder} is complete, so there is nothing to resume. "
                f"`stackmeter report {shlex.quote(str(folder))}` builds its report again."
            )
    words = command or _recorded(run, manifest.command)
    RESUMED.set(run.path)
    match [Path(word).name for word in words[:1]] + words[1:2]:
        case ["bzt", *_]:
            raise typer.Exit(run_bzt(words[1:]))
        case ["stackmeter", "run"]:
            context.find_root().command.main(words[1:], prog_name="stackmeter")
        case _:
            raise StackmeterError(
                "A run is resumed by the command that began it, which starts with `bzt` or with "
                "`stackmeter run`. Give that after --."
            )


def _recorded(run: "RunFolder", command: str) -> list[str]:
    """Moves to where the command was given, if that folder is still there."""
    if MASK in command:
        raise StackmeterError(
            f"The run's command held secrets, which its folder does not keep. Give it again, "
            f"with each {MASK} filled in:\n"
            f"stackmeter resume {shlex.quote(str(run.path))} -- {printable(command)}"
        )
    if (origin := run.read_origin()) and Path(origin.working_folder).is_dir():
        os.chdir(origin.working_folder)
    console.print(printable(f"Resuming in {Path.cwd()}: {command}"))
    return shlex.split(command)
