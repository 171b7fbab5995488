"""Statement counts, from made-up requests to the rows and sentences of a report."""

import random
from collections import Counter

import pytest

from stackmeter.report.results.queries import query_rows
from stackmeter.store.profiles import Profile, Statements, Window

CART, PRICE, POLL = "SELECT * FROM carts", "SELECT price FROM items WHERE id = ?", "TABLE jobs"


def side(request, idle=None, requests=20, engine="MySQL"):
    """`request` gives the statements of the request with that number. Each takes 10 ms."""
    windows = [Window(seconds=0.01, counts=+Counter(request(n))) for n in range(requests)]
    statements = Statements(
        engines=[engine], requests={"cart": windows}, idle=Window(seconds=1, counts=idle or {})
    )
    return Profile(plan="shop", target="any", statements=statements)


def figures(rows):
    return [(r.kind, r.name, r.baseline_value, r.target_value, r.verdict) for r in rows]


def test_a_query_in_a_loop_is_named_with_both_exact_counts():
    rows = query_rows(side(lambda _: {CART: 2}), side(lambda _: {CART: 2, PRICE: 19}))
    assert figures(rows) == [("queries", "cart", 2, 21, "worse"), ("query", PRICE, 0, 19, "worse")]
    assert [row.message for row in rows] == [f"cart makes 21 queries, up from 2. New: {PRICE}", ""]
    assert {(row.label, row.change.low, row.change.high) for row in rows} == {("cart", 19, 19)}


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        ({PRICE: 1}, {PRICE: 9}, f"9 queries, up from 1. Run 9 times, up from 1: {PRICE}"),
        ({PRICE: 9}, {PRICE: 1}, "1 query, down from 9."),
        ({CART: 2}, {PRICE: 2}, f"2 queries, as before. New: {PRICE}"),
        ({}, {"A": 1, "B": 3, "C": 2}, "6 queries, up from 0. New: B; New: C; and 1 more."),
    ],
)
def test_each_kind_of_change_has_its_sentence(before, after, message):
    rows = query_rows(side(lambda _: before), side(lambda _: after))
    assert [row.message for row in rows if row.message] == [f"cart makes {message}"]


def test_what_a_pool_says_on_connecting_is_no_part_of_a_request():
    connecting = side(lambda n: {CART: 2, "SET NAMES utf8mb4": n == 0})
    [row] = query_rows(side(lambda _: {CART: 2}), connecting)
    assert (row.target_value, row.verdict, row.message) == (2, "equivalent", "")


@pytest.mark.parametrize("per_second", [3, 50, 400])
@pytest.mark.parametrize("statement", [POLL, CART])
def test_a_background_job_changes_no_count_even_if_it_runs_the_same_statement(
    per_second, statement
):
    def request(n):
        meanwhile = (n + 1) * per_second // 100 - n * per_second // 100
        return Counter({CART: 2}) + Counter({statement: meanwhile})

    rows = query_rows(side(lambda _: {CART: 2}), side(request, {statement: per_second}))
    assert figures(rows) == [("queries", "cart", 2, 2, "equivalent")]


def test_counts_that_follow_the_data_are_means_and_one_more_each_time_is_still_seen():
    sizes = random.Random(1).choices(range(1, 40), k=20)
    [row, _] = query_rows(side(lambda n: {PRICE: sizes[n]}), side(lambda n: {PRICE: sizes[n] + 1}))
    assert row.baseline_value == sum(sizes) / 20
    assert (row.change.low, row.change.high, row.verdict) == (1, 1, "worse")
    assert "on average" in row.message


def test_twins_whose_counts_vary_by_chance_are_seldom_told_apart():
    chance = random.Random(2)

    def request(_):
        return {CART: 1, PRICE: chance.randrange(10), POLL: chance.random() < 0.3}

    runs = [query_rows(side(request), side(request)) for _ in range(200)]
    assert sum(any(row.message for row in rows) for rows in runs) <= 5


def test_a_request_that_was_seen_once_proves_nothing():
    [row] = query_rows(side(lambda _: {}, requests=1), side(lambda _: {CART: 5}, requests=1))
    assert (row.verdict, row.change.low, row.message) == ("inconclusive", None, "")


def test_between_two_engines_only_the_totals_are_compared():
    other = side(lambda _: {CART.lower(): 3}, engine="PostgreSQL")
    [row] = query_rows(side(lambda _: {CART: 2}), other)
    assert row.message == "cart makes 3 queries, up from 2."
