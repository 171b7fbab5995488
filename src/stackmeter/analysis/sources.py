"""The sets of trials that a plan's figures can come from, and the one that the run stands by."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from stackmeter.analysis.caveats import FAILED_SHARE
from stackmeter.analysis.trials import failed_share, grouped, valid
from stackmeter.store.records import GeneratorName, Trial, TrialKind

LEAST_TRIALS = 2  # at a level, for it to have an interval


class Source(NamedTuple):
    kind: TrialKind
    generator: GeneratorName = "jmeter"

    @property
    def unbroken(self) -> bool:
        return self.kind == "sustained"

    def among(self, trials: Iterable[Trial]) -> list[Trial]:
        return [trial for trial in trials if (trial.kind, trial.generator) == self]


MEASURED, ONE_USER = Source("measured"), Source("one-user")
CROSS_CHECK = Source("cross-check", "wrk")


class Unusable(NamedTuple):
    """Why one target's cross-check cannot stand."""

    failed_share: float  # 0 unless that is the reason
    lacking: int  # levels that have too few valid trials
    levels: int


def standing(trials: Sequence[Trial]) -> Source:
    """Of one plan's trials: unbroken load if it came to that, or else wrk if it served for all."""
    if stretches := [trial for trial in valid(trials) if trial.kind == "sustained"]:
        return Source("sustained", stretches[-1].generator)
    # A target that fails under JMeter has lost already, and must not cost the others their check.
    sound = [
        own
        for own in grouped(trials, lambda trial: trial.target).values()
        if (measured := valid(MEASURED.among(own))) and failed_share(measured) <= FAILED_SHARE
    ]
    checked = sound and all(CROSS_CHECK.among(own) and not unusable(own) for own in sound)
    return CROSS_CHECK if checked else MEASURED


def unusable(trials: Sequence[Trial]) -> Unusable | None:
    """For one target's trials of one plan.

    Failures may be the replay's own doing, so they must not make the target lose either.
    """
    own = CROSS_CHECK.among(trials)
    counts = Counter(trial.level for trial in valid(own) if trial.rate)
    levels = {trial.level for trial in valid(MEASURED.among(trials))}
    lacking = sum(counts[level] < LEAST_TRIALS for level in levels)
    failed = share if (share := failed_share(own)) > FAILED_SHARE else 0
    return Unusable(failed, lacking, len(levels)) if failed or lacking or not counts else None
