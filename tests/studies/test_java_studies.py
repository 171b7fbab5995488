"""The two studies with Java targets, run by bzt at a tiny scale."""

import pytest

from tests.support.caches import CACHES
from tests.support.runs import BLANK_CHARTS, ROOT, SHORT_LIVED_TARGETS, run_bzt

pytestmark = pytest.mark.integration

STUDIES = ROOT / "plans" / "studies"
TINY = ["comparison.warmup=0", "comparison.rounds=1", "comparison.requests=10"]
ENV = BLANK_CHARTS | SHORT_LIVED_TARGETS


def test_the_cache_study_times_put_get_and_delete_on_every_cache(tmp_path):
    run = run_bzt(STUDIES / "cache.yml", tmp_path, *TINY, env=ENV)

    assert run.status == 0, run.output
    rows = [row for row in run.results["labels"] if row["level"]]
    assert {(row["target"], row["label"]): (row["requests"], row["failed"]) for row in rows} == {
        (target, label): (10, 0) for target in CACHES for label in ("put", "get", "delete")
    }


def test_stacks_chosen_from_the_league_answer_its_five_plans(tmp_path):
    chosen = ["targets=[slim,jersey,go]", "users=[2]", "starts=1", "cross-check=false"]
    options = [f"comparison.{key}" for key in chosen]
    run = run_bzt(STUDIES / "league.yml", tmp_path, *TINY, *options, env=ENV)

    assert run.status == 0, run.output
    cells = run.results["cells"]
    assert {
        (cell["plan"], cell["target"]): (cell["requests"], cell["failed"]) for cell in cells
    } == {
        (plan, target): (10, 0)
        for plan in ("page", "json", "record", "table", "fibonacci")
        for target in ("slim", "jersey", "go")
    }
