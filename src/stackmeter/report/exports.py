"""Write a page, and beside it each chart as SVG and PDF, and each table as CSV and LaTeX."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Protocol

from stackmeter.errors import StackmeterError
from stackmeter.report.blocks import CHART_KEY, Panel
from stackmeter.report.charts.drawing import Drawing, as_pdf, draw
from stackmeter.report.charts.rendering import NoChartsError
from stackmeter.report.table_files import table_csv, table_latex
from stackmeter.store.own_files import OwnFiles
from stackmeter.store.replacing import is_of_a_report


class Names:
    """Gives each panel of a page a file name of its own."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def given(self, section: str, panels: Iterable[Panel], subject: str = "") -> list[Panel]:
        return [replace(each, name=self._name(section, each), subject=subject) for each in panels]

    def _name(self, section: str, panel: Panel) -> str:
        words = re.sub(r"[^a-z0-9]+", "-", panel.title.lower())[:60].strip("-")
        name = stem = panel.chart.name if panel.chart else panel.name or f"{section}_{words}"
        copies = 1
        while name in self._taken:
            name = f"{stem}-{(copies := copies + 1)}"
        self._taken.add(name)
        return name


class Drawable(Protocol):
    panels: list[Panel]
    mark: str  # follows the title of all that is saved, such as " (incomplete run)"

    def html(self, drawings: Mapping[str, Drawing]) -> str:
        """A chart that is not among `drawings` is left out."""


def write_report(own: OwnFiles, page: Drawable, beside: Mapping[str, bytes]) -> None:
    """It takes the place of any earlier one. Nothing is written if a user's file is in the way.

    If the charts cannot be drawn, the rest is written before the error is raised.
    """
    charts = [panel.chart for panel in page.panels if panel.chart]
    undrawn = {**beside, **dict(_table_files(page))}
    saved = {p.chart.name: p.caption for p in page.panels if p.chart and p.saved}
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
    files = {"index.html": page.html(drawings).encode()}
    for name in saved.keys() & drawings.keys():
        svg = drawings[name].standalone(page.mark, saved[name])
        files |= {f"charts/{name}.svg": svg, f"charts/{name}.pdf": as_pdf(svg)}
    own.write(files)


def _table_files(page: Drawable) -> Iterator[tuple[str, bytes]]:
    for panel in page.panels:
        if panel.saves_table and (table := panel.table):
            title = ": ".join(filter(None, [panel.subject, panel.title]))
            title = (panel.chart.title if panel.chart else title) + page.mark
            key = panel.caption.partition(CHART_KEY)[0].strip()
            yield f"tables/{panel.name}.csv", table_csv(table, title)
            yield f"tables/{panel.name}.tex", table_latex(table, title, key)
