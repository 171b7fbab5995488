"""Write every output of a report: on a run, on imported files, or on two runs."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from stackmeter.analysis.files import analyse_files
from stackmeter.analysis.files.imported import Imported
from stackmeter.analysis.results import Results
from stackmeter.analysis.run import analyse
from stackmeter.analysis.trials import Run
from stackmeter.analysis.two_runs import compare_runs
from stackmeter.errors import StackmeterError
from stackmeter.report.exports import write_page
from stackmeter.report.junit import junit_xml
from stackmeter.report.markdown import summary_markdown
from stackmeter.report.page import Page
from stackmeter.report.spreadsheet import candlestick_csv, results_csv
from stackmeter.samples.files.digest import digest
from stackmeter.samples.files.source import Source
from stackmeter.samples.whole_run import read_whole_run
from stackmeter.store.new_run import claim_dated
from stackmeter.store.run_folder import RunFolder, write_whole


def build_report(folder: RunFolder, out: Path | None = None) -> Results:
    """Analyse a run folder, and write its outputs there or into `out`."""
    results = analyse(*read_whole_run(folder))
    write_outputs(results, out or folder.path)
    return results


def write_outputs(results: Results, out: Path) -> None:
    try:
        out.mkdir(parents=True, exist_ok=True)
        # First, so that the figures are safe whatever becomes of the rest.
        write_whole(out / "results.json", results_json(results).encode())
    except OSError as error:
        raise StackmeterError(
            f"Cannot write the report into {out}: {error.strerror}. "
            "Give another folder with `stackmeter report -o DIR`."
        ) from error
    write_whole(out / "results.csv", results_csv(results))
    write_whole(out / "summary.md", summary_markdown(results).encode())
    write_whole(out / "junit.xml", junit_xml(results))
    if results.labels:
        write_whole(out / "candlestick.csv", candlestick_csv(results))
    else:
        (out / "candlestick.csv").unlink(missing_ok=True)
    write_page(Page(results, out), out)


def results_json(results: Results) -> str:
    return results.model_dump_json(indent=2) + "\n"


def report_on_files(
    sides: Mapping[str, Sequence[Source]], margin: float, out: Path | None, command: str
) -> tuple[Results, Path]:
    _protect_inputs(out, [source.path for sources in sides.values() for source in sources])
    files = [Imported(name, digest(each)) for name, sources in sides.items() for each in sources]
    return _written(analyse_files(files, command, margin), out or claim_dated("-files"))


def report_on_two_runs(
    old: Path, new: Path, out: Path | None, command: str
) -> tuple[Results, Path]:
    _protect_inputs(out, [])
    results = compare_runs(_read_run(old), _read_run(new), command)
    return _written(results, out or claim_dated("-compare"))


def _read_run(path: Path) -> Run:
    if path.is_file():
        raise StackmeterError(
            f"{path} is a file, and `compare` takes run folders. To compare result files, use "
            "`stackmeter report A.jtl B.jtl`."
        )
    return Run(*read_whole_run(RunFolder(path)), str(path))


def _protect_inputs(out: Path | None, files: Sequence[Path]) -> None:
    if out and RunFolder(out).manifest_file.exists():
        raise StackmeterError(f"{out} holds a run, whose report would be lost. Give another -o.")
    if out and any(file.resolve().parent == out.resolve() for file in files):
        raise StackmeterError(
            f"{out} holds the result files, which the report's own could replace or be taken "
            f"for. Give it a folder of its own, such as -o {out / 'report'}."
        )


def _written(results: Results, out: Path) -> tuple[Results, Path]:
    """The results, and the folder that they were written to."""
    write_outputs(results, out)
    return results, out
