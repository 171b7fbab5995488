"""Express against a copy that wastes a known share of its time, and has no other habit."""

from typing import Any

from benchmarks.calibration.lab import VERDICT_ONLY, with_loss
from benchmarks.calibration.sitting import Sitting, with_config

_FIBONACCI = {"script": "plans/fibonacci.jmx", "properties": {"n": 24}}  # about a millisecond


def tidy_config(loss: float, keys: dict[str, Any]) -> dict[str, Any]:
    comparison = {"targets": with_loss(loss), "users": 10, "requests": 1000, "max-time": "2m"}
    return {"comparison": comparison | VERDICT_ONLY | keys, "execution": [{"scenario": _FIBONACCI}]}


def tidy_twins(sitting: Sitting) -> None:
    sitting.repeat(
        "twins",
        20,
        with_config(tidy_config(0, {})),
        {
            "a false winner (goal: at most 1 of 20)": lambda run: run.has_winner,
            "equivalent (goal: 16 of 20)": lambda run: run.ratio.verdict == "equivalent",
        },
    )
