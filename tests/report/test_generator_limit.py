"""What each output says when JMeter was the limit, with a cross-check and without one."""

import csv
import io
import json
import re
from pathlib import Path

import pytest
from lxml import etree
from rich.console import Console

from stackmeter.analysis.results import Results
from stackmeter.report.build import write_outputs
from stackmeter.report.junit import junit_xml
from stackmeter.report.markdown import summary_markdown
from stackmeter.report.spreadsheet import results_csv
from stackmeter.report.terminal import print_summary
from tests.support.simulated_run import ENVIRONMENT, SimulatedRun

OBSTACLE = "its users log in as <b>admin</b>"


def limited(*held_back: str, **changes) -> Results:
    """Under JMeter, new reads at 0.7 times old."""
    run = {
        "rates": {"old": 1000, "new": 700},
        "generator_cores": lambda _, target, __: 0.99 if target in held_back else 0.4,
        "target_cores": lambda _, target, __: 0.4 if target in held_back else 0.98,
    }
    return SimulatedRun(**run | changes).analyse()


@pytest.fixture(scope="module")
def checked() -> Results:
    environment = ENVIRONMENT.model_copy(update={"versions": {"wrk": "4.2.0"}})
    return limited(
        "new",
        wrk_rates={"old": 10_000, "new": 30_000},
        settings={"own_users": True},
        manifest={"environment": environment},
    )


@pytest.fixture(scope="module")
def unchecked() -> Results:
    return limited("new", manifest={"not_cross_checked": {"page": OBSTACLE}})


def printed(results: Results) -> str:
    console = Console(file=io.StringIO(), width=100)
    print_summary(results, console)
    return " ".join(console.file.getvalue().split())


def verdict_case(results: Results) -> etree._Element:
    return etree.fromstring(junit_xml(results)).xpath("//testcase[contains(@name, 'slower')]")[0]


def numbers(pattern: str, text: str) -> list[float]:
    found = re.search(pattern, text)
    assert found, text
    return [float(group.replace(",", "")) for group in found.groups()]


def opened(results: Results, folder: Path, open_report):
    write_outputs(results, folder)
    return open_report(folder, width=1280)


def test_every_text_gives_the_cross_checks_answer_and_says_whose_it_is(checked):
    for text in (printed(checked), summary_markdown(checked)):
        sentence = (
            r"new served ([\d.]+) times as many page requests as old \(.*?\), measured with wrk"
        )
        assert numbers(sentence, text) == pytest.approx([3], rel=0.05)
        rates = numbers(r"page \(wrk\)[ |]+old[ |]+([\d,]+) (?s:.*?)new[ |]+([\d,]+) ", text)
        assert rates == pytest.approx([10_000, 30_000], rel=0.05)
        assert "JMeter could not keep new busy" in text
        assert "at least" not in text
    [said] = verdict_case(checked)
    assert said.tag == "system-out"
    assert said.text.endswith("measured with wrk: faster.")


def test_the_spreadsheet_keeps_jmeters_rows_and_stands_by_wrks(checked):
    rows = csv.DictReader(io.StringIO(results_csv(checked).decode()))
    whole = {(row["row"], row["target"]): row for row in rows if not row["users"]}
    jmeter, wrk = whole["total", "new"], whole["cross-check", "new"]

    marks = ("generator", "lower_bound", "standing", "verdict")
    assert [jmeter[name] for name in marks] == ["jmeter", "True", "False", "inconclusive"]
    assert [wrk[name] for name in marks] == ["wrk", "False", "True", "faster"]
    assert [float(row["ratio"]) for row in (jmeter, wrk)] == pytest.approx([0.7, 3], rel=0.05)
    assert float(whole["cross-check", "old"]["throughput"]) == pytest.approx(10_000, rel=0.05)


def test_the_page_sets_wrk_beside_jmeter_and_marks_jmeters_chart(checked, tmp_path, open_report):
    page = opened(checked, tmp_path, open_report)

    def panel(title: str):
        return page.locator("figure:visible").filter(has=page.get_by_role("heading", name=title))

    assert page.locator(".sentence").inner_text().endswith("measured with wrk.")
    ratios = panel("Ratio to old (wrk)").locator("tbody tr").all_inner_texts()
    assert [row.split("\t")[0] for row in ratios] == ["10 users", "50 users", "All levels"]
    for row in ratios:
        assert numbers(r"\t([\d.]+)", row) == pytest.approx([3], rel=0.1)
    held_back = page.locator("details", has_text="JMeter's own trials, which it held back")
    assert held_back.get_attribute("open") is None
    assert held_back.get_by_text("↑", exact=True).count() == 2
    assert "may even have another winner" in held_back.text_content()
    assert re.search(r"at least 0\.[67]", held_back.text_content())
    assert panel("Throughput (wrk)").get_by_text("↑").count() == 0
    # The plain name is the chart that the answer rests on, and JMeter's is not saved.
    assert "Throughput (wrk)" in (tmp_path / "charts/page_throughput-per-second.svg").read_text()
    assert not list(tmp_path.glob("*/*jmeter*"))
    page.get_by_label("req/min").check()
    last = panel("Throughput (wrk)").locator("tbody tr").last.inner_text()
    rates = numbers(r"\t([\d,]+)[^\t]*\t([\d,]+)", last)
    assert rates == pytest.approx([600_000, 1_800_000], rel=0.05)
    method = " ".join(page.locator("#method").inner_text().split())
    for words in ("page had a cross-check: in 48 trials", "virtual users of its own", "wrk 4.2.0"):
        assert words in method


def test_without_a_cross_check_a_held_back_target_is_a_bound_and_does_not_lose(unchecked):
    for text in (printed(unchecked), summary_markdown(unchecked)):
        assert numbers(r"new served at least ([\d.]+) times", text) == pytest.approx([0.7], rel=0.1)
        assert numbers(r"new[ |]+at least (\d+)", text) == pytest.approx([700], rel=0.05)
        assert "no cross-check with the lighter generator wrk, because its users log in" in text
        assert not re.search("slower|longer run would|CPU time", text)
    assert verdict_case(unchecked)[0].tag == "skipped"


def test_the_page_marks_a_lower_bound_wherever_it_is_drawn(unchecked, tmp_path, open_report):
    page = opened(unchecked, tmp_path, open_report)

    old, new = page.locator(".standing").all()
    assert re.search(r"at least \d+.*≥0\.\d+", new.inner_text(), re.DOTALL)
    assert (old.locator(".bar line").count(), new.locator(".bar line").count()) == (0, 1)
    assert OBSTACLE in page.locator(".finding").inner_text()
    assert page.locator(".badge.bad").count() == 0
    for chart, arrows in (("throughput-per-second", 2), ("ratio", 3)):
        assert page.locator(f"#chart-page_{chart}").get_by_text("↑", exact=True).count() == arrows
    assert "JMeter did not keep new busy" in page.locator("#plan-page").inner_text()
    # A run that was recorded before targets had users of their own does not claim them.
    assert "users of its own" not in page.locator("#method").inner_text()
    assert json.loads((tmp_path / "results.json").read_bytes())["cross_checks"] == []


@pytest.mark.parametrize(
    ("held_back", "changes", "expected"),
    [
        (["old"], {}, r"new served at most 0\.\d+ times .* JMeter was the limit for old,"),
        (["old", "new"], {}, "unknown inconclusive .* each figure is a lower bound"),
        (["only"], {"rates": {"only": 500}}, r"only served at least \d+ page requests a second\."),
        (
            ["new"],
            {"wrk_rates": {"old": 10_000, "new": 30_000}, "wrk_failing": {"new": 0.2}},
            r"new served at least 0\.\d+ times .* Warning: Cross check failed",
        ),
        ([], {"starts": 2}, r"old [\d,]+ \([\d,]+-[\d,]+\) 0 baseline"),
    ],
)
def test_each_kind_of_limit_is_said_in_words(held_back, changes, expected):
    assert re.search(expected, printed(limited(*held_back, **changes)))
