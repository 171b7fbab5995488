"""Are real differences given at their true size, and is none invented behind a login?"""

import math
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import yaml
from scipy.stats import chi2

from benchmarks.calibration import simulated
from benchmarks.calibration.lab import Kept, bzt, comparison_config, kept
from benchmarks.calibration.reference import Truth, reference
from stackmeter.analysis.results import Comparison
from stackmeter.analysis.trials import grouped
from stackmeter.bundled import bundled

GOAL = 0.10
DEFAULT_FILE = Path(__file__).parents[2] / "taurus.yml"
STACKS_FILE = bundled("plans", "studies", "all-stacks.yml")
STACKS = {"targets": ["express", "jersey", "slim"]}

LOGIN_USERS = 8
LOGINS: dict[str, dict[str, Any]] = {
    "cookie": {"requests": [{"once": ["/login"]}, "/account"]},
    "token": {
        "store-cookie": False,
        "requests": [
            {"once": [{"url": "/login", "extract-jsonpath": {"token": "$.token"}}]},
            {"url": "/account", "headers": {"Authorization": "${token}"}},
        ],
    },
}


def parts(folder: Path, runs: int) -> dict[str, Callable[[], str]]:
    """Each keeps what it measures in a folder of its name.

    Ratios move with the state of a machine, so take a reference just before its runs.
    """
    default, stacks = _config(DEFAULT_FILE, {}), _config(STACKS_FILE, STACKS)

    def truths(name: str, config: dict[str, Any]) -> dict[tuple[str, str], Truth]:
        comparison = config["comparison"]
        return reference(folder / name, comparison["targets"], comparison["users"])

    return {
        "reference": lambda: _reference_table(truths("reference", default)),
        "default": lambda: _against_reference(
            truths("reference", default),
            [_run(folder / "default" / str(number), default) for number in range(1, runs + 1)],
        ),
        "whole": lambda: _against_reference(
            truths("reference", default),
            [_run(folder / "whole", _config(DEFAULT_FILE, {"slices": False}))],
        ),
        "stacks-reference": lambda: _reference_table(truths("stacks-reference", stacks)),
        "stacks": lambda: _against_reference(
            truths("stacks-reference", stacks), [_run(folder / "stacks", stacks)]
        ),
        "logins": lambda: "\n".join(_login(folder / "logins" / kind, kind) for kind in LOGINS),
        "simulated": lambda: _coverage(folder / "simulated" / "coverage.md"),
    }


def _config(file: Path, changes: dict[str, Any]) -> dict[str, Any]:
    config: dict[str, Any] = yaml.safe_load(file.read_bytes())
    config["comparison"] |= changes
    return config


def _run(folder: Path, config: dict[str, Any]) -> Kept:
    comparison = config["comparison"] | {"report": str(folder / "run")}
    return kept(folder) or bzt(folder, config | {"comparison": comparison})


def _coverage(file: Path) -> str:
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(simulated.coverage_table(), encoding="utf-8")
    return file.read_text(encoding="utf-8")


def _reference_table(truths: dict[tuple[str, str], Truth]) -> str:
    heads = ["Plan", "Stack", "Ratio", "Alternations", "Its rate at each level", "The baseline's"]
    rows = [
        [
            plan,
            stack,
            _interval(truth.ratio, truth.low, truth.high),
            str(truth.alternations),
            *(" ".join(f"{r:.0f}" for r in rates) for rates in (truth.rates, truth.baseline_rates)),
        ]
        for (plan, stack), truth in truths.items()
    ]
    return _table(heads, rows)


def _against_reference(truths: dict[tuple[str, str], Truth], runs: Sequence[Kept]) -> str:
    rows, notes, met = [], [], 0
    for number, run in enumerate(runs, start=1):
        standing = {(c.plan, c.target): c for c in run.results.standing() if c.level is None}
        for (plan, stack), truth in truths.items():
            row, error = _row(standing.get((plan, stack)), truth)
            rows.append([str(number), plan, stack, *row])
            met += error is not None and abs(error) <= GOAL
        notes.append(f"Run {number} took {run.seconds:.0f} s.")
        notes += [f"- {each.code}: {each.symptom}" for each in run.results.warnings]
    heads = [
        "Run",
        "Plan",
        "Stack",
        "Reference",
        "stackmeter",
        "Known to",
        "By",
        "Verdict",
        "Error",
    ]
    summary = f"{met} of {len(rows)} ratios were within {GOAL:.0%} of the reference."
    return "\n".join([_table(heads, rows), "", summary, *_agreement(runs), *notes])


def _agreement(runs: Sequence[Kept]) -> Iterator[str]:
    """Whether several runs' intervals fit one true ratio: by their overlap, and by Cochran's Q."""
    rows = [row for run in runs for row in run.results.standing() if row.level is None]
    for (plan, stack), own in grouped(rows, lambda row: (row.plan, row.target)).items():
        ends = [
            (math.log(r.ratio.low), math.log(r.ratio.high))
            for r in own
            if r.ratio.low and r.ratio.high
        ]
        if len(ends) > 1:
            logs, weights = [fmean(each) for each in ends], [(4 / (b - a)) ** 2 for a, b in ends]
            centre = fmean(logs, weights)
            q = sum(weight * (log - centre) ** 2 for log, weight in zip(logs, weights, strict=True))
            held = sum(low <= centre <= high for low, high in ends)
            yield (
                f"{plan}, {stack}: {held} of {len(ends)} intervals hold {math.exp(centre):.3g}; "
                f"against one true ratio, p = {chi2.sf(q, len(ends) - 1):.2g}."
            )


def _row(found: Comparison | None, truth: Truth) -> tuple[list[str], float | None]:
    """The cells from the reference on, and the ratio's relative error."""
    expected = _interval(truth.ratio, truth.low, truth.high)
    if found is None or found.ratio.value is None:
        return [expected, "no ratio", "", "", "", ""], None
    error = found.ratio.value / truth.ratio - 1
    bounds = "".join(f", {name} is a lower bound" for name in found.lower_bounds)
    return [
        expected,
        _interval(found.ratio.value, found.ratio.low, found.ratio.high),
        f"{(found.ratio.high or math.inf) / found.ratio.value - 1:.1%}",
        getattr(found, "generator", "JMeter"),
        f"{found.verdict}{bounds}",
        f"{error:+.1%}",
    ], error


def _login(folder: Path, kind: str) -> str:
    command = [sys.executable, str(Path(__file__).with_name("login_server.py"))]
    twins = [{"name": n, "command": command, "env": {"LOGS": str(folder / n)}} for n in "ab"]
    load = {"users": LOGIN_USERS, "requests": 20 * LOGIN_USERS, "rounds": 6, "warmup": "1s"}
    config = comparison_config(folder, [], targets=twins, **load)
    run = kept(folder) or bzt(folder, config | {"execution": [{"scenario": LOGINS[kind]}]})
    ratio = run.overall.ratio
    lines = [
        f"A {kind} login for each of {LOGIN_USERS} users: {run.overall.verdict}, "
        f"{_interval(ratio.value or 0, ratio.low, ratio.high)}."
    ]
    for log in sorted(folder.glob("*.log")):
        seen = Counter(log.read_text().split())
        lines.append(
            f"- One start of {log.name[0]}: {seen['login']} logins, {seen['served']} requests with "
            f"its own sessions, {seen['foreign']} with foreign ones, {seen['anonymous']} with none"
        )
    return "\n".join(lines)


def _interval(value: float, low: float | None, high: float | None) -> str:
    return f"{value:.3g} ({low:.3g} to {high:.3g})" if low and high else f"{value:.3g}"


def _table(heads: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [heads, ["---"] * len(heads), *rows])
