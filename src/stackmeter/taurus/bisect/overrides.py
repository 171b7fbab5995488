"""Turn the user's configuration into one run of a search."""

from typing import Any

from bzt.engine import Engine
from pydantic import BaseModel

from stackmeter.config.comparison import ComparisonKeys
from stackmeter.config.problems import validated
from stackmeter.config.repository import SHORT_HASH
from stackmeter.config.target import as_mapping


class Overrides(BaseModel):
    """`modules.stackmeter.bisect`. It holds no secret, so the run's command can show it."""

    target: int  # the entry of `comparison.targets` whose settings both commits run with
    commits: tuple[str, str]
    comparison: dict[str, Any]


def apply_overrides(engine: Engine) -> None:
    """Only now, since a file's `included-configs` are laid over every file that follows it."""
    given = engine.config["modules"]["stackmeter"].get("bisect", None)
    if not given:
        return
    overrides = validated(Overrides, given, "modules.stackmeter.bisect")
    block = engine.config["comparison"]
    entries = validated(ComparisonKeys, block, "comparison").targets
    entry = as_mapping(entries[overrides.target])
    assert isinstance(entry, dict)
    block.update(overrides.comparison)
    block["targets"] = [
        entry | {"name": commit[:SHORT_HASH], "git": commit} for commit in overrides.commits
    ]
    if "rounds" in overrides.comparison:
        for execution in engine.config.get("execution", []):
            (execution.get("comparison") or {}).pop("rounds", None)
    engine.config["reporting"] = []  # `passfail` names targets that this run does not have
