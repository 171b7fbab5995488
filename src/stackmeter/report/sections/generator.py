"""The load generator's part: whose figures the answer gives, and JMeter's own trials."""

from dataclasses import replace

from stackmeter.analysis.results import Cell, Resources
from stackmeter.report import figures
from stackmeter.report.blocks import Entry, Panel, Table, TargetName
from stackmeter.report.bounds import shown_ratio
from stackmeter.report.charts.cell_figures import cell_chart
from stackmeter.report.charts.chart import from_zero
from stackmeter.report.plan_view import PlanView, row_of
from stackmeter.report.sections.layout import failed_entry, on_intervals, plan_panel
from stackmeter.report.sections.throughput import jmeter_rate, trial_rates
from stackmeter.report.wording.endurance import endurance_notes
from stackmeter.report.wording.phrases import listed

_COUNTS = ["Trials", "Failed", "Seconds a trial", "Most in flight", "Target CPU", "JMeter CPU"]


def generator_notes(plan: PlanView) -> list[str]:
    """For under the answer: whose figures it gives, and why any is only a lower bound."""
    notes, by_wrk = [*endurance_notes(plan.results, plan.name)], plan.source.generator == "wrk"
    if by_wrk:
        why = "As a check on JMeter,"
        if limited := [total.target for total in plan.totals if total.generator_bound]:
            # Without names, several plans can share the note.
            whom = "every server" if plan.results.run.plans[1:] else listed(limited)
            why = f"JMeter could not keep {whom} busy, so"
        notes.append(f"{why} the lighter load generator wrk sent the same requests.")
    if any(each.is_understated for each in plan.overall) and plan.levels and not plan.failing:
        notes.append(
            "With one user, JMeter's own work is much of every response time, so the servers "
            "differ by more than the ratios show."
        )
    elif bounded := [t.target for t in plan.totals if plan.held_back(t) and not plan.failure(t)]:
        generator = "wrk too" if by_wrk else "JMeter"
        note = f"{generator} was the limit for {listed(bounded)}, which may be faster than shown."
        if not by_wrk and (obstacle := plan.results.run.not_cross_checked.get(plan.name)):
            note += f" There was no cross-check with the lighter generator wrk, because {obstacle}."
        notes.append(note)
    return notes


def jmeter_panels(plan: PlanView) -> list[Panel]:
    """Folded. Where the answer rests on other trials, it has JMeter's rates and ratios too."""
    if not plan.levels:
        return []
    compared = bool(plan.cross_checks)
    rows: list[list[Entry]] = [
        [
            plan.level_name(cell.level),
            TargetName(cell.target),
            *(_speed(plan, cell) if compared else []),
            figures.whole(cell.trials),
            failed_entry(cell),
            seconds_per_trial(cell),
            figures.whole(cell.concurrency),
            *map(_busy, (cell.target_usage, cell.generator_usage)),
        ]
        for cell in plan.cells + plan.totals * (len(plan.levels) > 1)
    ]
    speeds = ["Requests a second", "Ratio"] * compared
    table = Table(["Level", "Target", *speeds, *_COUNTS], rows, text_columns=2)
    title, caption, spec = "Trials and CPU use", "For CPU, 100% is one core.", None
    if compared:
        title, doubt = _doubt(plan)
        caption = f"{doubt} {caption}"
    if compared and len(plan.levels) > 1:
        rates, axis = [jmeter_rate(plan, cell) for cell in plan.cells], from_zero(speeds[0])
        spec = cell_chart(plan, rates, axis, trials=trial_rates(plan), limit="JMeter")
        caption += on_intervals(plan, rates, "each small dot is a trial")
    panel = plan_panel(plan, "jmeter-throughput", title, caption, spec, table)
    return [replace(panel, folded=True, saved=False)]


def seconds_per_trial(cell: Cell) -> str:
    return figures.number(cell.seconds / cell.trials if cell.seconds and cell.trials else None)


def _doubt(plan: PlanView) -> tuple[str, str]:
    """A title, and why these figures may contradict the answer."""
    if plan.source.unbroken:
        return (
            "JMeter's short trials, which the answer does not rest on",
            "They give a server rests, so they may disagree with unbroken load. Go by that.",
        )
    if any(total.generator_bound for total in plan.totals):
        return (
            "JMeter's own trials, which it held back",
            "JMeter was the limit, so these may even have another winner than wrk's. Go by wrk's.",
        )
    return (
        "JMeter's own trials, which the answer does not rest on",
        "JMeter's own work is part of these figures, so they may differ from wrk's. Go by wrk's.",
    )


def _speed(plan: PlanView, cell: Cell) -> list[Entry]:
    rate, row = jmeter_rate(plan, cell), row_of(plan.by_jmeter, cell)
    ratio = shown_ratio(row) if row and plan.is_sound(row) else ""
    return [figures.estimate(rate.figure).bounded(rate.bound), ratio]


def _busy(usage: Resources | None) -> str:
    return figures.UNKNOWN if not usage or usage.cores_busy is None else f"{usage.cores_busy:.0%}"
