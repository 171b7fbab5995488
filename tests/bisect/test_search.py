"""The search, with made-up verdicts in the place of runs."""

import math
from collections import Counter

from hypothesis import given, settings
from hypothesis import strategies as st

from stackmeter.analysis.bisect.search import MOST_ATTEMPTS, BisectStep, Ending, next_step

seeded = settings(derandomize=True, deadline=None)


def search(last, measure):
    log = []
    while isinstance(step := next_step(last, log), BisectStep):
        log.append((step, measure(step)))
        assert len(log) <= 3 * MOST_ATTEMPTS * last, "it goes on for ever"
    return step, log


def truthful(culprit, broken=()):
    def measure(step):
        if step.candidate in broken:
            return "skipped"
        return "bad" if step.baseline < culprit <= step.candidate else "good"

    return measure


@st.composite
def histories(draw):
    last = draw(st.integers(1, 70))
    return last, draw(st.integers(1, last))


@seeded
@given(histories())
def test_the_culprit_is_found_by_halving_and_confirmed_against_its_parent(history):
    last, culprit = history
    ending, log = search(last, truthful(culprit))
    assert ending == Ending("culprit", culprit - 1, culprit)
    assert (log[0][0], log[-1][0]) == (
        BisectStep(0, last),
        BisectStep(culprit - 1, culprit, "confirm"),
    )
    assert len(log) <= math.ceil(math.log2(last)) + 2


@seeded
@given(histories(), st.sets(st.integers(1, 69)))
def test_commits_that_do_not_build_widen_the_answer_only_where_they_touch_it(history, broken):
    last, culprit = history
    broken -= {last}
    ending, _ = search(last, truthful(culprit, broken))
    working = [commit for commit in range(last + 1) if commit not in broken]
    assert ending.good == max(commit for commit in working if commit < culprit)
    assert ending.bad == min(commit for commit in working if commit >= culprit)
    assert ending.kind == ("range" if broken & {culprit - 1, culprit} else "culprit")


@settings(seeded, max_examples=300)
@given(st.integers(1, 20), st.randoms(use_true_random=False))
def test_whatever_the_runs_say_it_ends_and_blames_only_what_it_measured(last, random):
    verdicts = ["good", "bad", "bad", "undecided", "skipped"]
    ending, log = search(
        last, lambda step: random.choice(verdicts) if step != BisectStep(0, last) else "bad"
    )
    assert max(Counter(step for step, _ in log).values()) == 1
    against_good = {step.candidate: said for step, said in log if step.purpose != "confirm"}
    if ending.kind != "not-broken":
        assert (against_good.get(ending.good, "good"), against_good[ending.bad]) == ("good", "bad")
    if ending.kind == "culprit":
        direct = [(s.baseline, s.candidate, said) for s, said in log if s.purpose == "confirm"]
        assert (ending.bad - 1, ending.bad, "bad") in direct


@seeded
@given(histories(), st.integers(1, 69))
def test_one_wrong_verdict_is_found_out_by_the_confirmation(history, misjudged):
    last, culprit = history

    def measure(step):
        truth = truthful(culprit)(step)
        wrong = step == BisectStep(0, misjudged) and misjudged != last
        return {"good": "bad", "bad": "good"}[truth] if wrong else truth

    assert search(last, measure)[0] == Ending("culprit", culprit - 1, culprit)


def test_an_undecided_commit_is_measured_for_longer():
    ending, _ = search(16, lambda s: truthful(11)(s) if s.attempt == 3 else "undecided")
    assert ending == Ending("culprit", 10, 11)


def test_a_search_gives_up_when_nothing_can_be_decided():
    ending, log = search(1000, lambda step: "bad" if step.candidate == 1000 else "undecided")
    assert (ending, len(log)) == (Ending("range", 0, 1000), 13)


def test_nothing_is_searched_unless_bad_fails():
    assert search(16, lambda _: "good") == (
        Ending("not-broken", 0, 16),
        [(BisectStep(0, 16), "good")],
    )


def test_a_loss_that_built_up_over_several_commits_has_no_culprit():
    ending, _ = search(16, lambda step: "bad" if step.candidate - step.baseline >= 5 else "good")
    assert ending == Ending("unconfirmed", 4, 5)
