"""One warning for all the places where the same thing was seen."""

from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from stackmeter.analysis.results import Cell, RunWarning
from stackmeter.analysis.trials import Run
from stackmeter.config.loads import AnyLevel, Rate
from stackmeter.report.wording.phrases import listed
from stackmeter.samples.files.source import NEGATIVE_TIME
from stackmeter.store.records import Trial

T = TypeVar("T")

# These never change what a reader should conclude. Some other codes are notes only at times.
_ALWAYS_NOTES = {
    *("noisy", "below-clock-resolution", "resumed", "usage-unknown", "unmatched"),
    *(
        "sub-results",
        "many-labels",
        "timestamps-coarse",
        NEGATIVE_TIME,
        "debug-samples",
        "not-http",
    ),
}


class Sighting(NamedTuple):
    plan: str
    target: str  # as the results name it
    level: AnyLevel


def places_of(run: Run, trials: Iterable[Trial]) -> list[Sighting]:
    return [Sighting(trial.plan, run.name(trial.target), trial.level) for trial in trials]


def in_run(run: Run) -> str:
    """Opens a symptom that names no target, so that it says which of two runs it is about."""
    return f"In the {run.age} run: " if run.age else ""


def warning(
    code: str,
    symptom: str,
    cause: str,
    remedy: str,
    *,
    plans: Iterable[str | None] = (),
    targets: Iterable[str | None] = (),
    levels: Iterable[AnyLevel | None] = (),
    is_note: bool = False,
) -> RunWarning:
    all_plans, all_targets, all_levels = _distinct(plans), _distinct(targets), _ascending(levels)
    return RunWarning(
        code=code,
        severity="note" if is_note or code in _ALWAYS_NOTES else "warning",
        plan=_only(all_plans),
        target=_only(all_targets),
        level=_only(all_levels),
        plans=all_plans,
        targets=all_targets,
        levels=all_levels,
        message=f"{symptom} {cause} {remedy}",
        symptom=symptom,
        cause=cause,
        remedy=remedy,
    )


def warning_at(
    places: Iterable[Sighting | Cell],
    code: str,
    symptom: str,
    cause: str,
    remedy: str,
    *,
    is_note: bool = False,
) -> RunWarning:
    plans, targets, levels = zip(*((p.plan, p.target, p.level) for p in places), strict=True)
    return warning(
        code, symptom, cause, remedy, plans=plans, targets=targets, levels=levels, is_note=is_note
    )


def at_levels(places: Iterable[Sighting | Cell]) -> str:
    levels, phrases = _ascending(place.level for place in places), []
    if users := [str(level.users) for level in levels if level.users]:
        phrases.append("at 1 user" if set(users) == {"1"} else f"at {listed(users)} users")
    if rates := [f"{level.rate:g}" for level in levels if isinstance(level, Rate)]:
        phrases.append(f"at {listed(rates)} a second")
    return listed(phrases)


def _ascending(levels: Iterable[AnyLevel | None]) -> list[AnyLevel]:
    return sorted(_distinct(levels), key=lambda level: level.key)


def _distinct(values: Iterable[T | None]) -> list[T]:
    return [value for value in dict.fromkeys(values) if value is not None]


def _only(values: list[T]) -> T | None:
    return values[0] if len(values) == 1 else None
