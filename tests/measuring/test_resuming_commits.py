"""Commits that are made between a run and its resumption."""

import pytest

from stackmeter.config.target import resolve_targets
from stackmeter.errors import StackmeterError
from tests.support import fakes
from tests.support.repositories import commit, new_repository


def test_only_a_commit_that_changes_a_target_stops_it_from_resuming(tmp_path, monkeypatch):
    project = new_repository(tmp_path / "project")
    first = commit(project, "First", {"app/library": "1", "README": "1"})
    monkeypatch.setattr(
        fakes,
        "Target",
        lambda name, **_: resolve_targets([{"name": name, "command": "x", "dir": "app"}], project)[
            0
        ],
    )
    keys = {"warmup": 0, "rounds": 2, "starts": 1}
    cut = fakes.fake_run(tmp_path, cut_after=3, **keys)
    commit(project, "Change the target", {"app/library": "2"})
    with pytest.raises(StackmeterError, match="library of target a has changed"):
        fakes.fake_run(tmp_path, resume=cut, **keys)
    commit(project, "Change something else", {"app/library": "1", "README": "2"})
    manifest = fakes.fake_run(tmp_path, resume=cut, **keys).manifest
    assert manifest.complete
    assert {target.commit for target in manifest.targets} == {first}
