"""`index.html`: one file, with no scripts, that needs no network."""

import re
from html import escape
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from stackmeter.analysis.results import Results
from stackmeter.report import figures
from stackmeter.report.answers import answer, shortfall
from stackmeter.report.bounds import short_ratio
from stackmeter.report.charts.drawing import Drawing
from stackmeter.report.charts.palette import IN_THE_DARK, Palette
from stackmeter.report.dashboards import dashboard_links
from stackmeter.report.gate import gate_view
from stackmeter.report.loads import plan_views
from stackmeter.report.plan_view import report_title, target_names
from stackmeter.report.sections.files import file_sections
from stackmeter.report.sections.layout import verdict_badge
from stackmeter.report.sections.method import method_section
from stackmeter.report.sections.metrics import metric_sections
from stackmeter.report.sections.plan import plan_section
from stackmeter.report.sections.study import study_section
from stackmeter.report.sections.summary import overview_panels, warnings_on
from stackmeter.report.sections.trials import trial_sections
from stackmeter.report.sections.two_runs import two_runs_section
from stackmeter.report.text import one_line
from stackmeter.report.units import UNITS


def render_page(results: Results, out: Path) -> tuple[str, list[Drawing]]:
    """The page for the folder `out`, where it looks for dashboards to link to."""
    plans, palette = plan_views(results), Palette(target_names(results))
    overview = overview_panels(plans, palette)
    metrics, gated = metric_sections(results), any(check.metric for check in results.gate)
    sections = [
        *(metrics if gated else []),
        *(plan_section(plan, dashboard_links(out, plan)) for plan in plans if plan.totals),
        *([] if gated else metrics),
        *([study_section(results.study)] if results.study else []),
        *([two_runs_section(results.two_runs)] if results.two_runs else []),
        *(
            file_sections(results, palette)
            if results.files
            else trial_sections(results, plans, palette)
        ),
        method_section(results, plans),
    ]
    panels = overview + [panel for section in sections for panel in section.panels]
    drawings = {panel.chart.name: Drawing(panel.chart) for panel in panels if panel.chart}
    template = _templates().get_template("page.html.j2")
    html = template.render(
        results=results,
        title=report_title(results),
        shortfall=shortfall(results),
        plans=plans,
        overview=overview,
        sections=sections,
        drawings=drawings,
        palette=palette,
        has_units=any(panel.unit for panel in panels),
    )
    return html, list(drawings.values())


def _with_code(text: str) -> str:
    """`text` as HTML, with Taurus's overrides and commands in backticks set as code."""
    typed = r"`([^`]+)`|(-o [\w.-]+=\w+(?: -o [\w.-]+=\w+)*)"
    return re.sub(typed, r"<code>\1\2</code>", escape(one_line(text)))


def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("stackmeter.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: one_line(value) if type(value) is str else value,
    )
    templates.globals |= {"figures": figures, "units": UNITS, "in_the_dark": IN_THE_DARK}
    helpers = answer, gate_view, short_ratio, verdict_badge, warnings_on
    templates.globals |= {helper.__name__: helper for helper in helpers}
    templates.filters["unbroken"] = lambda text: re.sub(r"(?<=\d) to (?=\d)", "\xa0to\xa0", text)
    templates.filters["with_code"] = _with_code
    templates.filters["kind"] = lambda entry: type(entry).__name__
    return templates
