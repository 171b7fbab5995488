"""A plan's answer so far: each target's figure, and its ratio to the baseline's."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from stackmeter.analysis.contests import headlines
from stackmeter.analysis.evidence import Evidence
from stackmeter.analysis.ratios import ratios_of
from stackmeter.analysis.statistics import LogEstimate, log_mean
from stackmeter.analysis.trials import Run, valid
from stackmeter.store.records import Manifest, PlanRecord, Trial

_LEAST_FOR_AN_INTERVAL = 3  # pairs of turns
_VAGUE = math.log(1.2)  # an interval's reach, as after the first two rounds


@dataclass(frozen=True)
class Provisional:
    heading: str
    targets: list[str]

    def __str__(self) -> str:
        return f"{self.heading}: {'; '.join(self.targets)}"

    def within(self, width: int) -> str:
        """On one line if it fits, or else with a line for each target."""
        apart = "\n  ".join([f"{self.heading}:", *self.targets])
        return str(self) if len(str(self)) <= width else apart


@dataclass(frozen=True)
class _Standing:
    """One target against the baseline."""

    values: tuple[float, float]
    ratio: LogEstimate
    generator: str
    held_back: bool = False  # by its generator
    is_warming: bool = False

    def says_more_than(self, timed: "_Standing") -> bool:
        """Warm-up's ratio stands while the timed one is only vaguer, or is JMeter's ceiling."""
        apart, reach = abs(self.ratio.mean - timed.ratio.mean), timed.ratio.half_width()
        is_vaguer = max(apart, self.ratio.half_width(), _VAGUE) < reach
        return is_vaguer or (timed.held_back and timed.generator != self.generator)


def provisional(
    manifest: Manifest, plan: PlanRecord, trials: Sequence[Trial]
) -> Provisional | None:
    """None until the baseline and another target, if there is one, have each had a turn."""
    own = [trial for trial in trials if trial.plan == plan.name]
    evidence = Evidence(Run(manifest, own, pl.DataFrame()), plan)
    by_latency = evidence.judging.measure == "latency"
    baseline, *others = (target.name for target in manifest.targets)
    timed = _timed(evidence) if others else _alone(evidence)
    found: dict[str, _Standing] = {}
    for name in others or [baseline]:
        # Warm-up is flat out, which says nothing of a latency at a rate, or of a capacity.
        warming = (
            _warming(own, baseline, name, by_latency) if evidence.judging.fixed_users else None
        )
        best = timed.get(name)
        if warming and (not best or warming.says_more_than(best)):
            best = warming
        if best:
            found[name] = best
    if not found:
        return None
    first = next(iter(found.values()))
    figures = [f"{baseline} {_figure(first.values[0], by_latency)}"]
    for name, each in found.items() if others else ():
        # A figure that was set against other turns of the baseline would contradict its ratio.
        is_comparable = math.isclose(each.values[0], first.values[0], rel_tol=0.01)
        figure = f" {_figure(each.values[1], by_latency)}," if is_comparable else ""
        figures.append(f"{name}{figure} {_times(each.ratio)}")
    limit = ", held back by the generator" if first.held_back else ""
    limit += ", from the warm-up" if first.is_warming else ""
    return Provisional(f"{plan.name}, provisional{limit}", figures)


def _timed(evidence: Evidence) -> dict[str, _Standing]:
    found = {}
    for each in headlines(evidence):
        old, new = each.values
        if each.ratio and old and new:
            held_back = any(caveat.of_generator for caveat in each.caveats)
            found[each.target] = _Standing((old, new), each.ratio, each.source.generator, held_back)
    return found


def _alone(evidence: Evidence) -> dict[str, _Standing]:
    """A single target's figure, as its ratio to itself gives it."""
    side = evidence.side(evidence.run.manifest.targets[0].name, evidence.judging.metric)
    values = ratios_of(side, side, paired=True).values.get(None)
    return {side.name: _Standing(values, LogEstimate(0, 0, 1), "jmeter")} if values else {}


def _warming(
    trials: Sequence[Trial], baseline: str, target: str, by_latency: bool
) -> _Standing | None:
    """From the later half of the latest start's warm-up, in which the targets take turns."""
    turns = [trial for trial in valid(trials) if trial.kind == "warmup" and trial.rate]
    for setting in dict.fromkeys((trial.start, trial.generator) for trial in reversed(turns)):
        alike = [trial for trial in turns if (trial.start, trial.generator) == setting]
        old, new = (
            [_value(trial, by_latency) for trial in alike if trial.target == name]
            for name in (baseline, target)
        )
        if pairs := [(a, b) for a, b in zip(old, new, strict=False) if a and b]:
            pairs = pairs[len(pairs) // 2 :]
            ratio = log_mean([math.log(b / a) for a, b in pairs])
            if len(pairs) < _LEAST_FOR_AN_INTERVAL:
                ratio = LogEstimate(ratio.mean)
            centre = math.exp(log_mean([math.log(a) for a, _ in pairs]).mean)
            values = centre, centre * math.exp(ratio.mean)
            return _Standing(values, ratio, setting[1], is_warming=True)
    return None


def _value(trial: Trial, by_latency: bool) -> float | None:
    return trial.mean_latency_ms if by_latency else trial.rate


def _figure(value: float, by_latency: bool) -> str:
    return f"{_rounded(value)} ms" if by_latency else f"{_rounded(value)}/s"


def _times(ratio: LogEstimate) -> str:
    found = ratio.estimate()
    ends = f" ({_rounded(found.low)} to {_rounded(found.high)})" if found.low and found.high else ""
    return f"ratio {_rounded(math.exp(ratio.mean))}{ends}"


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 99.95 else f"{value:#.3g}"
