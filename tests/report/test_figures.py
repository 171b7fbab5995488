import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stackmeter.analysis.results import Estimate
from stackmeter.report import figures
from stackmeter.report.charts.chart import around_one
from stackmeter.slug import slug

seeded = settings(derandomize=True, max_examples=200, deadline=None)


def between(value, low=None, high=None):
    return Estimate(value=value, low=low, high=high)


@pytest.mark.parametrize(
    ("figure", "text"),
    [
        (between(5412.3, 5096.1, 5733.9), "5,400 (5,100 to 5,700)"),
        (between(5412.3, 5371.1, 5453.9), "5,410 (5,370 to 5,450)"),
        (between(5412.3, 31.7, 91_000), "5,400 (30 to 91,000)"),
        (between(0.43219, 0.42871, 0.43570), "0.432 (0.429 to 0.436)"),
        (between(100.0, 100.0, 100.0), "100 (100 to 100)"),
        (between(999.7), "1,000"),
        (between(0), "0"),
        (between(None), figures.UNKNOWN),
    ],
)
def test_a_figure_ends_at_its_first_doubtful_digit(figure, text):
    assert str(figures.estimate(figure)) == text


@pytest.mark.parametrize(
    ("figure", "text"),
    [
        (between(2.1034, 1.9912, 2.2219), "2.1 (2.0 to 2.2)"),
        (between(1.121, 1.012, 1.243), "1.12 (1.01 to 1.24)"),
        (between(1.061, 1.003, 1.122), "1.061 (1.003 to 1.122)"),
    ],
)
def test_a_ratio_that_is_clear_of_one_never_looks_as_if_it_touched_it(figure, text):
    assert str(figures.ratio(figure)) == text


@seeded
@given(st.floats(1e-4, 1e9), st.floats(1, 50))
def test_rounding_keeps_the_order_and_stays_within_five_percent(value, factor):
    shown = figures.estimate(between(value, value / factor, value * factor))
    middle, low, high = (float(text.replace(",", "")) for text in shown)

    assert 0 < low <= middle <= high
    assert middle == pytest.approx(value, rel=0.0501)


def test_a_share_is_never_rounded_to_none_or_all():
    shares = [1e-6, 0.05, 0.9999, 1]
    assert list(map(figures.percent, shares)) == ["0.0001%", "5%", "over 99%", "100%"]


@seeded
@given(st.lists(st.floats(1e-3, 1e3), min_size=1, max_size=4), st.floats(0.001, 0.5))
def test_a_ratio_axis_holds_every_ratio_and_marks_one(ratios, margin):
    axis = around_one("", ratios, margin)
    low, high = axis["scale"]["domain"]

    assert all(low < ratio < high for ratio in [*ratios, 1 + margin])
    assert 1 in axis["axis"]["values"]
    assert 2 <= len(axis["axis"]["values"]) <= 8


@seeded
@given(st.text(), st.text())
def test_different_names_get_different_safe_file_names(one, other):
    assert set(slug(one)) <= set("abcdefghijklmnopqrstuvwxyz0123456789-")
    assert 0 < len(slug(one)) < 50
    assert (slug(one) == slug(other)) == (one == other)
