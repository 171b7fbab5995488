"""Reports that have no run folder of their own: on imported files, and on two runs."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from stackmeter.analysis.files.imported import Imported
from stackmeter.analysis.files.run import analyse_files
from stackmeter.analysis.results import Results
from stackmeter.analysis.two_runs.matching import Run
from stackmeter.analysis.two_runs.run import compare_runs
from stackmeter.errors import StackmeterError
from stackmeter.report.build import write_outputs
from stackmeter.samples.files.digest import digest
from stackmeter.samples.files.source import Source
from stackmeter.samples.run import read_run_samples
from stackmeter.store.new_run import claim_dated
from stackmeter.store.run_folder import RunFolder


def report_on_files(
    sides: Mapping[str, Sequence[Source]], margin: float, out: Path | None, command: str
) -> tuple[Results, Path]:
    """The results, and the folder that they were written to."""
    _protect_inputs(out, [source.path for sources in sides.values() for source in sources])
    files = [Imported(name, digest(each)) for name, sources in sides.items() for each in sources]
    return _written(analyse_files(files, command, margin), out or claim_dated("-files"))


def report_on_two_runs(
    old: Path, new: Path, out: Path | None, command: str
) -> tuple[Results, Path]:
    """The results, and the folder that they were written to."""
    _protect_inputs(out, [])
    results = compare_runs(_read_run(old), _read_run(new), command)
    return _written(results, out or claim_dated("-compare"))


def _read_run(path: Path) -> Run:
    if path.is_file():
        raise StackmeterError(
            f"{path} is a file, and `compare` takes run folders. To compare result files, use "
            "`stackmeter report A.jtl B.jtl`."
        )
    folder = RunFolder(path)
    manifest = folder.read_manifest()
    return Run(str(path), manifest, folder.read_trials(), read_run_samples(folder, manifest))


def _protect_inputs(out: Path | None, files: Sequence[Path]) -> None:
    if out and RunFolder(out).manifest_file.exists():
        raise StackmeterError(f"{out} holds a run, whose report would be lost. Give another -o.")
    if out and any(file.resolve().parent == out.resolve() for file in files):
        raise StackmeterError(
            f"{out} holds the result files, which the report's own could replace or be taken "
            f"for. Give it a folder of its own, such as -o {out / 'report'}."
        )


def _written(results: Results, out: Path) -> tuple[Results, Path]:
    write_outputs(results, out)
    return results, out
