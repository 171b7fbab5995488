"""What a league and a sweep open with, on the page, in the terminal and in summary.md."""

import pytest
from lxml import html

from stackmeter.report.charts.drawing import draw
from stackmeter.report.loads import plan_views
from stackmeter.report.markdown import summary_markdown
from stackmeter.report.opening import opening_of
from stackmeter.report.page import Page
from stackmeter.report.terminal import print_summary
from tests.support.reports import MARKUP
from tests.support.sweeps import league, plan_sweep, target_sweep

RATES = {"page": {"a": 500, "b": 1000, "c": 1000}, "json": {"a": 100, "b": 400, "c": 200}}


def opening(run):
    results = run.analyse()
    return opening_of(results, plan_views(results))


def first_screen(run, folder):
    page = Page(run.analyse(), folder)
    charts = (p.chart for p in page.panels if p.chart and p.chart.name.startswith(("lea", "swe")))
    return html.fromstring(page.html(draw(charts))).get_element_by_id("answer")


def test_a_league_gives_each_target_a_tier_and_its_costs_in_a_few_lines(capsys):
    starts = {"a": [0.02], "b": [9, 2, 2.1], "c": [1]}
    results = league(RATES, target_cores=0.5, manifest={"start_seconds": starts}).analyse()
    print_summary(results)
    found = opening_of(results, plan_views(results))
    speeds, costs = found.tables

    assert found.findings == ["b is unbeaten on every plan."]
    assert [(row[0], row[1][-3:], row[2][-3:]) for row in speeds.rows] == [
        *(("b", "[1]", "[1]"), ("c", "[1]", "[2]"), ("a", "[2]", "[3]"))
    ]
    # Half a core for the geometric mean of 1000 and 400 requests a second, and 80 MiB.
    assert costs.rows[0][:3] == ["b", "1,300", "83.9 MB"]
    assert [row[4] for row in costs.rows] == ["2.1", "1.0", "0.1"]
    for text in (" ".join(capsys.readouterr().err.split()), summary_markdown(results)):
        assert found.findings[0] in text
        assert "Each server had one core" in text
        assert "Against a" not in text


def test_a_figure_that_even_wrk_held_back_is_marked_everywhere(tmp_path):
    wrk = {"wrk_rates": {"a": 500, "b": 9000, "c": 2000}, "wrk_cores": {"b": 0.97, "c": 0.4}}
    found = opening(run := league(RATES, **wrk))

    assert [row[1][0] == "≥" for table in found.tables for row in table.rows] == 2 * [1, 0, 0]
    assert any(note.startswith("Even wrk held back b on page; b on json.") for note in found.notes)
    assert "≥9.0k" in first_screen(run, tmp_path).get_element_by_id("chart-league").text_content()


def test_a_target_that_failed_has_no_speed_and_its_plan_keeps_its_own_answer():
    def failing(plan, target, level):
        return 0.2 * ((plan, target) == ("json", "b"))

    found = opening(league(RATES, failing=failing))

    assert found.covers == {"page"}
    assert found.tables[0].rows[-1][::2] == ["b", "20% failed"]
    assert found.tables[1].rows[-1][1] == "\N{EN DASH}"


def test_a_tier_whose_ends_differ_is_pointed_out():
    chain = {"a": 1080, "b": 1040, "c": 1000}
    notes = " ".join(opening(league(RATES | {"json": chain})).notes)

    assert "On json, a chain of ties joins targets that do differ in one tier: a is faster" in notes
    assert "chain" not in " ".join(opening(league(RATES)).notes)


def test_a_target_that_another_beats_is_not_named_for_sharing_its_tier():
    chain = {"a": 1080, "b": 1040, "c": 1000}
    found = opening(league({"page": RATES["page"], "json": chain}))

    assert found.findings == ["b is unbeaten on every plan."]
    assert "on page, b and c; on json, a and b." in found.notes[0]


def test_a_gate_or_a_small_field_is_no_league():
    assert opening(league(RATES, settings={"fail_if_slower": 0.1})) is None
    assert opening(league({"page": RATES["page"]})) is None


def test_a_warning_on_one_plan_is_not_folded_away_with_its_card(tmp_path):
    def busy(plan, target, level):
        return 0.99 if plan == "json" else 0.3

    screen = first_screen(league(RATES, generator_cores=busy, target_cores=0.5), tmp_path)

    assert "The load generator was the limit" in screen.get_element_by_id("opening").text_content()
    assert screen.xpath(".//*[@id='opening-notes']/details")


@pytest.mark.parametrize(
    ("rates", "changes", "words"),
    [
        (
            {"2": 250, "8": 1000, "32": 1010},
            {},
            "POOL=8 is enough for app on page: it is the first",
        ),
        ({"2": 250, "8": 1000}, {}, "POOL=8 ends the sweep, so a value beyond it may be better."),
        ({"2": 1000, "8": 1000}, {}, "POOL makes no difference to app on page"),
        ({"2": 1000, "8": 1000}, {"scatter": 0.3}, "No value of POOL is shown to be better"),
        ({"2": 100, "4": 970, "8": 1000}, {}, "cannot tell whether POOL=4 would do. A longer"),
        ({"2": 100, "4": 1000, "8": 1000}, {"scatter": 0.15}, "but no value is shown to be within"),
        ({"2": 1000, "8": 1000}, {"failing": 0.5}, "No value of POOL gave app on page a figure"),
    ],
)
def test_a_targets_sweep_is_answered_in_a_sentence(rates, changes, words):
    found = opening(target_sweep(rates, **changes))

    assert words in " ".join([*found.findings, *found.notes])


@pytest.mark.parametrize(
    ("rates", "words"),
    [
        (
            {"1": {"a": 900, "b": 500}, "2": {"a": 200, "b": 400}},
            "b overtakes a between n=1 and n=2",
        ),
        ({"1": {"a": 100, "b": 500}, "2": {"a": 200, "b": 400}}, "a: faster at every value."),
        ({"1": {"a": 100}, "2": {"a": 50}}, "a goes from 100"),
    ],
)
def test_a_plans_sweep_is_answered_in_a_sentence(rates, words):
    assert words in opening(plan_sweep(rates)).findings[0]


@pytest.mark.parametrize(
    "run",
    [
        target_sweep({(MARKUP, "'"): 250, ("", "'"): 900, (MARKUP, "if"): 9, ("", "if"): 9}, "AB"),
        plan_sweep({MARKUP: {"a": 900, "b": 500}, '"]': {"a": 200, "b": 400}}),
        league({plan: {MARKUP: 1000, "b": 500, "c": 100} for plan in (MARKUP, "constructor")}),
    ],
    ids=["target", "plan", "league"],
)
def test_values_and_names_stay_text_in_the_charts(run, tmp_path):
    screen = first_screen(run, tmp_path)

    assert any("<img" in text for text in screen.xpath(".//*[@class='stackmeter-chart']//text()"))
    assert not screen.xpath("//img")
