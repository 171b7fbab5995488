"""Gather warnings of one kind, so that their remedy is read once."""

from collections.abc import Iterable
from dataclasses import dataclass

from stackmeter.analysis.results import Results, RunWarning
from stackmeter.analysis.trials import grouped
from stackmeter.report.gate import gate_view
from stackmeter.store.records import INCOMPLETE

FAILURES = "failures"
# The other codes say enough as they are.
_TITLES = {
    "generator-bound": "The load generator was the limit",
    "generator-behind": "The load generator fell behind",
    "database-bound": "The database was the limit",
    "concurrency-not-reached": "Fewer requests at once than users",
    "below-clock-resolution": "Too quick for JMeter's clock",
    "not-warm": "Not warmed up",
    "not-gated": "A new JMeter for each trial",
    "not-interleaved": "Not measured side by side",
    "paced": "The plan set the rate",
    "usage-unknown": "CPU time unknown",
}


@dataclass(frozen=True)
class WarningGroup:
    title: str
    symptoms: list[str]
    cause: str
    remedy: str

    @property
    def explanation(self) -> str:
        return f"{self.cause} {self.remedy}"


def raised(results: Results) -> list[RunWarning]:
    """Those that change the conclusion, less any that the answers already give in full."""
    measured = {total.plan for total in results.totals}
    of_the_gate = gate_view(results).findings if results.gate else []

    def is_in_an_answer(each: RunWarning) -> bool:
        if each.code == FAILURES:
            return bool(measured) and measured.issuperset(each.plans)
        return any(each.symptom in finding for finding in of_the_gate)

    return [
        each
        for each in results.warnings
        if each.severity == "warning" and each.code != INCOMPLETE and not is_in_an_answer(each)
    ]


def note_groups(results: Results) -> list[WarningGroup]:
    """What has a warning gets no note as well, which would say that it changes no answer."""
    warned = {each.code for each in results.warnings if each.severity == "warning"}
    return warning_groups(each for each in results.warnings if each.code not in warned)


def warning_groups(warnings: Iterable[RunWarning]) -> list[WarningGroup]:
    return [
        WarningGroup(
            title=_TITLES.get(code) or code.replace("-", " ").capitalize(),
            symptoms=list(dict.fromkeys(each.symptom for each in alike)),
            cause=" ".join(dict.fromkeys(each.cause for each in alike)),
            remedy=" ".join(dict.fromkeys(each.remedy for each in alike)),
        )
        for code, alike in grouped(warnings, lambda warning: warning.code).items()
    ]
