"""Draw a chart as SVG, once, for both the page and a file of its own."""

import copy
from collections.abc import Iterator
from dataclasses import replace

import vl_convert
from lxml import etree

from stackmeter.report.charts.chart import Chart, Spec
from stackmeter.report.charts.palette import GRID, INK, MUTED, SURFACE
from stackmeter.report.text import one_line, shortened

SIGNATURE = "stackmeter-chart"
_SVG = "{http://www.w3.org/2000/svg}"
_FONT = "Arial, Helvetica, sans-serif"
_WIDTH, _HEIGHT = 470, 220
_WIDE_WIDTH, _WIDE_HEIGHT = 1020, 280
_TITLE_HEIGHT = 34
_LETTER_WIDTH = 7


class Drawing:
    def __init__(self, chart: Chart) -> None:
        self.chart = chart
        self._width = _WIDE_WIDTH if chart.wide else _WIDTH
        spec = {
            "width": self._width,
            "height": _WIDE_HEIGHT if chart.wide else _HEIGHT,
            "autosize": {"type": "fit-x", "contains": "padding"},
            "padding": {"left": 2, "top": 6, "right": 10, "bottom": 4},
            "config": _theme(_legend_columns(chart.spec, self._width)),
        } | chart.spec
        svg = vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
        self._svg = etree.fromstring(svg.encode())
        _tidy(self._svg)
        self._svg.set("class", SIGNATURE)
        self._svg.set("role", "img")
        self._svg.set("aria-label", one_line(chart.title))

    def inline(self) -> str:
        return etree.tostring(self._svg, encoding="unicode")

    def narrow(self) -> "Drawing":
        return Drawing(replace(self.chart, wide=False))

    def standalone(self) -> bytes:
        """With a title and a white ground, to be readable wherever it is pasted."""
        svg = copy.deepcopy(self._svg)
        width = float(svg.attrib["width"]) + 24
        height = float(svg.attrib["height"]) + _TITLE_HEIGHT + 8
        svg.set("viewBox", f"-12 {-_TITLE_HEIGHT} {width:g} {height:g}")
        svg.set("width", f"{width:g}")
        svg.set("height", f"{height:g}")
        ground = {"x": "-12", "y": str(-_TITLE_HEIGHT), "width": "100%", "height": "100%"}
        svg.insert(0, etree.Element(f"{_SVG}rect", ground, fill=SURFACE))
        style = {"font-family": _FONT, "font-size": "14", "font-weight": "bold", "fill": INK}
        title = etree.SubElement(svg, f"{_SVG}text", style, x="2", y="-10")
        title.text = shortened(one_line(self.chart.title), self._width // _LETTER_WIDTH)
        return etree.tostring(svg, xml_declaration=True, encoding="utf-8")


def _theme(legend_columns: int) -> Spec:
    return {
        "background": None,
        "font": _FONT,
        "view": {"stroke": None},
        "axis": {
            "aria": False,
            "domain": False,
            "ticks": False,
            "gridColor": GRID,
            "labelColor": MUTED,
            "labelFontSize": 12,
            "labelPadding": 8,
            "labelLimit": 260,
            "titleColor": MUTED,
            "titleFontSize": 12,
            "titleFontWeight": "normal",
            "titlePadding": 10,
            "tickCount": 5,
        },
        "legend": {
            "aria": False,
            "orient": "top",
            "title": None,
            "columns": legend_columns,
            "columnPadding": 16,
            "offset": 12,
            "labelColor": INK,
            "labelFontSize": 12,
            "labelLimit": 240,
            "symbolOpacity": 1,
            "symbolSize": 90,
            "symbolStrokeWidth": 0,
        },
        "text": {"color": INK, "fontSize": 12},
    }


def _legend_columns(spec: Spec, width: int) -> int:
    """Vega does not wrap a legend, so count how many of its longest entry fit on a line."""
    longest = max(map(len, _legend_entries(spec)), default=1)
    return max(1, (width - 60) // (longest * _LETTER_WIDTH + 30))


def _legend_entries(spec: Spec) -> Iterator[str]:
    yield from spec.get("encoding", {}).get("color", {}).get("scale", {}).get("domain", [])
    for inner in spec.get("layer", []):
        yield from _legend_entries(inner)


def _tidy(svg: etree._Element) -> None:
    """Turn each mark's description into a tooltip, and drop what only a live chart needs."""
    for element in list(svg.iter()):
        if element.get("role") == "graphics-symbol" and (tip := element.get("aria-label")):
            etree.SubElement(element, f"{_SVG}title").text = tip
    unused = ("class", "role", "aria-label", "aria-hidden", "aria-roledescription")
    etree.strip_attributes(svg, *unused, "pointer-events")
