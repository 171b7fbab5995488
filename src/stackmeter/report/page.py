"""`index.html`: one file that needs no network. Its only script is a flame graph's."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from jinja2 import Environment

from stackmeter.analysis.results import Results
from stackmeter.report.answers import answer, common_notes, shortfall
from stackmeter.report.blocks import Section
from stackmeter.report.charts.drawing import Drawing
from stackmeter.report.charts.palette import Palette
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
from stackmeter.report.sections.two_runs import two_runs_section
from stackmeter.report.sections.why import script_source, why_sections
from stackmeter.report.templating import templates
from stackmeter.slug import slug
from stackmeter.store.profiles import Profiling


class Page:
    """The page for the folder `out`, where it looks for dashboards to link to."""

    def __init__(self, results: Results, out: Path, profiling: Profiling | None = None) -> None:
        self._results, self._out = results, out
        self.mark = "" if results.complete else " (incomplete run)"
        self._plans = plan_views(results)
        # A target may fail in one plan and not in another, so each plan has a palette of its own.
        only = self._plans[0].palette if len(self._plans) == 1 else None
        self._palette = only or Palette(target_names(results))
        names = Names()
        self._opening = opening = opening_of(results, self._plans)
        first = opening.panels if opening else overview_panels(self._plans, self._palette)
        self._overview = names.given("overview", first)
        self._sections = [
            replace(s, panels=names.given(s.anchor.removeprefix("plan-"), s.panels, s.title))
            for s in [*why_sections(results, profiling), *self._all_sections(out)]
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
                common_notes=common_notes(uncovered(self._plans, self._opening)),
                kept=_kept_files(self._results, self._out),
                overview=self._overview,
                sections=self._sections,
                script_source=script_source(self._sections),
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
            *(file_sections(results, self._palette) if results.files else []),
            *notes_sections(results),
            method_section(results, plans),
        ]


def _kept_files(results: Results, out: Path) -> dict[tuple[str, str], list[str]]:
    """Links to each target's logs and each plan's copy, where those are beside the page."""
    logs = {t.name: f"logs/**/target-{slug(t.name)}.log" for t in results.run.targets}
    plans = {plan.name: f"plans/{slug(plan.name)}.jmx" for plan in results.run.plans}
    return {
        (kind, name): sorted(file.relative_to(out).as_posix() for file in out.glob(pattern))
        for kind, patterns in (("log", logs), ("plan", plans))
        for name, pattern in patterns.items()
    }


@cache
def _templates() -> Environment:
    helpers = (
        answer,
        badge_for,
        failure_words,
        gate_view,
        stand_ins,
        terms,
        warnings_on,
        warnings_within,
    )
    return templates(**{helper.__name__: helper for helper in helpers})
