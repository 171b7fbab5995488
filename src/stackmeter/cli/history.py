"""`stackmeter history`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from stackmeter.console import console


def history(
    folders: Annotated[
        list[Path],
        typer.Argument(
            help="Run folders, their results.json files, or folders that hold either.",
            metavar="FOLDER...",
            show_default=False,
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", help="Write here.", show_default="reports/<time>-history"),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print history.json, alone, on standard output.")
    ] = False,
) -> None:
    """Show trends over many runs, and mark the commits at which they step. Needs no Java."""
    from stackmeter.report.history import build_history, history_json
    from stackmeter.report.history.terminal import print_history

    found, out = build_history(folders, out)
    if as_json:
        # As bytes, since JSON is UTF-8 whatever the locale.
        sys.stdout.buffer.write(history_json(found).encode())
    else:
        print_history(found)
    console.print(f"History: {out / 'index.html'}")
