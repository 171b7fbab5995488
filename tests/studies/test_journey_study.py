"""The journey study, run by bzt at a small scale against Express and MySQL."""

import csv
from collections import Counter

import lxml.html
import pytest

from tests.support.runs import BLANK_CHARTS, ROOT, run_bzt

JOURNEYS = 20  # in a trial
ROUNDS = 2


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    comparison = {"targets": "[express]", "users": "[5]", "requests": JOURNEYS, "rounds": ROUNDS}
    comparison |= {"starts": 1, "warmup": 0}
    overrides = [f"comparison.{key}={value}" for key, value in comparison.items()]
    overrides += [f"scenarios.{name}.properties.think=10" for name in ("journey", "browsing")]
    study = ROOT / "plans" / "studies" / "journey.yml"
    run = run_bzt(study, tmp_path_factory.mktemp("journey"), *overrides, env=BLANK_CHARTS)
    assert run.status == 0, run.output
    return run


def labels_of(run, plan):
    return {cell["label"]: cell for cell in run.results["labels"] if cell["plan"] == plan}


@pytest.mark.integration
@pytest.mark.parametrize(("plan", "computed"), [("journey", {"compute": 4}), ("browsing", {})])
def test_each_step_and_each_journey_is_counted_and_no_request_twice(run, plan, computed):
    journeys = JOURNEYS * ROUNDS
    steps = {"page": journeys, "record": 3 * journeys} | computed
    labels = labels_of(run, plan)
    (cell,) = (cell for cell in run.results["cells"] if cell["plan"] == plan)

    assert {label: row["requests"] for label, row in labels.items()} == steps | {
        "journey": journeys
    }
    assert [label for label, row in labels.items() if row["transaction"]] == ["journey"]
    assert (cell["requests"], cell["failed"]) == (sum(steps.values()), 0)


@pytest.mark.integration
def test_the_delay_to_the_page_is_in_the_results_and_heads_the_report(run):
    (delay,) = run.results["study"]["delays"]
    slowed, plain = (labels_of(run, plan)["page"] for plan in ("journey", "browsing"))
    added = delay["added_ms"]
    page = lxml.html.fromstring((run.folder / "index.html").read_bytes())

    assert added["value"] == pytest.approx(
        slowed["latency_ms"]["mean"] - plain["latency_ms"]["mean"]
    )
    assert added["low"] <= added["value"] <= added["high"]
    assert "computing delayed page by" in page.get_element_by_id("answer").text_content()
    assert "the delay to page" in page.get_element_by_id("study").text_content()


@pytest.mark.integration
def test_thinking_is_not_taken_for_a_fault(run):
    assert not run.warnings("concurrency-not-reached") + run.warnings("users-pause")


def test_a_hundredth_of_the_records_get_half_of_the_reads():
    with (ROOT / "data" / "journey" / "record-ids.csv").open(encoding="utf-8") as feed:
        reads = Counter(row["id"] for row in csv.DictReader(feed))

    assert 0.5 < sum(count for _, count in reads.most_common(100)) / reads.total() < 0.6
