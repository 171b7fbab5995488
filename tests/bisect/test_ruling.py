"""Commits judged from the real gate's results, on fake servers."""

import math
from dataclasses import replace
from itertools import count

import pytest

from stackmeter.analysis.bisect.ruling import rule, symptom_in
from stackmeter.analysis.judge import decide
from stackmeter.analysis.run import judge_run
from stackmeter.analysis.statistics import LogEstimate
from stackmeter.analysis.trials import Run
from stackmeter.report.bisect import worded
from stackmeter.samples.whole_run import read_whole_run
from tests.support.fakes import ERROR, OK, Behaviour, fake_run

LIMITS = [{"fail_if_slower": "10%"}, {"fail_if_worse": {"mean": "10%", "p99": "10%"}}]
SAME, SLOW = Behaviour(rate=100), Behaviour(rate=50)
FLAKY = Behaviour(rate=50, answer=lambda _, seen: ERROR if seen == 30 else OK)


def judge(judged, symptom):
    return worded(rule(judged, symptom), judged)


@pytest.fixture(scope="module", params=LIMITS, ids=["slower", "worse"])
def measure(request, tmp_path_factory):
    place, numbers = tmp_path_factory.mktemp("runs"), count()

    def results_of(candidate, baseline=SAME):
        keys = {"warmup": 0, "rounds": 6, "cross_check": False, "slices": False} | request.param
        run = fake_run(place / str(next(numbers)), {"a": baseline, "b": candidate}, **keys)
        return judge_run(Run(*read_whole_run(run.folder)))

    return results_of


@pytest.fixture(scope="module")
def symptom(measure):
    return symptom_in(measure(SLOW))


def test_a_commit_is_judged_by_the_limit_that_bad_broke(measure, symptom):
    assert judge(measure(SLOW), symptom).verdict == "bad"
    same = measure(SAME)
    assert judge(same, symptom).verdict == "good"
    assert symptom_in(same) is None
    # There are too few samples for a p99, so the whole gate is not passed.
    whole = "undecided" if same.run.manifest.settings.fail_if_worse else "good"
    assert judge(same, None).verdict == whole


def test_failed_requests_make_a_skip_unless_bad_has_them_too(measure, symptom):
    flaky = measure(FLAKY)
    assert judge(flaky, symptom).verdict == "skipped"
    assert judge(flaky, symptom_in(flaky)).verdict == "bad"
    assert judge(measure(SLOW, baseline=FLAKY), symptom).verdict == "undecided"


def test_failed_requests_are_followed_where_they_are_all_that_is_wrong(measure):
    failing = measure(Behaviour(rate=100, answer=FLAKY.answer))
    failures = symptom_in(failing)
    assert judge(failing, failures).verdict == "bad"
    assert judge(measure(SLOW), failures).verdict == "good"


@pytest.mark.parametrize(
    ("times", "verdict"),
    [((0.8, 1, 1.25), "good"), ((0.5, 1, 2), "undecided"), ((1.0, 1.2, 1.44), "undecided")],
)
def test_an_undecided_commit_is_good_if_it_reads_within_the_limit_and_far_from_bad(
    measure, symptom, times, verdict
):
    judged, (_, value, high) = measure(SAME), times
    cost = LogEstimate(math.log(value), math.log(high / value) / 1.96, 1000)
    read = [replace(each.comparison, cost=cost, parts=()) for each in judged.decisions]
    assert judge(replace(judged, decisions=decide(read, 0.05)), symptom).verdict == verdict
