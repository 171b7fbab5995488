"""The report as a reader meets it: in Chromium, with no network."""

import json
import re

import pytest
from playwright.sync_api import Locator, Page

from stackmeter.config.loads import Level
from stackmeter.report.build import write_outputs
from tests.support.reports import CLIMBER, ERROR, MARKUP
from tests.support.simulated_run import SimulatedRun

PHONE = 360


def panel(page: Page, plan: str, title: str) -> Locator:
    heading = page.get_by_role("heading", name=title)
    return page.locator(f"#plan-{plan} figure:visible").filter(has=heading)


def figures_in(table: Locator) -> list[list[list[str]]]:
    """The numbers in each entry of each row, leaving out the rows' names."""
    rows = table.locator("tbody tr").all_inner_texts()
    return [[re.findall(r"\d[\d,.]*", entry) for entry in row.split("\t")[1:]] for row in rows]


def assert_rounds_to(shown: list[str], estimate: dict, scale: float = 1) -> None:
    """Each figure is the true one, to within half of its own last digit."""
    truth = [estimate[part] * scale for part in ("value", "low", "high")]
    for text, true in zip(shown, truth, strict=True):
        digits, _, decimals = text.replace(",", "").partition(".")
        last = 10 ** -len(decimals) if decimals else 10 ** (len(digits) - len(digits.rstrip("0")))
        assert abs(float(text.replace(",", "")) - true) <= min(last / 2, true / 20) * 1.0001


def overflows(page: Page) -> bool:
    return page.evaluate("document.documentElement.scrollWidth > window.innerWidth")


@pytest.fixture(scope="module")
def results(default_report):
    return json.loads((default_report / "results.json").read_bytes())


def test_the_default_report_is_one_file_small_enough_to_mail(default_report, tmp_path, open_report):
    page_alone = (default_report / "index.html").read_bytes()
    (tmp_path / "index.html").write_bytes(page_alone)

    assert len(page_alone) < 3_000_000
    assert open_report(tmp_path).locator(".chart svg:visible").count() == 9


def test_the_first_screen_has_each_answer_with_its_warning_beside_it(default_report, open_report):
    findings = open_report(default_report).locator(".finding").all()
    page, record, fibonacci = (" ".join(finding.inner_text().split()) for finding in findings)

    assert re.search(r"aspnet served 2\.\d+ times as many fibonacci requests as express", fibonacci)
    assert "slower" in record
    assert "cannot tell" in page
    assert "more rounds will not help" in page
    assert "The load generator was the limit" in page
    assert "The load generator was the limit" not in record + fibonacci
    box = findings[-1].bounding_box()
    assert box["y"] + box["height"] < 900


def test_every_trial_is_a_dot_at_the_height_of_its_rate(default_report, open_report, results):
    page = open_report(default_report)
    dots = page.locator('#chart-record_throughput-per-second path[opacity="0.45"]')
    heights = dots.evaluate_all("all => all.map(dot => -dot.getBoundingClientRect().y)")
    rates = [trial["throughput"] for trial in results["trials"] if trial["plan"] == "record"]

    def spread(values):
        return [(value - min(values)) / (max(values) - min(values)) for value in values]

    assert len(heights) == 60
    assert spread(heights) == pytest.approx(spread(rates), abs=0.01)


@pytest.mark.parametrize(
    ("button", "axis", "scale"),
    [
        ("req/s", "Requests a second", 1),
        ("req/min", "Requests a minute", 60),
        ("MB/min", "Megabytes a minute", 60 * 1200 / 1e6),
    ],
)
def test_with_scripts_off_each_unit_shows_the_throughput_in_results_json(
    default_report, open_report, results, button, axis, scale
):
    page = open_report(default_report, java_script_enabled=False)
    page.get_by_label("req/min").check()
    page.get_by_label(button).check()

    assert page.locator(".rate [data-unit]:visible .muted").all_inner_texts() == [button] * 6
    for plan in ("page", "record", "fibonacci"):
        shown = panel(page, plan, "Throughput")
        assert axis in shown.locator(".chart").text_content()
        columns = zip(*figures_in(shown), strict=True)
        for target, column in zip(("express", "aspnet"), columns, strict=True):
            cells = results["cells"] + results["totals"]
            own = [cell for cell in cells if (cell["plan"], cell["target"]) == (plan, target)]
            for entry, cell in zip(column, own, strict=True):
                assert_rounds_to(entry, cell["throughput"], scale)


def test_ratios_verdicts_and_percentiles_are_those_in_results_json(
    default_report, open_report, results
):
    page = open_report(default_report)
    ratios = panel(page, "record", "Ratio to express")
    own = [each for each in results["comparisons"] if each["plan"] == "record"]
    own.sort(key=lambda each: each["level"] is None)

    assert ratios.locator(".badge").all_inner_texts() == [each["verdict"] for each in own]
    for [entry], comparison in zip(figures_in(ratios), own, strict=True):
        assert_rounds_to(entry, comparison["ratio"])
    latency = next(t for t in results["totals"][::-1] if t["plan"] == "record")["latency_ms"]
    expected = [[f"{latency[name]:,.0f}"] for name in ("p50", "p90", "p95", "p99", "max")]
    assert figures_in(panel(page, "record", "Response time"))[-1][2:] == expected


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_target_keeps_one_colour_and_chart_text_suits_the_scheme(
    default_report, open_report, scheme
):
    page = open_report(default_report, color_scheme=scheme)

    def fills(selector: str, named: str = "") -> set[str]:
        script = """([selector, name]) => [...document.querySelectorAll(selector)]
            .filter(each => (each.closest(".target") ?? each).textContent.includes(name))
            .map(each => getComputedStyle(each).fill)"""
        return set(page.evaluate(script, [selector, named]))

    express, aspnet = fills("path", "express"), fills("path", "aspnet")
    assert len(express) == len(aspnet) == 1
    assert express != aspnet
    for fill in fills(".chart text"):
        assert (int(re.findall(r"\d+", fill)[1]) > 128) == (scheme == "dark")


def test_it_fits_a_phone_and_prints_light_without_its_controls(default_report, open_report):
    page = open_report(default_report, width=PHONE, color_scheme="dark")
    assert not overflows(page)

    page.set_viewport_size({"width": 700, "height": 1000})
    page.emulate_media(media="print")
    assert not overflows(page)
    assert not page.locator(".switch").is_visible()
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"


def test_names_and_errors_that_hold_markup_stay_text(hostile_report, open_report):
    page = open_report(hostile_report)

    assert page.locator("img, script").count() == 0
    assert MARKUP in page.locator("h1").inner_text()
    assert CLIMBER in page.locator(".sentence").inner_text()
    assert page.get_by_role("cell", name=f"500 {ERROR}").is_visible()
    assert "The gate failed" in page.locator("#gate").inner_text()


@pytest.mark.parametrize(
    ("limits", "tone", "words"),
    [
        ({"mean": 0.1}, "bad", "<b>: mean time is"),
        ({"p99": 0.1}, "unsure", "The gate is undecided"),
        ({"memory": 0.1}, "good", "The gate passed"),
    ],
)
def test_the_gate_heads_the_page_in_the_colour_of_its_outcome(
    tmp_path, open_report, limits, tone, words
):
    options = {"users": [10], "labels": ["<b>", "cart"], "settings": {"fail_if_worse": limits}}
    write_outputs(SimulatedRun(rates={"old": 1000, "new": 500}, **options).analyse(), tmp_path)
    page = open_report(tmp_path, width=PHONE)

    assert words in page.locator(f"#gate.{tone}").inner_text()
    assert page.locator("#gate").bounding_box()["y"] < page.locator(".finding").bounding_box()["y"]
    assert page.locator("#metrics").get_by_role("cell", name="<b>").is_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE


def test_eight_targets_with_long_names_are_told_apart_on_a_phone(tmp_path, open_report):
    names = [f"http://staging.example.test/{number}/{'long/' * 12}" for number in range(8)]
    rates = {name: 500 * number for number, name in enumerate(names, 1)}
    run = SimulatedRun(rates=rates, users=[2, 4], requests=40, rounds=2, urls=names)
    write_outputs(run.analyse(), tmp_path)
    page = open_report(tmp_path, width=PHONE)

    assert not overflows(page)
    colours = page.locator(".standing .bar rect").evaluate_all(
        "all => all.map(bar => bar.getAttribute('fill'))"
    )
    assert len(set(colours)) == 8
    assert len(set(panel(page, "page", "Throughput").locator("th .target").all_inner_texts())) == 8
    assert page.get_by_role("heading", name="CPU time").count() == 0


def test_one_target_with_one_user_and_one_round_gets_its_figures_alone(tmp_path, open_report):
    write_outputs(SimulatedRun(rates={"only": 800}, users=[1], rounds=1).analyse(), tmp_path)
    page = open_report(tmp_path)

    sentence = page.locator(".sentence").inner_text()
    assert re.fullmatch(r"only served \d{3} page requests a second\.", sentence)
    assert page.locator("#plan-page h3").first.inner_text() == "Time per request"
    assert page.get_by_role("heading", name="Ratio").count() == 0


def test_a_run_cut_short_with_a_target_that_only_failed_says_so(tmp_path, open_report):
    run = SimulatedRun(plans=["page", "record"], failing={"new": 1}, cut_after=7, target_cores=0)
    write_outputs(run.analyse(), tmp_path)
    page = open_report(tmp_path)

    answer = page.locator("#answer").inner_text()
    assert answer.count("Incomplete") == 1
    assert "new failed all" in answer
    assert "No trial of record was finished" in answer
    assert "500 Internal Server Error" in panel(page, "page", "Failures by cause").inner_text()


def test_an_inconclusive_answer_gives_the_overrides_to_copy(tmp_path, open_report):
    run = SimulatedRun(rates={"old": 1000, "new": 1080}, scatter=0.2, target_cores=0)
    write_outputs(run.analyse(), tmp_path)

    overrides = open_report(tmp_path).locator(".finding code").inner_text()
    assert re.fullmatch(r"-o comparison\.starts=\d+ -o comparison\.rounds=\d+", overrides)


def test_a_run_with_no_trials_shows_why_with_nothing_to_open(tmp_path, open_report):
    incident = {"code": "no-answer", "symptom": "It hung.", "cause": "A lock.", "remedy": "Fix it."}
    write_outputs(SimulatedRun(cut_after=0, manifest={"incidents": [incident]}).analyse(), tmp_path)

    answer = open_report(tmp_path).locator("#answer").inner_text()
    assert "No trial was measured" in answer
    assert "A lock. Fix it." in answer


def test_levels_that_vary_both_ways_get_a_grid_and_labels_their_candlesticks(tmp_path, open_report):
    class Grid(SimulatedRun):
        _levels = tuple(Level(users=u, requests=r) for u in (2, 4) for r in (100, 300))

    run = Grid(rates={"only": 200}, labels=["read", "write"], rounds=2, scatter=0, start_spread=0)
    write_outputs(run.analyse(), tmp_path)
    page = open_report(tmp_path)

    grid = figures_in(panel(page, "page", "Total seconds: only"))
    assert [[seconds for seconds, _cpu in row] for row in grid] == [["1.00"] * 2, ["3.00"] * 2]
    assert all(90 <= int(cpu) <= 100 for row in grid for _, cpu in row)
    for label in ("read", "write"):
        assert len(figures_in(panel(page, "page", f"Latency of {label}"))) == 4
