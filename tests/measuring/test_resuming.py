"""Runs on fakes that are cut short and resumed."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from stackmeter.cli.main import app
from stackmeter.errors import StackmeterError
from stackmeter.measuring.resume_checks import changed_facts, changed_plans
from stackmeter.samples.recorded import read_run_samples
from stackmeter.store.records import Origin
from stackmeter.store.run_folder import RunFolder
from tests.support.fakes import ERROR, OK, Behaviour, fake_run

THREE = {name: Behaviour() for name in "abc"}
COLD = {"warmup": 0, "rounds": 2, "starts": 1}


def kill(run):
    """Leave the folder as SIGKILL would: no end, and half of a trial and of its samples."""
    run.folder.write_manifest(run.manifest.model_copy(update={"ended": None}))
    samples = run.folder.path / run.manifest.plans[0].samples
    row = samples.read_text().splitlines()[-1].rpartition(",")[0]
    with samples.open("a") as file:
        file.write(f"{row},{len(run.trials()) + 1}\n{row[:9]}")
    with run.folder.trials_file.open("a") as file:
        file.write('{"id":')


@settings(derandomize=True, deadline=None, max_examples=8)
@given(st.integers(1, 4), st.integers(1, 3), st.lists(st.integers(4, 16), min_size=1, max_size=3))
def test_wherever_it_is_cut_each_round_counts_once_and_lies_in_one_start(
    tmp_path_factory, rounds, starts, cuts
):
    place, run, written = tmp_path_factory.mktemp("cut"), None, b""
    keys = {"users": [1, 2], "rounds": rounds, "starts": starts, "warmup": 0}
    for cut in [*cuts, None]:
        run = fake_run(place, THREE, resume=run, cut_after=cut, **keys)
        assert run.folder.trials_file.read_bytes().startswith(written)  # it only grows
        written = run.folder.trials_file.read_bytes()
    assert run.manifest.complete
    together = Counter((t.level, t.round, t.start) for t in run.trials("measured"))
    assert list(together.values()) == [3] * 2 * rounds
    assert len(run.trials("interrupted")) <= 2 * len(cuts)  # less than one round for each cut


def test_a_killed_run_keeps_each_trials_own_samples_and_leaves_the_pause_out(tmp_path):
    kill(cut := fake_run(tmp_path, cut_after=5, **COLD))
    run = fake_run(tmp_path, resume=cut, **COLD)
    counts = read_run_samples(run.folder, run.manifest)["trial"].value_counts()
    assert dict(counts.rows()) == {trial.id: 40 for trial in run.trials() if trial.round}
    assert run.manifest.resumes[0].kept_trials == 2
    assert run.results.run.seconds < 10  # the pause was an hour


def test_a_start_that_was_added_for_precision_is_finished(tmp_path):
    keys = {"warmup": 0, "precision": "0.1%", "max_time": 20}
    fourth = fake_run(tmp_path / "whole", **keys).trials("measured", start=4)[0]
    cut = fake_run(tmp_path, cut_after=fourth.id, **keys)
    run = fake_run(tmp_path, resume=cut, **keys)
    rounds = [trial.round for trial in run.trials("measured", target="a")]
    assert rounds == [*range(1, len(rounds) + 1)]
    assert (rounds[-1] > fourth.round, run.manifest.complete) == (True, True)


def test_searches_are_repeated_unless_every_target_of_their_round_has_its_result(tmp_path):
    targets = {name: Behaviour(rate=50) for name in "ab"}
    keys = {"capacity": "p99<100ms", "duration": 1, **COLD}
    whole = fake_run(tmp_path / "whole", targets, **keys)
    cut = fake_run(tmp_path, targets, cut_after=len(whole.trials()) - 1, **keys)
    run = fake_run(tmp_path, targets, resume=cut, **keys)
    kinds = {(trial.round, trial.kind) for trial in run.trials(start=1) if trial.round}
    assert kinds == {(1, "measured"), (2, "interrupted")}
    assert [len(each.searches) for each in run.results.capacities] == [2, 2]


def test_resuming_does_not_hide_the_failures_of_a_round_that_it_repeats(tmp_path):
    flaky = {name: Behaviour(answer=lambda _, seen: ERROR if seen == 9 else OK) for name in "ab"}
    cut = fake_run(tmp_path, flaky, cut_after=3, **COLD)
    run = fake_run(tmp_path, resume=cut, **COLD)
    assert sum(total.failed for total in run.results.totals) == 1
    assert run.manifest.complete


def test_a_changed_setting_is_refused_and_the_folder_is_untouched(tmp_path):
    cut = fake_run(tmp_path, cut_after=3, **COLD)
    before = cut.folder.manifest_file.read_bytes()
    with pytest.raises(StackmeterError, match="timeout was 30"):
        fake_run(tmp_path, resume=cut, timeout=5, **COLD)
    assert cut.folder.manifest_file.read_bytes() == before


@pytest.fixture(scope="module")
def manifest(tmp_path_factory):
    made = fake_run(tmp_path_factory.mktemp("run"), THREE, plans="p", cut_after=4, **COLD).manifest
    made.environment.cores, made.environment.versions["Java"] = 2, "21"
    return made


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda m: setattr(m.environment, "cores", 8), "the number of cores was 2 and is now 8"),
        (lambda m: m.environment.versions.update(Java="25"), "the version of Java was 21"),
        (lambda m: setattr(m.settings, "max_time", 9), "comparison.max-time was 300"),
        (lambda m: m.targets.reverse(), "the list of targets was [a; b; c] and is now [c; b; a]"),
        (lambda m: setattr(m.targets[0], "url", "http://x"), "the url of a was unset"),
        (lambda m: m.plans[0].properties.update(n="30"), "`properties` of plan p was"),
    ],
)
def test_a_change_since_the_run_began_is_named(manifest, change, words):
    now = manifest.model_copy(deep=True)
    change(now)
    (found,) = changed_facts(manifest, now)
    assert words in found


def test_a_folder_of_the_first_release_is_refused_with_what_can_be_done(manifest, tmp_path):
    RunFolder(tmp_path).write_manifest(manifest)
    done = CliRunner().invoke(app, ["resume", str(tmp_path)])
    assert "earlier stackmeter" in str(done.exception)


@pytest.mark.parametrize("command", ["touch made", "stackmeter init made", ""])
def test_no_recorded_command_is_run_but_one_that_begins_a_run(
    manifest, tmp_path, monkeypatch, command
):
    monkeypatch.chdir(tmp_path)
    folder = RunFolder(tmp_path)
    folder.write_manifest(manifest.model_copy(update={"command": command}))
    folder.write_origin(Origin(working_folder=str(tmp_path), digests={}))
    done = CliRunner().invoke(app, ["resume", str(tmp_path)])
    assert "starts with `bzt`" in str(done.exception)
    assert not (tmp_path / "made").exists()


def test_a_plan_is_the_same_when_only_the_folder_of_its_tidied_csv_file_differs(tmp_path):
    plan = b'<stringProp name="filename">/%s/feed-%s.csv</stringProp>'
    saved = tmp_path / "p.jmx"
    saved.write_bytes(plan % (b"then", b"1"))
    assert not list(changed_plans({saved: plan % (b"now", b"1")}))
    assert list(changed_plans({saved: plan % (b"then", b"2")}))
