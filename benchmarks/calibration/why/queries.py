"""A gate that fails on a query in a loop, and twins, on each managed database."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.calibration.sitting import Reading, Sitting, with_config

ENGINES = ("mysql", "postgres")
PRICE = "SELECT price FROM items WHERE id = ?"
SENTENCE = f"cart makes 21 queries, up from 2. New: {PRICE}"
OWNER = "ann-7c41e9f0b2"  # a user's value, which no output may hold
# The second request needs the first one's answer.
_OPEN = {"label": "open", "url": "/carts", "method": "POST", "body": OWNER}
_VISIT = [
    {**_OPEN, "extract-jsonpath": {"cart": "$.id"}},
    {"label": "cart", "url": "/carts/${cart}"},
]
SCENARIO = {"requests": [{"transaction": "visit", "do": _VISIT}]}


def shop(name: str, engine: str, *, loop: bool) -> dict[str, Any]:
    return {
        "name": name,
        "command": ["$PYTHON", "cart_server.py"],
        "dir": str(Path(__file__).parent),
        "needs": [engine],
        "env": {"ENGINE": engine, "LOOP": loop},
    }


def counts(results: dict[str, Any], target: str) -> set[tuple[str, str, float, float]]:
    return {
        (row["label"], row["name"], row["baseline_value"], row["target_value"])
        for row in results.get("explanations", [])
        if row["kind"] != "function" and row["target"] == target
    }


OF_THE_LOOP = {("open", "open", 1, 1), ("cart", "cart", 2, 21), ("cart", PRICE, 0, 19)}
OF_TWINS = {("open", "open", 1, 1), ("cart", "cart", 2, 2)}


def _config(engine: str, *, loop: bool) -> dict[str, Any]:
    """The least run that decides such a gate. Twins pass theirs, so they ask to be explained."""
    comparison = {
        "targets": [shop("main", engine, loop=False), shop("branch", engine, loop=loop)],
        # A JMeter that is still compiling counts as the limit, so the warm-up is the usual one.
        **{"users": 4, "requests": 100, "starts": 1, "rounds": 4},
        **{"sustain": 0, "cross-check": False},
        **({"fail-if-slower": "25%"} if loop else {"explain": True}),
    }
    return {"comparison": comparison, "execution": [{"scenario": SCENARIO}]}


def _found(run: Reading) -> str:
    return f"; {sorted(counts(run.results, 'branch'))}"


def loops(sitting: Sitting) -> None:
    of_loop: dict[str, Callable[[Reading], bool]] = {
        "every count exact": lambda run: counts(run.results, "branch") == OF_THE_LOOP,
        "the sentence printed": lambda run: (
            SENTENCE in " ".join(word for _, line in run.run.lines for word in line.split())
        ),
    }
    of_twins: dict[str, Callable[[Reading], bool]] = {
        "every count exact": lambda run: counts(run.results, "branch") == OF_TWINS
    }
    for engine in sitting.chosen(ENGINES):
        loop, twins = (with_config(_config(engine, loop=each)) for each in (True, False))
        sitting.repeat(f"why-loop-{engine}", 2, loop, of_loop, _found)
        sitting.repeat(f"why-twins-{engine}", 1, twins, of_twins, _found)
