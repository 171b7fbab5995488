"""Write every output of a run."""

from collections.abc import Sequence
from pathlib import Path

from stackmeter.analysis.results import Results
from stackmeter.analysis.run import analyse
from stackmeter.errors import StackmeterError
from stackmeter.report.charts.drawing import SIGNATURE, Drawing
from stackmeter.report.junit import junit_xml
from stackmeter.report.markdown import summary_markdown
from stackmeter.report.page import render_page
from stackmeter.report.spreadsheet import candlestick_csv, results_csv
from stackmeter.samples.run import read_run_samples
from stackmeter.store.run_folder import RunFolder, write_whole


def build_report(folder: RunFolder, out: Path | None = None) -> Results:
    """Analyse a run folder, and write its outputs there or into `out`."""
    manifest = folder.read_manifest()
    results = analyse(manifest, folder.read_trials(), read_run_samples(folder, manifest))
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
    page = render_page(results, out)
    write_whole(out / "index.html", page.html.encode())
    _replace_charts(page.drawings, out / "charts")


def results_json(results: Results) -> str:
    return results.model_dump_json(indent=2) + "\n"


def _replace_charts(drawings: Sequence[Drawing], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for old in folder.glob("*.svg"):
        if SIGNATURE.encode() in old.read_bytes():  # a picture of the user's own stays
            old.unlink()
    for drawing in drawings:
        write_whole(folder / f"{drawing.chart.name}.svg", drawing.standalone())
