"""Measure one commit against another, and say what came of it."""

import json
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from stackmeter.analysis.bisect.ruling import Symptom, rule, symptom_in
from stackmeter.analysis.results import Results
from stackmeter.analysis.run import judge_run
from stackmeter.analysis.trials import Run
from stackmeter.config.comparison import MAX_ROUNDS, MAX_STARTS
from stackmeter.config.repository import Commit
from stackmeter.environment import users_environment
from stackmeter.measuring.rounds import LEAST_ROUNDS
from stackmeter.report.bisect import Judgement, worded
from stackmeter.report.wording.explanations import why_sentences
from stackmeter.samples.whole_run import read_whole_run
from stackmeter.store.run_folder import RunFolder
from stackmeter.taurus.bisect.overrides import Overrides
from stackmeter.taurus.bisect.subject import Subject

_ERROR = re.compile(r"^(?:[A-Z][a-z]+ )*Error: (?:There are \d+ problems\.\s+1\. )?", re.MULTILINE)
_LONGEST_ERROR = 10_000


class Measurer:
    """The first run that breaks a limit, which is BAD's, settles what the others look for."""

    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._twice_as_long: dict[str, int] = {}
        self.symptom: Symptom | None = None

    def measure(
        self, baseline: Commit, candidate: Commit, folder: Path, longer: bool, is_suspect: bool
    ) -> Judgement:
        """Only the suspect's run against its parent is profiled."""
        keys = self._limits() | (self._twice_as_long if longer else {})
        keys |= {} if is_suspect else {"explain": False}
        output = self._run(baseline, candidate, keys | {"report": str(folder)})
        run = (
            Run(*read_whole_run(RunFolder(folder))) if (folder / "results.json").exists() else None
        )
        if not (run and run.manifest.complete):
            return Judgement("skipped", self._keep_error(output, folder))
        self._twice_as_long, judged = _twice_as_long(run), judge_run(run)
        self.symptom = self.symptom or symptom_in(judged)
        results = Results.model_validate_json((folder / "results.json").read_bytes())
        why = [each for plan in run.manifest.plans for each in why_sentences(results, plan.name)]
        return worded(rule(judged, self.symptom), judged)._replace(why=why)

    def _limits(self) -> dict[str, Any]:
        """A run ends once its limits are decided, so it is given only the one that matters."""
        if not (self.symptom and self.symptom.check):
            return {}
        if metric := self.symptom.check.limit.key:
            limit = f"{self._subject.comparison.fail_if_worse[metric]:.6%}"
            return {"fail-if-worse": {metric: limit}, "fail-if-slower": None}
        return {"fail-if-worse": None}

    def _run(self, baseline: Commit, candidate: Commit, keys: dict[str, Any]) -> str:
        """Returns what it printed."""
        file, seed = str(self._subject.file), self._subject.comparison.seed
        seed = random.randrange(1_000_000) if seed is None else seed
        overrides = Overrides(
            target=self._subject.index,
            commits=(baseline.hash, candidate.hash),
            comparison=keys | {"seed": seed, "dashboards": False, "study": None},
        )
        options = [
            "provisioning=stackmeter",
            f"modules.stackmeter.bisect={overrides.model_dump_json()}",
        ]
        command = ["bzt", file, *(word for option in options for word in ("-o", option))]
        config = {"modules": {"stackmeter": {"bisect": overrides.model_dump(), "command": command}}}
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen(
                [sys.executable, "-P", "-m", __package__, file, json.dumps(config)],
                env=users_environment(),
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                start_new_session=True,  # Ctrl-C reaches it once, when its input closes
            )
            try:
                process.wait()
            finally:
                process.communicate()
            output.seek(0)
            return output.read().decode(errors="replace")

    def _keep_error(self, output: str, folder: Path) -> str:
        """A run that is refused leaves nothing of its own in its folder."""
        error = _ERROR.split(output, maxsplit=1)[-1].strip()[-_LONGEST_ERROR:]
        error = self._subject.secrets.scrub(error) or "The run ended with no word of why."
        folder.mkdir(exist_ok=True)
        (folder / "error.txt").write_text(f"{error}\n", encoding="utf-8")
        return error


def _twice_as_long(run: Run) -> dict[str, int]:
    rounds = max((trial.round or 0 for trial in run.measured), default=0)
    starts = max((trial.start for trial in run.trials), default=1)
    return {
        "rounds": min(max(2 * rounds, LEAST_ROUNDS), MAX_ROUNDS),
        "starts": min(2 * starts, MAX_STARTS),
    }
