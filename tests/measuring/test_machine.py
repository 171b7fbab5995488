import os
import subprocess
import sys

import pytest

from stackmeter.config.comparison import CoreLists
from stackmeter.errors import StackmeterError
from stackmeter.measuring.cores import Cores, choose_cores, pinned_to, usable_cores
from stackmeter.measuring.machine import has_neighbour, presence
from stackmeter.store.new_run import claim_folder, link_as_latest

FAR_CORES = [900, 901, 902]  # no machine describes these, so none are known as siblings


def test_split_cores_do_not_overlap_and_the_targets_get_the_odd_one():
    assert choose_cores("split", FAR_CORES) == Cores([900], [901, 902])


@pytest.mark.parametrize(
    ("wanted", "usable"), [("shared", FAR_CORES), ("split", [0]), ("split", [])]
)
def test_cores_are_shared_on_request_or_when_they_cannot_be_split(wanted, usable):
    assert choose_cores(wanted, usable) == Cores()


def test_a_core_that_is_not_ours_is_refused():
    with pytest.raises(StackmeterError, match=r"names cores \[7\]"):
        choose_cores(CoreLists(generator=[0], targets=[7]), [0, 1])


def test_children_inherit_the_pinning_until_it_is_undone():
    before = usable_cores()
    with pinned_to(before[:1]):
        child = subprocess.check_output(["nproc"], env={"PATH": os.environ["PATH"]})
    assert int(child) == 1
    assert usable_cores() == before


def test_the_open_file_limit_is_raised_where_allowed_and_otherwise_refused():
    script = """
import os, resource
from stackmeter.measuring.machine import allow_connections
resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 3000))
if os.geteuid() == 0:
    os.setuid(65534)
allow_connections(2000)
print(resource.getrlimit(resource.RLIMIT_NOFILE)[0])
allow_connections(5000)
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout == "3000\n"
    assert "sudo prlimit --pid $$ --nofile=5400" in done.stderr


def test_a_folder_that_holds_anything_is_refused_and_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(StackmeterError, match="not an empty folder"):
        claim_folder(tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_of_two_runs_that_want_one_folder_the_second_is_refused(tmp_path):
    with (
        claim_folder(tmp_path).locked(),
        pytest.raises(StackmeterError, match="still going"),
        claim_folder(tmp_path).locked(),
    ):
        pass
    assert list(tmp_path.iterdir()) == []


def test_another_run_is_seen_while_it_lasts_and_a_killed_one_is_not(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    with presence() as own:
        own.with_name("killed.lock").touch()
        assert not has_neighbour(own)
        with presence() as other:
            assert has_neighbour(own) and has_neighbour(other)
        assert not has_neighbour(own)
    assert list(own.parent.iterdir()) == []


def test_runs_begun_together_get_their_own_folders_and_latest_is_the_last(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders = [claim_folder(None) for _ in range(3)]
    for folder in folders:
        link_as_latest(folder)
    assert len({folder.path for folder in folders}) == 3
    assert (tmp_path / "reports" / "latest").resolve() == folders[-1].path
