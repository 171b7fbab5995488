"""`stackmeter report` and `compare`: reports on a run, on JMeter's result files, on two runs."""

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stackmeter.console import console
from stackmeter.errors import StackmeterError

if TYPE_CHECKING:
    from stackmeter.analysis.results import Results

AsJson = Annotated[
    bool, typer.Option("--json", help="Print results.json, alone, on standard output.")
]
_FOR_FILES = "For result files"


def report(
    paths: Annotated[
        list[str],
        typer.Argument(
            help="A run folder; or result files (CSV or XML), the baseline first. For a verdict, "
            "give each side several files: a folder of them, NAME=FILE,FILE or NAME='PATTERN'.",
            metavar="PATH...",
            show_default=False,
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(
            "--out",
            "-o",
            help="Write here.",
            show_default="the run folder, or reports/<time>-files",
        ),
    ] = None,
    as_json: AsJson = False,
    baseline: Annotated[
        str | None,
        typer.Option(
            help="Set the others against this target. A gate keeps its own baseline and outcome.",
            metavar="NAME",
            show_default="the first",
        ),
    ] = None,
    end_timestamps: Annotated[
        bool,
        typer.Option(
            "--end-timestamps",
            help="The timestamps mark the end of each request, not its start.",
            rich_help_panel=_FOR_FILES,
        ),
    ] = False,
    date_format: Annotated[
        str | None,
        typer.Option(
            help="How dates are written, as in JMeter: 'dd/MM/yyyy HH:mm:ss.SSS'.",
            rich_help_panel=_FOR_FILES,
        ),
    ] = None,
    keep_sub_results: Annotated[
        bool,
        typer.Option(
            "--keep-sub-results",
            help="Count CSV rows named like Home-0 as requests, not as parts of Home.",
            rich_help_panel=_FOR_FILES,
        ),
    ] = False,
    margin: Annotated[
        str | None,
        typer.Option(
            help="The smallest difference that matters.",
            show_default="5%",
            rich_help_panel=_FOR_FILES,
        ),
    ] = None,
    dashboards: Annotated[
        bool,
        typer.Option(
            "--dashboards", help="Add JMeter's dashboard for each plan and target. Needs Java."
        ),
    ] = False,
) -> None:
    """Report on a run folder, or on JMeter's result files. Needs no Java."""
    from stackmeter.report.build import build_report, check_destination, report_on_files
    from stackmeter.report.dashboards import write_dashboards
    from stackmeter.samples.files.sides import find_sides
    from stackmeter.samples.files.source import ResultFile
    from stackmeter.store.run_folder import RunFolder

    options = [
        *(["--end-timestamps"] if end_timestamps else []),
        *(["--date-format", date_format] if date_format else []),
        *(["--keep-sub-results"] if keep_sub_results else []),
        *(["--margin", margin] if margin else []),
    ]
    folder = RunFolder(Path(paths[0]))
    if len(paths) == 1 and (folder.manifest_file.exists() or folder.trials_file.exists()):
        if options:
            raise StackmeterError(f"{options[0]} is for result files; a run folder needs none.")
        if baseline is not None:
            manifest = folder.read_manifest()
            _check_baseline(baseline, [each.name for each in manifest.targets], manifest.left_out)
        if dashboards:
            check_destination(folder, out)
            write_dashboards(folder, out)
        _show(build_report(folder, out, baseline), out or folder.path, as_json)
        return
    if dashboards:
        raise StackmeterError(
            "--dashboards is for a run folder. For a result file, use "
            "`stackmeter jmeter -g FILE -o DIR`."
        )

    sides = {
        name: [
            ResultFile(file, end_timestamps, date_format, keep_sub_results=keep_sub_results)
            for file in files
        ]
        for name, files in find_sides(paths).items()
    }
    if baseline is not None:
        _check_baseline(baseline, list(sides))
        sides = {baseline: sides[baseline]} | sides
        options += ["--baseline", baseline]
    command = shlex.join(["stackmeter", "report", *paths, *options])
    _show(*report_on_files(sides, _margin(margin), out, command), as_json)


def _check_baseline(name: str, targets: Sequence[str], left_out: Sequence[str] = ()) -> None:
    if name not in targets:
        why = "was left out of this run" if name in left_out else "is not among the targets"
        raise StackmeterError(
            f"--baseline: {name} {why}. Choose from: {', '.join(map(shlex.quote, targets))}."
        )


def _show(results: "Results", out: Path, as_json: bool) -> None:
    from stackmeter.report.build import results_json
    from stackmeter.report.terminal import print_summary

    if as_json:
        # As bytes, since JSON is UTF-8 whatever the locale.
        sys.stdout.buffer.write(results_json(results).encode())
    else:
        print_summary(results)
    console.print(f"Report: {out / 'index.html'}")


def _margin(typed: str | None) -> float:
    from pydantic import TypeAdapter, ValidationError

    from stackmeter.config.values import Share
    from stackmeter.store.records import Settings

    try:
        return TypeAdapter(Share).validate_python(typed) if typed else Settings(seed=0).margin
    except ValidationError as error:
        raise StackmeterError(f"--margin: {error.errors()[0]['ctx']['error']}.") from error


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
    from stackmeter.report.build import report_on_two_runs

    command = shlex.join(["stackmeter", "compare", str(old), str(new)])
    _show(*report_on_two_runs(old, new, out, command), as_json)
