"""The apache, thesis and cluster studies, run by bzt at a tiny scale."""

import pytest

from tests.support.runs import BLANK_CHARTS, ROOT, run_bzt

pytestmark = pytest.mark.integration


def tiny_run(name, folder, *overrides, env=BLANK_CHARTS):
    cheap = ["comparison.warmup=0", "comparison.starts=1", "comparison.rounds=1"]
    run = run_bzt(ROOT / "plans" / "studies" / f"{name}.yml", folder, *cheap, *overrides, env=env)
    assert run.status == 0, run.output
    assert [cell["failures"] for cell in run.results["cells"] if cell["failed"]] == []
    return run


def requests_a_trial(cells, *keys):
    return {
        (*(cell[key] for key in keys), cell["level"]["users"], cell["requests"] / cell["trials"])
        for cell in cells
        if cell["level"]
    }


def test_the_apache_study_runs_both_plans_and_states_its_scale(tmp_path):
    run = tiny_run("apache", tmp_path, "comparison.users=[3]", "comparison.requests=7")

    assert requests_a_trial(run.results["cells"], "plan", "target") == {
        (plan, target, 3, 7) for plan in ("delay", "primes") for target in ("express", "slim")
    }
    assert run.results["study"]["scale"] == [
        f"{plan} ran with 3 users (the study: 50, 100, 150, 200, 250); "
        "7 requests a trial (the study: 5000)."
        for plan in ("delay", "primes")
    ]


def test_the_thesis_study_runs_its_grid_and_receives_the_whole_file(tmp_path):
    run = tiny_run(
        "thesis", tmp_path, "comparison.users=[1,2]", "comparison.requests=[2,3]", env={}
    )

    assert requests_a_trial(run.results["cells"], "plan", "target") == {
        (plan, target, users, requests)
        for plan in ("fibonacci", "file")
        for target in ("express", "slim")
        for users in (1, 2)
        for requests in (2, 3)
    }
    totals = [total for total in run.results["totals"] if total["plan"] == "file"]
    assert [round(total["bytes_per_request"] / 1e5) for total in totals] == [68, 68]
    assert "Total seconds: slim" in (run.folder / "index.html").read_text(encoding="utf-8")


def test_the_cluster_study_sends_ten_reads_to_a_write_however_few_passes_a_user_has(tmp_path):
    run = tiny_run("cluster", tmp_path, "comparison.users=[3,22]", "comparison.requests=22")

    assert requests_a_trial(run.results["labels"], "target", "label") == {
        (f"{file_io}{workers}", label, users, count)
        for file_io in ("async", "sync")
        for workers in ("", "-2", "-4")
        for label, count in (("read", 20), ("write", 2))
        for users in (3, 22)
    }
    assert len(run.results["study"]["claims"]) == 5
    assert "write" in (run.folder / "candlestick.csv").read_text(encoding="utf-8-sig")
