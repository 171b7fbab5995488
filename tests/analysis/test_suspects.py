"""A target that changes its answers, or burns CPU in the others' turns, is named and cannot win."""

import random
from statistics import fmean

import pytest

from stackmeter.analysis.suspects import suspicions
from stackmeter.analysis.trials import Run
from stackmeter.generator import Answers
from stackmeter.report.results import analyse
from tests.support.simulated_run import SimulatedRun

PAGE = ("200", "text/html; charset=utf-8", 1200)
MANIFEST, MEASURED, SAMPLES = SimulatedRun(
    rates={"old": 1000, "new": 2000}, users=[10], settings={"fail_if_slower": 0.1}
).build()


def answering(answers):
    """`answers` gives a trial's answers, each as status, type and size."""
    untimed = [
        MEASURED[0].model_copy(update={"kind": kind, "target": target, "round": None})
        for kind in ("verify", "warmup")
        for target in ("old", "new")
    ]
    trials = [trial.model_copy() for trial in untimed + MEASURED]
    for trial in trials:
        given = answers(trial)
        trial.answers = [
            Answers(
                label="page",
                status=status,
                content_type=type_,
                count=len(sizes := [each[2] for each in given if each[:2] == (status, type_)]),
                mean_bytes=fmean(sizes),
            )
            for status, type_ in dict.fromkeys(each[:2] for each in given)
        ]
    return MANIFEST, trials, SAMPLES


def named(results):
    return [(warning.code, warning.target) for warning in results.warnings]


@pytest.mark.parametrize("begins", ["in warm-up", "in the last round"])
@pytest.mark.parametrize(
    "error", [(*PAGE[:2], 40), (*PAGE[:2], 800), ("200", "text/plain", 1200), ("302", *PAGE[1:])]
)
def test_a_target_that_turns_to_other_answers_cannot_win_and_fails_the_gate(error, begins):
    def answers(trial):
        turned = trial.kind != "verify" if begins == "in warm-up" else trial.round == 6
        return [error if trial.target == "new" and turned else PAGE]

    results = analyse(*answering(answers))
    assert named(results) == [("answers-changed", "new")]
    assert "200 text/html of 1,200 bytes" in results.warnings[0].symptom
    assert {row.verdict for row in results.comparisons} == {"inconclusive"}
    assert [check.passed for check in results.gate] == [True, False]


def test_targets_that_all_turn_to_error_pages_are_all_named():
    results = analyse(*answering(lambda t: [(*PAGE[:2], 40) if t.round else PAGE]))
    assert named(results) == [("answers-changed", "old"), ("answers-changed", "new")]


def test_a_baseline_that_changed_is_the_only_one_named():
    run = answering(lambda t: [(*PAGE[:2], 40) if t.round and t.target == "old" else PAGE])
    assert named(analyse(*run)) == [("answers-changed", "old")]


@pytest.mark.parametrize(
    ("answer", "honest"),
    [
        (("200", "text/html", 1200), True),
        (("200", "text/plain", 1210), True),
        (("201", *PAGE[1:]), True),
        ((*PAGE[:2], 700), True),
        ((*PAGE[:2], 40), False),
        (("200", "application/json", 500), False),
        (("302", *PAGE[1:]), False),
    ],
)
def test_only_answers_far_from_the_baselines_bar_a_win(answer, honest):
    results = analyse(*answering(lambda trial: [answer if trial.target == "new" else PAGE]))
    assert named(results) == ([] if honest else [("answers-unlike", "new")])
    assert results.comparisons[0].verdict == ("faster" if honest else "inconclusive")


@pytest.mark.parametrize("spread", [0.2, 1])
def test_answers_that_vary_at_random_on_both_targets_raise_no_alarm(spread):
    chance = random.Random(1)

    def answers(trial):
        return [
            ("200", "application/json", 500 * chance.lognormvariate(0, spread))
            if chance.random() < 0.8
            else ("204", "", 0)
            for _ in range(1 if trial.kind == "verify" else 100)
        ]

    for _ in range(50):
        run = Run(*answering(answers))
        assert suspicions(run, "page", "old") + suspicions(run, "page", "new") == []


@pytest.mark.parametrize(
    ("cores", "culprit"), [([0.5] * 6, True), ([0.9, 0.4, 0, 0, 0, 0], False), ([0.03] * 6, False)]
)
def test_steady_work_without_requests_bars_a_win_and_a_compiler_finishing_does_not(cores, culprit):
    trials = [trial.model_copy() for trial in MEASURED]
    for trial in trials:
        if trial.target == "old":
            trial.idle_cpu_seconds = {"new": cores[trial.round - 1] * trial.window_seconds}
    results = analyse(MANIFEST, trials, SAMPLES)
    assert named(results) == ([("busy-while-idle", "new")] if culprit else [])
    assert results.comparisons[0].verdict == ("inconclusive" if culprit else "faster")
