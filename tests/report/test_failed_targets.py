"""A target that fails is often the quickest to answer. No output may let that pass for speed."""

import io
import re

import pytest
from rich.console import Console

from stackmeter.analysis.results import Failure
from stackmeter.report.build import write_outputs
from stackmeter.report.markdown import summary_markdown
from stackmeter.report.terminal import print_summary
from stackmeter.report.wording.phrases import what_failed
from tests.support.simulated_run import SimulatedRun

CAUSE = "The request 'cart' got status 503 Service Unavailable, but the plan expected status 200."


def failing_run(failing, **options):
    """`new` answers ten times as fast as `old`."""
    return SimulatedRun(
        **{"rates": {"old": 500, "new": 5000}, "labels": ["cart"], **options},
        failing=failing,
        failure=("503", "Service Unavailable"),
        assertion="Test failed: code expected to equal / 200 /",
    )


@pytest.fixture(scope="module", params=[(1, "failed"), (0.2, "20% failed")], ids=["all", "some"])
def failed(request, tmp_path_factory):
    share, badge = request.param
    folder, results = tmp_path_factory.mktemp("failed"), failing_run({"new": share}).analyse()
    write_outputs(results, folder)
    return folder, results, badge


@pytest.mark.parametrize("screen", [(1280, 720), (390, 844)])
def test_the_first_screen_says_what_failed_and_what_was_expected(failed, open_report, screen):
    folder, _, badge = failed
    page = open_report(folder, *screen)
    cause = page.locator(".failure")

    assert re.match(r"new failed (all [\d,]+|20%) of its", page.locator(".sentence").inner_text())
    assert CAUSE in cause.inner_text()
    assert cause.bounding_box()["y"] + cause.bounding_box()["height"] < screen[1]
    assert page.locator(".outcome").all_inner_texts() == ["baseline", badge]
    assert page.locator(".bar rect").last.get_attribute("width") == "0.0%"


def test_it_is_marked_in_every_panel_that_names_it(failed, open_report):
    folder, results, badge = failed
    page = open_report(folder)
    panels = page.locator("#plan-page .panel, #metrics .panel").all_text_contents()
    named = [text for text in panels if re.search(r"\bnew\b", text)]

    assert len(named) > 5
    assert all(badge in text for text in named)
    assert not {"faster", "better", "inconclusive"} & set(
        page.locator(".badge").all_text_contents()
    )
    assert {each.verdict for each in results.comparisons} == {"inconclusive"}


def test_the_times_of_errors_are_not_drawn_as_the_lowest_line(failed, open_report):
    folder, _, badge = failed
    page = open_report(folder)

    chart = page.locator("#chart-page_latency")
    drawn = {tip.split(",")[0] for tip in chart.locator("title").all_text_contents()}
    if badge == "failed":
        assert drawn == {"old"}
        assert "Not drawn where most requests failed: new" in chart.text_content()
    else:
        assert drawn == {"old", "new (20% failed)"}
        assert "can make a target look quicker" in chart.text_content()
    assert page.locator("#chart-page_ratio").count() == 0


def test_the_terminal_and_the_summary_say_so_too(failed):
    folder, results, badge = failed
    log = io.StringIO()
    print_summary(results, Console(file=log, width=100))

    for text in (log.getvalue(), summary_markdown(results), (folder / "junit.xml").read_text()):
        assert CAUSE in " ".join(text.split())
        assert "inconclusive" not in text
    assert re.search(rf"new .* {badge} *\n", log.getvalue())


def test_a_target_is_not_compared_with_a_baseline_that_failed():
    summary = summary_markdown(failing_run({"old": 1}).analyse())

    assert re.search(r"\| old \|.*\| failed \|\n.*\| new \|.*\| not compared \|", summary)


def test_quick_errors_give_no_ratio_of_response_times():
    results = failing_run({"new": 0.2}).analyse()
    results.run.plans[0].by_latency = True
    for comparison in results.comparisons:
        comparison.measure = "latency"

    assert (
        re.findall(r"\| new \|.*\| (.*) \| 20% failed \|", summary_markdown(results))
        == ["\N{EN DASH}"] * 2
    )


@pytest.mark.parametrize("limits", [{}, {"throughput": 0.1, "mean": 0.1}])
def test_a_target_that_failed_gets_no_speed_in_the_summary(limits):
    options = {"rates": {"old": 500, "new": 250}, "settings": {"fail_if_worse": limits}}
    summary = summary_markdown(failing_run({"new": 0.5}, **options).analyse())

    assert "| new | - | - | 1,200 | - | 50% failed |".replace("-", "\N{EN DASH}") in summary
    assert not re.search(r"times|0\.2", summary)
    assert "logs/target-new.log" in summary


def test_a_few_failures_leave_the_verdict_and_still_give_their_cause():
    summary = summary_markdown(failing_run({"new": 0.005}).analyse())

    assert re.search(r"\*\*new served [\d.]+ times as many", summary)
    assert CAUSE in summary


def test_a_plan_that_failed_comes_before_those_that_did_not(tmp_path, open_report):
    run = failing_run(
        lambda plan, target, _: (plan, target) == ("last", "new"),
        plans=["first", "last"],
        users=[2],
        target_cores=0,
    )
    write_outputs(run.analyse(), tmp_path)
    page = open_report(tmp_path)

    assert page.locator(".eyebrow").all_inner_texts() == ["last", "first"]
    assert page.locator("#plan-first .target.failed").count() == 0
    assert page.locator("#plan-last .target.failed").count() > 0


@pytest.mark.parametrize(
    ("failure", "sentence"),
    [
        (
            {"cause": "404 Not Found", "status": "404"},
            "got status 404 Not Found, but the plan expected a status below 400.",
        ),
        (
            {
                "cause": "x",
                "status": "200",
                "assertion": "Test failed: text expected to contain /ok/",
            },
            "got status 200, but the plan expected the text to contain ok.",
        ),
        (
            {"cause": "No total", "status": "200", "assertion": "No total"},
            "got status 200, and failed an assertion: No total.",
        ),
        ({"cause": "SocketException: reset"}, "got no answer: SocketException: reset."),
    ],
)
def test_each_kind_of_failure_has_its_sentence(failure, sentence):
    assert (
        what_failed(Failure(count=1, label="cart", **failure)) == f"The request 'cart' {sentence}"
    )
