"""Write every output of a report: on a run, on imported files, or on two runs."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from stackmeter.analysis.files.imported import ImportedFile
from stackmeter.analysis.results import Results
from stackmeter.analysis.trials import Run
from stackmeter.errors import StackmeterError
from stackmeter.report.charts.rendering import renderer
from stackmeter.report.exports import write_report
from stackmeter.report.file_secrets import without_secrets
from stackmeter.report.junit import junit_xml
from stackmeter.report.markdown import summary_markdown
from stackmeter.report.page import Page
from stackmeter.report.results import against, analyse
from stackmeter.report.results.explanations import add_explanations
from stackmeter.report.results.files import analyse_files
from stackmeter.report.results.two_runs import compare_runs
from stackmeter.report.speedscope import speedscope_files
from stackmeter.report.spreadsheet import candlestick_csv, results_csv
from stackmeter.samples.files.digest import digest
from stackmeter.samples.files.source import ResultFile
from stackmeter.samples.whole_run import read_whole_run
from stackmeter.store.new_run import claim_dated
from stackmeter.store.own_files import OwnFiles
from stackmeter.store.profiles import Profiling, read_profiling
from stackmeter.store.replacing import REPORT_FILES
from stackmeter.store.run_folder import RunFolder


def build_report(
    folder: RunFolder, out: Path | None = None, baseline: str | None = None
) -> Results:
    """Analyse a run folder, and write its outputs there or into `out`."""
    check_destination(folder, out)
    renderer()  # it gets ready meanwhile
    whole = read_whole_run(folder)
    results = analyse(*whole)
    add_explanations(results, profiling := read_profiling(folder))
    if baseline is not None:
        results = against(baseline, results, Run(*whole))
    write_outputs(results, out or folder.path, profiling)
    return results


def check_destination(folder: RunFolder, out: Path | None) -> None:
    if out and out.resolve() != folder.path.resolve():
        _protect_inputs(out, [])
    OwnFiles(out or folder.path).refuse_to_lose(REPORT_FILES)


def write_outputs(results: Results, out: Path, profiling: Profiling | None = None) -> None:
    files = {
        "results.json": results_json(results).encode(),
        "results.csv": results_csv(results),
        "summary.md": summary_markdown(results).encode(),
        "junit.xml": junit_xml(results),
        **speedscope_files(profiling),
    }
    if results.labels:
        files["candlestick.csv"] = candlestick_csv(results)
    try:
        own = OwnFiles(out)
        if "history.json" in own.listed():
            raise StackmeterError(f"{out} holds a history, which would be lost. Give another -o.")
        write_report(own, Page(results, out, profiling), files)
    except OSError as error:
        raise StackmeterError(
            f"Cannot write the report into {out}: {error.strerror}. "
            "Give another folder with `stackmeter report -o DIR`."
        ) from error


def results_json(results: Results) -> str:
    return results.model_dump_json(indent=2) + "\n"


def report_on_files(
    sides: Mapping[str, Sequence[ResultFile]], margin: float, out: Path | None, command: str
) -> tuple[Results, Path]:
    _protect_inputs(out, [source.path for sources in sides.values() for source in sources])
    files = [
        ImportedFile(name, digest(each)) for name, sources in sides.items() for each in sources
    ]
    return _written(
        analyse_files(without_secrets(files), command, margin), out or claim_dated("-files")
    )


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
    if out and RunFolder(out).holds_a_run():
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
