"""`index.html`: one file, with no scripts, that needs no network."""

import re
from collections.abc import Mapping
from dataclasses import replace
from html import escape
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from stackmeter.analysis.results import Results
from stackmeter.report import figures
from stackmeter.report.answers import answer, shortfall
from stackmeter.report.blocks import Section
from stackmeter.report.bounds import short_ratio
from stackmeter.report.charts.drawing import Drawing
from stackmeter.report.charts.palette import IN_THE_DARK, Palette
from stackmeter.report.dashboards import dashboard_links
from stackmeter.report.exports import Names
from stackmeter.report.failing import failure_words
from stackmeter.report.gate import gate_view
from stackmeter.report.loads import plan_views
from stackmeter.report.opening import opening_of, uncovered
from stackmeter.report.plan_view import report_title, target_names
from stackmeter.report.sections.files import file_sections
from stackmeter.report.sections.layout import badge_for
from stackmeter.report.sections.method import method_section
from stackmeter.report.sections.metrics import metric_sections
from stackmeter.report.sections.notes import notes_sections, terms
from stackmeter.report.sections.plan import plan_section
from stackmeter.report.sections.study import stand_ins, study_section
from stackmeter.report.sections.summary import overview_panels, warnings_on, warnings_within
from stackmeter.report.sections.trials import trial_sections
from stackmeter.report.sections.two_runs import two_runs_section
from stackmeter.report.text import one_line
from stackmeter.report.units import UNITS


class Page:
    """The page for the folder `out`, where it looks for dashboards to link to."""

    def __init__(self, results: Results, out: Path) -> None:
        self._results = results
        self._plans = plan_views(results)
        # A target may fail in one plan and not in another, so each plan has a palette of its own.
        only = self._plans[0].palette if len(self._plans) == 1 else None
        self._palette = only or Palette(target_names(results))
        names = Names()
        self._opening = opening = opening_of(results, self._plans)
        first = opening.panels if opening else overview_panels(self._plans, self._palette)
        self._overview = names.given("overview", first)
        self._sections = [
            replace(each, panels=names.given(each.anchor.removeprefix("plan-"), each.panels))
            for each in self._all_sections(out)
        ]
        self.panels = self._overview + [p for each in self._sections for p in each.panels]

    def html(self, drawings: Mapping[str, Drawing]) -> str:
        """A chart that is not among `drawings` is left out."""
        return (
            _templates()
            .get_template("page.html.j2")
            .render(
                results=self._results,
                title=self._opening.title if self._opening else report_title(self._results),
                opening=self._opening,
                cards=uncovered(self._plans, self._opening),
                shortfall=shortfall(self._results),
                plans=self._plans,
                overview=self._overview,
                sections=self._sections,
                drawings=drawings,
                palette=self._palette,
                has_units=any(panel.unit for panel in self.panels),
            )
        )

    def _all_sections(self, out: Path) -> list[Section]:
        results, plans = self._results, self._plans
        metrics, gated = metric_sections(results, plans), any(c.metric for c in results.gate)
        return [
            *(metrics if gated else []),
            *(plan_section(plan, dashboard_links(out, plan)) for plan in plans if plan.totals),
            *([] if gated else metrics),
            *([study_section(results, results.study)] if results.study else []),
            *([two_runs_section(results.two_runs)] if results.two_runs else []),
            *(
                file_sections(results, self._palette)
                if results.files
                else trial_sections(results, plans, self._palette)
            ),
            *notes_sections(results),
            method_section(results, plans),
        ]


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
    helpers = (
        answer,
        badge_for,
        failure_words,
        gate_view,
        short_ratio,
        stand_ins,
        terms,
        warnings_on,
        warnings_within,
    )
    templates.globals |= {helper.__name__: helper for helper in helpers}
    templates.filters["unbroken"] = lambda text: re.sub(r"(?<=\d) to (?=\d)", "\xa0to\xa0", text)
    templates.filters["with_code"] = _with_code
    templates.filters["kind"] = lambda entry: type(entry).__name__
    return templates
