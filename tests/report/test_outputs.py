"""The files beside the page."""

import csv
import json
import re
from pathlib import Path

import jsonschema
import pytest
from lxml import etree, html
from markdown_it import MarkdownIt

from stackmeter.report.build import write_outputs
from stackmeter.report.junit import junit_xml
from stackmeter.report.schema import results_schema
from tests.support.reports import CLIMBER, ERROR, FORMULA, MARKUP
from tests.support.simulated_run import SimulatedRun

SCHEMA = json.loads((Path(__file__).parents[2] / "docs" / "results.schema.json").read_bytes())


def rows_of(file: Path) -> list[dict[str, str]]:
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def outcomes(xml: bytes) -> dict[tuple[str, str], str]:
    cases = etree.fromstring(xml).iter("testcase")
    return {(case.get("classname"), case.get("name")): case[0].tag for case in cases}


def test_the_committed_schema_is_the_models():
    remedy = "Run: python -m stackmeter.report.schema > docs/results.schema.json"
    assert results_schema() == SCHEMA, remedy


def test_results_json_meets_the_schema(default_report, hostile_report):
    for folder in (default_report, hostile_report):
        jsonschema.validate(json.loads((folder / "results.json").read_bytes()), SCHEMA)


def test_the_schema_refuses_an_unknown_verdict(hostile_report):
    results = json.loads((hostile_report / "results.json").read_bytes())
    results["comparisons"][0]["verdict"] = "better"

    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(results, SCHEMA)


def test_results_csv_holds_every_cell_and_total_unrounded(default_report):
    results = json.loads((default_report / "results.json").read_bytes())
    rows = rows_of(default_report / "results.csv")

    assert [row["row"] for row in rows] == ["cell"] * 30 + ["total"] * 6
    for row, cell in zip(rows, results["cells"] + results["totals"], strict=True):
        assert (row["plan"], row["target"]) == (cell["plan"], cell["target"])
        assert float(row["throughput_low"]) == cell["throughput"]["low"]
        assert float(row["p99_ms"]) == cell["latency_ms"]["p99"]
    assert [row["verdict"] for row in rows[-4:]] == ["", "slower", "", "faster"]


def test_candlestick_csv_holds_each_labels_minimum_mean_and_maximum(hostile_report):
    labels = json.loads((hostile_report / "results.json").read_bytes())["labels"]
    ends = ("min", "mean", "max")

    assert len(labels) >= 4
    for row, label in zip(rows_of(hostile_report / "candlestick.csv"), labels, strict=True):
        assert [float(row[f"{end}_ms"]) for end in ends] == [label["latency_ms"][e] for e in ends]


@pytest.mark.parametrize("name", ["results.csv", "candlestick.csv"])
def test_no_name_becomes_a_formula_in_a_spreadsheet(hostile_report, name):
    fields = {field for row in rows_of(hostile_report / name) for field in row.values()}

    assert "'" + FORMULA.replace("\x1b", " ") in fields
    assert not any(field.startswith(("=", "+", "-", "@")) for field in fields)


def test_no_name_becomes_markup_or_a_mention_in_the_summary(hostile_report):
    text = (hostile_report / "summary.md").read_text(encoding="utf-8")
    page = html.fromstring(MarkdownIt().enable("table").render(text))

    assert not page.xpath("//img | //script | //a | //em")
    assert [len(row) for row in page.xpath("//tr")] == [7, 7, 7]
    assert [cell.text for cell in page.xpath("//td")[:2]] == [CLIMBER, MARKUP]
    assert ERROR in page.xpath("//code")[0].text
    assert not re.search(r"@\w", text)


def test_each_chart_is_also_a_titled_file_of_its_own(default_report):
    page = html.parse(default_report / "index.html")
    shown = {name.removeprefix("chart-") for name in page.xpath("//*[svg]/@id")}
    files = {file.stem: etree.parse(file) for file in default_report.glob("charts/*.svg")}

    assert shown == set(files)
    words = set(files["fibonacci_throughput-per-second"].getroot().itertext())
    assert {"fibonacci: Throughput", "express", "aspnet", "Users", "Requests a second"} <= words


def test_no_name_escapes_the_charts_folder_or_adds_to_a_chart(hostile_report):
    charts = list(hostile_report.parent.rglob("*.svg"))

    assert {chart.parent for chart in charts} == {hostile_report / "charts"}
    for chart in charts:
        tags = {etree.QName(element).localname for element in etree.parse(chart).iter()}
        assert tags <= {"svg", "g", "path", "line", "rect", "text", "tspan", "title"}


def test_names_that_mean_something_to_the_charting_library_are_drawn(tmp_path):
    rates = {"if": 500, "constructor": 600, "__proto__": 700}
    write_outputs(
        SimulatedRun(rates=rates, users=[2], rounds=1, target_cores=0).analyse(), tmp_path
    )

    for chart in ("page_latency.svg", "page_throughput-per-second.svg"):
        assert set(rates) <= set(etree.parse(tmp_path / "charts" / chart).getroot().itertext())


def test_junit_has_the_gates_checks(hostile_report):
    assert outcomes((hostile_report / "junit.xml").read_bytes()) == {
        (CLIMBER, MARKUP): "system-out",
        (CLIMBER, FORMULA.replace("\x1b", " ")): "failure",
    }


def test_with_no_gate_junit_fails_a_slower_target_and_skips_an_undecided_one(default_report):
    found = outcomes((default_report / "junit.xml").read_bytes())
    name = "aspnet is not slower than express"

    assert found["page", name] == "skipped"
    assert found["record", name] == "failure"
    assert found["fibonacci", name] == "system-out"


def test_a_run_that_measured_nothing_is_an_error_in_junit():
    assert outcomes(junit_xml(SimulatedRun(cut_after=0).analyse())) == {
        ("run", "finished"): "error"
    }
