"""Each bundled stack, as a run warms it, against a twin that was warmed for much longer."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import yaml
from scipy.stats import t as student

from benchmarks.calibration.lab import Kept, bzt, kept
from stackmeter.bundled import bundled
from stackmeter.errors import StackmeterError
from stackmeter.store.records import Trial
from stackmeter.store.run_folder import RunFolder

GOAL = 0.05
# Seconds of load that a twin gets on each plan, at least. PHP compiles nothing as it runs.
LONG = {"express": 20, "aspnet": 12, "slim": 5, "jersey": 45, "documents": 20, "cache-node": 20}
LONG |= {"cache-jersey": 58, "cache-axis2": 58}
# ASP.NET Core has a second twin, which keeps .NET's own wait between tiers.
STOCK = {"name": "stock", "use": "aspnet", "env": {"DOTNET_TC_DelaySingleProcMultiplier": 10}}
STOCK_SECONDS = 25


@dataclass(frozen=True)
class Case:
    """Scenarios of a bundled study, which runs with its own settings and its fewest users."""

    study: str
    stacks: tuple[str, ...]
    # Each scenario's rounds and the requests in a trial. Measuring warms a server too, so together
    # they stay near what one start of the real run sends.
    sizes: dict[str, tuple[int, int]]


# all-stacks.yml has the plans and the fewest users of taurus.yml.
PAPER = {"page": (20, 300), "record": (20, 150), "fibonacci": (20, 30)}
CACHE = {"cache": (20, 10)}
# One run each, the most important first.
CASES = (
    Case("all-stacks", ("express", "aspnet"), PAPER),
    Case("all-stacks", ("jersey",), PAPER),
    Case("cache", ("cache-jersey", "cache-axis2"), CACHE),
    Case("all-stacks", ("slim",), PAPER),
    Case("cache", ("cache-node",), CACHE),
    Case("cluster", ("documents",), {"documents": (20, 99)}),
    Case("apache", ("express", "slim"), {"delay": (6, 100), "primes": (12, 50)}),
    Case("thesis", ("express", "slim"), {"file": (12, 10)}),
    Case("journey", ("express", "aspnet"), {"journey": (6, 60)}),
)

HEADER = (
    "| Stack | Plan | Warm-up, s | Twin's, s | Speed over the twin's | Rounds | Outcome |\n"
    "|---|---|---|---|---|---|---|"
)


def warm(folder: Path, stacks: Sequence[str] = (), studies: Sequence[str] = ()) -> Iterator[str]:
    """Lines of a table, as each run ends. They are added to `table.md` too."""
    for given, known in ((stacks, list(LONG)), (studies, [case.study for case in CASES])):
        if unknown := [name for name in given if name not in known]:
            raise StackmeterError(f"There is no {unknown[0]}. Choose among {', '.join(known)}.")
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "table.md").open("a", buffering=1) as table:
        for line in _lines(folder, stacks or list(LONG), studies):
            print(line, file=table)
            yield line


def _lines(folder: Path, stacks: Sequence[str], studies: Sequence[str]) -> Iterator[str]:
    yield f"\n{HEADER}"
    for case in CASES:
        chosen = [stack for stack in case.stacks if stack in stacks]
        if not chosen or (studies and case.study not in studies):
            continue
        place = folder / "-".join([case.study, *chosen])
        config = _config(case, chosen, place)
        run = kept(place) or bzt(place, config)
        for plan in case.sizes:
            for stack in chosen:
                yield _row(run, plan, stack, f"{stack}-twin", stack)
            if STOCK["name"] in {target["name"] for target in config["comparison"]["targets"]}:
                yield _row(run, plan, "aspnet-twin", "stock", "aspnet, over .NET's own tiering")


def _config(case: Case, stacks: Sequence[str], place: Path) -> dict[str, Any]:
    study = yaml.safe_load(bundled("plans", "studies", f"{case.study}.yml").read_bytes())
    as_set = {t["name"]: t for t in study["comparison"]["targets"] if isinstance(t, dict)}
    targets: list[dict[str, Any]] = []
    for stack in stacks:
        twin = {"name": f"{stack}-twin", "use": stack, "least-warmup": LONG[stack]}
        targets += [as_set.get(stack, {"name": stack, "use": stack}), twin]
    if "aspnet" in stacks and case is CASES[0]:
        targets.append(STOCK | {"least-warmup": STOCK_SECONDS})
    comparison = {key: value for key, value in study["comparison"].items() if key != "study"}
    users = comparison["users"]
    comparison |= {"targets": targets, "starts": 1, "report": str(place / "run")}
    comparison["users"] = min(users) if isinstance(users, list) else users
    execution = [
        {"scenario": plan, "comparison": {"rounds": rounds, "requests": requests}}
        for plan, (rounds, requests) in case.sizes.items()
    ]
    scenarios = {plan: study["scenarios"][plan] for plan in case.sizes}
    return {"comparison": comparison, "execution": execution, "scenarios": scenarios}


def _row(run: Kept, plan: str, target: str, twin: str, title: str) -> str:
    folder = RunFolder(run.folder / "run")
    warmups = {each.target: each for each in folder.read_manifest().warmups if each.plan == plan}
    trials = [trial for trial in folder.read_trials() if trial.plan == plan and not trial.invalid]
    # JMeter hides the difference between two servers that are both faster than it is.
    by_wrk = _log_ratios([t for t in trials if t.kind == "cross-check"], target, twin)
    logs = by_wrk or _log_ratios([t for t in trials if t.kind == "measured"], target, twin)
    if len(logs) < 2:
        return f"| {title} | {plan} | | | | {len(logs)} | no result: see {run.folder.name} |"
    half = student.ppf(0.975, len(logs) - 1) * stdev(logs) / math.sqrt(len(logs))
    ratio, low, high = (math.exp(fmean(logs) + side * half) for side in (0, -1, 1))
    if not warmups[target].levelled:
        outcome = "marked `not-warm`"
    elif abs(ratio - 1) <= GOAL:
        outcome = "within 5%"
    elif low <= 1 + GOAL and high >= 1 - GOAL:
        outcome = "missed, but the interval reaches the goal"
    else:
        outcome = "missed"
    if not warmups[twin].levelled:
        outcome += "; the twin was not warm"
    elif twin.endswith("-twin") and warmups[twin].seconds < 1.5 * warmups[target].seconds:
        outcome += "; the twin was warmed little longer"
    return (
        f"| {title} | {plan} | {warmups[target].seconds:.0f} | {warmups[twin].seconds:.0f} "
        f"| {ratio:.2f} ({low:.2f} to {high:.2f}) | {len(logs)}{', wrk' if by_wrk else ''} "
        f"| {outcome} |"
    )


def _log_ratios(trials: Sequence[Trial], target: str, twin: str) -> list[float]:
    ours, theirs = (
        {t.round: _speed(t) for t in trials if t.target == name and t.rate}
        for name in (target, twin)
    )
    return [math.log(ours[round_] / theirs[round_]) for round_ in ours if round_ in theirs]


def _speed(trial: Trial) -> float:
    return 1 / trial.mean_latency_ms if trial.mean_latency_ms else trial.rate
