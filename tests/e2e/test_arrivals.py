"""Requests fall due on a schedule, and a stall shows in the latency of all that it held up."""

import csv

import pytest

from benchmarks.calibration.capacity import known_server
from tests.support.faults import PAGE
from tests.support.runs import BLANK_CHARTS, COLD, requests_in, run_bzt, toy

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    """Five users cannot go on sending through the freeze, so only the schedule can show it."""
    targets = [known_server("freezes", 2000, FREEZE_AT=200)]
    comparison = COLD | {"targets": targets, "rate": 100, "duration": "5s", "max-users": 5}
    config = {"comparison": comparison, "execution": [{"scenario": {"requests": ["/"]}}]}
    return run_bzt(config, tmp_path_factory.mktemp("frozen"))


def test_a_freeze_of_one_second_in_five_shows_at_the_95th_percentile(frozen):
    (cell,) = frozen.results["cells"]
    assert frozen.status == 0, frozen.output
    assert cell["level"] == {"rate": 100, "duration": 5}
    assert (cell["requests"], cell["failed"]) == (500, 0)
    assert cell["latency_ms"]["p95"] > 400 > cell["latency_ms"]["p50"]


def test_timed_from_when_they_were_sent_the_same_requests_would_hide_the_freeze(frozen):
    with (frozen.folder / "samples" / "requests.jtl").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert sum(int(row["elapsed"]) - int(row["late"]) > 400 for row in rows) < 25


def test_a_generator_that_fell_behind_is_reported_with_its_cause(frozen):
    (warning,) = frozen.warnings("generator-behind")
    assert "All 5 of its users were waiting" in warning["cause"]
    arrivals = frozen.results["cells"][0]["arrivals"]
    assert (arrivals["offered"], arrivals["due"], arrivals["unsent"]) == (100, 500, 0)
    assert arrivals["achieved"] == pytest.approx(100, rel=0.1)
    assert arrivals["late"] > 80


def test_the_rate_offered_is_shown_beside_the_rate_achieved(frozen):
    assert "Offered/s" in frozen.output
    assert "Achieved/s" in (frozen.folder / "summary.md").read_text(encoding="utf-8")
    assert "Rate offered and achieved" in (frozen.folder / "index.html").read_text(encoding="utf-8")


def test_a_slow_server_is_sent_every_request_without_waiting_for_its_answers(tmp_path):
    targets = [toy("slow", DELAY=0.4, LOG=tmp_path / "log")]
    comparison = COLD | {"targets": targets, "rate": "20,60", "duration": 0.5}
    run = run_bzt({"comparison": comparison, "execution": PAGE}, tmp_path, env=BLANK_CHARTS)
    assert [cell["requests"] for cell in run.results["cells"]] == [10, 30]
    assert run.results["cells"][1]["concurrency"] > 15
    assert len(requests_in(tmp_path / "log")) == sum(trial["requests"] for trial in run.trials)
