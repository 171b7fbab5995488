"""The gate for CI: each target's faults, and each limit on each label, the gravest first."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

from stackmeter.analysis.comparisons import Comparison
from stackmeter.analysis.judge import Check, Decision, decide
from stackmeter.analysis.results import GateOutcome, Role

GRAVITY: tuple[GateOutcome | None, ...] = ("failed", "undecided", "passed")
_ORDER: tuple[Role | None, ...] = ("cause", "unknown", None, "victim")


def gravest(outcomes: Iterable[GateOutcome]) -> GateOutcome:
    return min(outcomes, key=GRAVITY.index, default="passed")


def is_one_user(comparison: Comparison) -> bool:
    return comparison.level is not None and comparison.level.users == 1


@dataclass(frozen=True)
class Culprits:
    """The labels of one target that became slower, as against those that only wait behind them.

    With one user there is no queue, so a label that is slower then is slower in itself.
    """

    alone: dict[str, Comparison]  # each label's mean time with one user
    causes: list[str]  # the most slowed first

    @classmethod
    def among(cls, decisions: Iterable[Decision], margin: float) -> Self:
        means = (each.comparison for each in decisions if each.comparison.metric.name == "mean")
        alone = {
            mean.label: part
            for mean in means
            for part in mean.parts
            if mean.label is not None and is_one_user(part) and part.cost
        }
        slower = [
            d.comparison for d in decide(list(alone.values()), margin) if d.verdict == "worse"
        ]
        return cls(alone, [str(each.label) for each in sorted(slower, key=_cost, reverse=True)])

    def role(self, check: Check) -> Role | None:
        label, broken = check.whole.label, check.part
        if label is None or check.outcome != "failed":
            return None
        if label in self.causes or is_one_user(broken):
            return "cause"
        own = self.alone[label].cost if label in self.alone else None
        if not (own and self.causes):
            return "unknown"
        ceiling = min(_cost(broken), _cost(self.alone[self.causes[0]]))
        return "victim" if own.mean + own.half_width() < ceiling else "unknown"

    def rank(self, check: Check) -> tuple[int, int, float, float]:
        """Causes go by what one user sees, since a queue can make a small one look the worst."""
        role, cost = self.role(check), check.part.cost
        alone = self.alone.get(check.whole.label or "") if role == "cause" else None
        excess = cost.mean - cost.half_width() - check.limit.cost if cost else -math.inf
        return GRAVITY.index(check.outcome), _ORDER.index(role), -_cost(alone), -excess


def _cost(comparison: Comparison | None) -> float:
    return comparison.cost.mean if comparison and comparison.cost else 0


def checks_in(decisions: Sequence[Decision]) -> list[Check]:
    return [check for decision in decisions for check in decision.checks]
