"""`overwrite`, on fakes."""

import pytest

from stackmeter.errors import StackmeterError
from stackmeter.report.build import build_report
from stackmeter.store.own_files import LIST_NAME
from stackmeter.store.replacing import REPORT_FILES
from tests.support.fakes import ERROR, Behaviour, fake_run
from tests.support.repositories import snapshot

COLD = {"warmup": 0, "rounds": 2, "starts": 1}


def names_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*")}


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("mine")


def reported(run):
    build_report(run.folder)
    return run.folder.path


@pytest.fixture(autouse=True)
def undrawn(monkeypatch):
    monkeypatch.setattr("stackmeter.report.exports.draw", lambda charts: {})


def test_the_earlier_run_goes_whole_and_the_users_files_stay(tmp_path):
    write(tmp_path, "private/logs/target-gone.log")
    folder = reported(fake_run(tmp_path, plans=["old"], **COLD))
    assert (folder / "logs/target-gone.log").exists()
    (tmp_path / "private/logs/target-gone.log").unlink()
    own = {"notes.txt", "plans/mine.jmx", "samples/mine.jtl", "logs/target-mine.log"}
    own |= {"dashboards/old/a/notes.txt"}
    write(folder, *own)
    run = fake_run(tmp_path, overwrite=True, **COLD)
    fresh = fake_run(tmp_path / "fresh", **COLD)
    folders = {"logs", "dashboards", "dashboards/old", "dashboards/old/a"}
    assert names_in(folder) == names_in(fresh.folder.path) | own | folders
    assert run.trials() == fresh.trials()
    assert {(folder / name).read_text() for name in own} == {"mine"}


def test_a_run_that_is_in_the_way_is_refused_with_the_key_that_replaces_it(tmp_path):
    fake_run(tmp_path, **COLD)
    with pytest.raises(StackmeterError, match="`overwrite: true`"):
        fake_run(tmp_path, **COLD)


@pytest.mark.parametrize("manifest", ['{"name": "My app"}', "[]", "", '{"format": 99}'])
def test_a_project_with_a_manifest_of_its_own_is_no_run(tmp_path, manifest):
    write(tmp_path / "run", "index.html", "plans/page.jmx")
    (tmp_path / "run/manifest.json").write_text(manifest)
    before = snapshot(tmp_path / "run")
    with pytest.raises(StackmeterError, match="replaces only a run"):
        fake_run(tmp_path, overwrite=True, **COLD)
    assert snapshot(tmp_path / "run") == before


def test_the_earlier_run_outlives_a_new_one_that_is_refused(tmp_path):
    folder = fake_run(tmp_path, plans=["old"], **COLD).folder
    write(folder.path, "plans/mine.jmx")
    before = snapshot(folder.path)
    with folder.locked(), pytest.raises(StackmeterError, match="still going"):
        fake_run(tmp_path, overwrite=True, **COLD)
    with pytest.raises(StackmeterError, match=r"write over .*mine\.jmx"):
        fake_run(tmp_path, plans=["mine"], overwrite=True, **COLD)
    with pytest.raises(StackmeterError, match="500"):
        fake_run(tmp_path, {"a": Behaviour(answer=lambda *_: ERROR)}, overwrite=True, **COLD)
    assert snapshot(folder.path) == before


@pytest.mark.parametrize(
    "name", [*REPORT_FILES[:2], "plans/page.jmx", "logs/target-a.log", "logs", LIST_NAME]
)
def test_a_file_of_the_users_where_the_run_would_write_is_refused_with_nothing_changed(
    tmp_path, name
):
    folder = reported(fake_run(tmp_path, **COLD))
    write(folder, name)
    before = snapshot(folder)
    with pytest.raises(StackmeterError, match=f"{name}.* Move it away"):
        fake_run(tmp_path, overwrite=True, **COLD)
    assert snapshot(folder) == before


def test_a_run_that_fails_before_any_load_leaves_no_verdict_and_loses_no_trial(tmp_path):
    first = fake_run(tmp_path, **COLD)
    folder = reported(first)
    before = (folder / "results.json").read_bytes()
    with pytest.raises(StackmeterError, match="500"):
        fake_run(tmp_path, {"a": Behaviour(answer=lambda *_: ERROR)}, overwrite=True, **COLD)
    assert not names_in(folder) & {*REPORT_FILES, "tables"}
    assert (reported(first) / "results.json").read_bytes() == before


def test_a_manifest_cannot_have_a_file_outside_its_folder_removed(tmp_path):
    run = fake_run(tmp_path, **COLD)
    manifest = run.manifest
    manifest.plans[0].samples = "../page.jtl"
    run.folder.write_manifest(manifest)
    write(tmp_path, "page.jtl")
    fake_run(tmp_path, overwrite=True, **COLD)
    assert (tmp_path / "page.jtl").exists()


def test_resuming_keeps_what_the_run_has_measured(tmp_path):
    cut = fake_run(tmp_path, cut_after=5, overwrite=True, **COLD)
    measured = cut.folder.trials_file.read_bytes()
    run = fake_run(tmp_path, resume=cut, overwrite=True, **COLD)
    assert run.manifest.complete
    assert run.folder.trials_file.read_bytes().startswith(measured)
