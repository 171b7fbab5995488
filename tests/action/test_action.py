"""The GitHub Action's own steps: each way out with a fake `bzt`, and one real run on the shop."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from benchmarks.calibration import shop
from tests.action.runner import ACTION, installed_action, run_action
from tests.docs.examples import EXAMPLES
from tests.support.repositories import commit, git, new_repository
from tests.support.runs import BIN, BLANK_CHARTS, ROOT

pytestmark = pytest.mark.shell

# Its Taurus file says what to do.
FAKE_BZT = """
import json, pathlib, sys
_, _, override, file = sys.argv
status, results = json.loads(pathlib.Path(file).read_text())
if results is not None:
    folder = pathlib.Path(override.removeprefix("comparison.report="))
    folder.mkdir()
    (folder / "manifest.json").touch()
    (folder / "results.json").write_text(json.dumps(results))
    (folder / "summary.md").write_text("The run's own summary")
sys.exit(status)
"""


def results(outcome, message="Why."):
    return {"gate_outcome": outcome, "gate": [{"outcome": outcome, "message": message}]}


@pytest.fixture
def action(tmp_path):
    return installed_action(tmp_path / "the action", FAKE_BZT)


@pytest.fixture
def gate(action, tmp_path):
    def run(status, found, file="gate.yml", **options):
        (tmp_path / file).write_text(json.dumps([status, found]))
        return run_action(action, tmp_path, {"file": file}, **options)

    return run


@pytest.mark.parametrize(
    ("status", "found", "outcome", "annotation"),
    [
        (0, results("passed"), "passed", None),
        (3, results("failed"), "failed", ("error", "The gate failed. Why.")),
        (0, results("undecided"), "undecided", ("warning", "The gate is undecided. Why.")),
        (3, results("undecided"), "undecided", ("warning", "The gate is undecided. Why.")),
        (0, {"gate_outcome": None, "gate": []}, "undecided", ("warning", "sets no limit")),
        (1, results("passed"), "error", ("error", "exit status 1")),
    ],
)
def test_the_action_ends_as_the_gate_did_and_keeps_its_report(
    gate, status, found, outcome, annotation
):
    job = gate(status, found)

    assert (job.status, job.outputs["outcome"]) == (status, outcome)
    assert [level for level, _ in job.annotations] == ([annotation[0]] if annotation else [])
    assert all(annotation[1] in message for _, message in job.annotations)
    assert "The run's own summary" in job.summary
    assert job.used["upload-artifact"]["path"] == job.outputs["report"]
    assert json.loads(Path(job.outputs["report"], "results.json").read_bytes()) == found
    assert job.used.get("cache/save") == (None if outcome == "error" else job.used["cache/restore"])


def test_a_run_that_does_not_start_shows_nothing_of_an_earlier_one(gate):
    assert "cache/save" not in gate(0, results("passed"), cache_hit="true").used

    job = gate(1, None)

    assert (job.status, job.outputs) == (1, {"outcome": "error", "report": ""})
    assert "exit status 1" in job.summary
    assert "own summary" not in job.summary
    assert list(job.used) == ["cache/restore"]


def test_a_missing_file_is_named(action, tmp_path):
    job = run_action(action, tmp_path, {"file": "typo.yml"})

    assert (job.status, job.used) == (1, {})
    assert "There is no file typo.yml" in job.annotations[0][1]


def test_a_file_name_and_a_label_stay_text(gate):
    job = gate(3, results("failed", "a\n::notice::b: 10%"), file="""-my $HOME's "gate".yml""")

    assert job.annotations == [("error", "The gate failed. a%0A::notice::b: 10%25")]
    assert not [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")]


def test_the_cache_key_changes_with_the_tools_and_the_taurus_file_alone(action, gate):
    def key(status=0):
        return gate(status, None).used["cache/restore"]["key"]

    keys = [key(), key(), key(1)]
    for name in ("catalogue.yml", "locks/java.json"):
        with (action / "src/stackmeter/tools" / name).open("a") as file:
            file.write("\n")
        keys.append(key())

    assert keys[0] == keys[1]
    assert len(set(keys)) == 4


def test_the_cache_key_changes_with_a_builds_inputs_and_with_no_other_edit(action, tmp_path):
    target = {"name": "a", "command": "x", "build": "npm ci", "build-inputs": "package.json"}
    (tmp_path / "gate.yml").write_text(yaml.safe_dump({"comparison": {"targets": [target]}}))
    (action / ".venv/bin/bzt").write_text("#!/bin/sh\nexit 1")
    keys = []
    for edited in ("package.json", "server.js", "package.json"):
        (tmp_path / edited).write_text(str(len(keys)))
        keys.append(run_action(action, tmp_path).used["cache/restore"]["key"])

    assert keys[0] == keys[1] != keys[2]


@pytest.mark.parametrize(
    ("job", "merge_target", "baseline"),
    [("jobs:", "", "second"), ("image:", "HEAD^", "second"), ("image:", "", "first")],
)
def test_each_job_of_the_manual_finds_its_baseline(tmp_path, job, merge_target, baseline):
    """A push to GitHub has main itself checked out. GitLab may leave the merge's target empty."""
    folder = new_repository(tmp_path / "project")
    for subject in ("first", "second", "third"):
        commit(folder, subject, {"file": subject})
    (text,) = (e.text for e in EXAMPLES if e.page == "ci.md" and job in e.text)
    if job == "image:":
        git(folder, "checkout", "--detach")
    given = {"TARGET_BRANCH": merge_target, "DIFF_BASE": "HEAD~2"}
    env = os.environ | {f"CI_MERGE_REQUEST_{name}_SHA": value for name, value in given.items()}
    subprocess.run(
        ["sh", "-c", re.search("- (?:run: )?(git .*)", text)[1]], cwd=folder, env=env, check=True
    )

    assert git(folder, "show", "main:file") == baseline


@pytest.mark.integration
def test_the_manuals_workflow_fails_a_pull_request_that_slows_the_cart(tmp_path):
    origin, workspace = shop.make_repository(tmp_path / "origin"), tmp_path / "workspace"
    shop.git(origin, "switch", "--quiet", "--create", "change")
    wait = "    __import__('time').sleep(0.05)\n"
    shop.Edit("Slow", {"    return answer\n": f"{wait}    return answer\n"}).apply(origin)
    config = yaml.safe_load((origin / "gate.yml").read_bytes())
    shrunk = {"users": 1, "requests": 4, "rounds": 6, "starts": 1, "warmup": 0, "cpus": "shared"}
    config["comparison"] |= shrunk | {"cross-check": False, "fail-if-worse": {"mean": "10%"}}
    config["comparison"]["explain"] = False
    config["settings"]["artifacts-dir"] = str(tmp_path / "bzt")
    (origin / "gate.yml").write_text(yaml.safe_dump(config))
    shop.git(origin, "commit", "--quiet", "--all", "--message=Slow the cart")
    shop.git(origin, "switch", "--quiet", "--create", "merged", "main")
    shop.git(origin, "merge", "--quiet", "--no-ff", "--no-edit", "change")
    (workflow,) = (e.text for e in EXAMPLES if e.page == "ci.md" and "jobs:" in e.text)
    checkout, branch, use = yaml.safe_load(workflow)["jobs"]["gate"]["steps"]
    depth = f"--depth={checkout['with']['fetch-depth']}"
    shop.git(tmp_path, "clone", "--quiet", depth, origin.as_uri(), str(workspace))
    subprocess.run(["sh", "-c", branch["run"]], cwd=workspace, check=True)

    job = run_action(installed_action(tmp_path / "action"), workspace, use["with"], BLANK_CHARTS)

    assert (job.status, job.outputs["outcome"]) == (3, "failed"), job.log
    assert job.annotations[0][1].startswith("The gate failed. cart"), job.log
    assert job.summary.strip() == Path(job.outputs["report"], "summary.md").read_text().strip()
    assert shop.git(workspace, "status", "--porcelain", "--ignored") == ""


@pytest.mark.integration
def test_the_linter_finds_mistakes_in_the_steps_and_in_the_manual(tmp_path):
    shutil.copytree(ROOT / "scripts/lint", tmp_path / "scripts/lint")
    (tmp_path / "docs").mkdir()
    mistakes = {
        "action.yml": {
            'exit "$STATUS"': "exit $STATUS",
            "inputs.python": "inputs.pyhton",
            "  name: ${{": "  title: ${{",
        },
        "docs/ci.md": {"{file: ": "{flie: "},
    }
    for name, replacements in mistakes.items():
        text = (ROOT / name).read_text(encoding="utf-8")
        for right, wrong in replacements.items():
            text = text.replace(right, wrong)
        (tmp_path / name).write_text(text, encoding="utf-8")

    command = ["sh", "-c", 'PATH="$0:$PATH" sh scripts/lint/action.sh', BIN]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    assert done.returncode == 1
    for complaint in ("SC2086", 'property "pyhton"', 'input "title"', 'input "flie"'):
        assert complaint in done.stdout, done.stdout + done.stderr
