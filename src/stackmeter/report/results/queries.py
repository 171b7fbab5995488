"""The rows of `explanations` that count statements, and their sentences."""

from collections.abc import Sequence

from stackmeter.analysis.queries import Count, compare_statements
from stackmeter.analysis.results import Explanation
from stackmeter.report.text import label_shown, shortened
from stackmeter.store.profiles import Profile

_MOST_NAMED = 2
_LONGEST_NAMED = 200  # characters of a statement


def query_rows(baseline: Profile, target: Profile, who: str = "") -> list[Explanation]:
    """One for each label, and one for each statement that it runs more often or less.

    `who` begins each sentence, where it must say which target is meant.
    """
    if not (baseline.statements and target.statements):
        return []
    counts = compare_statements(baseline.statements, target.statements)
    counts.sort(key=lambda each: -abs(each.target - each.baseline))
    changed = [c for c in counts if c.statement and c.verdict in ("worse", "better")]
    return [
        Explanation(
            plan=target.plan,
            baseline=baseline.target,
            target=target.target,
            kind="query" if each.statement else "queries",
            name=each.statement or each.label,
            label=each.label,
            baseline_value=each.baseline,
            target_value=each.target,
            change=each.change,
            verdict=each.verdict,
            message="" if each.statement else _sentence(each, changed, who),
        )
        for each in counts
        if each.statement is None or each in changed
    ]


def _sentence(total: Count, changed: Sequence[Count], who: str) -> str:
    grown = [each for each in changed if each.label == total.label and each.verdict == "worse"]
    trend = {"worse": "up from", "better": "down from"}.get(total.verdict)
    if not (trend or grown):
        return ""
    before = f"{trend or 'against'} {_number(total.baseline)}"
    if total.baseline == total.target:
        before = "as before"
    made = f"{_number(total.target)} {'query' if total.target == 1 else 'queries'}"
    average = " on average" if total.varies else ""
    named = [_named(each) for each in grown[:_MOST_NAMED]]
    named += [f"and {len(grown) - _MOST_NAMED} more."] if grown[_MOST_NAMED:] else []
    finding = f"{who}{label_shown(total.label)} makes {made}{average}, {before}."
    return f"{finding} {'; '.join(named)}".rstrip()


def _named(count: Count) -> str:
    text = shortened(count.statement or "", _LONGEST_NAMED)
    if not count.baseline:
        return f"New: {text}"
    return f"Run {_number(count.target)} times, up from {_number(count.baseline)}: {text}"


def _number(count: float) -> str:
    return f"{count:,.1f}".removesuffix(".0")
