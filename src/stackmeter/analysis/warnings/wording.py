"""One warning for all the places where the same thing was seen."""

import re
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

from stackmeter.analysis.limits import slowed_alike
from stackmeter.analysis.results import Cell, Failure, RunWarning
from stackmeter.analysis.trials import Run
from stackmeter.config.loads import AnyLevel, Rate
from stackmeter.samples.files.source import NEGATIVE_TIME
from stackmeter.store.records import Trial

T = TypeVar("T")

# These never change what a reader should conclude. Some other codes are notes only at times.
_ALWAYS_NOTES = {
    *("noisy", "below-clock-resolution", "resumed", "usage-unknown", "unmatched"),
    *("sub-results", "many-labels", "timestamps-coarse", NEGATIVE_TIME),
}
# How JMeter's Response Assertion words a failure.
_FAILED_TEST = re.compile(r"Test failed: (.+?) expected (not )?to (\w+) /\s*(.*?)\s*/?")


class Place(NamedTuple):
    plan: str
    target: str  # as the results name it
    level: AnyLevel


def places_of(run: Run, trials: Iterable[Trial]) -> list[Place]:
    return [Place(trial.plan, run.name(trial.target), trial.level) for trial in trials]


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
    places: Iterable[Place | Cell],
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


def what_failed(failure: Failure) -> str:
    """Which request it was, what it got, and what was expected, as a sentence."""
    who = f"The request '{failure.label}'" if failure.label else "A request"
    if failure.other_labels:
        who = f"Requests such as '{failure.label}'"
    return f"{who} {_what_it_got(failure)}{_instead_of(failure)}."


def _what_it_got(failure: Failure) -> str:
    cause = failure.cause.rstrip(".")
    if failure.status is None:
        return f"got no answer: {cause}"
    return f"got status {cause if cause.startswith(failure.status) else failure.status}"


def expectation(failure: Failure) -> str | None:
    """What the plan expected, where that is known."""
    if failure.assertion and (test := _FAILED_TEST.fullmatch(failure.assertion)):
        field, negation, verb, pattern = test.groups("")
        if (field, negation) == ("code", ""):
            return f"status {pattern}"
        return f"the {field} {negation}to {verb} {pattern}"
    if not failure.assertion and re.fullmatch(r"[45]\d\d", failure.status or ""):
        return "a status below 400"
    return None


def _instead_of(failure: Failure) -> str:
    if failure.status is None:
        return ""
    if expected := expectation(failure):
        return f", but the plan expected {expected}"
    return (
        f", and failed an assertion: {failure.assertion.rstrip('.')}" if failure.assertion else ""
    )


def more_generator(run: Run, plan: str) -> str:
    """The one step to take where the generator was the limit, on the machine that the run had."""
    key = run.options.key
    if slowed_alike(run, plan, run.plan(plan).levels):  # one user can use only one core
        return "Read each ratio as the least by which the servers differ."
    if run.manifest.settings.workers:
        return f"Add a machine to {key('workers')}."
    return more_cores(run, "generator")


def more_cores(run: Run, side: str) -> str:
    if (run.manifest.environment.cores or 0) > 2:
        return f"Give the {side} more cores with {run.options.key('cpus')}."
    return "Repeat the run on a machine with more cores."


def listed(words: Iterable[str]) -> str:
    *others, last = _distinct(words)
    return f"{', '.join(others)} and {last}" if others else last


def at_levels(places: Iterable[Place | Cell]) -> str:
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
