"""`stackmeter compare`: set a later run beside an earlier one."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from stackmeter.cli.showing import AsJson, show


def compare(
    old: Annotated[Path, typer.Argument(help="The earlier run's folder: the baseline.")],
    new: Annotated[Path, typer.Argument(help="The later run's folder.")],
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", help="Write here.", show_default="reports/<time>-compare"),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Compare two run folders, target by target. Needs no Java."""
    from stackmeter.report.side_by_side import report_on_two_runs

    command = shlex.join(["stackmeter", "compare", str(old), str(new)])
    show(*report_on_two_runs(old, new, out, command), as_json)
