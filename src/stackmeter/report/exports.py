"""Save each chart as SVG and PDF, and each table as CSV and LaTeX, beside the page."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from stackmeter.report.blocks import Panel
from stackmeter.report.charts.drawing import SIGNATURE, Drawing
from stackmeter.report.table_files import LATEX_SIGNATURE, table_csv, table_latex
from stackmeter.store.run_folder import write_whole


class Names:
    """Gives each panel of a page a file name of its own."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def given(self, section: str, panels: Iterable[Panel]) -> list[Panel]:
        return [replace(panel, name=self._name(section, panel)) for panel in panels]

    def _name(self, section: str, panel: Panel) -> str:
        words = re.sub(r"[^a-z0-9]+", "-", panel.title.lower())[:60].strip("-")
        name = stem = panel.chart.name if panel.chart else f"{section}_{words}"
        copies = 1
        while name in self._taken:
            name = f"{stem}-{(copies := copies + 1)}"
        self._taken.add(name)
        return name


def write_exports(out: Path, panels: Sequence[Panel], drawings: Mapping[str, Drawing]) -> None:
    _remove_own(out / "charts", ".svg", SIGNATURE, ".pdf")
    _remove_own(out / "tables", ".tex", LATEX_SIGNATURE, ".csv")
    for name, drawing in drawings.items():
        write_whole(out / "charts" / f"{name}.svg", drawing.standalone())
        write_whole(out / "charts" / f"{name}.pdf", drawing.pdf())
    for panel in panels:
        if table := panel.table:
            title = panel.chart.title if panel.chart else panel.title
            write_whole(out / "tables" / f"{panel.name}.csv", table_csv(table))
            write_whole(out / "tables" / f"{panel.name}.tex", table_latex(table, title))


def _remove_own(folder: Path, suffix: str, signature: str, companion: str) -> None:
    """Those of an earlier report. A file of the user's own stays."""
    for old in folder.glob(f"*{suffix}"):
        if signature.encode() in old.read_bytes():
            old.unlink()
            old.with_suffix(companion).unlink(missing_ok=True)
