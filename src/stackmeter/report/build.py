"""Write every output of a run."""

from pathlib import Path

from stackmeter.analysis.results import Results
from stackmeter.analysis.run import analyse
from stackmeter.samples.run import read_run_samples
from stackmeter.store.run_folder import RunFolder


def build_report(folder: RunFolder, out: Path | None = None) -> Results:
    """Analyse a run folder, and write its outputs there or into `out`."""
    manifest = folder.read_manifest()
    results = analyse(manifest, folder.read_trials(), read_run_samples(folder, manifest))
    write_outputs(results, out or folder.path)
    return results


def write_outputs(results: Results, out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    # First, so that the figures are safe whatever becomes of the rest.
    (out / "results.json").write_text(results_json(results), encoding="utf-8")


def results_json(results: Results) -> str:
    return results.model_dump_json(indent=2) + "\n"
