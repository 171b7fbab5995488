"""actionlint reads only workflows, so the action's own steps are given to it as one."""

import hashlib
import os
import re
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from stackmeter.tools import conda
from stackmeter.tools.cache import cached
from stackmeter.tools.catalogue import Lock, Tool

# They are not in the catalogue, which holds the tools of users' runs.
_PACKAGES = {"actionlint": "actionlint=1.7", "shellcheck": "shellcheck=0.11"}
_PLACEHOLDER = "OWNER/stackmeter@REF"


def lint() -> int:
    action = Path("action.yml").read_text(encoding="utf-8")
    manual = Path("docs/ci.md").read_text(encoding="utf-8")
    workflows = {"action-steps": yaml.safe_dump(_as_workflow(yaml.safe_load(action)), width=200)}
    blocks = re.findall(r"^```yaml\n(.*?)^```", manual, re.MULTILINE | re.DOTALL)
    (example,) = (block for block in blocks if _PLACEHOLDER in block)
    # As a local action, its metadata is checked, and so are the example's inputs and outputs.
    workflows["manual"] = example.replace(_PLACEHOLDER, "./")

    with tempfile.TemporaryDirectory() as scratch:
        for folder in (".git", ".github/workflows"):  # by which actionlint knows a project
            Path(scratch, folder).mkdir(parents=True)
        Path(scratch, "action.yml").write_text(action, encoding="utf-8")
        for name, text in workflows.items():
            Path(scratch, ".github/workflows", f"{name}.yml").write_text(text, encoding="utf-8")
        path = os.pathsep.join(str(_installed(name) / "bin") for name in _PACKAGES)
        return subprocess.call(["actionlint"], cwd=scratch, env=os.environ | {"PATH": path})


def _as_workflow(action: dict[str, Any]) -> dict[str, Any]:
    inputs = {name: keys | {"type": "string"} for name, keys in action["inputs"].items()}
    job = {
        "runs-on": "ubuntu-latest",
        "outputs": {name: keys["value"] for name, keys in action["outputs"].items()},
        "steps": action["runs"]["steps"],
    }
    return {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}


def _installed(name: str) -> Path:
    content = _lock_file(name).read_bytes()
    install = partial(conda.install, name, Lock.model_validate_json(content))
    return cached(f"{name}-{hashlib.sha256(content).hexdigest()[:12]}", install)


def _lock_file(name: str) -> Path:
    return Path(__file__).with_name(f"{name}.json")


def lock() -> None:
    for name, package in _PACKAGES.items():
        solved = conda.solve(Tool(name=name, package=package))
        _lock_file(name).write_text(solved.model_dump_json(indent=2) + "\n", encoding="utf-8")


if __name__ == "__main__":
    if sys.argv[1:] == ["--lock"]:
        lock()
    else:
        sys.exit(lint())
