"""`overwrite`, on fakes."""

import pytest

from stackmeter.errors import StackmeterError
from tests.support.fakes import ERROR, Behaviour, fake_run
from tests.support.repositories import snapshot

COLD = {"warmup": 0, "rounds": 2, "starts": 1}


def names_in(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*")}


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("mine")


def test_the_earlier_run_goes_whole_and_the_users_files_stay(tmp_path):
    folder = fake_run(tmp_path, plans=["old"], **COLD).folder.path
    write(folder, "index.html", "results.json", "summary.md", "dashboards/old/a/index.html")
    write(folder, "logs/target-gone.log", "logs/resume-1/jmeter-old.log")
    own = {"notes.txt", "plans/mine.jmx", "samples/mine.jtl", "logs/server.log"}
    write(folder, *own)
    run = fake_run(tmp_path, overwrite=True, **COLD)
    fresh = fake_run(tmp_path / "fresh", **COLD)
    assert names_in(folder) == names_in(fresh.folder.path) | own | {"logs"}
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
    write(folder.path, "plans/mine.jmx", "index.html")
    before = snapshot(folder.path)
    with folder.locked(), pytest.raises(StackmeterError, match="still going"):
        fake_run(tmp_path, overwrite=True, **COLD)
    with pytest.raises(StackmeterError, match="would write over it"):
        fake_run(tmp_path, plans=["mine"], overwrite=True, **COLD)
    with pytest.raises(StackmeterError, match="500"):
        fake_run(tmp_path, {"a": Behaviour(answer=lambda *_: ERROR)}, overwrite=True, **COLD)
    assert snapshot(folder.path) == before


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
