"""The rounds that a run has planned, and those that each plan's next start is to hold."""

from collections.abc import Iterator, Sequence

from stackmeter.analysis.precision import plan_precision
from stackmeter.config.loads import AnyLevel
from stackmeter.measuring.schedule import first_starts, next_start
from stackmeter.measuring.slots import Slot, filled_slots
from stackmeter.store.records import Manifest, PlanRecord, Trial


class Agenda:
    """It is worked out from the records alone, so that a resumed run finds its own place."""

    def __init__(self, manifest: Manifest, trials: Sequence[Trial]) -> None:
        """Both arguments grow as the run goes on."""
        self._manifest = manifest
        self._trials = trials
        self._plans = {plan.name: plan for plan in manifest.plans}
        self._planned = {name: self._planned_so_far(plan) for name, plan in self._plans.items()}
        filled = filled_slots(trials)
        self._waiting = {
            name: [rounds for rounds in starts if not filled.issuperset(self._slots(name, rounds))]
            for name, starts in self._planned.items()
        }

    @property
    def slots(self) -> set[Slot]:
        """All that are planned, filled or not."""
        return {
            slot
            for name, starts in self._planned.items()
            for rounds in starts
            for slot in self._slots(name, rounds)
        }

    @property
    def fulfilled(self) -> bool:
        return self.slots <= filled_slots(self._trials)

    @property
    def visits_waiting(self) -> int:
        return sum(map(len, self._waiting.values()))

    def take_next(self) -> dict[str, range]:
        """The next start's rounds, by plan. Empty when none are waiting."""
        return {name: waiting.pop(0) for name, waiting in self._waiting.items() if waiting}

    def extend(self, seconds_left: float) -> None:
        """Give one more start to the least precise plans that there is time for."""
        widths = {name: self._width(self._plans[name]) for name in self._waiting}
        for name in sorted(widths, key=lambda name: -widths[name]):
            cost = self._visit_seconds(name)
            if widths[name] > self._manifest.settings.precision and cost < seconds_left:
                seconds_left -= cost
                rounds = next_start(self._planned[name][-1])
                self._planned[name].append(rounds)
                self._waiting[name].append(rounds)

    def give_up(self, plan: str) -> None:
        """Its rounds stay planned, and so the run stays incomplete."""
        del self._waiting[plan]

    def holds(self, plan: str) -> bool:
        return plan in self._waiting

    def _planned_so_far(self, plan: PlanRecord) -> list[range]:
        starts = first_starts(plan.rounds, self._manifest.settings.starts)
        reached = max((t.round or 0 for t in self._trials if t.plan == plan.name), default=0)
        while starts[-1].stop <= reached:
            starts.append(next_start(starts[-1]))
        return starts

    def _slots(self, plan: str, rounds: range) -> Iterator[Slot]:
        levels: Sequence[AnyLevel | None] = self._plans[plan].levels
        for level in levels or [None]:  # a search has none
            for round_ in rounds:
                for target in self._manifest.targets:
                    yield Slot(plan, level, round_, target.name)

    def _visit_seconds(self, plan: str) -> float:
        """The last visit is the best guide, unless a resume may have left it only a part."""
        visits = [load.seconds for load in self._manifest.machine_load if load.plan == plan]
        return max(visits if self._manifest.resumes else visits[-1:], default=0.0)

    def _width(self, plan: PlanRecord) -> float:
        """How loosely the plan's ratios are known; 0 where more starts are not wanted."""
        if plan.rounds:
            return 0.0
        trials = [trial for trial in self._trials if trial.plan == plan.name]
        return plan_precision(trials, self._manifest.targets) or 0.0
