"""The ranking and the course of memory, as the outputs give them."""

import pytest
from lxml import html

from stackmeter.report.answers import answer
from stackmeter.report.charts.drawing import draw
from stackmeter.report.loads import plan_views
from stackmeter.report.page import Page
from stackmeter.report.sections.ranking import ranking_panels
from tests.support.reports import MARKUP
from tests.support.simulated_run import SimulatedRun

STEADY = {"users": [10], "requests": 100, "rounds": 12, "starts": 6, "scatter": 0.01}
THREE = {"a": 100, "b": 200, "c": 50}


def ranked(**run) -> str:
    (plan,) = plan_views(SimulatedRun(**STEADY | run).analyse())
    (sentence,) = (note for note in answer(plan).notes if note.startswith("Ranked"))
    return sentence


def test_one_sentence_says_how_each_stands_against_the_next():
    assert ranked(rates={"a": 100, "b": 200, "c": 98.5, "d": 94}, start_spread=0) == (
        "Ranked by throughput, b is faster than a, which is equivalent to c, which cannot be "
        "told apart from d."
    )


@pytest.mark.parametrize(
    ("run", "words"),
    [
        (
            {"failing": {"b": 0.2}},
            "a is faster than c; b is last because it failed 240 of 1,200 requests",
        ),
        (
            {"failing": {"a": 0.2, "b": 0.2}},
            "c is first; b and a are last because their figures cannot be trusted",
        ),
        ({"rounds": 1}, "with no verdict, the order is b, a and c"),
        (
            {"generator_cores": {"a": 0.99}, "target_cores": {"a": 0.5, "b": 0.97, "c": 0.97}},
            "b cannot be told apart from a, which is faster than c; a may be faster than it reads",
        ),
    ],
    ids=["one failed", "two failed", "one round", "held back"],
)
def test_the_sentence_says_what_puts_a_place_in_doubt(run, words):
    assert ranked(rates=THREE, **run) == f"Ranked by throughput, {words}."


def test_the_sentence_stays_short_with_32_targets():
    rates = {f"t{n}": 100 for n in range(30)} | {"best": 400, "next": 200}
    sentence = ranked(rates=rates, requests=20, rounds=6, starts=3)

    assert "the first of 32 are best, next and t" in sentence
    assert "of the 31 pairs of neighbours, 2 differ (best over next, next over t" in sentence
    assert len(sentence) < 220


def test_the_table_gives_each_reason_for_doubt_once():
    (plan,) = plan_views(SimulatedRun(rates=THREE, failing={"a": 0.2, "b": 0.2}).analyse())

    assert ranking_panels(plan)[0].caption.endswith("Each of b and a failed 480 of 2,400 requests.")


def test_two_targets_get_neither_the_sentence_nor_the_table():
    (plan,) = plan_views(SimulatedRun().analyse())

    assert not ranking_panels(plan)
    assert not any("Ranked" in note for note in answer(plan).notes)


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    run = SimulatedRun(
        rates={"a": 1000, MARKUP: 2000, "c": 500},
        users=[10],
        requests=1000,
        memory=lambda name, start, users, served: 25 + served * 0.004 * (name == "c"),
    )
    page = Page(run.analyse(), tmp_path_factory.mktemp("page"))
    return html.fromstring(page.html(draw(panel.chart for panel in page.panels if panel.chart)))


def panel(page, title: str):
    (figure,) = page.xpath("//*[@id='plan-page']//figure[.//h3=$title]", title=title)
    rows = figure.xpath(".//tbody/tr")
    return figure, [[" ".join(entry.text_content().split()) for entry in row] for row in rows]


def test_the_page_lists_the_targets_in_order_with_their_names_as_text(page):
    figure, rows = panel(page, "Ranking")

    assert figure.xpath(".//*[@class='target']/@title") == [MARKUP, "a", "c"]
    assert [row[1] for row in rows] == ["1", "2", "3"]
    assert [row[3] for row in rows] == ["faster", "faster", ""]
    assert not page.xpath("//img")


def test_the_page_charts_each_start_and_gives_the_growth_after_warm_up(page):
    figure, rows = panel(page, "Memory against requests served")

    assert rows[0][:3] == ["a", "0", "0"]
    assert rows[2] == ["c", "8.00", "4.00", "2,000"]
    marks = figure.xpath("(.//div[contains(@class, 'chart')])[1]//title/text()")
    assert sum(", start " in mark for mark in marks) == 3 * 3
    assert "c, start 2: 37.0 MB after 3,000 requests" in marks
    assert "Memory leak" in page.text_content()


def test_each_target_has_one_figure_of_memory_and_it_agrees_with_the_ratio(page):
    megabytes = {row[0]: float(row[-1]) for row in panel(page, "CPU time and memory")[1]}
    (ratio,) = page.xpath("//*[@id='metrics']//figure[.//h3='c over a']//tbody/tr/td[last()]")

    shown = float(ratio.text_content().split()[0])
    assert megabytes["c"] / megabytes["a"] == pytest.approx(shown, abs=0.05)
