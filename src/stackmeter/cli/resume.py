"""`stackmeter resume`: go on with a run that was cut short."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from stackmeter.config.secrets import MASK
from stackmeter.console import console, printable
from stackmeter.errors import StackmeterError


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
    from stackmeter.store.run_folder import RunFolder
    from stackmeter.taurus.embedded import resuming

    run = RunFolder(folder.resolve())
    manifest = run.read_manifest()
    with run.locked():  # the run takes it again, but Taurus must not get going before that
        if manifest.complete:
            raise StackmeterError(
                f"{folder} is complete, so there is nothing to resume. "
                f"`stackmeter report {shlex.quote(str(folder))}` builds its report again."
            )
    origin = run.read_origin()
    words = command or _recorded(manifest.command, Path(origin.working_folder), run.path)
    with resuming(run.path):
        _carry_out(words, context)


def _carry_out(words: list[str], context: typer.Context) -> None:
    from stackmeter.taurus.embedded import run_bzt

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


def _recorded(command: str, working_folder: Path, run: Path) -> list[str]:
    """Moves to where the command was given, if that folder is still there."""
    if MASK in command:
        raise StackmeterError(
            "The run's command held secrets, which its folder does not keep. Give it again, "
            f"with each {MASK} filled in:\n"
            f"stackmeter resume {shlex.quote(str(run))} -- {printable(command)}"
        )
    if working_folder.is_dir():
        os.chdir(working_folder)
    console.print(printable(f"Resuming in {Path.cwd()}: {command}"))
    return shlex.split(command)
