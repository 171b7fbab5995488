"""`junit.xml`: the gate's checks as test cases, or the comparisons where there is no gate."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from lxml import etree

from stackmeter.analysis.results import Results
from stackmeter.report import figures
from stackmeter.report.answers import shortfall
from stackmeter.report.headlines import capacity_figure
from stackmeter.report.plan_view import plan_views, verdict_name
from stackmeter.report.text import printable


@dataclass(frozen=True)
class _Case:
    plan: str
    name: str
    mishap: Literal["failure", "error", "skipped"] | None  # JUnit's names for them
    message: str


def junit_xml(results: Results) -> bytes:
    cases = list(_gate_cases(results) if results.gate else _comparison_cases(results))
    if missing := shortfall(results):
        cases.append(_Case("run", "finished", "error", missing))

    def count(mishap: str) -> str:
        return str(sum(case.mishap == mishap for case in cases))

    counts = {"tests": str(len(cases)), "failures": count("failure"), "errors": count("error")}
    root = etree.Element("testsuites", counts)
    suite = etree.SubElement(root, "testsuite", counts, name="stackmeter", skipped=count("skipped"))
    for case in cases:
        names = {"classname": printable(case.plan), "name": printable(case.name)}
        element = etree.SubElement(suite, "testcase", names)
        if case.mishap:
            etree.SubElement(element, case.mishap, message=printable(case.message))
        etree.SubElement(element, "system-out").text = printable(case.message)
    return etree.tostring(root, xml_declaration=True, encoding="utf-8", pretty_print=True)


def _gate_cases(results: Results) -> Iterator[_Case]:
    for check in results.gate:
        yield _Case(check.plan, check.target, None if check.passed else "failure", check.message)


def _comparison_cases(results: Results) -> Iterator[_Case]:
    for plan in plan_views(results):
        mishap: Literal["failure", "skipped"] | None
        for found in plan.capacities:
            message = f"It sustained {capacity_figure(found)} arrivals a second."
            mishap = None if found.rate.value else "failure"
            yield _Case(plan.name, f"{found.target} met the objective", mishap, message)
        for total in [] if plan.objective else plan.totals:
            message = f"{total.failed:,} of {total.requests:,} requests failed."
            mishap = "failure" if total.failed else None
            yield _Case(plan.name, f"{total.target} answered every request", mishap, message)
        for each in plan.overall:
            message = f"Ratio {figures.ratio(each.ratio)}: {verdict_name(each)}."
            mishap = "failure" if each.verdict == "slower" else None
            if each.verdict in (None, "inconclusive"):
                mishap = "skipped"
            name = f"{each.target} is not slower than {each.baseline}"
            yield _Case(plan.name, name, mishap, message)
