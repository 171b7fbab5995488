"""`released/` holds run folders as released versions wrote them, with the results they gave."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from stackmeter.report.results import analyse
from stackmeter.samples.whole_run import read_whole_run
from stackmeter.store.run_folder import RunFolder

RELEASED = sorted(Path(__file__).with_name("released").iterdir())
REWORDED = ("message", "advice", "reason")
RATIOS = {"ratio", "cpu_ratio", "our_ratio", "baseline_value", "target_value"}
UNCERTAINTY = ("low", "high", "p_value")  # their degrees of freedom have been corrected since
# One noisy level of three rounds leaves a plan too few of them for what was concluded then.
CORRECTED = {
    "bzt users.yml -o comparison.seed=1": {
        ("comparisons", 0, "verdict"): "inconclusive",
        ("comparisons", 1, "verdict"): "inconclusive",
        ("gate", 1, "passed"): True,
        ("study", "claims", 0, "direction", "outcome"): "cannot tell",
        ("study", "claims", 0, "direction", "doubt"): "interval-too-wide",
        ("study", "claims", 3, "direction", "outcome"): "cannot tell",
        ("study", "claims", 3, "direction", "doubt"): "interval-too-wide",
    },
    # A real loss with its estimate beyond the limit was undecided, as its interval reached back.
    "bzt f4.yml -o comparison.seed=1": {
        ("gate", 3, "passed"): False,
        ("gate", 3, "outcome"): "failed",
        # CPU time was JMeter's, though the throughput was wrk's.
        **{
            ("metrics", row, key): value
            for row in (30, 31)
            for key, value in {
                "verdict": "worse",
                "baseline_value": 0.209,
                "target_value": 0.241,
            }.items()
        },
    },
}

# `stackmeter report` in a Python that lacks what only Linux, or only Unix, has.
ELSEWHERE = """
import os, platform, sys
for module in "bzt fcntl grp psutil pty pwd rattler resource termios".split():
    sys.modules[module] = None
for name in "fork killpg pidfd_open sched_getaffinity sched_setaffinity".split():
    vars(os).pop(name, None)
os.process_cpu_count = os.cpu_count
platform.system = lambda: "Other"

def refuse(event, arguments):
    starts_a_tool = event == "subprocess.Popen" and arguments[0] != sys.executable
    if starts_a_tool or (event == "open" and str(arguments[0]).startswith(HIDDEN)):
        raise FileNotFoundError(arguments[0])

HIDDEN = ("/proc/", "/sys/")
sys.addaudithook(refuse)
from stackmeter.cli.main import main
main()
"""


@pytest.fixture(scope="module", params=RELEASED, ids=lambda folder: folder.name)
def reported(request):
    return then_and_now(RunFolder(request.param))


def then_and_now(folder):
    now = analyse(*read_whole_run(folder))
    return json.loads((folder.path / "results.json").read_bytes()), now.model_dump(mode="json")


def leaves(value, path=()):
    if isinstance(value, list):
        yield (*path, "length"), len(value)
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*path, key))
    else:
        yield path, value


def test_every_released_field_keeps_its_value(reported):
    then, now = (dict(leaves(results | {"warnings": []})) for results in reported)
    kept = {path: value for path, value in then.items() if path[-1] not in REWORDED + UNCERTAINTY}
    kept |= CORRECTED.get(then["run", "command"], {})
    for path, value in kept.items():
        # Ratios were means of logarithms, and are now of sums.
        near = (
            pytest.approx(value, rel=0.03 if RATIOS & set(path) else 1e-6)
            if isinstance(value, float)
            else value
        )
        assert now.get(path, "gone") == near, path
    assert kept["complete",]


def test_a_ratio_of_throughputs_is_that_of_the_two_cells(reported):
    now = reported[1]
    rates = {str((c["plan"], c["target"], c["level"])): c["throughput"] for c in now["cells"]}
    for row in now["comparisons"]:
        if row["level"] and row["measure"] == "throughput":
            old, new = (
                rates[str((row["plan"], row[k], row["level"]))] for k in ("baseline", "target")
            )
            assert row["ratio"]["value"] == pytest.approx(new["value"] / old["value"])


def test_a_sliced_run_of_format_3_keeps_even_its_intervals_and_its_failed_gate():
    folder = RunFolder(Path(__file__).with_name("released") / "45e3cb6-slices")
    then, now = then_and_now(folder)

    assert folder.read_manifest().format == 3
    assert {trial["slices"] for trial in now["trials"]} == {4}
    assert {row["label"] for row in now["labels"]} == {"list", "cart"}
    assert [check["target"] for check in now["gate"] if not check["passed"]] == ["branch"]
    then, now = (dict(leaves(results)) for results in (then, now))
    kept = {path: value for path, value in then.items() if path[-1] in UNCERTAINTY}
    assert {path: now.get(path, "gone") for path in kept} == pytest.approx(kept, rel=0.03)


def test_none_is_taken_for_a_leak(reported):
    assert "memory-leak" not in {warning["code"] for warning in reported[1]["warnings"]}


def test_every_interval_is_still_given_and_holds_its_value(reported):
    then, now = (dict(leaves(results)) for results in reported)
    for *place, key in then:
        if key == "high" and then[*place, "high"] and then[*place, "low"]:
            assert now[*place, "low"] <= then[*place, "value"] <= now[*place, "high"], place


def test_its_warnings_are_still_given(reported):
    then, now = ({warning["code"] for warning in results["warnings"]} for results in reported)
    assert then <= now


def test_every_output_is_written_with_nothing_that_only_linux_has(tmp_path):
    command = [sys.executable, "-c", ELSEWHERE, "report", RELEASED[0], "-o", tmp_path, "--json"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["complete"]
    outputs = {"index.html", "results.json", "results.csv", "summary.md", "junit.xml", "charts"}
    assert outputs <= {path.name for path in tmp_path.iterdir()}
    assert "<svg" in (tmp_path / "index.html").read_text(encoding="utf-8")
