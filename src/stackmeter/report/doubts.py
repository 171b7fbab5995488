"""Gather warnings of one kind, so that their cause and remedy are read once."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from stackmeter.analysis.results import RunWarning


@dataclass(frozen=True)
class Doubt:
    code: str
    symptoms: list[str]
    cause: str
    remedy: str

    @property
    def title(self) -> str:
        return self.code.replace("-", " ").capitalize()


def doubts(warnings: Iterable[RunWarning]) -> list[Doubt]:
    groups: defaultdict[tuple[str, str, str], list[str]] = defaultdict(list)
    for warning in warnings:
        groups[warning.code, warning.cause, warning.remedy].append(_placed(warning))
    return [
        Doubt(code, list(dict.fromkeys(symptoms)), cause, remedy)
        for (code, cause, remedy), symptoms in groups.items()
    ]


def _placed(warning: RunWarning) -> str:
    """The symptom, with the plan and target that it is about if it does not name them."""
    unnamed = [n for n in (warning.plan, warning.target) if n and n not in warning.symptom]
    return f"{', '.join(unnamed)}: {warning.symptom}" if unnamed else warning.symptom
