"""Stands in for the chart library in runs whose report nobody opens. See `runs.BLANK_CHARTS`."""


def vegalite_to_svg(spec, **_):
    return '<svg xmlns="http://www.w3.org/2000/svg" width="1" height="1"/>'


def svg_to_pdf(svg):
    return b""
