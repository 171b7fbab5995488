"""Write a page, and beside it each chart as SVG and PDF, and each table as CSV and LaTeX."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Protocol

from stackmeter.errors import StackmeterError
from stackmeter.report.blocks import Panel
from stackmeter.report.charts.drawing import Drawing, draw
from stackmeter.report.charts.rendering import NoChartsError
from stackmeter.report.table_files import table_csv, table_latex
from stackmeter.store.own_files import OwnFiles
from stackmeter.store.replacing import is_of_a_report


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


def write_report(own: OwnFiles, page: Drawable, beside: Mapping[str, bytes]) -> None:
    """It takes the place of any earlier one. Nothing is written if a user's file is in the way.

    If the charts cannot be drawn, the rest is written before the error is raised.
    """
    charts = [panel.chart for panel in page.panels if panel.chart]
    undrawn = {**beside, **dict(_table_files(page))}
    saved = [panel.chart.name for panel in page.panels if panel.chart and panel.saved]
    drawn = [f"charts/{name}.{kind}" for name in saved for kind in ("svg", "pdf")]
    own.refuse_to_lose([*undrawn, "index.html", *drawn])
    own.write(undrawn)  # first, so that the figures are safe whatever becomes of the drawing
    own.remove(lambda name: is_of_a_report(name) and name not in undrawn)
    try:
        drawings = draw(charts)
    except NoChartsError as error:
        own.write({"index.html": page.html({}).encode()})
        raise StackmeterError(
            f"{error} Everything else is in {own.folder}, and index.html has its tables."
        ) from error
    files = _chart_files({name: drawings[name] for name in saved if name in drawings})
    own.write({"index.html": page.html(drawings).encode(), **dict(files)})


def _table_files(page: Drawable) -> Iterator[tuple[str, bytes]]:
    for panel in page.panels:
        if panel.saved and (table := panel.table):
            title = panel.chart.title if panel.chart else panel.title
            yield f"tables/{panel.name}.csv", table_csv(table)
            yield f"tables/{panel.name}.tex", table_latex(table, title)


def _chart_files(drawings: Mapping[str, Drawing]) -> Iterator[tuple[str, bytes]]:
    for name, drawing in drawings.items():
        yield f"charts/{name}.svg", drawing.standalone()
        yield f"charts/{name}.pdf", drawing.pdf()
