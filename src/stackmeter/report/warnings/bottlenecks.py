"""Warnings that something other than the target shaped the figures."""

from collections.abc import Callable, Iterator, Sequence
from statistics import fmean

from stackmeter.analysis import bottleneck
from stackmeter.analysis.evidence import Evidence
from stackmeter.analysis.results import Cell, RunWarning
from stackmeter.analysis.sources import MEASURED
from stackmeter.analysis.timings import RESOLUTION_TICKS
from stackmeter.analysis.trials import Run, at_level, grouped, valid
from stackmeter.report.warnings.building import at_levels, in_run, places_of, warning_at
from stackmeter.report.wording.phrases import GENERATORS, listed, more_cores, more_generator
from stackmeter.store.records import Environment, Trial

CONCURRENCY_REACHED = 0.8  # of the users
SHORTEST_TRIAL_SECONDS = 0.05


def generator_bound(
    run: Run, plans: Sequence[Evidence], trials: Sequence[Trial]
) -> Iterator[RunWarning]:
    checks = [t for e in plans if e.standing != MEASURED for t in e.standing.among(e.trials)]
    for bound in _where(bottleneck.generator_was_limit, run, [*trials, *checks]):
        (plan, target, _), *_ = places = places_of(run, bound)
        if (load := bottleneck.worker_load(bound)) is None:
            busy = f"{bottleneck.generator_cores(bound):.2f} cores"
        else:
            busy = f"{load:.0%} of a worker's cores"
        generator = GENERATORS[bound[0].generator]
        cause = f"{generator} was the limit there, so the server may be faster than it reads."
        remedy = more_generator(run, plan)
        made_good = generator == "JMeter" and plan in _answered_by_wrk(plans)
        if made_good:
            cause = "It was the limit there, so the answer is that of the cross-check with wrk."
            remedy = "Go by the cross-check with wrk; JMeter's rates there are lower bounds."
        elif generator == "JMeter" and (obstacle := run.manifest.not_cross_checked.get(plan)):
            cause += f" There is no cross-check: {obstacle}."
        symptom = f"{generator} kept {busy} busy loading {target} on {plan} {at_levels(places)}."
        yield warning_at(places, "generator-bound", symptom, cause, remedy, is_note=made_good)


def database_bound(run: Run, trials: Sequence[Trial]) -> Iterator[RunWarning]:
    for bound in _where(bottleneck.database_was_limit, run, trials):
        (plan, target, _), *_ = places = places_of(run, bound)
        yield warning_at(
            places,
            "database-bound",
            f"The database used more CPU than {target} on {plan} {at_levels(places)}: "
            f"{bottleneck.database_cores(bound):.2f} cores.",
            "It shares the targets' cores, so the rate says more about it than about the stack.",
            more_cores(run, "targets"),
        )


def concurrency_not_reached(
    run: Run, plans: Sequence[Evidence], cells: Sequence[Cell]
) -> Iterator[RunWarning]:
    key = run.options.key
    short = [
        (cell.concurrency / cell.level.users, cell.level.users, cell)
        for cell in cells
        if cell.level
        and cell.level.users
        and cell.concurrency
        and not run.plan(cell.plan).pauses
        and cell.concurrency < CONCURRENCY_REACHED * cell.level.users
    ]

    def is_explained(found: tuple[float, int, Cell]) -> bool:
        """wrk keeps every user busy, and a busy JMeter has a warning of its own."""
        return found[2].generator_bound or found[2].plan in _answered_by_wrk(plans)

    for explained, alike in grouped(short, is_explained).items():
        _, users, worst = min(alike, key=lambda found: found[0])
        places = [cell for _, _, cell in alike]
        yield warning_at(
            places,
            "concurrency-not-reached",
            f"Fewer requests were in flight than there were users on "
            f"{listed(cell.plan for cell in places)} {at_levels(places)}: as few as "
            f"{worst.concurrency} of {users}, for {worst.target} on {worst.plan}.",
            "Some users had finished before others began, or were waiting for JMeter, so its "
            "load was lighter than the number of users suggests.",
            more_generator(run, worst.plan)
            if worst.generator_bound
            else f"Raise {key('requests')} so that each user sends many.",
            is_note=explained,
        )


def below_clock_resolution(
    run: Run, cells: Sequence[Cell], trials: Sequence[Trial]
) -> Iterator[RunWarning]:
    key = run.options.key
    trials = [trial for trial in trials if trial.tick_ms >= 1]
    coarse = {trial.plan for trial in trials}
    quick = [
        cell
        for cell in cells
        if cell.plan in coarse
        and (median := cell.latency_ms.p50) is not None
        and median < RESOLUTION_TICKS
    ]
    if quick:
        yield warning_at(
            quick,
            "below-clock-resolution",
            f"{in_run(run)}Most requests took under {RESOLUTION_TICKS} ms on "
            f"{listed(cell.plan for cell in quick)} {at_levels(quick)}.",
            "JMeter records whole milliseconds, so those latencies are coarse.",
            "Rely on the mean there, not on percentiles.",
        )
    alike = grouped(valid(trials), lambda t: (t.plan, t.target, t.level)).values()
    brief = places_of(
        run, (own[0] for own in alike if fmean(t.seconds for t in own) < SHORTEST_TRIAL_SECONDS)
    )
    if brief:
        yield warning_at(
            brief,
            "below-clock-resolution",
            f"{in_run(run)}Trials lasted under {SHORTEST_TRIAL_SECONDS * 1000:g} ms on "
            f"{listed(cell.plan for cell in brief)} {at_levels(brief)}.",
            "JMeter records whole milliseconds, so those rates are coarse.",
            f"Raise {key('requests')}.",
        )


def _answered_by_wrk(plans: Sequence[Evidence]) -> set[str]:
    return {each.plan.name for each in plans if each.standing.generator == "wrk"}


def _where(
    was_limit: Callable[[Sequence[Trial], Environment], bool],
    run: Run,
    trials: Sequence[Trial],
) -> Iterator[list[Trial]]:
    """For each plan, target and generator, the trials of the levels at which the test holds."""
    for own in grouped(trials, lambda t: (t.plan, t.target, t.kind)).values():
        levels = [
            level for level in at_level(own).values() if was_limit(level, run.manifest.environment)
        ]
        if levels:
            yield [trial for level in levels for trial in level]
