"""A real search. `python -m benchmarks.calibration capacity` shows how close and quick it is."""

import pytest

from benchmarks.calibration.capacity import known_server
from tests.support.runs import run_bzt

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    comparison = {
        "targets": [known_server("small", 80)],
        "capacity": {"p90": "300ms", "max-rate": 250},
        "duration": "1s",
        "rounds": 2,
        "starts": 1,
        "warmup": "0.3s",
    }
    config = {"comparison": comparison, "execution": [{"scenario": {"requests": ["/"]}}]}
    return run_bzt(config, tmp_path_factory.mktemp("capacity"))


def test_the_search_finds_a_known_capacity_with_an_interval(run):
    assert run.status == 0, run.output
    small = run.results["capacities"][0]
    assert small["rate"]["value"] == pytest.approx(80, rel=0.2)
    assert small["rate"]["low"] < small["rate"]["value"] < small["rate"]["high"]
    assert (len(small["searches"]), small["at_least"]) == (2, False)


def test_the_search_is_charted_as_latency_against_rate(run):
    chart = (run.folder / "charts" / "requests_latency-by-rate.svg").read_text(encoding="utf-8")
    assert "limit: 300 ms" in chart
