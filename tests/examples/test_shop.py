"""The example shop, and the edits that the calibration's `regressions` makes to it."""

import json

import pytest

from benchmarks.calibration import shop
from benchmarks.calibration.regressions import step_lines
from benchmarks.calibration.shop_client import PATHS, customer_of
from stackmeter.analysis.history.model import Move, Step
from stackmeter.analysis.results import Estimate
from stackmeter.errors import StackmeterError


def answers(customer):
    customer.log_in()
    return {label: json.loads(customer.visit(label)) for label in PATHS}


@pytest.fixture(scope="module")
def usual_answers():
    with customer_of(shop.EXAMPLE) as customer:
        return answers(customer)


@pytest.fixture
def repository(tmp_path):
    return shop.make_repository(tmp_path)


def test_every_page_needs_a_login_and_has_content(usual_answers):
    with customer_of(shop.EXAMPLE) as customer:
        assert customer.send("/login", "user=customer1&password=wrong")[0] == 401
        assert {customer.send(path)[0] for path in PATHS.values()} == {401}
        customer.cookie = "session=made-up"
        assert customer.send("/cart")[0] == 401

    assert all(part for answer in usual_answers.values() for part in answer.values())


def test_the_extra_query_changes_no_answer_and_nor_do_the_other_commits(repository, usual_answers):
    commits = shop.commit_sixteen(repository)

    assert (
        shop.git(repository, "show", "--no-patch", "--format=%s", commits[10]) == shop.QUERY.subject
    )
    assert len(set(shop.git(repository, "log", "--format=%ct").split())) == 17
    for commit in commits:
        compile(shop.git(repository, "show", f"{commit}:shop.py"), commit, "exec")
    with customer_of(repository) as customer:
        assert answers(customer) == usual_answers


def test_the_stall_holds_up_a_request(repository, usual_answers):
    shop.STALL.apply(repository)
    with customer_of(repository) as customer:
        assert answers(customer) == usual_answers
        for _ in range(100):
            customer.visit("search")

    assert max(customer.ms["search"]) >= 100


def test_the_leak_keeps_kilobytes_of_each_request(repository, usual_answers):
    shop.LEAK.apply(repository)
    with customer_of(repository) as customer:
        assert answers(customer) == usual_answers
        before = customer.megabytes
        for _ in range(300):
            customer.visit("orders")

        assert customer.megabytes - before > 300 * 0.002


def test_an_edit_that_no_longer_applies_says_so(repository):
    with pytest.raises(StackmeterError, match="no longer has 'gone'"):
        shop.Edit("Rename", {"gone": "here"}).apply(repository)


def test_only_a_step_at_the_eleventh_commit_counts_as_found():
    commits = [f"hash{number}" for number in range(16)]
    move = Move(plan="shop", label="cart", metric="mean", ratio=Estimate(value=1.3), worse=True)
    steps = [
        Step(
            target="branch",
            run=n,
            earliest=n,
            latest=n,
            previous=n - 1,
            commit=commits[n],
            moves=[move],
        )
        for n in (10, 11, 12)
    ]

    lines = list(step_lines(steps, commits))

    assert lines[:2] == ["A step in branch at commit 11:", "  cart mean: 1.30"]
    assert lines[-1] == "Steps at the slow commit: 1. Elsewhere: 2."
