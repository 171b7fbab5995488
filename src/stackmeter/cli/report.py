"""`stackmeter report`: rebuild a run's outputs."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from stackmeter.console import console
from stackmeter.errors import StackmeterError


def report(
    paths: Annotated[list[Path], typer.Argument(help="A run folder.", show_default=False)],
    out: Annotated[
        Path | None,
        typer.Option("--out", "-o", help="Write here instead of into the run folder."),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print results.json, alone, on standard output.")
    ] = False,
) -> None:
    """Report on a run folder. Needs no Java."""
    from stackmeter.report.build import build_report, results_json
    from stackmeter.report.terminal import print_summary
    from stackmeter.store.run_folder import RunFolder

    if len(paths) > 1:
        raise StackmeterError("Give one run folder. To set two side by side, use `compare`.")
    folder = RunFolder(paths[0])
    out = out or folder.path
    results = build_report(folder, out)

    if as_json:
        # As bytes, since JSON is UTF-8 whatever the locale.
        sys.stdout.buffer.write(results_json(results).encode())
    else:
        print_summary(results)
    console.print(f"Report: {out / 'index.html'}")
