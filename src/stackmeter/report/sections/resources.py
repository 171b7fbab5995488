"""What a plan cost each target in CPU time and memory."""

from stackmeter.analysis.memory import typical_growth
from stackmeter.analysis.results import Cell, Estimate, Resources
from stackmeter.report import figures
from stackmeter.report.blocks import CHART_KEY, Entry, Noted, Panel, Table, TargetName
from stackmeter.report.charts.chart import Chart
from stackmeter.report.charts.memory import memory_chart
from stackmeter.report.failing import mostly_failed
from stackmeter.report.plan_view import PlanView
from stackmeter.report.sections.layout import marked
from stackmeter.report.wording.phrases import GENERATORS, listed
from stackmeter.slug import slug

_IDLE_CORES = 0.02


def resource_panels(plan: PlanView) -> list[Panel]:
    """None for a plan whose targets were all given by URL, and so could not be watched."""
    totals = {total.target: total for total in plan.totals if total.target_usage}
    if not totals:
        return []
    used = {name: plan.checked(total) or total for name, total in totals.items()}
    usual, has_database = _usual_peaks(plan), any(map(_used_its_database, used.values()))

    def row(name: str, cell: Cell) -> list[Entry]:
        peak = usual.get(name) or (cell.target_usage and cell.target_usage.peak_bytes)
        others = [_cpu(cell.database_usage)] * has_database
        others.append(figures.Rounded(figures.number(peak / 1e6 if peak else None)))
        hidden = mostly_failed(totals[name])
        cpu = marked(plan, totals[name], Noted(_cpu(cell.target_usage)))
        return [TargetName(name), cpu, *(figures.UNKNOWN if hidden else each for each in others)]

    caption = (
        "Of all the target's processes; lower is better. Memory is "
        f"{'the peak of a typical trial' if usual else 'the highest peak of any trial'}."
    )
    if idle := [name for name, cell in used.items() if cell.generator_bound]:
        caption += (
            f" {GENERATORS[plan.source.generator]} did not keep {listed(idle)} busy, and an idle "
            "server spends CPU time waiting for work."
        )
    database = ["Database CPU ms a request"] * has_database
    table = Table(
        ["Target", "CPU ms a request", *database, "Memory MB"], [row(*e) for e in used.items()]
    )
    name = f"{slug(plan.name)}_cpu-and-memory"
    return [Panel("CPU time and memory" + plan.mark, caption, table=table, wide=True, name=name)]


def growth_panels(plan: PlanView) -> list[Panel]:
    """Only where a leak is in question: one was seen or is gated, or no baseline could show one."""
    results = plan.results
    seen = any(each.code == "memory-leak" and plan.name in each.plans for each in results.warnings)
    if not (seen or len(plan.targets) == 1 or any(c.metric == "memory" for c in results.gate)):
        return []
    courses = [course for course in results.memory if course.plan == plan.name]
    rows: list[list[Entry]] = []
    for target in plan.targets:
        if growth := typical_growth(course for course in courses if course.target == target):
            gained = max(growth.size, 0)
            sizes = map(figures.number, (gained / 1e6, gained / growth.requests / 1e3))
            rows.append([TargetName(target), *sizes, figures.whole(growth.requests)])
    if not rows:
        return []
    title = "Memory against requests served"
    caption = (
        f"Growth after warm-up, in each target's median start. {CHART_KEY} each line is one start. "
        "A leak keeps climbing. A step may only be a heavier load, or a heap that was enlarged."
    )
    name, spec = f"{slug(plan.name)}_memory-by-requests", memory_chart(courses, plan.palette)
    table = Table(["Target", "Growth MB", "kB a request", "Requests"], rows)
    return [Panel(title, caption, Chart(name, plan.titled(title), spec), table, wide=True)]


def _usual_peaks(plan: PlanView) -> dict[str, float]:
    """The figures behind the ratios of memory, so that the page has only one for each target."""
    return {
        name: value
        for row in plan.results.metrics
        if (row.plan, row.metric, row.level) == (plan.name, "memory", None)
        for name, value in ((row.baseline, row.baseline_value), (row.target, row.target_value))
        if value
    }


def _used_its_database(cell: Cell) -> bool:
    """A target has its database for every plan, and in some it only idles."""
    return bool(cell.database_usage and (cell.database_usage.cores_busy or 0) > _IDLE_CORES)


def _cpu(usage: Resources | None) -> figures.Rounded:
    return figures.estimate(
        figures.useful(usage.cpu_ms_per_request if usage else Estimate(value=None))
    )
