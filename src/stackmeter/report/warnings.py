"""Gather warnings of one kind, so that their remedy is read once."""

from collections.abc import Iterable
from dataclasses import dataclass

from stackmeter.analysis.results import RunWarning
from stackmeter.analysis.trials import grouped

INCOMPLETE = "incomplete"  # left out here, because it heads every output


@dataclass(frozen=True)
class WarningGroup:
    title: str
    symptoms: list[str]
    explanation: str  # the causes, then the remedies


def warning_groups(warnings: Iterable[RunWarning]) -> list[WarningGroup]:
    return [
        WarningGroup(
            title=code.replace("-", " ").capitalize(),
            symptoms=list(dict.fromkeys(each.symptom for each in alike)),
            explanation=" ".join(
                dict.fromkeys([each.cause for each in alike] + [each.remedy for each in alike])
            ),
        )
        for code, alike in grouped(warnings, lambda warning: warning.code).items()
        if code != INCOMPLETE
    ]
