"""`junit.xml`: the gate's checks as test cases, or the comparisons where there is no gate."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from lxml import etree

from stackmeter.analysis.results import GateCheck, Results
from stackmeter.report.answers import shortfall
from stackmeter.report.loads import plan_views
from stackmeter.report.text import one_line
from stackmeter.report.wording.explanations import why_sentences
from stackmeter.report.wording.phrases import measured_by

_Mishap = Literal["failure", "error", "skipped"] | None  # JUnit's names for them


class _Case(NamedTuple):
    plan: str
    name: str
    mishap: _Mishap
    message: str
    why: Sequence[str] = ()


def junit_xml(results: Results) -> bytes:
    cases = [_gate_case(check, results) for check in results.gate]
    if not (results.run.settings and results.run.settings.has_gate):
        cases += _comparison_cases(results)
    cases += (
        _Case(plan, each.symptom, "skipped", each.message)
        for each in results.warnings
        if each.code in ("new-endpoint", "removed-endpoint")
        for plan in each.plans
    )
    if missing := shortfall(results):
        cases.append(_Case("run", "finished", "error", missing))

    def count(mishap: str) -> str:
        return str(sum(case.mishap == mishap for case in cases))

    counts = {"tests": str(len(cases)), "failures": count("failure"), "errors": count("error")}
    root = etree.Element("testsuites", counts)
    suite = etree.SubElement(root, "testsuite", counts, name="stackmeter", skipped=count("skipped"))
    for case in cases:
        names = {"classname": one_line(case.plan), "name": one_line(case.name)}
        element = etree.SubElement(suite, "testcase", names)
        lines = "\n".join(map(one_line, [case.message, *case.why]))
        if case.mishap:
            mishap = etree.SubElement(element, case.mishap, message=one_line(case.message))
            mishap.text = lines if case.why else None
        etree.SubElement(element, "system-out").text = lines
    return etree.tostring(root, xml_declaration=True, encoding="utf-8", pretty_print=True)


def _gate_case(check: GateCheck, results: Results) -> _Case:
    mishap: _Mishap = "skipped" if check.outcome == "undecided" else None
    name = ": ".join(part for part in (check.target, check.label, check.metric) if part)
    return _Case(
        check.plan or "passfail",
        name or check.message,
        mishap if check.passed else "failure",
        check.message,
        why_sentences(results, check.plan, check.target) if check.outcome == "failed" else (),
    )


def _comparison_cases(results: Results) -> Iterator[_Case]:
    for plan in plan_views(results):
        for name, passed, message in plan.checks():
            yield _Case(plan.name, name, None if passed else "failure", message)
        for each in plan.overall:
            message = f"Ratio {plan.ratio(each)}{measured_by(plan.source)}: {plan.outcome(each)}."
            mishap: _Mishap = "failure" if each.verdict == "slower" else None
            if each.verdict in (None, "inconclusive"):
                mishap = "skipped"
            name = f"{each.target} is not slower than {each.baseline}"
            yield _Case(
                plan.name, name, mishap, message, why_sentences(results, plan.name, each.target)
            )
