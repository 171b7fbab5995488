"""Charts, as Vega-Lite specifications that are drawn to SVG when the report is built."""
