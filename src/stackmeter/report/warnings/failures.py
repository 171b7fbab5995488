"""Warnings about failed requests, laid at the door of the side that caused them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from stackmeter.analysis.bottleneck import GENERATOR_RAN_OUT
from stackmeter.analysis.evidence import Evidence
from stackmeter.analysis.results import Cell, Failure, RunWarning
from stackmeter.analysis.sources import Unusable, unusable
from stackmeter.analysis.trials import Run, grouped, timed_by_wrk, whose
from stackmeter.report.warnings.building import at_levels, warning, warning_at
from stackmeter.report.wording.phrases import what_failed
from stackmeter.slug import slug

_UNRECORDED = "no cause was recorded"


def failures(run: Run, cells: Sequence[Cell]) -> Iterator[RunWarning]:
    key = run.options.key
    for (plan, target), own in grouped(cells, whose).items():
        requests = sum(cell.requests for cell in own)
        ran_out = [(cell, count) for cell in own if (count := _causes([cell], True).total())]
        if ran_out:
            places, count = [cell for cell, _ in ran_out], sum(count for _, count in ran_out)
            yield warning_at(
                places,
                "failures",
                f"The generator could not send {count:,} of {requests:,} requests to {target} on "
                f"{plan} {at_levels(places)}.",
                f"It ran out of ports or open files, which is no fault of {target}: "
                f"{_commonest(_causes(places, True))}.",
                "Use fewer users or requests."
                if run.plan(plan).keepalive
                else f"Turn {key('keepalive')} on.",
            )
        places = [cell for cell in own if cell.failed > _causes([cell], True).total()]
        if places:
            count = sum(cell.failed for cell in places) - _causes(places, True).total()
            yield warning_at(
                places,
                "failures",
                f"{target} failed {count:,} of {requests:,} requests on {plan} "
                f"{at_levels(places)}.",
                what_failed(commonest := _commonest_failure(places)),
                f"Raise {key('timeout')} if such slow answers are acceptable."
                if "Timeout" in commonest.cause and commonest.status is None
                else f"Look for the reason in {_log(run, target)}.",
            )


def cross_check_failed(run: Run, plans: Sequence[Evidence]) -> Iterator[RunWarning]:
    short = {each.plan.name for each in plans if not each.standing.unbroken}
    for (plan, target), own in grouped(timed_by_wrk(run.trials), whose).items():
        void = unusable([*run.trials_of(plan, target), *own]) if plan in short else None
        failed, invalid = sum(t.failed for t in own), [t.invalid for t in own if t.invalid]
        if not (void or failed or invalid):
            continue
        causes = Counter([*invalid, *(cause for trial in own for cause in trial.causes)])
        name = run.name(target)
        yield warning(
            "cross-check-failed",
            f"The cross-check of {name} on {plan} is not used: {_why(void)}."
            if void
            else f"In the cross-check of {name} on {plan}, {failed:,} of "
            f"{sum(t.requests for t in own):,} requests failed and {len(invalid):,} of "
            f"{len(own):,} trials were invalid; they add nothing to its throughput.",
            f"The commonest cause: {_commonest(causes)}." if causes else "It was cut short.",
            "If its answers vary from one request to the next, turn the cross-check off with "
            f"{run.options.setting('cross-check', 'false')}."
            if causes
            else "Repeat the run.",
            plans=[plan],
            targets=[name],
            is_note=not void,
        )


def _log(run: Run, name: str) -> str:
    started = (each for each in run.manifest.targets if each.name == name and not each.url)
    return f"logs/target-{slug(name)}.log" if any(started) else "that server's log"


def _why(void: Unusable) -> str:
    if void.failed_share:
        return f"{void.failed_share:.1%} of wrk's requests failed"
    return f"wrk has too few valid trials at {void.lacking} of {void.levels} levels"


def _causes(cells: Sequence[Cell], of_generator: bool) -> Counter[str]:
    causes: Counter[str] = Counter()
    for failure in (failure for cell in cells for failure in cell.failures):
        if bool(GENERATOR_RAN_OUT.search(failure.cause)) == of_generator:
            causes[failure.cause] += failure.count
    return causes


def _commonest_failure(cells: Sequence[Cell]) -> Failure:
    """Of those that are the target's. Where the samples are lost, nothing is known of it."""
    cause = next((cause for cause, _ in _causes(cells, False).most_common(1)), None)
    alike = (each for cell in cells for each in cell.failures if each.cause == cause)
    return max(alike, key=lambda each: each.count, default=Failure(cause=_UNRECORDED, count=0))


def _commonest(causes: Counter[str]) -> str:
    return causes.most_common(1)[0][0].rstrip(".") if causes else _UNRECORDED
