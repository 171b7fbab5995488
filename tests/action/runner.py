"""Run the action's steps as GitHub's runner would, but only note those that use other actions."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from tests.support.runs import BIN, ROOT

ACTION = yaml.safe_load((ROOT / "action.yml").read_bytes())


@dataclass
class Job:
    context: dict[str, str]
    status: int = 0
    log: str = ""
    summary: str = ""
    used: dict[str, dict[str, str]] = field(default_factory=dict)

    @property
    def outputs(self):
        return {name: self.filled(keys["value"]) for name, keys in ACTION["outputs"].items()}

    @property
    def annotations(self):
        return re.findall(r"^::(\w+)[^:\n]*::(.*)$", self.log, re.MULTILINE)

    def filled(self, text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda name: self.context.get(name[1], ""), text)

    def holds(self, condition):
        terms = [re.fullmatch(r"(\S+) != '(.*)'", term) for term in condition.split(" && ")]
        return all(self.context.get(term[1], "") != term[2] for term in terms)


def installed_action(folder, bzt=None):
    """A copy that make finds up to date, with this environment's Python and `bzt` or a fake."""
    for name in ("scripts/action", "src/stackmeter/tools", "src/stackmeter/jmeter/java"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("Makefile", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, folder)
    programs = folder / ".venv" / "bin"
    programs.mkdir(parents=True)
    (folder / ".venv" / "pyvenv.cfg").write_text((BIN.parent / "pyvenv.cfg").read_text())
    (folder / ".venv" / "lib").symlink_to(BIN.parent / "lib")
    (programs / "python").symlink_to(Path(sys.executable).resolve())
    (programs / "bzt").write_text(
        f"#!{sys.executable}\n{bzt}" if bzt else (BIN / "bzt").read_text()
    )
    (programs / "bzt").chmod(0o755)
    for made in ("bin/uv", ".runs"):
        (folder / ".venv" / made).touch()
    return folder


def run_action(action, workspace, inputs=None, env=None, cache_hit=""):
    given = {name: keys["default"] for name, keys in ACTION["inputs"].items()} | (inputs or {})
    job = Job({f"inputs.{name}": value for name, value in given.items()})
    job.context["steps.restore.outputs.cache-hit"] = cache_hit
    temporary = action.with_name("runner temp")
    temporary.mkdir(exist_ok=True)
    output, summary = temporary / "output", temporary / "summary"
    env = os.environ | (env or {}) | {"MAKEFLAGS": "", "RUNNER_TEMP": temporary}
    env |= {"GITHUB_ACTION_PATH": action, "GITHUB_OUTPUT": output, "GITHUB_STEP_SUMMARY": summary}
    for step in ACTION["runs"]["steps"]:
        if job.status or ("if" in step and not job.holds(step["if"])):
            continue
        if "uses" in step:
            name = step["uses"].partition("@")[0].removeprefix("actions/")
            job.used[name] = {key: job.filled(value) for key, value in step["with"].items()}
            continue
        for file in (output, summary):
            file.write_text("")
        done = subprocess.run(
            [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=workspace / job.filled(step.get("working-directory", ".")),
            env=env | {name: job.filled(value) for name, value in step.get("env", {}).items()},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=300,
            check=False,
        )
        job.status, job.log = done.returncode, job.log + done.stdout
        job.summary += summary.read_text(encoding="utf-8")
        for name, _, value in re.findall(r"(\w+)<<(\w+)\n(.*?)\n\2\n", output.read_text(), re.S):
            job.context[f"steps.{step['id']}.outputs.{name}"] = value
    assert "Traceback" not in job.log, job.log
    return job
