"""Search for a target's capacity: bracket it between two rates, then halve the bracket."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median

from stackmeter.analysis.objective import judge_probe
from stackmeter.config.comparison import MAX_REQUESTS
from stackmeter.config.loads import AnyLevel, CapacitySearch, Rate
from stackmeter.config.objective import MAX_RATE, STEPS_TO_DOUBLE
from stackmeter.config.target import Target
from stackmeter.measuring.loads.procedure import Result, Round
from stackmeter.measuring.loads.rate import OpenModel
from stackmeter.measuring.steps import RunTrial
from stackmeter.samples.recorded import read_trial_samples
from stackmeter.store.records import Found, Probe, Trial

_TRIAL_SECONDS = 4.0
_COLD_GUESS = 100  # a second, where there was no warm-up to go by


def rate_at(step: int) -> float:
    return float(f"{2 ** (step / STEPS_TO_DOUBLE):.3g}")


def step_of(rate: float) -> int:
    return round(math.log2(max(rate, 1)) * STEPS_TO_DOUBLE)


@dataclass
class Search:
    """From 1 a second up to `top_rate`. `stride` is the first move, in steps of the ladder."""

    step: int
    stride: int
    top_rate: float
    _met: int | None = None
    _missed: int | None = None
    _generator_gave_out: bool = False

    def __post_init__(self) -> None:
        self._top = step_of(self.top_rate)
        self.step = min(self.step, self._top)

    @property
    def rate(self) -> float:
        """The one to try next."""
        return self._rate_at(self.step)

    def record(self, probe: Probe) -> Found | None:
        """Takes the outcome at `rate`. Returns the result, once there is one."""
        if not probe.missed:
            self._met = self.step
        else:
            self._missed, self._generator_gave_out = self.step, probe.generator_gave_out
        low = -1 if self._met is None else self._met
        high = self._top + 1 if self._missed is None else self._missed
        if high - low == 1:
            at_least = self._missed is None or self._generator_gave_out
            return Found(rate=0 if self._met is None else self._rate_at(low), at_least=at_least)
        if self._met is None:
            self.step = max(0, high - self.stride)
            self.stride *= 2
        elif self._missed is None:
            self.step = min(self._top, low + self.stride)
            self.stride = min(2 * self.stride, STEPS_TO_DOUBLE)  # a far overload drains slowly
        else:
            self.step = (low + high) // 2
        return None

    def _rate_at(self, step: int) -> float:
        return self.top_rate if step == self._top else rate_at(step)


@dataclass(frozen=True)
class CapacityProcedure(OpenModel):
    load: CapacitySearch

    @property
    def round_levels(self) -> Sequence[AnyLevel | None]:
        """A round is one whole search of each target."""
        return [None]

    @property
    def patience(self) -> float:
        """A trial that is far behind has missed its objective, and need not go on."""
        return max(1.0, 2 * self.load.objective.limit_ms / 1000)

    def warmup_load(self, target: Target) -> int | AnyLevel:
        return self._warmup_within(self.load.max_rate, target)

    def next_trial(self, round_: Round, trials: Sequence[Trial], now: float) -> RunTrial:
        """Targets alternate trial by trial, so that drift falls on all their searches alike."""
        had = [t.target for t in trials if (t.start, t.round) == (round_.start, round_.number)]
        target = min(round_.waiting, key=had.count)
        search = self._search_so_far(target, round_.start, round_.number, trials)
        return self._measured(target, Rate(rate=search.rate, duration=self._seconds), round_)

    def judge(self, step: RunTrial, result: Result, earlier: Sequence[Trial]) -> None:
        """Running out of ports is the generator's limit here, and does not spoil the trial."""
        trial = result.trial
        if trial.kind != "measured":
            return
        tables = result.table, read_trial_samples(result.outcome.samples)
        trial.probe = judge_probe(self.load.objective, trial, tables, self.manifest.environment)
        if not trial.invalid:
            search = self._search_so_far(trial.target, trial.start, trial.round, earlier)
            trial.probe.found = search.record(trial.probe)

    @property
    def _seconds(self) -> float:
        """Long enough for a queue to outgrow the objective's limit."""
        return self.load.duration or max(_TRIAL_SECONDS, 4 * self.load.objective.limit_ms / 1000)

    def _search_so_far(
        self, target: str, start: int, round_: int | None, trials: Sequence[Trial]
    ) -> Search:
        own = [t for t in trials if (t.plan, t.target) == (self.plan.name, target)]
        search = self._new_search([trial for trial in own if not trial.invalid])
        for trial in own:
            if trial.probe and (trial.start, trial.round) == (start, round_):
                search.record(trial.probe)
        return search

    def _new_search(self, own: Sequence[Trial]) -> Search:
        """Near earlier results; or well below the warm-up's rate, to chart light load too."""
        top_rate = min(self.load.max_rate or MAX_RATE, MAX_REQUESTS // self._seconds)
        if found := [t.probe.found.rate for t in own if t.probe and t.probe.found]:
            return Search(step_of(median(found)), 2, top_rate)
        warm = [t.level.requests / t.seconds for t in own if t.kind == "warmup" and t.seconds]
        return Search(step_of(max(warm, default=_COLD_GUESS) / 4), STEPS_TO_DOUBLE, top_rate)
