"""Every `yaml` and `sh` block in README.md and docs/*.md, each in a small project of its own.

A block below the words "Save this as `PATH`" is that file for every example on its page.

Really run, shrunk, with a toy server standing in for each 127.0.0.1 URL and for `node server.js`:
- a whole Taurus file whose targets are all of those kinds, unless it has `capacity`, `workers` or
  `modules`;
- `stackmeter run` on such URLs, likewise and unless it is a gate; `doctor`, `cache` and `init`;
- `stackmeter report` and `compare` on paths that `examples.write_project` makes.

Only checked, by the code that a run would check them with:
- other Taurus files, parts of one (laid over a small one), and `bzt` command lines;
- lists of targets, a `target.yml` and a study;
- other `stackmeter` commands by their flags, and by the targets and plans that they name;
- `make` by its targets, `python -m` by its module, and anything else by the shell's syntax alone.
The steps of a GitHub workflow or a GitLab job count as `sh` blocks.
`gate.yml` is the example shop's, unless the page saves another. tests/action runs that one.
"""

import dataclasses
import importlib.util
import re
import subprocess
from contextlib import nullcontext
from pathlib import Path

import pytest
import typer
import yaml
from typer.testing import CliRunner

from stackmeter.cli.main import app
from stackmeter.config.problems import validated
from stackmeter.config.study import load_study
from stackmeter.config.target import resolve_targets
from stackmeter.config.target_keys import TargetKeys
from stackmeter.tools.toolbox import require
from tests.docs.examples import EXAMPLES, SHOP, write_project
from tests.support.runs import (
    BLANK_CHARTS,
    ROOT,
    bzt_command,
    run_command,
    run_stackmeter,
    running_toy,
)
from tests.support.taurus import offline_file, read_arguments

LOOPBACK = re.compile(r"(?<=http://127\.0\.0\.1:)\d+\b(?!@)")
TAURUS_KEYS = {"comparison", "execution", "scenarios", "modules", "reporting", "settings"}
SMALLEST = {"comparison": {"targets": ["express"]}, "execution": [{"scenario": "plans/page.jmx"}]}
PAGE_NAME = {"scenarios": {"page": {"script": "plans/page.jmx"}}}


def of_language(language):
    chosen = [
        pytest.param(example, marks=[pytest.mark.integration] if may_be_run(example.text) else [])
        for example in EXAMPLES
        if example.language == language
    ]
    return pytest.mark.parametrize("example", chosen, ids=str)


def may_be_run(text):
    return LOOPBACK.search(text) or "server.js" in text


@pytest.fixture
def toy_port(example):
    with running_toy() if may_be_run(example.text) else nullcontext() as port:
        yield str(port)


@pytest.fixture
def project(example, tmp_path, monkeypatch, blank_charts):
    folder = write_project(tmp_path, example.page)
    monkeypatch.chdir(folder)
    for name in ("SHOP_TOKEN", "SHOP_PASSWORD"):  # the examples ask their reader to export these
        monkeypatch.setenv(name, "hush-hush")
    return folder


def test_no_example_escapes_under_another_languages_name():
    assert not [str(e) for e in EXAMPLES if e.language in ("yml", "bash", "shell", "console")]


def test_the_manual_shows_the_shops_gate_as_it_is():
    shown = [e.text for e in EXAMPLES if "shop.py" in e.text and "execution:" in e.text]

    assert shown == [(SHOP / "gate.yml").read_text(encoding="utf-8")]


@of_language("yaml")
def test_a_yaml_example_works(example, project, toy_port):
    content = yaml.safe_load(example.text)
    if scripts := list(scripts_in(content)):
        for script in scripts:
            try_shell(dataclasses.replace(example, text=script), project, toy_port)
    elif isinstance(content, list):
        assert len(resolve_targets(content, project)) == len(content)
    elif content.keys() & TAURUS_KEYS:
        try_taurus_file(example.text, project, toy_port)
    elif "claims" in content:
        (project / "data/studies/example.yml").write_text(example.text, encoding="utf-8")
        assert load_study("example", project).claims
    else:
        validated(TargetKeys, content, str(example))


@of_language("sh")
def test_a_shell_example_works(example, project, toy_port):
    try_shell(example, project, toy_port)


def scripts_in(content):
    """Those of a GitHub workflow or a list of its steps, or of GitLab jobs."""
    if isinstance(content, list):
        yield from (step["run"] for step in content if isinstance(step, dict) and "run" in step)
    elif not content.keys() & TAURUS_KEYS:
        for job in content.get("jobs", content).values():
            if isinstance(job, dict):
                yield from [*scripts_in(job.get("steps", [])), *job.get("script", [])]


def try_taurus_file(text, project, toy_port):
    content, file = yaml.safe_load(text), project / "example.yml"
    is_whole = "execution" in content and "targets" in content.get("comparison", {})
    if not is_whole:
        comparison = SMALLEST["comparison"] | content.get("comparison", {})
        text = yaml.safe_dump(SMALLEST | PAGE_NAME | content | {"comparison": comparison})
    file.write_text(text, encoding="utf-8")
    engine, request = read_arguments(project, file)
    for entry in content.get("reporting", []):
        reporter = engine.instantiate_module(entry["module"])
        reporter.parameters.merge(entry)
        reporter.prepare()
    has_stand_ins = may_be_run(text) and all(map(has_stand_in, request.targets))
    if not is_whole or not has_stand_ins or re.search(r"\b(capacity|workers|modules):", text):
        return

    file.write_text(LOOPBACK.sub(toy_port, text), encoding="utf-8")
    shrunk = ["duration=1s"] if "rate:" in text else ["users=2", "requests=4"]
    overrides = [f"comparison.{each}" for each in ("rounds=1", "warmup=0", *shrunk)]
    env = BLANK_CHARTS | {"PATH": require(["node"]).env["PATH"]}
    command = [*bzt_command(file, project, *overrides), offline_file(project)]
    assert_whole(run_command(command, project, env=env))


def has_stand_in(target):
    return LOOPBACK.search(target.url) if target.url else target.command == ["node", "server.js"]


def assert_whole(run):
    assert run.status == 0, run.output
    assert {cell["failed"] for cell in run.results["cells"]} == {0}


def try_shell(example, project, toy_port):
    subprocess.run(["sh", "-n", "-c", example.text], check=True)
    for program, *arguments in example.commands():
        if program == "stackmeter":
            try_stackmeter(arguments, project, toy_port)
        elif program == "bzt":
            read_arguments(project, *arguments)
        elif program == "make":
            subprocess.run(["make", "--dry-run", *arguments], cwd=ROOT, check=True)
        elif program == "python" and arguments[0] == "-m":
            assert importlib.util.find_spec(arguments[1])


def try_stackmeter(arguments, project, toy_port):
    name, *rest = arguments
    given = typer.main.get_command(app).commands[name].make_context(name, list(rest)).params
    if name == "serve":
        resolve_targets(given["targets"], project)
    elif name == "jmeter":
        assert all(Path(word).is_file() for word in rest if word.endswith(".jmx"))
    elif name == "run":
        try_run(given, rest, project, toy_port)
    elif name in ("doctor", "cache", "init") or has_its_inputs(name, given, rest):
        env = {"STACKMETER_CACHE": str(project / "cache")}
        result = CliRunner().invoke(app, arguments, env=env, catch_exceptions=False)
        assert result.exit_code == 0, result.output


def has_its_inputs(name, given, words):
    if name not in ("report", "compare") or given.get("dashboards"):
        return False
    inputs = given.get("paths") or [given["old"], given["new"]]
    stays_in_the_project = not any(word.startswith(("/", "~")) for word in words)
    return stays_in_the_project and all(Path(path).exists() for path in inputs)


def try_run(given, words, project, toy_port):
    needs_more = any(given.get(key) for key in ("capacity", "workers", "expect_text"))
    needs_more |= bool(given.get("fail_if_worse"))  # a gate cannot be shrunk so far
    if all(map(LOOPBACK.search, given["urls"])) and not needs_more:
        shrunk = ["--duration=1s"] if given.get("rate") else ["--users=2", "--requests=4"]
        flags = ["--rounds=1", "--warmup=0", "--expect-status=200", "--out=run", *shrunk]
        aimed = [LOOPBACK.sub(toy_port, word) for word in words]
        assert_whole(run_stackmeter(project, "run", *aimed, *flags, env=BLANK_CHARTS))
        (project / "run").rename(project / f"run-{len(list(project.glob('run*')))}")
