"""Draw a chart as SVG, once, for both the page and a file of its own."""

import copy
import textwrap
from collections.abc import Iterable, Iterator
from itertools import islice

import vl_convert
from lxml import etree

from stackmeter.report.charts.chart import FONT_SIZE, Chart, Spec
from stackmeter.report.charts.palette import GRID, INK, MUTED, SURFACE
from stackmeter.report.charts.rendering import render
from stackmeter.report.text import one_line

SIGNATURE = "stackmeter-chart"
_SVG = "{http://www.w3.org/2000/svg}"
_FONT = 'Arial, Helvetica, "Liberation Sans", sans-serif'
_WIDTH, _HEIGHT = 470, 220
_WIDE_WIDTH, _WIDE_HEIGHT = 1020, 280
_TITLE_LINE, _CAPTION_LINE = 20, 15
# Text is laid out for Arial, but a system without it may use DejaVu Sans, which is wider.
_LETTER_WIDTH = 8
_SPARE_WIDTH = 14


class Drawing:
    def __init__(self, chart: Chart, svg: str, narrow: str | None = None) -> None:
        self.chart = chart
        self._svg = _tidied(svg, chart.title)
        self._narrow = None if narrow is None else _tidied(narrow, chart.title)

    def inline(self) -> str:
        return etree.tostring(self._svg, encoding="unicode")

    def for_phones(self) -> str | None:
        return None if self._narrow is None else etree.tostring(self._narrow, encoding="unicode")

    def standalone(self, mark: str = "", caption: str = "") -> bytes:
        """With a title, its caption and a white ground, to be understood wherever it is pasted."""
        svg, letters = copy.deepcopy(self._svg), _letters(self.chart.wide)
        title = textwrap.wrap(one_line(self.chart.title), letters - 6, max_lines=3)
        title += [mark.strip()] * bool(mark)
        foot = textwrap.wrap(one_line(caption), letters * 5 // 4)
        top, bottom = 14 + _TITLE_LINE * len(title), float(svg.attrib["height"]) + 4
        width = float(svg.attrib["width"]) + 24
        height = top + bottom + _CAPTION_LINE * len(foot) + 10
        svg.set("viewBox", f"-12 {-top} {width:g} {height:g}")
        svg.set("width", f"{width:g}")
        svg.set("height", f"{height:g}")
        ground = {"x": "-12", "y": str(-top), "width": "100%", "height": "100%"}
        svg.insert(0, etree.Element(f"{_SVG}rect", ground, fill=SURFACE))
        for lines, start, step, style in (
            (title, 4 - top, _TITLE_LINE, {"font-size": "15", "font-weight": "bold", "fill": INK}),
            (foot, bottom, _CAPTION_LINE, {"font-size": "11", "fill": MUTED}),
        ):
            for number, line in enumerate(lines, 1):
                place = {"x": str(_SPARE_WIDTH), "y": f"{start + step * number:g}"}
                text = etree.SubElement(svg, f"{_SVG}text", {"font-family": _FONT} | style | place)
                text.text = line
        return etree.tostring(svg, xml_declaration=True, encoding="utf-8")


def as_pdf(standalone: bytes) -> bytes:
    return vl_convert.svg_to_pdf(standalone.decode())


def draw(charts: Iterable[Chart]) -> dict[str, Drawing]:
    """By name."""
    widths = [(chart, [True, False] if chart.shrinks else [chart.wide]) for chart in charts]
    svgs = iter(render([_whole_spec(chart, wide) for chart, own in widths for wide in own]))
    return {chart.name: Drawing(chart, *islice(svgs, len(own))) for chart, own in widths}


def _letters(wide: bool) -> int:
    return (_WIDE_WIDTH if wide else _WIDTH) // _LETTER_WIDTH


def _whole_spec(chart: Chart, wide: bool) -> Spec:
    width = _WIDE_WIDTH if wide else _WIDTH
    spec: Spec = {
        "width": width,
        "height": _WIDE_HEIGHT if wide else _HEIGHT,
        "autosize": {"type": "fit-x", "contains": "padding"},
        "padding": {"left": _SPARE_WIDTH, "top": 6, "right": _SPARE_WIDTH, "bottom": 4},
        "config": _theme(_legend_columns(chart.spec, width)),
    } | chart.spec
    if key := spec.pop("key", None):
        lines = [line for each in key for line in textwrap.wrap(each, _letters(wide), max_lines=3)]
        style = {"fontSize": FONT_SIZE, "fontWeight": "normal", "color": INK, "offset": 8}
        spec["title"] = {"text": lines, "orient": "bottom", "anchor": "start"} | style
    return spec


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
            "labelFontSize": FONT_SIZE,
            "labelPadding": 8,
            "labelLimit": 260,
            "titleColor": MUTED,
            "titleFontSize": FONT_SIZE,
            "titleFontWeight": "normal",
            "titlePadding": 10,
            "tickCount": 5,
        },
        "legend": {
            "aria": False,
            "orient": "top",
            "title": None,
            "columns": legend_columns,
            "columnPadding": 26,
            "offset": 12,
            "labelColor": INK,
            "labelFontSize": FONT_SIZE,
            "labelLimit": 300,
            "symbolOpacity": 1,
            "symbolSize": 90,
            "symbolStrokeWidth": 0,
        },
        "text": {"color": INK, "fontSize": FONT_SIZE},
    }


def _legend_columns(spec: Spec, width: int) -> int:
    """Vega does not wrap a legend, so count how many of its longest entry fit on a line."""
    longest = max(map(len, _legend_entries(spec)), default=1)
    return max(1, (width - 70) // (longest * _LETTER_WIDTH + 40))


def _legend_entries(spec: Spec) -> Iterator[str]:
    yield from spec.get("encoding", {}).get("color", {}).get("scale", {}).get("domain", [])
    for inner in spec.get("layer", []):
        yield from _legend_entries(inner)


def _tidied(text: str, title: str) -> etree._Element:
    """Turn each mark's description into a tooltip, and drop what only a live chart needs."""
    svg = etree.fromstring(text.encode())
    for element in list(svg.iter()):
        is_mark = element.get("role") == "graphics-symbol"
        if (
            is_mark
            and element.get("aria-roledescription") != "title"
            and (tip := element.get("aria-label"))
        ):
            etree.SubElement(element, f"{_SVG}title").text = tip
    unused = ("class", "role", "aria-label", "aria-hidden", "aria-roledescription")
    etree.strip_attributes(svg, *unused, "pointer-events")
    svg.attrib.update({"class": SIGNATURE, "role": "img", "aria-label": one_line(title)})
    return svg
