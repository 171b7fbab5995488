"""Delays are worked out on made-up runs whose truth is known."""

import pytest

from stackmeter.config.study import Study
from stackmeter.report.sections.study import delay_sentences
from tests.support.simulated_run import SimulatedRun

SCALE = {"users": [10], "requests": [200]}
STUDY = Study(
    title="Noise next door",
    citation="Unpublished.",
    plans={"busy": SCALE, "calm": SCALE},
    delays=[{"says": "Noise", "label": "look", "plan": "busy", "against": "calm"}],
)


def study_of(**run):
    """Ten users wait 10 ms at 1000 requests a second, and 250 ms at 40."""

    def rate(plan, target, level):
        return 40 if (plan, target) == ("busy", "old") else 1000

    defaults = {"plans": ["busy", "calm"], "users": [10], "labels": ["look"], "rates": rate}
    return SimulatedRun(manifest={"study": STUDY}, **defaults | run).analyse().study


def test_each_target_gets_its_own_delay_with_an_interval():
    study = study_of()
    old, new = study.delays

    assert 200 < old.added_ms.low < 240 < old.added_ms.high < 280
    assert old.added_ms.value == pytest.approx(old.with_ms.value - old.without_ms.value)
    assert -2 < new.added_ms.low < 0 < new.added_ms.high < 2
    (sentence,) = delay_sentences(study, "busy")
    assert sentence.startswith("Noise delayed look by 2")
    assert sentence.endswith(" on new, with 10 users.")
    assert not delay_sentences(study, "calm")


@pytest.mark.simulation
def test_the_interval_covers_the_truth_about_as_often_as_it_says():
    runs = [study_of(targets=["old"], requests=10, start_spread=0.1, seed=n) for n in range(40)]
    added = [study.delays[0].added_ms for study in runs]

    assert sum(each.low < 240 < each.high for each in added) >= 35


def test_one_round_gives_no_interval():
    assert study_of(rounds=1).delays[0].added_ms.low is None


def test_a_target_that_fails_and_a_plan_that_was_not_run_give_no_delay():
    assert [delay.target for delay in study_of(failing={"old": 0.2}).delays] == ["new"]
    assert study_of(plans=["busy"]).delays == []
