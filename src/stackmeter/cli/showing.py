"""What `report` and `compare` print once the outputs are written."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stackmeter.console import console

if TYPE_CHECKING:
    from stackmeter.analysis.results import Results

AsJson = Annotated[
    bool, typer.Option("--json", help="Print results.json, alone, on standard output.")
]


def show(results: "Results", out: Path, as_json: bool) -> None:
    from stackmeter.report.build import results_json
    from stackmeter.report.terminal import print_summary

    if as_json:
        # As bytes, since JSON is UTF-8 whatever the locale.
        sys.stdout.buffer.write(results_json(results).encode())
    else:
        print_summary(results)
    console.print(f"Report: {out / 'index.html'}")
