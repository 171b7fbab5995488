"""How soon does a run answer, and does it keep to its time?

Every run also shows whether the time left that it gave at half way was right.
"""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import stdev

from benchmarks.calibration import early_stopping, shop
from benchmarks.calibration.habits import KNOWN, USERS, server
from benchmarks.calibration.lab import serving
from benchmarks.calibration.reference import unbroken_rate
from benchmarks.calibration.sitting import Reading, Sitting, with_config
from benchmarks.calibration.stacks import default_config
from benchmarks.calibration.tidy import tidy_config, tidy_twins

_GATES = {"loss-10": (0.10, 10, 60), "loss-50": (0.50, 3, 30)}  # the loss, runs and seconds


def _scatter(sitting: Sitting) -> None:
    with serving([server("tidy", {"WORK": 20})]) as (address,):
        unbroken_rate(address.url, ["/item"], USERS, 0, 2)
        rates = [unbroken_rate(address.url, ["/item"], USERS, 0.1, 1) for _ in range(10)]
    scatter = stdev(map(math.log, rates))
    sitting.say(f"scatter: plain wrk's rate varies by {scatter:.1%} from one second to the next")


def _urls(sitting: Sitting) -> None:
    with serving([server("once", {"WORK": 20}), server("twice", {"WORK": 40})]) as addresses:
        urls = [f"{address.url}/item" for address in addresses]
        sitting.repeat(
            "urls",
            3,
            lambda folder: (["stackmeter", "run", *urls, "--out", str(folder / "run")], None),
            {
                "a ratio within 12 s": lambda run: run.first_ratio_seconds <= 12,
                "slower, within 30 s": lambda r: (
                    r.ratio.verdict == "slower" and r.run.seconds <= 30
                ),
            },
            lambda run: f"; a first ratio after {run.first_ratio_seconds:.1f} s",
        )


def _default(sitting: Sitting) -> None:
    def widest(run: Reading, *, of_levels: bool) -> float:
        own = (each.reach for each in run.ratios if (each.level is not None) == of_levels)
        return max(own, default=math.inf)

    sitting.repeat(
        "default",
        1,
        with_config(default_config()),
        {
            "at most 240 s": lambda run: run.run.seconds <= 240 and not run.run.status,
            "every plan within ±6%": lambda run: widest(run, of_levels=False) <= 0.06,
            "every level within ±20%": lambda run: widest(run, of_levels=True) <= 0.20,
        },
        lambda run: (
            "".join(f"; {each.plan} ±{each.reach:.1%}" for each in run.ratios if not each.level)
            + f"; the widest level ±{widest(run, of_levels=True):.0%}"
        ),
    )


def _gates(sitting: Sitting) -> None:
    for case in sitting.chosen(_GATES):
        loss, runs, seconds = _GATES[case]
        start = with_config(tidy_config(loss, {"fail-if-slower": "5%"}))
        goal = f"exit 3 (goal: all, in a median of {seconds} s)"
        sitting.repeat(case, runs, start, {goal: lambda run: run.run.status == 3})


def _shop(sitting: Sitting) -> None:
    def start(folder: Path) -> tuple[Sequence[str], Path]:
        command = ["bzt", "gate.yml", "-o", f"comparison.report={folder / 'run'}"]
        return command, shop.make_repository(folder / "shop")

    goal = "passed (goal: 18 of 20)"
    sitting.repeat("shop", 20, start, {goal: lambda r: r.results.get("gate_outcome") == "passed"})


def _stall(sitting: Sitting) -> None:
    sitting.repeat(
        "stall",
        3,
        with_config(KNOWN["stall"].config(sitting.folder / "stall")),
        {"exit 3 within 75 s": lambda run: run.run.status == 3 and run.run.seconds <= 75},
    )


def _simulated(sitting: Sitting) -> None:
    """The goals are at least 93% covered, and at most 5% of false winners and of false failures."""
    for line in early_stopping.table(sitting.runs or 400):
        sitting.say(line)


PARTS: dict[str, Callable[[Sitting], None]] = {
    "scatter": _scatter,
    "urls": _urls,
    "default": _default,
    "gates": _gates,
    "twins": tidy_twins,
    "shop": _shop,
    "stall": _stall,
    "simulated": _simulated,
}
CASES = list(_GATES)
