"""Does a profile name what made a service slower, and nothing else?

The part `functions` runs the explaining pass alone. The others are whole runs with a gate.
"""

from collections.abc import Callable
from typing import Any

from benchmarks.calibration.sitting import Reading, Sitting, with_config
from benchmarks.calibration.why.passes import USERS, functions
from benchmarks.calibration.why.queries import ENGINES, loops
from benchmarks.calibration.why.shops import LANGUAGES
from stackmeter.explaining.explainer import AFTER_A_GATE_SECONDS
from stackmeter.store.profiles import read_profiling
from stackmeter.store.run_folder import RunFolder

_SLEEP_MS = {"node": 10, "python": 30, "java": 1}  # Java's service has one thread, which it blocks


def _gate(sitting: Sitting, case: str, language: str, loss: float, sleep: int) -> dict[str, Any]:
    """The least run that decides such a gate."""
    shop, folder = LANGUAGES[language], sitting.folder / case
    targets = [
        shop.write(folder / "main", shop.usual_steps()),
        shop.write(folder / "branch", shop.steps_with_loss("priceCart", loss), sleep),
    ]
    comparison = {"targets": targets, "users": USERS, "requests": 300, "fail-if-slower": "25%"}
    comparison |= {"starts": 1, "rounds": 4, "warmup": "2s", "sustain": 0, "cross-check": False}
    return {"comparison": comparison, "execution": [{"scenario": {"requests": ["/cart"]}}]}


def _seconds(run: Reading) -> float:
    profiling = read_profiling(RunFolder(run.run.folder / "run"))
    return profiling.seconds if profiling else 0


def _said(run: Reading) -> str:
    rows = [*run.results.get("explanations", []), *run.results.get("profiled", [])]
    return f"; profiled for {_seconds(run):.1f} s. {' '.join(row['message'] for row in rows)}"


def _is_in_time(run: Reading) -> bool:
    return run.run.status == 3 and 0 < _seconds(run) <= AFTER_A_GATE_SECONDS


def _sleep(sitting: Sitting) -> None:
    def is_waiting(run: Reading) -> bool:
        findings = [row["finding"] for row in run.results.get("profiled", [])]
        return findings == ["waiting"] and not run.results["explanations"]

    goals: dict[str, Callable[[Reading], bool]] = {
        "waiting, and no function blamed": is_waiting,
        "at most 30 s": _is_in_time,
    }
    for name in sitting.chosen(LANGUAGES):
        case = f"why-sleep-{name}"
        sitting.repeat(
            case, 1, with_config(_gate(sitting, case, name, 0, _SLEEP_MS[name])), goals, _said
        )


def _cost(sitting: Sitting) -> None:
    """Java is the slowest to start, to warm and to read."""
    failing = with_config(_gate(sitting, "why-cost-failed", "java", 1, 0))
    goals = {"at most 30 s": _is_in_time, "priceCart named": lambda run: "priceCart" in _said(run)}
    sitting.repeat("why-cost-failed", 1, failing, goals, _said)
    passing = with_config(_gate(sitting, "why-cost-passed", "node", 0, 0))
    unprofiled = {"exit 0, and no profiling": lambda run: not (run.run.status or _seconds(run))}
    sitting.repeat("why-cost-passed", 1, passing, unprofiled, _said)


PARTS: dict[str, Callable[[Sitting], None]] = {
    "cost": _cost,
    "sleep": _sleep,
    "queries": loops,
    "functions": functions,
}
CASES = [*LANGUAGES, *ENGINES]
