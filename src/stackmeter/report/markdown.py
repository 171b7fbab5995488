"""`summary.md`: the answer, short enough for a pull request."""

import re

from stackmeter.analysis.results import Results, StudyResult
from stackmeter.report import figures
from stackmeter.report.answers import answer, common_notes, shortfall
from stackmeter.report.blocks import Entry, Opening, Table
from stackmeter.report.gate import gate_view, limits_table
from stackmeter.report.loads import plan_views
from stackmeter.report.opening import opening_of, uncovered
from stackmeter.report.plan_view import PlanView, report_title
from stackmeter.report.sections.study import claims_table, outcome_counts, stand_ins, study_heading
from stackmeter.report.text import one_line
from stackmeter.report.units import PER_SECOND
from stackmeter.report.warning_groups import raised, warning_groups

# Markup, and what GitHub turns into a link, a mention, an emoji or mathematics.
_ACTIVE = re.compile(r"[\\`*_\[\]<>|~&#!$]|^[-+=]|:(?=\S)|(?<=www)\.")


def summary_markdown(results: Results) -> str:
    opening = opening_of(results, plan_views(results))
    plans = uncovered(plan_views(results), opening)
    blocks = [f"## {_plain(opening.title if opening else report_title(results))}"]
    if missing := shortfall(results):
        blocks.append(f"**Incomplete.** {_plain(missing)}")
    if results.gate:
        blocks += _gate(results)
    if opening:
        blocks += _opening(opening)
    if plans:
        common = common_notes(plans)
        blocks.append("\n".join(_answer(plan, common) for plan in plans))
        blocks += [_plain(" ".join(common))] * bool(common)
    if measured := [plan for plan in plans if plan.totals]:
        if by_throughput := [plan for plan in measured if not plan.table()]:
            blocks.append(_throughput_table(by_throughput))
        blocks += [_table(table) for plan in measured if (table := plan.table())]
        blocks.append("Brackets hold 95% intervals. Failed requests are not throughput.")
        if checked := [plan for plan in measured if plan.cross_checks]:
            timed = all(p.timed(t) is not t for p in checked for t in p.totals if not p.failure(t))
            theirs = "failures" if timed else "latency and the failures"
            blocks.append(f"In a marked row, the {theirs} are those of JMeter's short trials.")
    if results.study:
        blocks += _study(results.study, stand_ins(results))
    if warnings := [
        f"- **{_plain(group.title)}.** {_plain(' '.join([*group.symptoms, group.explanation]))}"
        for group in warning_groups(raised(results))
    ]:
        blocks += ["### Warnings", "\n".join(warnings)]
    # An indented block, which no text inside it can close.
    blocks += ["To repeat it:", f"    {one_line(results.run.command)}"]
    return "\n\n".join(blocks) + "\n"


def _gate(results: Results) -> list[str]:
    gate, table = gate_view(results), limits_table(results)
    findings = "\n".join(f"- {_plain(finding)}" for finding in gate.findings)
    blocks = [
        f"**{_plain(gate.headline)}**",
        findings,
        _plain(gate.advice),
        _table(table) if table else "",
    ]
    return [block for block in blocks if block]


def _opening(opening: Opening) -> list[str]:
    findings = [f"**{_plain(finding)}**" for finding in opening.findings]
    return [*findings, *map(_table, opening.tables), *map(_plain, [opening.key, *opening.notes])]


def _answer(plan: PlanView, common: list[str]) -> str:
    found = answer(plan)
    details = " ".join(found.failures + [n for n in found.notes if n not in common])
    line = f"- **{_plain(found.sentence.strip())}** {_plain(details)}".rstrip()
    return "\n".join([line, *(f"  - {_plain(reason)}" for reason in found.why)])


def _throughput_table(plans: list[PlanView]) -> str:
    rows: list[list[Entry]] = [
        [
            plan.title + plan.mark,
            total.target,
            plan.speed(total, PER_SECOND),
            figures.milliseconds(plan.time(total, "p99")),
            figures.whole(total.failed),
            *plan.ratio_and_verdict(total),
        ]
        for plan in plans
        for total in plan.totals
    ]
    headings = ["Plan", "Target", "Requests a second", "p99 ms", "Failed", "Ratio", "Verdict"]
    return _table(Table(headings, rows), "|---|---|--:|--:|--:|--:|---|")


def _table(table: Table, rule: str = "") -> str:
    rows = [table.headings, *table.rows]
    lines = [f"| {' | '.join(_plain(str(entry)) for entry in row)} |" for row in rows]
    lines.insert(1, rule or "|---" * len(table.headings) + "|")
    return "\n".join(lines)


def _study(study: StudyResult, servers: str) -> list[str]:
    table = claims_table(study)
    counts = " ".join(filter(None, [outcome_counts(study), servers, *study.scale]))
    blocks = [f"### {_plain(study_heading(study))}", _plain(counts)]
    return [*blocks, _table(table)] if table.rows else blocks


def _plain(text: str) -> str:
    escaped = _ACTIVE.sub(lambda match: f"\\{match[0]}", one_line(text))
    # A backslash does not stop a mention, but an invisible joiner does.
    return escaped.replace("@", "@\N{WORD JOINER}")
