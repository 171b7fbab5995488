"""One real run in which a query in a loop is found. tests/servers has each database's counts."""

import pytest

from benchmarks.calibration.why import queries
from tests.support.runs import BLANK_CHARTS, COLD, run_bzt

pytestmark = pytest.mark.integration

COUNT_ITEMS = """psql -Atc 'SELECT COUNT(*) FROM items' >> "$RUN_DIR/$TARGET_NAME.txt" """


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    hooks = {"tools": "postgres", "teardown": COUNT_ITEMS}
    targets = [queries.shop(n, "postgres", loop=n == "loop") | hooks for n in ("main", "loop")]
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


def test_teardown_reaches_the_database_and_the_run_folder_after_measuring_and_profiling(run):
    assert (run.folder / "loop.txt").read_text().split() == ["19", "19"]
