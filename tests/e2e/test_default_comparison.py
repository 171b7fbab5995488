"""`bzt taurus.yml` at a small scale, with every real part, in a real terminal."""

import os
import pty
import re
import subprocess
from contextlib import suppress

import pytest

from stackmeter.store.run_folder import RunFolder
from tests.support.runs import ROOT, bzt_command, finish, start

pytestmark = pytest.mark.integration

SMALL = [
    "sustain=0",
    "users=[2,7]",
    "requests=45",
    "rounds=2",
    "starts=2",
    "warmup=0.2s",
    "cpus=split",
]
SMALL += ["cross-check=true"]  # at this scale JMeter may be too idle to call for one


def files_in_checkout():
    command = ["git", "status", "--porcelain", "--ignored", "plans", "targets", "data", ":(glob)*"]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True).stdout


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("größe with spaces")
    before = files_in_checkout()
    screen, terminal = pty.openpty()
    command = bzt_command(ROOT / "taurus.yml", scratch, *(f"comparison.{each}" for each in SMALL))
    # Nothing listens on the proxy's port, so any use of it would fail.
    env = {"http_proxy": "http://127.0.0.1:9", "LC_ALL": "C", "TERM": "xterm", "DISPLAY": ""}
    env["POLARS_MAX_THREADS"] = str(len(os.sched_getaffinity(0)))  # as a user has it
    process = start(command, scratch, ROOT, env=env, stdin=terminal, stdout=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError):  # how a terminal says that its last writer has gone
        while chunk := os.read(screen, 65536):
            shown += chunk
    os.close(screen)
    run = finish(process, scratch)
    run.output = shown.decode(errors="replace")
    run.litter = set(files_in_checkout().splitlines()) - set(before.splitlines())
    assert run.status == 0, run.output
    return run


def test_every_cell_has_its_requests_and_no_failures(run):
    cells = run.results["cells"]
    assert {(c["plan"], c["target"], c["level"]["users"]) for c in cells} == {
        (plan, target, users)
        for plan in ("page", "record", "fibonacci")
        for target in ("express", "aspnet")
        for users in (2, 7)
    }
    assert {(c["trials"], c["requests"], c["failed"]) for c in cells} == {(2, 90, 0)}
    assert run.results["complete"]


def test_wrk_measures_every_plan_again(run):
    rows, barred = run.results["cross_checks"], run.results["run"]["not_cross_checked"]
    # After so short a warm-up, JMeter may be too slow to record all 10,000 of the record's ids.
    assert all(plan == "record" and "more data" in why for plan, why in barred.items())
    assert {(row["plan"], row["level"] and row["level"]["users"]) for row in rows} == {
        (plan, users)
        for plan in {"page", "record", "fibonacci"} - barred.keys()
        for users in (None, 2, 7)
    }
    assert all(row["ratio"]["value"] > 0 for row in rows)


def test_cpu_and_memory_are_read_for_all_three_sides(run):
    for total in run.results["totals"]:
        for side in ("target_usage", "generator_usage", "database_usage"):
            assert total[side]["peak_bytes"] > 10_000_000
        assert total["target_usage"]["cpu_ms_per_request"]["value"] > 0
    database = {
        total["plan"]: total["database_usage"]["cpu_ms_per_request"]["value"]
        for total in run.results["totals"]
    }
    assert database["record"] > database["page"]


def test_the_environment_names_every_runtime_framework_and_driver(run):
    named = {name.lower() for name in run.results["environment"]["versions"]}
    assert {"java", "jmeter", "taurus", "mysql"} <= named
    for target in run.results["run"]["targets"]:
        assert len(target["versions"]) >= 3


def test_the_terminal_shows_time_left_and_ends_with_the_report(run):
    assert "left" in run.output
    assert "\x1b[2K" in run.output  # the bar redraws its line
    assert "index.html" in run.output
    assert (run.folder / "index.html").stat().st_size > 10_000


def test_nothing_is_left_in_the_checkout(run):
    # Python, and the linters that run beside the tests, keep caches there.
    assert {line for line in run.litter if not re.search(r"(__pycache__|_cache)/", line)} == set()


def test_taurus_logs_no_warning_in_a_run_that_succeeds(run):
    assert "Done performing with code: 0" in run.output
    assert re.findall(r"WARNING.*", run.output) == []


def test_the_manifest_counts_the_trials_so_that_a_loss_would_show(run):
    assert RunFolder(run.folder).read_manifest().trial_count == len(run.trials)
