"""The one table in which runs, result files and studies hand their figures to a comparison."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from stackmeter.analysis.caveats import Caveat
from stackmeter.analysis.metrics import Metric, Reading
from stackmeter.analysis.sources import MEASURED, Source
from stackmeter.analysis.trials import Run, valid
from stackmeter.config.loads import AnyLevel
from stackmeter.store.records import Trial


class Observation(NamedTuple):
    """One trial's reading of one metric."""

    plan: str
    target: str
    source: Source  # the kind of trial, and its generator
    metric: str
    label: str | None
    reading: Reading
    level: AnyLevel | None = None  # a search has none, and nor has a result file
    start: int | None = None
    round: int | None = None


@dataclass(frozen=True)
class Side:
    """One target's part in a comparison."""

    name: str
    metric: Metric
    observations: Sequence[Observation]
    # At each level that it reached, and under None for the plan as a whole.
    caveats: Mapping[AnyLevel | None, Sequence[Caveat]] = field(default_factory=dict)
    restarted: bool = True
    source: Source = MEASURED
    label: str | None = None

    @property
    def has_figure(self) -> bool:
        return any(each.reading.value for each in self.observations)


def observe(run: Run, trials: Iterable[Trial], metric: Metric) -> Iterator[Observation]:
    """Of those trials that are valid: for all their requests, and for each label if it can be."""
    for trial in valid(trials):
        place = trial.plan, trial.target, Source(trial.kind, trial.generator), metric.name
        when = None if trial.probe else trial.level, trial.start, trial.round
        timed = run.timings_of(trial) if metric.by_label else ()
        for label, timing in ({None: None} | {each.label: each for each in timed}).items():
            if reading := metric.read(trial, timing):
                yield Observation(*place, label, reading, *when)
