"""All that one plan of a run shows of its targets: their observations, and the caveats on them."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from operator import attrgetter
from statistics import median

from stackmeter.analysis import bottleneck, caveats
from stackmeter.analysis.capacity import finished_searches, is_lower_bound
from stackmeter.analysis.caveats import Caveat, FailedRequests, NotMeasured
from stackmeter.analysis.loads import judging
from stackmeter.analysis.metrics import Metric
from stackmeter.analysis.observations import Observation, Side, observe
from stackmeter.analysis.sources import MEASURED, ONE_USER, Source, standing
from stackmeter.analysis.suspects import suspicions
from stackmeter.analysis.timings import PERCENTILES, RESOLUTION_TICKS, requests_needed
from stackmeter.analysis.trials import Run, at_level, grouped, valid
from stackmeter.config.loads import AnyLevel
from stackmeter.store.records import PlanRecord, Trial

_TIMED = ("cross-check", "sustained")
_DROP_A_TARGET = ("target-died", "no-answer", "wrong-answer")  # codes of incidents
_OF_PROCESSES = ("cpu", "cpu-use", "memory")


class Evidence:
    def __init__(self, run: Run, plan: PlanRecord) -> None:
        self.run, self.plan, self.judging = run, plan, judging(plan)
        own = [trial for trial in run.trials if trial.plan == plan.name]
        # A resumed run may have repeated a round of the one-user pass.
        alone = {(t.target, t.round): t for t in ONE_USER.among(own) if t.round and not t.failed}
        timed = (trial for trial in own if trial.kind in _TIMED)
        self.trials = [*run.trials_of(plan.name), *timed, *alone.values()]
        self.standing = standing(self.trials)
        self._trials = grouped(self.trials, lambda t: (t.target, Source(t.kind, t.generator)))
        self._tables: dict[str, dict[tuple[str, Source, str | None], list[Observation]]] = {}

    @cached_property
    def labels(self) -> list[str]:
        """None where the plan has only one, whose figures are the plan's own."""
        loaded = (trial for trial in valid(self.trials) if trial.kind != ONE_USER.kind)
        found = {each.label for t in loaded for each in self.run.timings_of(t) if each.label}
        return sorted(found) if len(found) > 1 else []

    def observations(
        self, target: str, source: Source, metric: Metric, label: str | None
    ) -> list[Observation]:
        if metric.name not in self._tables:
            found = observe(self.run, self.trials, metric)
            self._tables[metric.name] = grouped(found, attrgetter("target", "source", "label"))
        return self._tables[metric.name].get((target, source, label), [])

    def trials_of(self, target: str, source: Source = MEASURED) -> list[Trial]:
        return self._trials.get((target, source), [])

    def source_of(self, metric: Metric, label: str | None = None) -> Source:
        """The standing trials give every figure that they can, and JMeter's give the rest."""
        targets = self.run.manifest.targets
        given = (self.observations(each.name, self.standing, metric, label) for each in targets)
        return self.standing if any(given) else MEASURED

    def side(
        self, target: str, metric: Metric, label: str | None = None, source: Source | None = None
    ) -> Side:
        name, chosen = self.run.name(target), source or self.source_of(metric, label)
        observations = self.observations(target, chosen, metric, label)
        trials = self.trials_of(target, chosen)
        general = [*self._unmeasured(target, metric, observations), *self.suspicions[target]]
        if source is None and self.standing.unbroken and not chosen.unbroken:
            general.append(caveats.BurstsOnly(name, hides=True))
        if not metric.unleashed:  # nothing that takes time from a target changes its memory
            general = [each for each in general if not isinstance(each, caveats.BusyWhileIdle)]
        found: dict[AnyLevel | None, list[Caveat]] = {
            None: [*self._flaws(target), *general, *self._coarseness(name, metric, label, trials)]
        }
        if not self.judging.objective:
            reached = at_level(self.trials_of(target) if chosen != ONE_USER else [])
            levels = at_level(trials)
            for level in reached | levels:
                own = levels.get(level, [])
                found[level] = [
                    *self._failures(target, level),
                    *general,
                    *self._coarseness(name, metric, label, own),
                    *(self._held_back(name, metric, own) if chosen != ONE_USER else ()),
                ]
        restarted = self.run.target(target).url is None
        return Side(name, metric, observations, found, restarted, chosen, label)

    def faults(self, target: str) -> list[Caveat]:
        """What fails a gate whatever its limits are, or else shows that a result is missing."""
        found = [*self._flaws(target), *self._gaps(target), *self.suspicions[target]]
        return [each for each in found if each.is_fault or each.leaves_no_figure]

    @cached_property
    def suspicions(self) -> dict[str, list[Caveat]]:
        names = (target.name for target in self.run.manifest.targets)
        return {name: suspicions(self.run, self.plan.name, name) for name in names}

    def _flaws(self, target: str) -> Iterator[Caveat]:
        """A search overloads its target on purpose, so failed requests are no flaw there."""
        name, trials = self.run.name(target), self.trials_of(target)
        if not (objective := self.judging.objective):
            yield from self._failures(target, None)
            return
        searches = finished_searches(trials)
        if empty := sum(not each.rate for each in searches):
            yield caveats.NoCapacity(name, objective, empty, len(searches), worse_by=math.inf)
        if is_lower_bound(trials):
            yield caveats.CapacityAtLeast(name, better_by=math.inf)

    def _failures(self, target: str, level: AnyLevel | None) -> Iterator[Caveat]:
        """Only JMeter runs the plan's assertions, so its failures count against wrk's too."""
        for source in dict.fromkeys([MEASURED, self.standing]):
            if not any(trial.failed for trial in self.trials_of(target, source)):
                continue
            own = [t for t in self.trials_of(target, source) if level in (None, t.level)]
            failed, requests = sum(t.failed for t in own), sum(t.requests for t in own)
            ran_out = bool(failed) and bottleneck.generator_ran_out(self.run, own)
            for found in FailedRequests.of(self.run.name(target), failed, requests, ran_out):
                if found.bears or source.generator == "jmeter":  # a few may be the replay's doing
                    yield found

    def _gaps(self, target: str) -> Iterator[Caveat]:
        name, trials = self.run.name(target), self.trials_of(target)
        if self.judging.objective:
            levels, lacking = 1, int(not finished_searches(trials))
        else:
            if unsent := sum(trial.arrivals.unsent for trial in trials if trial.arrivals):
                yield caveats.UnsentArrivals(name, unsent, sum(t.level.requests for t in trials))
            levels = len(self.plan.levels)
            lacking = levels - len({trial.level for trial in valid(trials) if trial.rate})
        dropped = (each for each in self.run.manifest.incidents if each.code in _DROP_A_TARGET)
        named = (each.target == target for each in dropped)
        to_blame = self.run.manifest.complete or any(named) or any(t.invalid for t in trials)
        if lacking > 0:
            yield caveats.NoResult(name, lacking, levels) if to_blame else self._cut_short(name)

    def _unmeasured(
        self, target: str, metric: Metric, observations: Sequence[Observation]
    ) -> Iterator[Caveat]:
        name, trials = self.run.name(target), self.run.trials_of(self.plan.name)
        if not (finished_searches(trials) if self.judging.objective else trials):
            yield self._cut_short(name)
        elif self.judging.objective and metric != self.judging.metric:
            yield NotMeasured(name, "search")
        elif metric.name in _OF_PROCESSES and self.run.target(target).url:
            yield NotMeasured(name, "url")
        elif metric.name in _OF_PROCESSES and self.trials_of(target) and not observations:
            yield NotMeasured(name, "usage-unknown")

    @staticmethod
    def _cut_short(name: str) -> Caveat:
        return NotMeasured(name, "cut-short")

    def _coarseness(
        self, name: str, metric: Metric, label: str | None, trials: Sequence[Trial]
    ) -> Iterator[Caveat]:
        if metric.name not in PERCENTILES:
            return
        timings = [e for t in valid(trials) for e in self.run.timings_of(t) if e.label == label]
        if not timings:
            return
        count, needed = median(each.count for each in timings), requests_needed(metric.name)
        resolution = RESOLUTION_TICKS * max(trial.tick_ms for trial in trials)
        if count < needed:
            yield caveats.TooFewRequests(name, metric.name, count, needed)
        elif median(getattr(each, metric.name) for each in timings) < resolution:
            yield caveats.BelowClock(name, metric.name, resolution, better_by=math.inf)

    def _held_back(self, name: str, metric: Metric, trials: Sequence[Trial]) -> Iterator[Caveat]:
        environment = self.run.manifest.environment
        if metric.unleashed and bottleneck.generator_was_limit(trials, environment):
            bound = bottleneck.generator_bound(name, trials, environment)
            if metric.unleashed == "worse":
                bound = replace(bound, worse_by=bound.better_by, better_by=0)
            yield bound
