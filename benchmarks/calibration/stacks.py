"""The bundled stacks on the paper's plans, against the reference."""

import csv
from pathlib import Path
from typing import Any

import yaml

from benchmarks.calibration.lab import PATHS
from benchmarks.calibration.reference import Truth, reference
from benchmarks.calibration.sitting import Reading, Sitting, with_config
from stackmeter.bundled import bundled

DEFAULT_FILE = Path(__file__).parents[2] / "taurus.yml"
_GOAL = 0.10
_WARM_SECONDS, _JAVAS_WARM_SECONDS = 15, 60


def default_config() -> dict[str, Any]:
    return dict(yaml.safe_load(DEFAULT_FILE.read_bytes()))


def default_against_reference(sitting: Sitting) -> None:
    _against_reference(sitting, "default", default_config(), _WARM_SECONDS)


def others_against_reference(sitting: Sitting) -> None:
    config = yaml.safe_load(bundled("plans", "studies", "all-stacks.yml").read_bytes())
    config["comparison"]["targets"] = ["express", "jersey", "slim"]
    _against_reference(sitting, "stacks", config, _JAVAS_WARM_SECONDS)


def _against_reference(sitting: Sitting, case: str, config: dict[str, Any], warm: int) -> None:
    stacks, levels = config["comparison"]["targets"], config["comparison"]["users"]
    truths: dict[tuple[str, str], Truth] = {}
    for plan in sitting.chosen(PATHS):
        file = sitting.references / f"{case}-{plan}.json"
        found = reference(file, stacks, paths_of(plan), levels, sitting.rounds or 2, warm)
        for stack, truth in zip(stacks[1:], found, strict=True):
            truths[plan, stack] = truth
            sitting.say(f"{case}, reference for {stack} on {plan}: {truth.in_full}")

    def errors(run: Reading) -> dict[str, float]:
        return {
            f"{each.target} on {each.plan} {each}": each.value / expected.ratio - 1
            for each in run.ratios
            if each.level is None and (expected := truths.get((each.plan, each.target)))
        }

    def is_right(run: Reading) -> bool:
        return sum(abs(error) <= _GOAL for error in errors(run).values()) == len(truths)

    def detail(run: Reading) -> str:
        return "".join(f"\n  {what}: {error:+.1%}" for what, error in errors(run).items())

    if truths:
        goals = {f"every ratio within {_GOAL:.0%} of the reference": is_right}
        sitting.repeat(case, 1, with_config(config), dict(goals), detail)


def paths_of(plan: str) -> list[str]:
    if plan != "record":
        return [PATHS.get(plan, f"/{plan}")]
    with bundled("data", "record-ids.csv").open(encoding="utf-8") as rows:
        return [f"/records/{row['id']}" for row in csv.DictReader(rows)]
