"""What makes a report easy to read: its first screen, the keyboard, a phone, and copying."""

import itertools
import re

import polars as pl
import pytest

from stackmeter.report.answers import answer
from stackmeter.report.build import report_on_files, report_on_two_runs, write_outputs
from stackmeter.report.loads import plan_views
from stackmeter.report.results import analyse
from stackmeter.samples.files.source import ResultFile
from tests.support.reports import RATES, default_sized_run
from tests.support.simulated_run import SimulatedRun

PHONE = 390
SLOW = "GET /api/v2/customers/{id}/orders?expand=lines,shipments,invoices&sort=-created"
LABELS = [*(f"GET /static/asset-{number}.js" for number in range(14)), SLOW]

# The size at which each piece of a chart's text is drawn, and where.
CHART_TEXT = """() => [...document.querySelectorAll(".chart text")]
    .filter(text => text.checkVisibility() && text.textContent.trim())
    .map(text => {
        const {a, b} = text.getScreenCTM(), {left, right} = text.getBoundingClientRect();
        const card = text.closest(".card").getBoundingClientRect();
        return {
            text: text.textContent,
            pixels: parseFloat(getComputedStyle(text).fontSize) * Math.hypot(a, b),
            inside: !!text.closest(".scroll") || (left >= card.left && right <= card.right),
        };
    })"""


@pytest.fixture(scope="module")
def labelled_report(tmp_path_factory):
    """The slowest of 15 labels is the last by name, and a transaction is slower still."""
    folder = tmp_path_factory.mktemp("labelled")
    run = SimulatedRun(labels=LABELS, transaction="Visit", requests=20, users=[4], rounds=3)
    manifest, trials, samples = run.build()
    slowed = pl.col("elapsed") + 20 * (pl.col("label") == SLOW)
    write_outputs(analyse(manifest, trials, samples.with_columns(slowed)), folder)
    return folder


def test_a_cross_checked_run_has_all_its_answers_on_a_small_screen_and_no_warning(
    tmp_path, open_report
):
    run = default_sized_run()
    run.users, run.scatter, run.reach, run.target_cores = [10, 1000], 0.25, 0.3, 0
    run.generator_cores, run.wrk_rates = 0.99, lambda plan, target, _: 2 * RATES[plan][target]
    results = run.analyse()
    write_outputs(results, tmp_path)
    page = open_report(tmp_path, 1280, 720)
    last = page.locator(".finding").nth(2).bounding_box()

    assert last["y"] + last["height"] <= 720
    assert page.locator(".caution").count() == 0
    codes = {each.code for each in results.warnings}
    assert codes >= {"generator-bound", "noisy", "concurrency-not-reached"}
    assert page.locator("#notes dt").count() == len(codes)


def test_the_arrow_keys_change_the_unit_everywhere_and_leave_the_page_where_it_is(
    labelled_report, open_report
):
    page = open_report(labelled_report)
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    page.locator("#per-second").focus()
    page.evaluate("scrollTo(0, 1500)")

    for unit in ("Requests a minute", "Megabytes a minute", "Requests a second"):
        page.keyboard.press("ArrowRight")
        assert page.evaluate("scrollY") == pytest.approx(1500, abs=2)
        headings = page.locator("th:visible").all_inner_texts()
        rates = [each for each in headings if re.search("[Aa] (second|minute)", each)]
        assert rates == [unit] * 2  # the plan's and the labels'


def test_the_tab_key_reaches_every_section_and_then_the_switch(default_report, open_report):
    page = open_report(default_report)
    reached = []
    for _ in range(page.locator("nav a").count() + 2):
        page.keyboard.press("Tab")
        reached.append(page.evaluate("document.activeElement.hash || document.activeElement.id"))
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")

    assert reached[-2:] == ["#method", "per-second"]
    bar, heading = (page.locator(each).bounding_box() for each in (".top", "#method h2"))
    assert bar["y"] + bar["height"] <= heading["y"] < 900


@pytest.mark.parametrize("font", ["Liberation Sans, Arial", "DejaVu Sans"])
@pytest.mark.parametrize("report", ["default_report", "labelled_report"])
def test_on_a_phone_method_is_in_sight_and_charts_can_be_read(request, open_report, report, font):
    page = open_report(request.getfixturevalue(report), PHONE, 844)
    page.add_style_tag(content=f"body, svg text {{ font-family: {font} !important; }}")
    method = page.locator("nav").get_by_role("link", name="Method").bounding_box()
    texts = page.evaluate(CHART_TEXT)

    assert 0 <= method["x"] < method["x"] + method["width"] <= PHONE
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE
    assert len(texts) > 40
    assert [each for each in texts if each["pixels"] < 10 or not each["inside"]] == []


@pytest.mark.parametrize("report", ["default_report", "labelled_report", "hostile_report"])
def test_no_table_or_link_is_cut_off_at_any_width(request, open_report, report):
    page = open_report(request.getfixturevalue(report))
    page.add_style_tag(content="body { font-family: DejaVu Sans !important; }")
    page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
    page.get_by_label("req/min").check()

    for width in (320, PHONE, 820, 1280):
        page.set_viewport_size({"width": width, "height": 844})
        cut_off = page.evaluate(
            """() => [...document.querySelectorAll(".scroll:has(table), nav")]
                .filter(each => each.scrollWidth > each.clientWidth + 1)
                .map(each => each.innerText.slice(0, 80))"""
        )
        assert page.locator("table:visible").count() > 3
        assert cut_off == [], width


def test_a_table_that_is_stacked_on_a_phone_names_each_figure_in_the_chosen_unit(
    labelled_report, open_report
):
    page = open_report(labelled_report, PHONE, 844)
    page.get_by_label("req/min").check()
    panel = page.locator("figure").filter(has=page.get_by_role("heading", name="By label"))
    names = panel.locator("tbody tr:first-child td").evaluate_all(
        """all => all.map(cell => getComputedStyle(cell, "::before"))
            .filter(style => style.display != "none").map(style => JSON.parse(style.content))"""
    )

    assert names[:6] == ["Label", "Target", "Count", "Failed", "Requests a minute", "Mean ms"]


def test_a_copied_table_has_one_line_for_each_row_and_a_tab_between_columns(
    default_report, open_report
):
    copied = open_report(default_report).evaluate(
        """() => [...document.querySelectorAll("figure table")]
            .filter(table => table.checkVisibility())
            .map(table => {
                getSelection().selectAllChildren(table);
                return [getSelection().toString(), table.rows.length, table.rows[0].cells.length];
            })"""
    )

    assert len(copied) > 10
    for text, rows, columns in copied:
        lines = text.strip("\n").split("\n")
        assert [line.count("\t") + 1 for line in lines] == [columns] * rows, text


def test_labels_are_sorted_by_time_and_the_slowest_request_is_named_and_drawn(
    labelled_report, open_report
):
    page = open_report(labelled_report)
    panel = page.locator("figure").filter(has=page.get_by_role("heading", name="By label"))
    rows = [row.split("\t") for row in panel.locator("tbody tr").all_inner_texts()]
    pairs = itertools.groupby(rows[:-2], key=lambda row: row[0])
    means = [max(float(row[5].split()[0]) for row in own) for _, own in pairs]
    chart = page.locator("#chart-page_labels").text_content()

    assert (rows[0][0], rows[-1][0]) == (SLOW, "Visit (transaction)")
    assert means == pytest.approx(sorted(means, reverse=True), rel=0.2)
    assert f"The slowest request was '{SLOW}'" in page.locator(".finding").inner_text()
    assert SLOW[-12:] in chart
    assert "Visit" not in chart


def test_an_interval_too_wide_to_say_anything_is_neither_drawn_nor_written(tmp_path, open_report):
    results = SimulatedRun(start_spread=0.8, target_cores=0, rounds=3).analyse()
    write_outputs(results, tmp_path)
    page = open_report(tmp_path)
    spans = re.findall(r"\(([\d,.]+) to ([\d,.]+)\)", page.locator("main").inner_text())

    assert any(cell.throughput.high > 10 * cell.throughput.low for cell in results.cells)
    ends = [[float(end.replace(",", "")) for end in span] for span in spans]
    assert [(low, high) for low, high in ends if high > 11 * low] == []
    assert "varied too much" in page.locator("#plan-page figure").first.inner_text()


def test_a_report_on_two_runs_gives_their_method_and_not_that_of_files(tmp_path, open_report):
    options = {"users": [10], "target_cores": 0}
    old = SimulatedRun(rates={"app": 1000}, **options).write(tmp_path / "monday/ci/run")
    new = SimulatedRun(rates={"app": 500}, **options).write(tmp_path / "friday/ci/run")
    report_on_two_runs(old.path, new.path, tmp_path / "out", "stackmeter compare monday friday")
    page = open_report(tmp_path / "out")
    method = page.locator("#method").inner_text()

    assert page.locator("h1").inner_text() == "monday/ci/run vs friday/ci/run"
    assert "in the new run are set against its trials in the old" in method
    assert "recorded earlier" not in method
    assert page.locator(".outcome .badge").all_inner_texts() == ["baseline", "slower"]
    assert "Not measured side by side" in page.locator(".finding").inner_text()


def test_a_report_on_files_follows_the_unit_and_shows_a_failed_file_as_failed(
    tmp_path, open_report
):
    sides = {}
    for name, failing in (("good", 0), ("bad", 1)):
        run = SimulatedRun(rates={name: 500}, users=[10], rounds=1, failing=failing)
        sides[name] = [ResultFile(run.write(tmp_path / name).path / "samples" / "1.csv")]
    report_on_files(sides, 0.05, tmp_path / "out", "stackmeter report good bad")
    page = open_report(tmp_path / "out")
    page.get_by_label("req/min").check()
    over_time = page.locator("#over-time figure:visible").all_text_contents()

    assert "Requests a minute" in over_time[0]
    assert "Requests a minute" in page.locator("#files thead").inner_text()
    assert all("bad (failed)" in text for text in over_time)
    assert "got status 500" in page.locator(".failure").inner_text()


def test_result_files_that_share_labels_are_set_side_by_side_and_the_one_that_moved_is_named(
    tmp_path, open_report
):
    sides = {"old": [], "new": []}
    for name, seed in itertools.product(sides, (1, 2, 3)):
        options = {"users": [10], "rounds": 1, "labels": ["home", "cart", "pay"], "seed": seed}
        run = SimulatedRun(rates={name: 500 if name == "old" else 350}, **options)
        file = run.write(tmp_path / f"{name}{seed}").path / "samples" / "1.csv"
        slowed = pl.col("elapsed") + 40 * (name == "new") * (pl.col("label") == "cart")
        pl.read_csv(file).with_columns(slowed).write_csv(file)
        sides[name].append(ResultFile(file))
    report_on_files(sides, 0.05, tmp_path / "out", "stackmeter report old new")
    page = open_report(tmp_path / "out", 1280, 720)
    finding = page.locator(".finding")
    panel = page.locator("figure").filter(has=page.get_by_role("heading", name="By label"))
    rows = [row.split("\t") for row in panel.locator("tbody tr").all_inner_texts()]

    assert re.search(r"new served 0\.\d+ times as many requests as old \(0", finding.inner_text())
    assert "The times differ most in 'cart'" in finding.inner_text()
    assert finding.bounding_box()["y"] + finding.bounding_box()["height"] < 720
    assert [row[:3] for row in rows[:2]] == [["cart", "old", "600"], ["cart", "new", "600"]]
    assert len(rows) == 6
    for name, row in zip(sides, rows, strict=False):
        samples = pl.concat(pl.read_csv(each.path) for each in sides[name])
        mean = samples.filter(label="cart")["elapsed"].mean()
        assert float(row[5].split()[0]) == pytest.approx(mean, rel=0.03)


def test_a_property_of_the_plan_is_in_each_charts_title_and_in_the_summary(tmp_path):
    results = SimulatedRun(users=[2], rounds=1, target_cores=0).analyse()
    results.run.plans[0].properties = {"n": "30", "httpclient4.retrycount": "0", "token": "***"}
    write_outputs(results, tmp_path)

    assert "| page (n=30) |" in (tmp_path / "summary.md").read_text(encoding="utf-8")
    for chart in (tmp_path / "charts").glob("page_*.svg"):
        assert "page (n=30): " in chart.read_text(encoding="utf-8")


def test_an_answer_gives_one_piece_of_advice():
    rates = {"a": 1000, "b": 1060, "c": 1090, "d": 940}
    results = SimulatedRun(rates=rates, scatter=0.2).analyse()
    advice = {each.advice for each in results.comparisons if not each.level} - {None}
    notes = " ".join(answer(plan_views(results)[0]).notes)

    assert len(advice) > 1
    assert sum(each in notes for each in advice) == 1
