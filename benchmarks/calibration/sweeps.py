"""Does a sweep find the value that is enough, and keep quiet about a variable that does nothing?

The part `simulated` asks the same of made-up runs, which stop by the product's own rule.
"""

import math
import random
from collections import Counter
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from itertools import product
from pathlib import Path
from statistics import fmean
from typing import Any

import polars as pl

from benchmarks.calibration.sitting import Reading, Sitting, with_config
from stackmeter.analysis.evidence import Evidence
from stackmeter.analysis.ranking import rank_plans
from stackmeter.analysis.results import SweepResult
from stackmeter.analysis.trials import Run
from stackmeter.config.loads import Level
from stackmeter.config.sweep import Variant
from stackmeter.measuring.stopping import Stopping
from stackmeter.report.results.sweeps import sweep_rows
from stackmeter.store.records import (
    Environment,
    Manifest,
    PlanRecord,
    Settings,
    TargetRecord,
    Trial,
)

POOLS = ("2", "4", "8", "16", "32")
# The true speed of each value. In the last, all but one are just outside the margin of 5%.
CURVES = {
    "pool": {pool: min(int(pool), 8) / 8 for pool in POOLS},
    "idle": dict.fromkeys(POOLS, 1.0),
    "edge": dict.fromkeys(POOLS, 0.95) | {"32": 1.0},
}
_ROUNDS_PER_START, _MOST_STARTS = 4, 20


def simulated_sweep(
    speeds: Mapping[str, float], scatter: float, spread: float, chance: random.Random
) -> tuple[SweepResult, int]:
    """Its result and its starts. `scatter` is that of trials, and `spread` that of starts."""
    level, stopping = Level(users=32, requests=1000), Stopping()
    plan = PlanRecord(name="page", levels=[level], samples="")
    variants = [Variant(of="app", values={"POOL": value}) for value in speeds]
    manifest = Manifest(
        began=datetime.now(UTC),
        command="",
        settings=Settings(seed=0),
        environment=Environment(),
        targets=[TargetRecord(name=each.name, variant=each) for each in variants],
        plans=[plan],
    )
    trials: list[Trial] = []
    for start in range(1, _MOST_STARTS + 1):
        for variant, speed in zip(variants, speeds.values(), strict=True):
            luck = chance.gauss(0, spread)
            for number in range(1, _ROUNDS_PER_START + 1):
                trials.append(
                    Trial(
                        id=len(trials) + 1,
                        kind="measured",
                        plan=plan.name,
                        target=variant.name,
                        level=level,
                        start=start,
                        round=(start - 1) * _ROUNDS_PER_START + number,
                        began=0,
                        requests=level.requests,
                        failed=0,
                        seconds=math.exp(chance.gauss(luck, scatter)) / speed,
                    )
                )
        if start < manifest.settings.starts:
            if stopping.cuts_short(manifest, plan, trials):
                break
        elif not stopping.shortfall(manifest, plan, trials):
            break
    ranked = rank_plans([Evidence(Run(manifest, trials, pl.DataFrame()), plan)])
    return sweep_rows(manifest, ranked)[0], start


def calls_one_better(sweep: SweepResult) -> bool:
    return any(point.verdict in ("faster", "slower") for point in sweep.points)


def _simulated(sitting: Sitting) -> None:
    runs = 200 if sitting.runs is None else sitting.runs
    for case, (scatter, spread) in product(sitting.chosen(CURVES), [(0.03, 0.02), (0.08, 0.03)]):
        chance = random.Random(f"{case}/{scatter}")
        if found := [simulated_sweep(CURVES[case], scatter, spread, chance) for _ in range(runs)]:
            enough = Counter(sweep.enough for sweep, _ in found).most_common()
            sitting.say(
                f"simulated {case}, trials scatter by {scatter:.0%} and starts by {spread:.0%}, of "
                f"{runs} runs: enough was {dict(enough)}; a value was called better in "
                f"{sum(calls_one_better(sweep) for sweep, _ in found)}; "
                f"{fmean(starts for _, starts in found):.1f} starts on average"
            )


def _sweep_of(run: Reading) -> SweepResult | None:
    return next(map(SweepResult.model_validate, run.results.get("sweeps", [])), None)


def _detail(run: Reading) -> str:
    if not (sweep := _sweep_of(run)):
        return "; no sweep"
    speeds = ", ".join(f"{p.value}: {p.ratio.value or math.nan:.3f}" for p in sweep.points)
    starts = max(trial["start"] for trial in run.results["trials"])
    return f"; best {sweep.best}, enough {sweep.enough}, {starts} starts ({speeds})"


def _config(target: dict[str, Any], scenario: dict[str, Any], **load: object) -> dict[str, Any]:
    """Neither server has a habit or outruns JMeter, so the checks for those are left out."""
    comparison = {"targets": [target], "sustain": 0, "cross-check": False, **load}
    return {"comparison": comparison, "execution": [{"scenario": scenario}]}


def _pool(sitting: Sitting) -> None:
    command = ["$PYTHON", str(Path(__file__).with_name("pool_server.py"))]
    target = {"name": "app", "command": command, "sweep": {"POOL": list(POOLS)}}
    config = _config(target, {"requests": ["/"]}, users=32, requests=128, warmup="3s")

    def is_right(run: Reading) -> bool:
        return (sweep := _sweep_of(run)) is not None and sweep.enough == "8"

    for case in sitting.chosen(["pool"]):
        goals = {"enough is 8 (goal: 9 of 10)": is_right}
        sitting.repeat(case, 10, with_config(config), dict(goals), _detail)


def _idle(sitting: Sitting) -> None:
    """On a server that computes, since one that waits hardly scatters and would be too easy.

    Go needs little warm-up, so several starts fit, and each is another chance of a false finding.
    """
    target = {"use": "go", "sweep": {"UNUSED": [1, 2, 3, 4]}}
    scenario = {"script": "plans/fibonacci.jmx", "properties": {"n": 27}}
    config = _config(target, scenario, users=4, requests=160, **{"max-time": "35s"})

    def is_quiet(run: Reading) -> bool:
        sweep = _sweep_of(run)
        return sweep is not None and not (calls_one_better(sweep) or run.has_winner)

    for case in sitting.chosen(["idle"]):
        goals = {"no value called better (goal: 19 of 20)": is_quiet}
        sitting.repeat(case, 20, with_config(config), dict(goals), _detail)


PARTS: dict[str, Callable[[Sitting], None]] = {
    "pool": _pool,
    "idle": _idle,
    "simulated": _simulated,
}
CASES = [*CURVES]
