"""Run folders that have lost a part, negative times, and a machine that cannot draw."""

import json
import subprocess

import polars as pl
import pytest

from stackmeter.analysis.trials import Run
from stackmeter.errors import StackmeterError
from stackmeter.report.answers import shortfall
from stackmeter.report.results import analyse
from stackmeter.report.results.two_runs import compare_runs
from stackmeter.samples.whole_run import read_whole_run
from tests.support.runs import BIN
from tests.support.simulated_run import SimulatedRun


def cut(name, share):
    def damage(folder):
        whole = (folder / name).read_bytes()
        (folder / name).write_bytes(whole[: round(len(whole) * share)])

    return damage


def remove(name):
    return lambda folder: (folder / name).unlink()


@pytest.mark.parametrize(
    ("damage", "count", "expected"),
    [
        (remove("samples/1.csv"), None, "samples/1.csv lacks 4,800 of its 4,800 requests"),
        (cut("samples/1.csv", 0.99999), None, "samples/1.csv lacks 1 of its 4,800 requests"),
        (remove("trials.jsonl"), None, "trials.jsonl lacks at least 24 of its trials"),
        (cut("trials.jsonl", 0.999), None, "trials.jsonl lacks at least 1 of its trials"),
        (cut("trials.jsonl", 0.999), 24, "trials.jsonl lacks 1 of its 24 trials"),
    ],
)
def test_a_folder_that_lost_a_part_says_which_and_does_not_pass(tmp_path, damage, count, expected):
    options = {"settings": {"fail_if_slower": 0.1}, "manifest": {"trial_count": count}}
    folder = SimulatedRun(**options).write(tmp_path)
    whole = analyse(*read_whole_run(folder))
    damage(tmp_path)
    damaged = analyse(*read_whole_run(folder))

    assert (whole.complete, whole.gate_outcome) == (True, "passed")
    assert (damaged.complete, damaged.gate_outcome != "passed") == (False, True)
    assert [expected in w.message for w in damaged.warnings if w.code == "incomplete"] == [True]
    assert "resume" not in shortfall(damaged)


def test_a_negative_time_in_a_run_is_set_aside_with_a_note(tmp_path):
    folder = SimulatedRun(labels=["a", "b"], transaction="both").write(tmp_path)
    file = tmp_path / "samples" / "1.csv"
    rows = pl.read_csv(file)
    rows[(rows["label"] == "both").arg_true()[0], "elapsed"] = -3
    rows.write_csv(file)
    results = analyse(*read_whole_run(folder))

    assert results.complete
    assert min(label.latency_ms.min for label in results.labels) >= 0
    assert [each.severity for each in results.warnings if each.code == "negative-time"] == ["note"]


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        ({"plans": list("abcdefgh")}, "no plan: old has page, and new has a, b, c and 5 more."),
        ({"rates": {"x": 500, "y": 500}}, "no target: old has old and new, and new has x and y."),
        ({"users": [4]}, "no load: old has '2 users, 20 requests', and new has '4 users, 20"),
        ({"cut_after": 0}, "new has no measured trial."),
    ],
)
def test_runs_that_share_nothing_get_a_short_message_that_names_the_mismatch(other, expected):
    small = {"users": [2], "requests": 20, "rounds": 1}
    old, new = SimulatedRun(**small), SimulatedRun(**small | other)

    with pytest.raises(StackmeterError) as refusal:
        compare_runs(Run(*old.build(), "old"), Run(*new.build(), "new"), "")
    assert expected in str(refusal.value)
    assert len(str(refusal.value)) < 200


@pytest.mark.integration
@pytest.mark.parametrize(
    ("command", "data", "key", "table"),
    [
        ("report", "results", "complete", "page_latency"),
        ("history", "history", "series", "history_runs"),
    ],
)
def test_with_too_little_address_space_for_charts_everything_else_is_written(
    tmp_path, command, data, key, table
):
    run, out = tmp_path / "run", tmp_path / "out"
    simulated = SimulatedRun(users=[2], rounds=2)
    simulated.write(run)
    (run / "results.json").write_text(simulated.analyse().model_dump_json())
    limited = ["bash", "-c", 'ulimit -v 8000000; exec "$@"', "bash", BIN / "stackmeter"]
    done = subprocess.run([*limited, command, run, "-o", out], capture_output=True, text=True)

    assert done.returncode == 1
    assert "The charts could not be drawn" in done.stderr
    assert "Fatal" not in done.stderr
    assert json.loads((out / f"{data}.json").read_bytes())[key]
    assert "</table>" in (out / "index.html").read_text(encoding="utf-8")
    assert (out / "tables" / f"{table}.csv").exists()
