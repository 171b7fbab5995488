"""`stackmeter report --baseline NAME`."""

import json
from pathlib import Path

import pytest

from stackmeter.cli.report import report
from stackmeter.errors import StackmeterError
from stackmeter.report.build import build_report
from stackmeter.report.history.finding import find_runs
from stackmeter.store.run_folder import RunFolder
from tests.support.fakes import Behaviour, fake_run
from tests.support.result_files import as_csv, steady
from tests.support.simulated_run import SimulatedRun

RELEASED = sorted((Path(__file__).parents[1] / "store" / "released").iterdir())
pytestmark = pytest.mark.usefixtures("blank_charts")


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.name)
def test_a_released_run_gives_the_inverse_ratios_and_the_same_gate(path, tmp_path):
    own = build_report(folder := RunFolder(path), tmp_path / "own")
    first, second = (each.name for each in own.run.targets[:2])
    turned = build_report(folder, tmp_path / "turned", second)

    def ratios(results, target):
        return [row.ratio.value for row in results.standing() if row.target == target]

    assert ratios(turned, first) == pytest.approx([r and 1 / r for r in ratios(own, second)])
    assert {row.baseline for row in turned.standing()} == {second}
    assert (turned.gate, turned.gate_outcome, turned.study) == (
        own.gate,
        own.gate_outcome,
        own.study,
    )


def test_a_failed_gate_is_not_passed_by_taking_the_slow_side_for_the_baseline(tmp_path):
    run = SimulatedRun(
        rates={"main": 1000, "branch": 500}, settings={"fail_if_worse": {"mean": 0.1}}
    )
    folder = run.write(tmp_path / "run")
    manifest = folder.manifest_file.read_bytes()

    results = build_report(folder, baseline="branch")

    assert (results.comparisons[0].target, results.comparisons[0].verdict) == ("main", "faster")
    summary = (folder.path / "summary.md").read_text(encoding="utf-8")
    assert "The gate failed. It is against main, the run's own baseline." in summary
    assert "| Ratio to main |" in summary
    assert "<failure" in (folder.path / "junit.xml").read_text(encoding="utf-8")
    assert folder.manifest_file.read_bytes() == manifest
    (skipped,) = find_runs([folder.path])[1]
    assert "--baseline" in skipped.reason


def test_a_target_with_wrong_answers_cannot_win_as_the_baseline_either(tmp_path):
    targets = {"main": Behaviour(body="x" * 900), "branch": Behaviour(rate=5000, body="Oops")}
    run = fake_run(tmp_path, targets, rounds=6, cross_check=False)

    row = build_report(run.folder, baseline="branch").comparisons[0]

    assert (row.target, row.verdict, row.cannot_win) == ("main", "inconclusive", ["branch"])


def test_an_unknown_name_is_refused_with_those_that_there_are(tmp_path):
    run = SimulatedRun(rates={"a": 500, "b n=1": 500}, manifest={"left_out": ["c"]})
    path = str(run.write(tmp_path).path)

    with pytest.raises(StackmeterError, match=r"b is not among the targets.*: a, 'b n=1'\."):
        report([path], baseline="b")
    with pytest.raises(StackmeterError, match="c was left out"):
        report([path], baseline="c")
    assert not (tmp_path / "index.html").exists()


def test_any_side_of_result_files_can_be_the_baseline(tmp_path):
    for name, every in (("old", 100), ("new", 50)):
        (tmp_path / name).write_bytes(as_csv(steady(20, every)).encode())

    report([str(tmp_path / "old"), str(tmp_path / "new")], tmp_path / "out", baseline="new")

    (row,) = json.loads((tmp_path / "out" / "results.json").read_bytes())["comparisons"]
    assert (row["baseline"], row["target"]) == ("new", "old")
    assert row["ratio"]["value"] == pytest.approx(0.5, rel=0.1)
