"""A real search. `python -m benchmarks.calibration capacity` shows how close and quick it is."""

import pytest

from benchmarks.calibration.capacity import known_server
from tests.support.runs import run_bzt

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    comparison = {
        "targets": [known_server("small", 80), known_server("large", 5000)],
        "capacity": {"p90": "300ms", "max-rate": 250},
        "duration": "1s",
        "rounds": 4,
        "starts": 1,
        "warmup": "0.3s",
        "fail-if-slower": "10%",
    }
    config = {"comparison": comparison, "execution": [{"scenario": {"requests": ["/"]}}]}
    return run_bzt(config, tmp_path_factory.mktemp("capacity"))


def test_the_search_finds_a_known_capacity_with_an_interval(run):
    assert run.status == 0, run.output
    small = run.results["capacities"][0]
    assert small["rate"]["value"] == pytest.approx(80, rel=0.2)
    assert small["rate"]["low"] < small["rate"]["value"] < small["rate"]["high"]
    assert (len(small["searches"]), small["at_least"]) == (4, False)


def test_a_target_that_outlasts_the_search_is_reported_as_at_least(run):
    large = run.results["capacities"][1]
    assert (large["at_least"], large["rate"]["high"]) == (True, None)
    assert "large sustained at least" in " ".join(run.output.split())
    assert [warning["target"] for warning in run.warnings("capacity-not-reached")] == ["large"]


def test_capacities_get_a_verdict_and_a_chart_of_latency_against_rate(run):
    (comparison,) = run.results["comparisons"]
    assert (comparison["measure"], comparison["verdict"]) == ("capacity", "faster")
    assert run.results["complete"]
    chart = (run.folder / "charts" / "requests_latency-by-rate.svg").read_text(encoding="utf-8")
    assert "limit: 300 ms" in chart
