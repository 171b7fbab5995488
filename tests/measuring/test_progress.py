import io
import re

import pytest
from rich.console import Console

from stackmeter.measuring.progress import time_left
from stackmeter.measuring.provisional import provisional
from tests.support.fakes import Behaviour, fake_run

LINE = re.compile(
    r"page, provisional(?:, from the warm-up)?: "
    r"a ([\d,]+)/s; b ([\d,]+)/s, ratio ([\d.]+)(?: \((.+) to (.+)\))?"
)


def half_as_fast():
    return {"a": Behaviour(rate=1000, scatter=0.05), "b": Behaviour(rate=500, scatter=0.05)}


def lines_after_each_trial(run):
    trials, manifest = run.trials(), run.manifest
    counts = range(1, len(trials) + 1)
    answers = (provisional(manifest, manifest.plans[0], trials[:n]) for n in counts)
    return trials, [answer and str(answer) for answer in answers]


def test_a_ratio_shows_from_the_first_pair_of_turns_and_narrows_to_the_reports(tmp_path):
    run = fake_run(tmp_path, half_as_fast(), rounds=18)
    trials, lines = lines_after_each_trial(run)
    turns = [next(t for t in trials if (t.kind, t.target) == ("warmup", name)) for name in "ab"]
    first = max(map(trials.index, turns))
    assert not any(lines[:first])
    found = [LINE.fullmatch(line).groups() for line in lines[first:]]
    assert [float(each.replace(",", "")) for each in found[0][:3]] == pytest.approx(
        [turns[0].rate, turns[1].rate, turns[1].rate / turns[0].rate], rel=0.01
    )
    widths = [float(high) / float(low) for *_, low, high in found if low]
    assert widths[-1] < widths[0]
    final = run.results.comparisons[0].ratio
    assert [*map(float, found[-1][2:])] == pytest.approx(
        [final.value, final.low, final.high], abs=0.001
    )


def test_one_target_shows_its_rate_and_no_ratio(tmp_path):
    _, lines = lines_after_each_trial(fake_run(tmp_path, {"a": Behaviour(rate=500)}))
    assert float(re.fullmatch(r"page, provisional: a (\d+)/s", lines[-1])[1]) == pytest.approx(
        500, rel=0.05
    )


def test_of_three_targets_no_figure_contradicts_its_ratio(tmp_path):
    targets = {name: Behaviour(scatter=0.3) for name in "abc"}
    _, lines = lines_after_each_trial(fake_run(tmp_path, targets, rounds=3, warmup=0.5))
    lines = [line.replace(",", "") for line in lines if line]
    shown = [
        (float(rate) / float(re.search(r" a ([\d.]+)/s", line)[1]), float(ratio))
        for line in lines
        for rate, ratio in re.findall(r"([\d.]+)/s ratio ([\d.]+)", line)
    ]
    assert len(shown) > len(lines)
    assert all(quotient == pytest.approx(ratio, rel=0.02) for quotient, ratio in shown)


def test_at_a_rate_it_shows_latencies_and_nothing_of_the_flat_out_warm_up(tmp_path):
    trials, lines = lines_after_each_trial(fake_run(tmp_path, half_as_fast(), rate=50, duration=1))
    assert not any(
        line for t, line in zip(trials, lines, strict=True) if t.start == 1 and not t.round
    )
    assert re.fullmatch(r"page, provisional: a [\d.]+ ms; b [\d.]+ ms, ratio .*", lines[-1])


@pytest.mark.parametrize("terminal", [False, True])
def test_a_log_gets_plain_lines_and_a_terminal_is_redrawn(tmp_path, monkeypatch, terminal):
    said = io.StringIO()
    screen = Console(file=said, force_terminal=terminal, width=200, _environ={"TERM": "xterm"})
    monkeypatch.setattr("stackmeter.measuring.progress.console", screen)
    run = fake_run(tmp_path, half_as_fast(), rounds=60, requests=400)
    assert ("\x1b[" in said.getvalue()) == terminal
    assert len(set(LINE.findall(said.getvalue()))) > 3
    assert terminal or len(said.getvalue().splitlines()) < len(run.trials()) / 5


def test_a_run_that_is_cut_short_leaves_its_ratio_whole_on_a_narrow_screen(tmp_path, monkeypatch):
    said = io.StringIO()
    screen = Console(
        file=said, force_terminal=True, width=40, soft_wrap=True, _environ={"TERM": "xterm"}
    )
    monkeypatch.setattr("stackmeter.measuring.progress.console", screen)
    fake_run(tmp_path, half_as_fast(), cut_after=8)
    drawn, left = said.getvalue().rsplit("\x1b[2K", 1)
    for text in drawn, left:
        assert re.search(
            r"page, provisional, from the warm-up:\n  a [\d,]+/s\n  b \d+/s, ratio 0\.\d+", text
        )


@pytest.mark.parametrize(
    ("targets", "keys"),
    [
        ("ab", {"max_time": 60, "fail_if_slower": "10%"}),
        ("ab", {"precision": "5%"}),
        ("ab", {"rounds": 12}),
        ("ab", {"starts": 4}),
        ("a", {}),
    ],
)
def test_the_time_left_at_half_way_is_near_the_truth_or_a_true_limit(
    tmp_path, monkeypatch, targets, keys
):
    said = []
    monkeypatch.setattr(
        "stackmeter.measuring.progress.RunProgress.show",
        lambda self, doing, plan, *left: said.append((self._clock(), *left)),
    )
    own = {name: half_as_fast()[name] for name in targets}
    end = fake_run(tmp_path, own, requests=1000, warmup=3, sustain=4, **keys).machine.clock
    end += 2  # a fake run builds no report
    now, left, at_most = [each for each in said if each[0] <= (said[0][0] + end) / 2][-1]
    assert end - now <= left if at_most else left == pytest.approx(end - now, rel=0.3)


def test_max_time_is_never_promised_for_fixed_starts_that_outlast_it(tmp_path, monkeypatch):
    promised = []
    monkeypatch.setattr(
        "stackmeter.measuring.progress.RunProgress.show",
        lambda self, doing, plan, left, at_most: promised.append(at_most),
    )
    run = fake_run(tmp_path, half_as_fast(), requests=1000, starts=4, max_time=20)
    assert run.results.run.seconds > 22
    assert not any(promised)


def test_the_time_left_is_never_nothing():
    assert time_left(61.2, at_most=True) == "at most 1:02 left, less once sure"
    assert time_left(0.1, at_most=False) == "about 0:01 left"
    assert time_left(-5, at_most=True) == "finishing"
