"""One real run in which a query in a loop is found. tests/servers has each database's counts."""

import pytest

from benchmarks.calibration.why import queries
from tests.support.runs import BLANK_CHARTS, COLD, run_bzt

pytestmark = pytest.mark.integration


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    targets = [queries.shop(name, "postgres", loop=name == "loop") for name in ("main", "loop")]
    comparison = COLD | {"targets": targets, "users": 2, "requests": 4, "explain": True}
    config = {"comparison": comparison, "execution": [{"scenario": queries.SCENARIO}]}
    run = run_bzt(config, tmp_path_factory.mktemp("queries"), env=BLANK_CHARTS)
    assert run.status == 0, run.output
    return run


def test_the_label_both_exact_counts_and_the_statement_reach_the_outputs(run):
    assert queries.counts(run.results, "loop") == queries.OF_THE_LOOP
    assert queries.SENTENCE in " ".join(run.output.split())
    assert queries.PRICE in (run.folder / "index.html").read_text(encoding="utf-8")


def test_no_value_from_a_statement_or_its_comment_is_in_the_run_folder(run):
    assert "INSERT INTO carts VALUES (...)" in (run.folder / "profiling.json").read_text()
    files = [file for file in run.folder.rglob("*") if file.is_file()]
    assert [file for file in files if queries.OWNER.encode() in file.read_bytes()] == []
