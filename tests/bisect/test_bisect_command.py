"""`stackmeter bisect` on real repositories."""

import json
import shlex
import signal
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from stackmeter.cli.main import app
from stackmeter.report.bisect import Judgement
from stackmeter.taurus.bisect.measurer import Measurer
from stackmeter.taurus.bisect.subject import read_subject
from tests.support.repositories import commit, git, new_repository, snapshot
from tests.support.runs import BLANK_CHARTS, TOY_SERVER, run_stackmeter
from tests.support.taurus import read_arguments

MAIN = {"name": "main", "git": "origin/main", "command": "serve"}
BRANCH = {"name": "branch", "command": "serve"}


def write_gate(project, **keys):
    comparison = {"targets": [MAIN, BRANCH], "fail-if-slower": "10%"} | keys
    config = {"comparison": comparison, "execution": [{"scenario": {"requests": ["/"]}}]}
    (project / "gate.yml").write_text(yaml.safe_dump(config), encoding="utf-8")


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = new_repository(tmp_path / "project")
    write_gate(folder)
    commit(folder, "Begin", {".gitignore": "reports"})
    git(folder, "tag", "v1")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def bisect(project, monkeypatch):
    """Each run is replaced by a look at the commit's files: `slow`, `broken` or `stop`."""

    def measure(self, baseline, candidate, folder, longer, is_suspect):
        old, new = (git(project, "ls-tree", "--name-only", c.hash) for c in (baseline, candidate))
        if "stop" in new:
            raise KeyboardInterrupt
        if "broken" in new:
            return Judgement("skipped", "It does not build.\nThe log")
        self.symptom = True
        slower = "slow" in new and "slow" not in old
        return Judgement("bad", "It is slower.") if slower else Judgement("good", "It is not.")

    monkeypatch.setattr(Measurer, "measure", measure)
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    return lambda *words: CliRunner().invoke(
        app, ["bisect", *(words or ["v1", "main", "gate.yml"])]
    )


def test_a_merge_counts_as_one_commit_and_its_branch_can_be_searched_next(project, bisect):
    git(project, "checkout", "-b", "feature")
    commit(project, "Prepare")
    inner = commit(project, "Slow it \x1b[31mdown", {"slow": ""})
    commit(project, "Tidy")
    git(project, "checkout", "main")
    good = commit(project, "Other work", {"other": ""})
    git(project, "merge", "--no-ff", "--message=Merge the feature", "feature")
    commit(project, "Later")
    outer = bisect(good, "main", "gate.yml")
    assert outer.exit_code == 0
    assert f"culprit is {git(project, 'rev-parse', 'main~1')[:10]} Merge the" in outer.output
    assert next(project.glob("reports/*-bisect/bisect.txt")).read_text() == outer.output
    further = bisect(*shlex.split(outer.output.partition("stackmeter bisect")[2].split("\n")[0]))
    assert f"culprit is {inner[:10]} Slow it" in further.output
    assert "\x1b" not in further.output


def test_a_culprit_that_does_not_build_is_named_only_as_part_of_a_range(project, bisect):
    commit(project, "Break it", {"broken": "", "slow": ""})
    (project / "broken").unlink()
    commit(project, "Mend it")
    done = bisect()
    assert done.exit_code == 3
    assert "Break it (skipped)\n" in done.output
    assert "Mend it (bad)\n" in done.output
    assert "culprit" not in done.output


def test_a_bad_that_is_not_bad_or_does_not_build_ends_the_search_at_once(project, bisect):
    commit(project, "Harmless")
    assert bisect().exit_code == 4
    commit(project, "Break it", {"broken": ""})
    assert "needs both to work. It does not build.\nThe log" in str(bisect().exception)


def test_ctrl_c_gives_the_range_that_is_left(project, bisect):
    commit(project, "First", {"stop": ""})
    (project / "stop").unlink()
    half = commit(project, "Second", {"slow": ""})
    commit(project, "Third")
    commit(project, "Fourth")
    done = bisect()
    assert done.exit_code == 2
    assert "First (not measured)" in done.output
    assert f" {half[:10]} gate.yml\n" in done.output


@pytest.mark.parametrize(
    ("arguments", "keys", "words"),
    [
        ("main v1 gate.yml", {}, "BAD is older than GOOD"),
        ("main HEAD gate.yml", {}, "the same commit"),
        ("side main gate.yml", {}, "not an ancestor of BAD"),
        ("v0 main gate.yml", {}, "has no commit v0"),
        ("v1 main none.yml", {}, "There is no file"),
        ("v1 main gate.yml", {"fail-if-slower": None}, "sets no limit"),
        ("v1 main gate.yml", {"targets": ["http://127.0.0.1"]}, "no target with a command"),
        ("v1 main gate.yml", {"targets": ["express", "aspnet"]}, "--target: express, aspnet"),
        ("v1 main gate.yml", {"targets": [MAIN | {"dir": "new"}]}, "has no folder new"),
        ("v1 main gate.yml --target brunch", {}, "Did you mean branch?"),
    ],
)
def test_a_search_that_cannot_work_is_refused_before_any_run(
    project, bisect, arguments, keys, words
):
    git(project, "branch", "side", commit(project, "Aside"))
    git(project, "reset", "--hard", "v1")
    commit(project, "Ahead")
    write_gate(project, **keys)
    assert words in str(bisect(*arguments.split()).exception)
    assert not (project / "reports").exists()


def test_both_commits_get_the_settings_of_the_target_with_git_from_any_included_file(project):
    commits = [git(project, "rev-parse", "v1"), commit(project, "Next")]
    write_gate(project, targets=[BRANCH, MAIN | {"build": "make"}], report="mine")
    (project / "outer.yml").write_text("included-configs: [gate.yml]\nscenarios: {}")
    index = read_subject(Path("outer.yml"), None).index
    step = {"target": index, "commits": commits, "comparison": {"report": "step"}}
    option = f"modules.stackmeter.bisect={json.dumps(step)}"
    _, request = read_arguments(project.parent, "outer.yml", "-o", option)
    assert [(t.commit.hash, t.build) for t in request.targets] == [(c, ["make"]) for c in commits]
    assert request.comparison.report == "step"


@pytest.mark.integration
def test_real_runs_find_a_slow_commit_and_leave_the_checkout_alone(project):
    command = f"DELAY=$(cat delay) exec {shlex.join(TOY_SERVER)}"
    small = {"users": 1, "requests": 5, "warmup": 0, "rounds": 4, "starts": 2, "cpus": "shared"}
    write_gate(project, targets=[MAIN | {"command": command}], **small, **{"cross-check": False})
    good = commit(project, "Quick", {"delay": "0.005"})
    slow = commit(project, "Slow", {"delay": "0.05"})
    before = snapshot(project / ".git")
    done = run_stackmeter(project, "bisect", good, "main", "gate.yml", env=BLANK_CHARTS)
    assert done.status == 0, done.output
    assert f"The culprit is {slow[:10]} Slow\nAgainst its parent {good[:10]}: On" in done.output
    assert "\n  The server is waiting: " in done.output
    assert snapshot(project / ".git") == before
    last = sorted(project.glob("reports/*-bisect/*/"))[-1]
    assert list(project.glob("reports/*-bisect/*/profiling.json")) == [last / "profiling.json"]
    targets = json.loads((last / "results.json").read_bytes())["run"]["targets"]
    assert [(t["commit"], t["commit_subject"]) for t in targets] == [
        (good, "Quick"),
        (slow, "Slow"),
    ]
    assert f">{slow[:10]}</code>" in (last / "index.html").read_text()
