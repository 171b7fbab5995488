"""Phrases that many sentences share."""

import re
from collections.abc import Iterable

from stackmeter.analysis.bottleneck import generator_was_limit
from stackmeter.analysis.results import Failure
from stackmeter.analysis.sources import Source
from stackmeter.analysis.trials import Run, grouped

GENERATORS = {"jmeter": "JMeter", "wrk": "wrk"}
NOUNS = {
    name: name for name in ("throughput", "capacity", "p50", "p90", "p95", "p99", "memory")
} | {
    "total-time": "total time",
    "mean": "mean time",
    "worst": "worst time",
    "cpu": "CPU time per request",
    "cpu-use": "CPU use",
}
# How JMeter's Response Assertion words a failure.
_FAILED_TEST = re.compile(r"Test failed: (.+?) expected (not )?to (\w+) /\s*(.*?)\s*/?")


def listed(words: Iterable[str]) -> str:
    *others, last = dict.fromkeys(words)
    return f"{', '.join(others)} and {last}" if others else last


def measured_by(source: Source) -> str:
    """Follows a ratio that is not from JMeter's short trials."""
    how = " with wrk" * (source.generator == "wrk") + " under unbroken load" * source.unbroken
    return how and f", measured{how}"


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
    cells = grouped(run.trials_of(plan), lambda trial: (trial.target, trial.level))
    alike = all(generator_was_limit(own, run.manifest.environment) for own in cells.values())
    if alike and len(cells) > 1 and {level.users for _, level in cells} == {1}:  # it has one core
        return "Read each ratio as the least by which the servers differ."
    if run.manifest.settings.workers:
        return f"Add a machine to {key('workers')}."
    return more_cores(run, "generator")


def more_cores(run: Run, side: str) -> str:
    if (run.manifest.environment.cores or 0) > 2:
        return f"Give the {side} more cores with {run.options.key('cpus')}."
    return "Repeat the run on a machine with more cores."
