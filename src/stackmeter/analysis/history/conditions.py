"""What a run's figures depend on besides its targets, and where that changed."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Literal

from stackmeter.analysis.history.model import Change
from stackmeter.analysis.results import Results
from stackmeter.config.loads import Rate
from stackmeter.store.records import PlanRecord

Facts = dict[str, str | None]
# These send none of the load whose figures are followed, or are listed in some runs only.
_IMMATERIAL_VERSIONS = {"stackmeter", "Taurus", "wrk"}


def machine(results: Results) -> Facts:
    found = results.environment
    return {
        "CPU": found.cpu,
        "cores": str(found.cores) if found.cores else None,
        # The total differs by a few pages from one boot to the next.
        "memory": f"{round(found.memory_bytes / 2**30)} GiB" if found.memory_bytes else None,
        "system": found.system,
        "kernel": found.kernel,
        "the targets' cores": str(len(found.target_cpus)) if found.target_cpus else "shared",
    } | {name: text for name, text in found.versions.items() if name not in _IMMATERIAL_VERSIONS}


def settings(results: Results) -> Facts:
    if (given := results.run.settings) is None:
        return {}
    return {
        "warmup": "auto" if given.warmup is None else f"{given.warmup:g} s",
        "workers": str(len(given.workers)),
        "slices": str(given.slices).lower(),
    }


def load(results: Results, plan: PlanRecord) -> Facts:
    """Without the length of a trial, which does not change what the target is asked to do."""
    rates = sorted({level.rate for level in plan.levels if isinstance(level, Rate)})
    users = sorted({level.users for level in plan.levels if level.users})
    labels = sorted({cell.label for cell in results.labels if cell.plan == plan.name})
    return {
        "users": ", ".join(map(str, users)) or None,
        "rate": ", ".join(f"{rate:g}" for rate in rates) or None,
        "objective": str(plan.objective) if plan.objective else None,
        "keep-alive": str(plan.keepalive).lower(),
        "pauses": str(plan.pauses).lower(),
        "labels": ", ".join(labels) or None,
    } | {f"property {name}": value for name, value in plan.properties.items()}


def changes(runs: Sequence[Results]) -> list[Change]:
    """A run that measured nothing, or was cut short, may lack facts, so it is passed over."""
    whole = [(place, run) for place, run in enumerate(runs) if run.complete and run.totals]
    found = [
        *_between("machine", None, [(place, machine(run)) for place, run in whole]),
        *_between("settings", None, [(place, settings(run)) for place, run in whole]),
    ]
    loads: dict[str, list[tuple[int, Facts]]] = {}
    for place, run in whole:
        for plan in run.run.plans:
            loads.setdefault(plan.name, []).append((place, load(run, plan)))
    for name, course in loads.items():
        found += _between("load", name, course)
    return sorted(found, key=lambda change: change.run)


def _between(
    kind: Literal["machine", "settings", "load"],
    plan: str | None,
    course: Sequence[tuple[int, Facts]],
) -> Iterator[Change]:
    for (_, old), (place, new) in pairwise(course):
        pairs = {name: (old.get(name), new.get(name)) for name in old | new}
        if differences := {name: pair for name, pair in pairs.items() if pair[0] != pair[1]}:
            yield Change(run=place, kind=kind, plan=plan, differences=differences)
