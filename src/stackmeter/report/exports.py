"""Write a page, and beside it each chart as SVG and PDF, and each table as CSV and LaTeX."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Protocol

from stackmeter.errors import StackmeterError
from stackmeter.report.blocks import Panel
from stackmeter.report.charts.drawing import SIGNATURE, Drawing, draw
from stackmeter.report.charts.rendering import NoChartsError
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


class Drawable(Protocol):
    panels: list[Panel]

    def html(self, drawings: Mapping[str, Drawing]) -> str:
        """A chart that is not among `drawings` is left out."""


def write_page(page: Drawable, out: Path) -> None:
    """If the charts cannot be drawn, the rest is written before the error is raised."""
    try:
        drawings = draw(panel.chart for panel in page.panels if panel.chart)
    except NoChartsError as error:
        _write(page, {}, out)
        raise StackmeterError(
            f"{error} Everything else is in {out}, and index.html has its tables."
        ) from error
    _write(page, drawings, out)


def _write(page: Drawable, drawings: Mapping[str, Drawing], out: Path) -> None:
    write_whole(out / "index.html", page.html(drawings).encode())
    _remove_own(out / "charts", ".svg", SIGNATURE, ".pdf")
    _remove_own(out / "tables", ".tex", LATEX_SIGNATURE, ".csv")
    for name, drawing in drawings.items():
        write_whole(out / "charts" / f"{name}.svg", drawing.standalone())
        write_whole(out / "charts" / f"{name}.pdf", drawing.pdf())
    for panel in page.panels:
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
