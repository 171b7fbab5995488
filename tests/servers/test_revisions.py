"""Targets with `git`, on real repositories. A target's folder is read through its `versions`."""

import os
import shlex
import shutil
import subprocess

import pytest
import yaml

from stackmeter.config.target import resolve_targets
from stackmeter.errors import StackmeterError
from stackmeter.servers.fleet import Fleet
from stackmeter.tools import clearing
from tests.support.repositories import commit, git, new_repository, snapshot
from tests.support.targets import write_target

pytestmark = pytest.mark.shell


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv("STACKMETER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")  # which is where LFS is often set up
    folder = new_repository(tmp_path / "my projéct")
    commit(folder, "First", {"app/version": "old", "shared/word": "sibling"})
    git(folder, "tag", "v1")
    commit(folder, "Second", {"app/version": "new", "shared/word": "changed"})
    return folder


def resolved(project, **keys):
    return resolve_targets([{"command": "true", "dir": "app", **keys}], project)[0]


def output_of(command, project, **keys):
    target = resolved(project, **{"name": "mine", "versions": {"it": command}, **keys})
    with Fleet([target], None) as fleet:
        fleet.prepare()
        return fleet.versions(target)["it"]


def test_a_revision_has_its_own_files_siblings_links_and_modes(project):
    (project / "app/link").symlink_to("../shared/word")
    (project / "app/show").write_text("#!/bin/sh\ncat version link ignored")
    (project / "app/show").chmod(0o755)
    commit(project, "Third", {"app/ignored": "!", ".gitattributes": "ignored export-ignore"})
    (project / "shared/word").write_text("not committed")
    assert output_of("./show", project, git="main") == "newchanged!"
    assert output_of("cat version ../shared/word", project, git="v1") == "oldsibling"


def test_nothing_in_the_checkout_changes_even_when_run_from_a_hook(project, monkeypatch):
    git(project, "sparse-checkout", "set", "app")
    hook = project / ".git/hooks/post-index-change"
    hook.write_text(f"#!/bin/sh\ntouch '{project}/hooked'")
    hook.chmod(0o755)
    os.utime(project / "app/version", (1, 1))  # which `git status` would note in the index
    before = snapshot(project)
    monkeypatch.setenv("GIT_DIR", str(project / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(project / ".git/index"))
    build = "git init -q . && git add version"
    assert output_of("cat ../shared/word", project, git="v1", build=build) == "sibling"
    assert not resolved(project, name="here").dirty
    assert snapshot(project) == before


def test_a_build_cannot_reach_the_checkout_that_holds_the_cache(project, monkeypatch):
    monkeypatch.setenv("STACKMETER_CACHE", str(project / ".cache"))
    output_of("true", project, git="v1", build="git config hooks.installed yes || true")
    assert "installed" not in (project / ".git/config").read_text()


def test_each_commit_is_built_once_and_what_a_server_writes_is_not_kept(project):
    count = project.parent / "builds"
    build = [f"echo >> '{count}'", "cp version built"]
    for revision, text, builds in (("v1", "old", 1), ("main~1", "old", 1), ("main", "new", 2)):
        assert output_of("cat built; echo x > built", project, git=revision, build=build) == text
        assert len(count.read_text()) == builds
    found = clearing.contents()
    assert (len(found.entries), found.others) == (2, [])
    assert all(name.startswith("revision-") for name in found.entries)


def test_a_folder_that_only_the_revision_has_is_enough_also_through_use(project):
    shutil.rmtree(project / "app")
    commit(project, "Remove the app")
    assert output_of("cat version", project, git="v1") == "old"
    write_target(project, "api", {"command": "true", "dir": "../../app"})
    [target] = resolve_targets([{"use": "api", "git": "v1"}], project)
    assert (target.name, target.commit.subject) == ("v1", "First")
    with pytest.raises(StackmeterError, match="main has no folder app"):
        resolved(project, git="main")


def test_the_working_tree_names_its_commit_and_whether_its_folder_has_changes(project):
    (project / "shared/word").write_text("elsewhere")
    (project / "app/untracked.log").touch()
    clean = resolved(project, name="here")
    assert (clean.commit.hash, clean.dirty) == (git(project, "rev-parse", "HEAD"), False)
    (project / "app/version").write_text("edited")
    assert resolved(project, name="here").dirty
    assert resolved(project, name="here", dir=".").dirty
    assert not resolved(project, git="main").dirty
    (project / ".venv").mkdir()
    assert resolved(project, name="installed", dir=".venv").commit is None


def test_a_moved_branch_gives_way_to_the_commit_that_is_pinned(project):
    first, entry = git(project, "rev-parse", "v1"), {"command": "true", "git": "main"}
    [target] = resolve_targets([entry], project, pinned={("main", "main"): first})
    assert (target.git, target.commit.hash) == ("main", first)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("git: nowhere", r"targets\[0\].git: .* has no commit nowhere"),
        ("git: main~9", "has no commit main~9. Check it against `git log main`"),
        ("git: v1..main", "has no commit v1..main"),
        ("git: ^main", "has no commit"),
        ("git: 'main:app'", "has no commit"),
        ("git: --output=x", "cannot begin with a dash"),
        ("git: 1.10", "as 1.1, .* put it in quotes"),
        ("git: 0123456", "put it in quotes"),
        ("git: 012345670", "begins with 0 needs quotes"),
        ("{git: main, dir: ..}", "not in a git repository"),
        ("{git: main, url: 'http://127.0.0.1', command: null}", "takes no git"),
    ],
)
def test_a_revision_that_cannot_be_used_is_refused_with_the_reason(project, keys, words):
    with pytest.raises(StackmeterError, match=words):
        resolved(project, **yaml.safe_load(keys))


@pytest.mark.parametrize("typed", ["1234567", "12345e7", "2026-01-31", "'1.10'"])
def test_a_revision_that_looks_like_a_number_or_a_date_stays_as_it_was_typed(project, typed):
    git(project, "tag", "--annotate", "--message=x", typed.strip("'"), "v1")
    assert resolved(project, git=yaml.safe_load(typed)).commit.subject == "First"


@pytest.mark.parametrize("revision", ["origin/main", "origin/main~1", "HEAD~1", "v1"])
def test_the_fetch_that_a_shallow_clone_is_told_to_run_mends_it(project, revision):
    git(project, "checkout", "-b", "feature")
    commit(project, "Feature")
    git(project.parent, "clone", "--depth=1", project.as_uri(), "ci")
    clone = project.parent / "ci"
    with pytest.raises(StackmeterError, match="with: git fetch") as refusal:
        resolved(clone, git=revision)
    git(clone, *shlex.split(str(refusal.value).partition("with: git")[2]))
    if revision == "origin/main~1":  # its history is still cut where the first clone ended
        git(clone, "fetch", "--unshallow")
    assert resolved(clone, git=revision).commit.hash == git(
        project, "rev-parse", revision.removeprefix("origin/")
    )


def test_only_a_target_with_a_revision_needs_git(project, monkeypatch):
    monkeypatch.setenv("PATH", str(project))
    assert resolved(project, name="here").commit is None
    with pytest.raises(StackmeterError, match=r"git is needed .* Install it"):
        resolved(project, git="main")


def test_a_submodule_is_at_the_revisions_own_commit_or_said_to_be_empty(project, capsys):
    library = new_repository(project.parent / "library")
    commit(library, "One", {"number": "1"})
    git(project, "submodule", "add", str(library), "app/library")
    old = commit(project, "Add the library")
    commit(project / "app/library", "Two", {"number": "2"})
    commit(project, "Upgrade the library")
    before = snapshot(project)
    assert output_of("cat library/number", project, git=old) == "1"
    assert snapshot(project) == before
    git(project.parent, "clone", project, "other")
    assert output_of("ls library", project.parent / "other", git=old) == ""
    assert "app/library is left empty" in capsys.readouterr().err
    git(project.parent / "other", "checkout", old)
    git(project.parent / "other", "submodule", "update", "--init")
    assert output_of("cat library/number", project.parent / "other", git=old) == "1"
    with pytest.raises(StackmeterError, match="submodule app/library lacks"):
        output_of("true", project.parent / "other", git="origin/main")


def test_large_files_go_through_their_filter_or_are_said_to_be_pointers(project, capsys):
    commit(project, "Large", {".gitattributes": "*.bin filter=lfs", "app/a.bin": "pointer"})
    assert output_of("cat a.bin", project, git="main") == "pointer"
    assert "git lfs install" in capsys.readouterr().err
    git(project, "config", "filter.lfs.smudge", "sed s/pointer/content/")
    assert output_of("cat a.bin", project, git="main") == "content"


def test_a_revision_that_lacks_what_was_never_committed_is_told_to_build_it(project):
    target = resolved(project, git="main", command="cat node_modules/x")
    with Fleet([target], None) as fleet, pytest.raises(StackmeterError, match="`build` steps"):
        fleet.start(target)


def test_what_runs_write_inside_a_targets_folder_is_no_part_of_its_build(project):
    count = project.parent / "builds"
    keys = {"build": f"echo >> '{count}'"}
    for written in (
        "out/.lock",
        "out/manifest.json out/trials.jsonl",
        "x/effective.json x/merged.json",
    ):
        subprocess.run(
            f"mkdir -p out x; touch {written}", shell=True, cwd=project / "app", check=True
        )
        assert output_of("echo *", project, **keys) == "version"
    assert len(count.read_text()) == 1


def test_a_build_with_inputs_is_shared_by_every_edit_and_revision_that_leaves_them_alone(project):
    count = project.parent / "builds"
    commit(project, "Third", {"app/deps/list": "1", "app/made": "stale"})
    keys = {"build": f"echo >> '{count}'; echo * $(cat deps/list) > made", "build-inputs": "deps"}
    show = "echo $(cat made version)"
    assert output_of(show, project, **keys) == "deps 1 new"
    (project / "app/version").write_text("edited")
    assert output_of(show, project, **keys) == "deps 1 edited"
    assert output_of(f"{show} $(cat ../shared/word)", project, git="main", **keys) == (
        "deps 1 new changed"
    )
    assert len(count.read_text()) == 1
    (project / "app/deps/list").write_text("2")
    assert output_of(show, project, **keys) == "deps 2 edited"


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"build": "true", "build-inputs": "verison"}, "matches no file.*Did you mean version"),
        ({"build": "true", "build-inputs": "../shared"}, "inside the target's dir"),
        ({"build": "cat other", "build-inputs": "v*"}, "sees only the files in `build-inputs`"),
        ({"build-inputs": "version"}, "Add its steps"),
    ],
)
def test_wrong_build_inputs_are_explained(project, keys, message):
    (project / "app/other").touch()
    with pytest.raises(StackmeterError, match=message):
        output_of("true", project, **keys)


def test_another_build_does_not_inherit_the_inputs_of_the_one_that_it_replaces(project):
    same, other = resolve_targets(
        ["express", {"name": "b", "use": "express", "build": "x"}], project
    )
    assert "package-lock.json" in same.build_inputs
    assert other.build_inputs == []


@pytest.mark.parametrize(
    ("pointer_in", "remedy"), [("checkout", "lfs pull"), ("main", "lfs install")]
)
def test_a_pointer_is_never_compared_with_the_large_file_itself(project, pointer_in, remedy):
    pointer = "version https://git-lfs.github.com/spec/v1\n"
    commit(project, "Large", {".gitattributes": "*.bin filter=lfs", "app/a.bin": pointer})
    keys = {"command": "true", "dir": "app"}
    targets = resolve_targets([{"git": "main", **keys}, {"name": "branch", **keys}], project)
    with Fleet(targets, None) as fleet:
        fleet.prepare()  # both have the pointer
    if pointer_in == "checkout":
        git(project, "config", "filter.lfs.smudge", "echo content")
    else:
        (project / "app/a.bin").write_text("content")
    with Fleet(targets, None) as fleet, pytest.raises(StackmeterError, match=f"a.bin.*{remedy}"):
        fleet.prepare()
