"""Run the gate, and tell the runner what came of it. A later step exits with its status."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from workflow_commands import add_to_summary, annotate, set_outputs

_GATE_FAILED = 3
_NO_LIMIT = "The Taurus file sets no limit, so nothing was checked. Add fail-if-worse to it."


def main() -> None:
    # A new folder, so that nothing that an earlier run left can be taken for this one's.
    folder = Path(tempfile.mkdtemp(prefix="stackmeter-", dir=os.environ["RUNNER_TEMP"]), "report")
    file = os.environ["TAURUS_FILE"]
    command = [str(Path(sys.executable).with_name("bzt")), "-o", f"comparison.report={folder}"]
    status = subprocess.call([*command, f"./{file}" if file.startswith("-") else file])
    status = status if status >= 0 else 128 - status  # as a shell gives a signal

    results_file, summary = folder / "results.json", folder / "summary.md"
    results = json.loads(results_file.read_bytes()) if results_file.exists() else {}
    outcome = _outcome(status, results)
    checks = [row["message"] for row in results.get("gate", []) if row["outcome"] == outcome]
    if outcome == "error":
        note = f"The run ended with exit status {status}, and has no outcome. The log says why."
        annotate("error", note)
        add_to_summary(f"**{note}**\n")
    elif outcome == "failed":
        annotate("error", " ".join(["The gate failed.", *checks[:1]]))
    elif outcome == "undecided":
        annotate("warning", f"The gate is undecided. {checks[0] if checks else _NO_LIMIT}")
    if summary.exists():
        add_to_summary(summary.read_text(encoding="utf-8"))
    has_begun = (folder / "manifest.json").exists()
    set_outputs(status=status, outcome=outcome, report=folder if has_begun else "")


def _outcome(status: int, results: dict[str, Any]) -> str:
    if status == 0:
        return results.get("gate_outcome") or "undecided"
    if status == _GATE_FAILED:
        return "undecided" if results.get("gate_outcome") == "undecided" else "failed"
    return "error"


if __name__ == "__main__":
    main()
