"""Warnings that a rate was not offered as asked, or not achieved."""

from collections.abc import Iterator, Sequence

from stackmeter.analysis.results import CapacityResult, Cell, RunWarning
from stackmeter.analysis.trials import Run, grouped, whose
from stackmeter.report.warnings.building import at_levels, warning, warning_at
from stackmeter.report.wording.phrases import more_generator
from stackmeter.store.records import LATE_MS

LATE_SHARE = 0.01  # fewer cannot move a 99th percentile
KEPT_UP = 0.95  # of the rate offered
_LOWER_RATE = "Ask for a lower rate."


def generator_behind(run: Run, cells: Sequence[Cell]) -> Iterator[RunWarning]:
    max_users = {plan.name: plan.max_users or 0 for plan in run.manifest.plans}
    for (plan, target), own in grouped(filter(_behind, cells), whose).items():
        figures = [cell.arrivals for cell in own if cell.arrivals]
        late, due = sum(each.late for each in figures), sum(each.due for each in figures)
        unsent = sum(each.unsent for each in figures)
        # With every user waiting for an answer, nobody is left to send.
        users_ran_out = any((cell.concurrency or 0) >= max_users[plan] for cell in own)
        yield warning_at(
            own,
            "generator-behind",
            f"The generator fell behind its schedule for {target} on {plan} {at_levels(own)}: "
            f"{late:,} of {due:,} arrivals were sent over {LATE_MS} ms late, by up to "
            f"{max(each.worst_late_ms for each in figures):,} ms"
            + (f", and {unsent:,} were never sent." if unsent else "."),
            (
                f"All {max_users[plan]:,} of its users were waiting for answers."
                if users_ran_out
                else "It was short of CPU time, or the machine stalled."
            )
            + " The latencies include that wait.",
            _LOWER_RATE if any(map(_fell_short, own)) else _to_keep_up(run, plan, users_ran_out),
        )


def _to_keep_up(run: Run, plan: str, users_ran_out: bool) -> str:
    return f"Raise {run.options.key('max-users')}." if users_ran_out else more_generator(run, plan)


def rate_not_reached(run: Run, cells: Sequence[Cell]) -> Iterator[RunWarning]:
    key = run.options.key
    for (plan, target), own in grouped(filter(_fell_short, cells), whose).items():
        lowest = next(cell.arrivals for cell in own if cell.arrivals)
        yield warning_at(
            own,
            "rate-not-reached",
            f"{target} did not keep up on {plan} {at_levels(own)}: it achieved "
            f"{round(lowest.achieved or 0, 1):g} of {lowest.offered:g}.",
            f"Requests failed, or queued up so that the latencies grow with {key('duration')}.",
            _LOWER_RATE,
        )


def capacity_not_reached(run: Run, capacities: Sequence[CapacityResult]) -> Iterator[RunWarning]:
    for each in capacities:
        if each.at_least:
            yield warning(
                "capacity-not-reached",
                f"The capacity of {each.target} on {each.plan} may be higher than it reads.",
                *_why_at_least(run, each),
                plans=[each.plan],
                targets=[each.target],
            )


def _why_at_least(run: Run, capacity: CapacityResult) -> tuple[str, str]:
    trials = run.trials_of(capacity.plan)
    if any(trial.probe and trial.probe.generator_gave_out for trial in trials):
        return "The generator gave out before the target did.", more_generator(run, capacity.plan)
    return "The search reached its max-rate.", "Raise max-rate."


def _behind(cell: Cell) -> bool:
    figures = cell.arrivals
    return figures is not None and (figures.unsent > 0 or figures.late > LATE_SHARE * figures.due)


def _fell_short(cell: Cell) -> bool:
    figures = cell.arrivals
    if figures is None or figures.achieved is None:
        return False
    return figures.achieved < KEPT_UP * figures.offered
