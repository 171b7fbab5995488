"""One run is killed, runs out of disk twice, and is resumed each time until it is complete."""

import csv
import shutil
from collections import Counter
from contextlib import contextmanager
from datetime import datetime
from json import loads
from types import SimpleNamespace

import psutil
import pytest

from tests.support.faults import Hold, started_by
from tests.support.runs import (
    BIN,
    BLANK_CHARTS,
    ROOT,
    TOY_SERVER,
    bzt_command,
    finish,
    run_stackmeter,
    start,
    toy,
)

pytestmark = pytest.mark.integration

REQUESTS = 20
ROUNDS = 4
RESUME = [BIN / "stackmeter", "resume"]


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("resume")
    folder, hold = scratch / "run", Hold(scratch / "hold")
    story = SimpleNamespace(folder=folder)

    def resume():
        return run_stackmeter(scratch, "resume", "run", env=BLANK_CHARTS)

    def cut_short(command, after, harm):
        hold.after(after)
        cwd = scratch if command[0].name == "bzt" else folder
        process = start(command, scratch, cwd, env=BLANK_CHARTS)
        hold.wait(process)
        harm(process)
        hold.release()
        run = finish(process, scratch)
        return SimpleNamespace(status=run.status, output=run.output, trials=run.trials)

    def kill(process):
        story.while_running = resume()
        process.kill()

    def fill_jmeters_disk(process):
        started_by(process, "ApacheJMeter.jar").rlimit(psutil.RLIMIT_FSIZE, (1, 1))

    def fill_the_folders_disk(process):
        room = (folder / "samples" / "page.jtl").stat().st_size + 20  # less than a row
        psutil.Process(process.pid).rlimit(psutil.RLIMIT_FSIZE, (room, room))

    # b is held in its third trial, of a round in which a has had its turn.
    story.killed = cut_short(first_command(scratch, hold), 1 + 2 * REQUESTS, kill)
    with (folder / "trials.jsonl").open("a") as trials:
        trials.write('{"id":8,"kind":"meas')
    story.first_log = (folder / "logs" / "target-b.log").read_text()
    story.report = run_stackmeter(scratch, "report", "run", env=BLANK_CHARTS).results

    before = contents(folder)
    with (
        edited(scratch / "taurus.yml", ("WORKERS: '1'", "WORKERS: '2'"), ("- 2\n", "- 3\n")),
        edited(scratch / "server.py", ("out of cheese", "out of bread")),
        edited(scratch / "page.jmx", ("End of the test", "of the test")),
    ):
        story.changed = resume()
    story.untouched = contents(folder) == before

    with edited(scratch / "taurus.yml", ("first-token", "second-token")):
        story.jmeter_full = cut_short([*RESUME, "."], 1 + REQUESTS, fill_jmeters_disk)
        story.folder_full = cut_short([*RESUME, "."], 1, fill_the_folders_disk)
        story.left_by_full_disk = contents(folder)
        story.end = resume()
    story.again = resume()
    return story


def first_command(scratch, hold):
    shutil.copy(TOY_SERVER[1], scratch / "server.py")
    shutil.copy(ROOT / "plans" / "page.jmx", scratch)
    a = toy("a", TOKEN="first-token", WORKERS=1) | {"command": [TOY_SERVER[0], "server.py"]}
    b = toy("b", HOLD=hold.file) | {"setup": "echo b is set up"}
    comparison = {"targets": [a, b], "users": [1, 2], "requests": REQUESTS, "warmup": 0}
    comparison |= {"rounds": ROUNDS, "starts": 2, "seed": 1}
    command = bzt_command(
        {"comparison": comparison, "execution": [{"scenario": "page.jmx"}]}, scratch
    )
    return [command[0], "taurus.yml", *command[2:]]  # so that the working folder matters


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("[!.]*") if file.is_file()}


@contextmanager
def edited(file, *replacements):
    text = original = file.read_text(encoding="utf-8")
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    file.write_text(text, encoding="utf-8")
    yield
    file.write_text(original, encoding="utf-8")


def measured(trials):
    return [trial for trial in trials if trial["kind"] == "measured"]


def test_a_killed_run_leaves_no_process_and_its_trials_and_logs_can_be_read(story):
    assert not story.report["complete"]
    assert [total["trials"] for total in story.report["totals"]] == [3, 2]
    assert "b is set up" in story.first_log


def test_a_run_that_is_still_going_is_not_resumed(story):
    assert story.while_running.status == 1
    assert "still going" in story.while_running.output


def test_changes_are_refused_by_name_and_the_folder_is_untouched(story):
    assert story.changed.status == 1
    for change in (
        "`levels` of plan page was [1 user, 20 requests; 2 users, 20 requests] and is now",
        "plan page is no longer the one saved",
        "a setting of target a has changed",
        "server.py of target a has changed",
    ):
        assert change in story.changed.output
    assert "target b" not in story.changed.output
    assert story.untouched


def test_samples_that_jmeter_cannot_write_end_the_run_and_never_become_a_trial(story):
    assert story.jmeter_full.status == 1
    assert "could not write its samples" in story.jmeter_full.output
    assert "stackmeter resume" in story.jmeter_full.output
    assert {trial["requests"] for trial in measured(story.jmeter_full.trials)} == {REQUESTS}


def test_a_full_disk_is_explained_and_leaves_no_half_written_report(story):
    assert story.folder_full.status == 1
    assert "Make room" in story.folder_full.output
    assert "The trials are kept" in story.folder_full.output
    left = story.left_by_full_disk
    assert not left[story.folder / "samples" / "page.jtl"].endswith(b"\n")
    assert not loads(left[story.folder / "results.json"])["complete"]
    assert left[story.folder / "index.html"].rstrip().endswith(b"</html>")


def test_the_resumed_run_is_complete_with_exactly_the_planned_trials(story):
    assert story.end.status == 0, story.end.output
    assert story.end.results["complete"]
    cells = [(c["trials"], c["requests"], c["failed"]) for c in story.end.results["cells"]]
    assert cells == [(ROUNDS, ROUNDS * REQUESTS, 0)] * 4


def test_finished_rounds_are_kept_and_a_half_round_is_measured_again_in_one_start(story):
    *finished, half = measured(story.killed.trials)
    assert measured(story.end.trials)[: len(finished)] == finished
    assert story.end.trials[half["id"] - 1]["kind"] == "interrupted"
    rounds = Counter(
        (trial["level"]["users"], trial["round"], trial["start"])
        for trial in measured(story.end.trials)
    )
    assert list(rounds.values()) == [2] * 2 * ROUNDS


def test_every_trial_has_its_own_samples_and_no_others(story):
    with (story.folder / "samples" / "page.jtl").open(newline="") as file:
        samples = Counter(int(row["trial"]) for row in csv.DictReader(file, strict=True))
    assert samples == {trial["id"]: REQUESTS for trial in story.end.trials if trial["round"]}


def test_the_report_says_that_it_was_resumed_and_leaves_the_pauses_out(story):
    assert len(story.end.warnings("resumed")) == 3
    manifest = loads((story.folder / "manifest.json").read_bytes())
    began, ended = (datetime.fromisoformat(manifest[key]) for key in ("began", "ended"))
    assert 0 < story.end.results["run"]["seconds"] < (ended - began).total_seconds()
    assert (story.folder / "logs" / "target-b.log").read_text() == story.first_log


def test_no_secret_reaches_the_folder(story):
    assert not any(b"-token" in content for content in contents(story.folder).values())


def test_a_complete_run_is_not_resumed(story):
    assert story.again.status == 1
    assert "nothing to resume" in story.again.output
