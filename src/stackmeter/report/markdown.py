"""`summary.md`: the answer, short enough for a pull request."""

import re

from stackmeter.analysis.results import Results, StudyResult
from stackmeter.report import figures
from stackmeter.report.answers import answer, shortfall
from stackmeter.report.blocks import Table
from stackmeter.report.doubts import doubts
from stackmeter.report.headlines import headline_table
from stackmeter.report.plan_view import PlanView, plan_views, subjects
from stackmeter.report.sections.study import claims_table, study_heading, tally
from stackmeter.report.text import heading, printable

# Markup, and what GitHub turns into a link, a mention, an emoji or mathematics.
_ACTIVE = re.compile(r"[\\`*_\[\]<>|~&#!$]|^[-+=]|:(?=\S)|(?<=www)\.")


def summary_markdown(results: Results) -> str:
    plans = plan_views(results)
    blocks = [f"## {_plain(heading(subjects(results)))}"]
    if missing := shortfall(results):
        blocks.append(f"**Incomplete.** {missing}")
    if results.gate:
        failed = [f"- {_plain(check.message)}" for check in results.gate if not check.passed]
        blocks += (
            ["**The gate failed.**", "\n".join(failed)] if failed else ["**The gate passed.**"]
        )
    blocks.append("\n".join(_finding(plan) for plan in plans))
    if measured := [plan for plan in plans if plan.totals]:
        if by_throughput := [plan for plan in measured if plan.measure == "throughput"]:
            blocks.append(_throughput_table(by_throughput))
        blocks += [_table(headline_table(p)) for p in measured if p.measure != "throughput"]
        blocks.append("Brackets hold 95% intervals. Failed requests are not throughput.")
    if results.study:
        blocks += _study(results.study)
    if warnings := [
        f"- **{_plain(doubt.title)}.** {_plain(' '.join([*doubt.symptoms, doubt.explanation]))}"
        for doubt in doubts(results.warnings)
    ]:
        blocks += ["### Warnings", "\n".join(warnings)]
    # An indented block, which no text inside it can close.
    blocks += ["To repeat it:", f"    {printable(results.run.command)}"]
    return "\n\n".join(blocks) + "\n"


def _finding(plan: PlanView) -> str:
    found = answer(plan)
    return f"- **{_plain(found.sentence.strip())}** {_plain(' '.join(found.notes))}".rstrip()


def _throughput_table(plans: list[PlanView]) -> str:
    lines = [
        "| Plan | Target | Requests a second | p99 ms | Failed | Ratio | Verdict |",
        "|---|---|--:|--:|--:|--:|---|",
    ]
    for plan in plans:
        for total in plan.totals:
            comparison = plan.comparison(total)
            fields = [
                _plain(plan.name),
                _plain(total.target),
                str(figures.estimate(total.throughput)),
                figures.whole(total.latency_ms.p99),
                figures.whole(total.failed),
                str(figures.ratio(comparison.ratio)) if comparison else "",
                plan.standing(total),
            ]
            lines.append(f"| {' | '.join(fields)} |")
    return "\n".join(lines)


def _table(table: Table) -> str:
    rows = [table.headings, *table.rows]
    lines = [f"| {' | '.join(_plain(str(entry)) for entry in row)} |" for row in rows]
    lines.insert(1, "|---" * len(table.headings) + "|")
    return "\n".join(lines)


def _study(study: StudyResult) -> list[str]:
    table = claims_table(study)
    blocks = [f"### {_plain(study_heading(study))}", _plain(" ".join([tally(study), *study.scale]))]
    return [*blocks, _table(table)] if table.rows else blocks


def _plain(text: str) -> str:
    escaped = _ACTIVE.sub(lambda match: f"\\{match[0]}", printable(text))
    # A backslash does not stop a mention, but an invisible joiner does.
    return escaped.replace("@", "@\N{WORD JOINER}")
