"""actionlint reads only workflows, so the action's own steps are given to it as one."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import yaml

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
        return subprocess.call(["actionlint"], cwd=scratch)


def _as_workflow(action: dict[str, Any]) -> dict[str, Any]:
    inputs = {name: keys | {"type": "string"} for name, keys in action["inputs"].items()}
    job = {
        "runs-on": "ubuntu-latest",
        "outputs": {name: keys["value"] for name, keys in action["outputs"].items()},
        "steps": action["runs"]["steps"],
    }
    return {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"action": job}}


if __name__ == "__main__":
    sys.exit(lint())
